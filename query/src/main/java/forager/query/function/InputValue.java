package forager.query.function;

import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.jspecify.annotations.Nullable;

/** The value that a column or a constant has in an {@link Evaluator}'s current row. */
public final class InputValue implements DeferredObject {
    private @Nullable Object value;

    /** Hive's objects for dates and timestamps are slow to make, and a {@link FastPath} needs only these numbers. */
    Bare bare = Bare.NONE;

    int day;
    long second;
    int nanos;

    /** The kind of value for which no object has been made yet. */
    enum Bare {
        NONE,
        DATE,
        TIMESTAMP
    }

    /** @param value in the form of {@link Types#inspector} */
    public void set(@Nullable Object value) {
        this.value = value;
        bare = Bare.NONE;
    }

    public void setDate(int day) {
        this.day = day;
        bare = Bare.DATE;
    }

    public void setTimestamp(long second, int nanos) {
        this.second = second;
        this.nanos = nanos;
        bare = Bare.TIMESTAMP;
    }

    @Override
    public void prepare(int version) {}

    @Override
    public @Nullable Object get() {
        if (bare != Bare.NONE) {
            set(
                    bare == Bare.DATE
                            ? new DateWritableV2(day)
                            : new TimestampWritableV2(Timestamp.ofEpochSecond(second, nanos)));
        }
        return value;
    }
}
