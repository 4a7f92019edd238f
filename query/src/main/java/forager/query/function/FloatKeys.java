package forager.query.function;

import forager.query.function.Expr.Call;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;
import org.apache.hadoop.io.LongWritable;

/** Hive joins by the bytes of a key, so there {@code 0.0} does not match {@code -0.0}, as it does for {@code =}. */
public final class FloatKeys {
    public static final String BITS = "bits of float";

    private FloatKeys() {}

    /** The bits of a float or double, and any other value as it is. */
    public static Expr of(Expr key) {
        return Types.isFloating(key.type()) ? new Call(BITS, Types.BIGINT, List.of(key), new Bits()) : key;
    }

    private record Bits() implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) {
            return new Bound(Types.inspector(Types.BIGINT), values -> {
                Object value = values[0].get();
                return value == null
                        ? null
                        : new LongWritable(Double.doubleToLongBits(
                                PrimitiveObjectInspectorUtils.getDouble(value, (PrimitiveObjectInspector) args[0])));
            });
        }
    }
}
