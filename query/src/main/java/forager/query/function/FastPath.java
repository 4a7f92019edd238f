package forager.query.function;

import forager.query.function.Expr.Call;
import forager.query.function.Routine.Bound;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.jspecify.annotations.Nullable;

/**
 * Quicker code for the usual arguments of one of Hive's functions. It answers only what it is sure of, in the very class
 * that Hive's code returns or as a {@link BareTime}, and leaves the rest to that code. For one thread.
 */
@FunctionalInterface
interface FastPath {
    /** The answer for a row that Hive must evaluate. */
    Object UNKNOWN = new Object();

    @Nullable
    Object evaluate(DeferredObject[] args) throws HiveException, SerDeException;

    /** Hive's code for a call, with what makes it faster over many rows. */
    static Bound before(Call call, ObjectInspector[] types, Bound hive) {
        if (!(call.routine() instanceof Functions.Scalar) || call.args().isEmpty()) {
            return hive;
        }
        FastPath fast = TimePaths.of(call, types, hive)
                .or(() -> TextPaths.of(call, types))
                .or(() -> AsciiPaths.of(call, types))
                .or(() -> NumberPaths.of(call, types))
                .orElse(null);
        Routine.Body body = fast == null
                ? hive.body()
                : args -> {
                    Object value = fast.evaluate(args);
                    return value == UNKNOWN ? hive.body().evaluate(args) : value;
                };
        return new Bound(hive.inspector(), Memo.around(call, body));
    }
}
