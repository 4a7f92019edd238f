package forager.query.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.value.BadValue;
import forager.core.value.ByteBuilder;
import forager.core.value.EpochDays;
import forager.core.value.TimeParser;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.hadoop.io.Text;

/** A pattern such as {@code yyyy-MM-dd HH:mm}, in which each field has its digits at a fixed place. For one thread. */
final class TimePattern {
    private static final List<String> FIELDS = List.of("yyyy", "MM", "dd", "HH", "mm", "ss", "SSS");
    private static final int DATE_FIELDS = 3;
    private static final int MILLIS = 6;
    private static final int ABSENT = -1;

    /** A run of one letter, a quoted word, or a character that stands for itself. */
    private static final Pattern TOKEN =
            Pattern.compile("(([a-zA-Z])\\2*+)|'([a-zA-Z]+)'(?!')|([-/:.,_ \\p{IsHan}\\p{IsHangul}])");

    /** The text, with room for the digits. */
    private final byte[] text;

    /** For each field, where its digits start in the text, or {@link #ABSENT}. */
    private final int[] places;

    /** Where the text has no digit. */
    private final int[] literals;

    private final Text out = new Text();

    private TimePattern(ByteBuilder text, int[] places, int[] literals) {
        this.text = Arrays.copyOf(text.array(), text.size());
        this.places = places;
        this.literals = literals;
    }

    /** Empty if the pattern has anything else, or a field twice. */
    static Optional<TimePattern> of(String pattern) {
        ByteBuilder text = new ByteBuilder();
        int[] places = new int[FIELDS.size()];
        Arrays.fill(places, ABSENT);
        IntStream.Builder literals = IntStream.builder();
        Matcher token = TOKEN.matcher(pattern);
        for (int at = 0; at < pattern.length(); at = token.end()) {
            if (!token.region(at, pattern.length()).lookingAt()) {
                return Optional.empty();
            }
            int field = FIELDS.indexOf(token.group().equals("uuuu") ? "yyyy" : token.group());
            if (token.group(1) != null && (field < 0 || places[field] != ABSENT)) {
                return Optional.empty();
            }
            int start = text.size();
            text.add(token.group().replace("'", "").getBytes(UTF_8));
            if (field < 0) {
                IntStream.range(start, text.size()).forEach(literals);
            } else {
                places[field] = start;
            }
        }
        return Optional.of(new TimePattern(text, places, literals.build().toArray()));
    }

    /** Whether it names a day, and then the time down to some unit with none left out. */
    boolean canParse() {
        long count = IntStream.of(places).filter(place -> place != ABSENT).count();
        return count >= DATE_FIELDS
                && count <= MILLIS
                && IntStream.of(places).limit(count).allMatch(place -> place != ABSENT);
    }

    /** What it gives is valid until its next call. */
    Text format(TimeOperand time) {
        int date = EpochDays.toDate(time.day());
        int second = time.secondOfDay();
        if (places[0] != ABSENT) {
            setPair(places[0], EpochDays.year(date) / 100);
            setPair(places[0] + 2, EpochDays.year(date) % 100);
        }
        setPair(places[1], EpochDays.month(date));
        setPair(places[2], EpochDays.dayOfMonth(date));
        setPair(places[3], second / 3600);
        setPair(places[4], second / 60 % 60);
        setPair(places[5], second % 60);
        if (places[MILLIS] != ABSENT) {
            setPair(places[MILLIS], time.nanos / 10_000_000);
            setPair(places[MILLIS] + 1, time.nanos / 1_000_000 % 100);
        }
        out.set(text, 0, text.length);
        return out;
    }

    private void setPair(int at, int value) {
        if (at != ABSENT) {
            text[at] = (byte) ('0' + value / 10);
            text[at + 1] = (byte) ('0' + value % 10);
        }
    }

    /** Sets the time that the text spells exactly, or returns false. For a pattern that {@link #canParse}. */
    boolean parse(Text spelled, TimeOperand time) {
        byte[] bytes = spelled.getBytes();
        if (spelled.getLength() != text.length) {
            return false;
        }
        for (int at : literals) {
            if (bytes[at] != text[at]) {
                return false;
            }
        }
        try {
            int year = pair(bytes, places[0]) * 100 + pair(bytes, places[0] + 2);
            long day = EpochDays.of(year, pair(bytes, places[1]), pair(bytes, places[2]));
            int second = TimeParser.secondOfDay(pair(bytes, places[3]), pair(bytes, places[4]), pair(bytes, places[5]));
            return time.set(day * TimeOperand.SECONDS_PER_DAY + second, 0);
        } catch (BadValue e) {
            return false;
        }
    }

    private static int pair(byte[] bytes, int at) throws BadValue {
        return at == ABSENT ? 0 : TimeParser.pair(bytes, at);
    }
}
