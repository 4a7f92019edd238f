package forager.spark;

import forager.core.ForagerException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What the running tasks of one assignment have told the driver. Safe for many threads. */
final class Meeting {
    sealed interface Message {}

    /** How far a reader has come. */
    record Progress(int reader, long rows) implements Message {}

    record Failure(ForagerException.Kind kind, String text) implements Message {}

    /** A reader's value for one round of {@link Peers#gather}. The answer is all of the round's, once they are there. */
    record Offer(Round round, int reader, Object value) implements Message {}

    record Round(int stageAttempt, int number) {}

    private final long[] rows;
    private final Map<Round, Map<Integer, Object>> rounds = new HashMap<>();
    private @Nullable Failure failure;

    Meeting(int readers) {
        rows = new long[readers];
    }

    synchronized List<Object> receive(Message message) {
        if (message instanceof Offer offer) {
            Map<Integer, Object> values = rounds.computeIfAbsent(offer.round(), round -> new TreeMap<>());
            values.put(offer.reader(), offer.value());
            return values.size() == rows.length ? List.copyOf(values.values()) : List.of();
        }
        if (message instanceof Progress progress) {
            rows[progress.reader()] = progress.rows();
        } else if (message instanceof Failure latest && !isHopeless()) {
            failure = latest;
        }
        return List.of();
    }

    synchronized long rowsRead() {
        return LongStream.of(rows).sum();
    }

    /** Whether a task failed in a way that Spark's retries cannot mend. */
    synchronized boolean isHopeless() {
        return failure != null && failure.kind() == ForagerException.Kind.INVALID;
    }

    synchronized Optional<ForagerException> failure() {
        return Optional.ofNullable(failure).map(known -> new ForagerException(known.kind(), known.text(), null));
    }
}
