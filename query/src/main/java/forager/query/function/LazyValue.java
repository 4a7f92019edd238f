package forager.query.function;

import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.jspecify.annotations.Nullable;

/** The value that a part of an expression has in an {@link Evaluator}'s current row. */
public class LazyValue implements DeferredObject {
    private @Nullable Object value;

    LazyValue() {}

    /** An argument, which may be a {@link BareTime}. */
    static @Nullable Object peek(DeferredObject arg) throws HiveException {
        return arg instanceof LazyValue lazy ? lazy.peek() : arg.get();
    }

    /** The value, which may be a {@link BareTime}. */
    @Nullable
    Object peek() {
        return value;
    }

    /** @param value as Hive's functions take it, or a {@link BareTime} */
    public final void set(@Nullable Object value) {
        this.value = value;
    }

    @Override
    public final void prepare(int version) {}

    @Override
    public final @Nullable Object get() {
        if (peek() instanceof BareTime time) {
            value = time.toHive();
        }
        return value;
    }
}
