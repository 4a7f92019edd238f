package forager.query.function;

import forager.query.function.Expr.Call;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;
import org.apache.hadoop.io.LongWritable;

/** Stand-ins for values, which DuckDB matches or orders as Hive does the values. */
public final class Keys {
    public static final String BITS = "bits of float";

    private Keys() {}

    /** Hive joins by the bytes of a key, so there {@code 0.0} does not match {@code -0.0}, as it does for {@code =}. */
    public static Expr ofJoin(Expr key) {
        return Types.isFloating(key.type()) ? new Call(BITS, Types.BIGINT, List.of(key), new Bits()) : key;
    }

    /** A text that sorts as the nested value does when each NULL in it is greatest. */
    public static Expr nullsLast(Expr nested) {
        return new Call("sort key", Types.STRING, List.of(nested), new NullsLast());
    }

    private record NullsLast() implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) {
            Packing packing = Packing.withNullsLast(args[0]);
            return new Bound(PrimitiveObjectInspectorFactory.javaStringObjectInspector, values -> {
                Object value = values[0].get();
                return value == null ? null : packing.pack(value);
            });
        }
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
