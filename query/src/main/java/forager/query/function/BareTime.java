package forager.query.function;

import static forager.query.function.TimeOperand.SECONDS_PER_DAY;

import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;

/**
 * A date or a timestamp as plain numbers, in an object that is set anew for each row. Hive's own objects are slow to make,
 * so a {@link LazyValue} makes one only when Hive's code asks for it.
 */
public final class BareTime {
    /** The class that it stands for. */
    public enum Form {
        DATE_WRITABLE,
        TIMESTAMP_WRITABLE,
        TIMESTAMP
    }

    private final Form form;
    private long second;
    private int nanos;

    public BareTime(Form form) {
        this.form = form;
    }

    public BareTime set(long second, int nanos) {
        this.second = second;
        this.nanos = nanos;
        return this;
    }

    public BareTime setDay(int day) {
        return set((long) day * SECONDS_PER_DAY, 0);
    }

    public long second() {
        return second;
    }

    public int nanos() {
        return nanos;
    }

    /** Only for a date. */
    public int day() {
        return (int) (second / SECONDS_PER_DAY);
    }

    BareTime copy() {
        return new BareTime(form).set(second, nanos);
    }

    Object toHive() {
        return switch (form) {
            case DATE_WRITABLE -> new DateWritableV2(day());
            case TIMESTAMP_WRITABLE -> new TimestampWritableV2(Timestamp.ofEpochSecond(second, nanos));
            case TIMESTAMP -> Timestamp.ofEpochSecond(second, nanos);
        };
    }
}
