package forager.query.function;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import org.jspecify.annotations.Nullable;

/** A zone's distances from UTC, in seconds. It remembers how long each holds, so few rows need the rules. For one thread. */
final class ZoneSpans {
    /** No zone is further from UTC. */
    static final long FARTHEST_SECONDS = Duration.ofHours(18).toSeconds();

    /** In place of an offset: the clocks change at about this time, and may have skipped it or shown it twice. */
    static final int CHANGING = Integer.MIN_VALUE;

    /** A slot stands for about twelve days, and all together for 68 years. */
    private static final int SLOT_BITS = 20;

    private static final int SLOTS = 2048;

    /** The seconds from one change of the clocks to the next. */
    record Span(long from, long until, int offset) {}

    private final ZoneRules rules;
    private final @Nullable Span[] spans;

    ZoneSpans(ZoneId zone) {
        rules = zone.getRules();
        spans = new Span[rules.isFixedOffset() ? 1 : SLOTS];
    }

    /** The span that holds a point in time. */
    Span at(long second) {
        int slot = (int) (second >> SLOT_BITS) & (spans.length - 1);
        Span span = spans[slot];
        if (span == null || second < span.from || second >= span.until) {
            span = lookUp(Instant.ofEpochSecond(second));
            spans[slot] = span;
        }
        return span;
    }

    /** The offset of what a clock shows, or {@link #CHANGING}. */
    int ofLocal(long local) {
        Span span = at(local - FARTHEST_SECONDS);
        return local + FARTHEST_SECONDS < span.until ? span.offset : CHANGING;
    }

    private Span lookUp(Instant time) {
        ZoneOffsetTransition last = rules.previousTransition(time.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(time);
        return new Span(
                last == null ? Long.MIN_VALUE : last.toEpochSecond(),
                next == null ? Long.MAX_VALUE : next.toEpochSecond(),
                rules.getOffset(time).getTotalSeconds());
    }
}
