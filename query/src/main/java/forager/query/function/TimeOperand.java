package forager.query.function;

import forager.core.value.BadValue;
import forager.core.value.TimeParser;
import java.time.LocalDate;
import java.util.Optional;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/**
 * What a clock shows in the years 1 to 9999, as plain numbers that are set anew for each row. Each method that sets them
 * returns false for NULL and for any other time, which a {@link FastPath} then leaves to Hive.
 */
final class TimeOperand {
    static final int SECONDS_PER_DAY = 86_400;

    private static final int NANOS_PER_SECOND = 1_000_000_000;
    private static final int DATE_LENGTH = "yyyy-MM-dd".length();
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long FIRST_SECOND = FIRST_DAY * SECONDS_PER_DAY;
    private static final long END_SECOND = LocalDate.of(10_000, 1, 1).toEpochDay() * SECONDS_PER_DAY;

    /** Null unless the argument is a text. */
    private final Operands.@Nullable Reader<Text> texts;

    /** Counted from 1970, as if the clock were in UTC. */
    long second;

    int nanos;

    TimeOperand() {
        this(null);
    }

    private TimeOperand(Operands.@Nullable Reader<Text> texts) {
        this.texts = texts;
    }

    /** For a date, a timestamp, or the text that Hive prints for one. */
    static Optional<TimeOperand> of(ObjectInspector type) {
        return switch (Types.kind(Types.of(type))) {
            case DATE, TIMESTAMP -> Optional.of(new TimeOperand());
            default -> Operands.text(type).map(TimeOperand::new);
        };
    }

    boolean read(DeferredObject arg) throws HiveException {
        if (texts != null) {
            Text text = texts.read(arg);
            return text != null && parse(text.getBytes(), text.getLength());
        }
        Object value = LazyValue.peek(arg);
        if (value instanceof BareTime time) {
            return set(time.second(), time.nanos());
        }
        if (value instanceof DateWritableV2 date) {
            return set((long) date.getDays() * SECONDS_PER_DAY, 0);
        }
        Object plain = value instanceof TimestampWritableV2 writable ? writable.getTimestamp() : value;
        return plain instanceof Timestamp time && set(time.toEpochSecond(), time.getNanos());
    }

    private boolean parse(byte[] text, int length) {
        boolean hasTime = length > DATE_LENGTH;
        // Only some of Hive's functions read a T between the date and the time.
        if (hasTime && text[DATE_LENGTH] != ' ') {
            return false;
        }
        try {
            long day = TimeParser.day(text, 0, length);
            long nanoOfDay = hasTime ? TimeParser.nanoOfDay(text, 0, length) : 0;
            return set(day * SECONDS_PER_DAY + nanoOfDay / NANOS_PER_SECOND, (int) (nanoOfDay % NANOS_PER_SECOND));
        } catch (BadValue e) {
            return false;
        }
    }

    boolean set(long second, int nanos) {
        this.second = second;
        this.nanos = nanos;
        return second >= FIRST_SECOND && second < END_SECOND;
    }

    boolean shift(int seconds) {
        return set(second + seconds, nanos);
    }

    int day() {
        return (int) ((second - FIRST_SECOND) / SECONDS_PER_DAY + FIRST_DAY);
    }

    int secondOfDay() {
        return (int) ((second - FIRST_SECOND) % SECONDS_PER_DAY);
    }
}
