package forager.query.function;

import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.jspecify.annotations.Nullable;

/** The Java code behind a call. Implementations are records, so that like calls are equal. */
public interface Routine {
    /** Prepares the code for one thread at a time. */
    Bound bind(ObjectInspector[] args) throws HiveException, SerDeException;

    /** Whether two calls with the same arguments may differ. */
    default boolean isVolatile() {
        return false;
    }

    /** @param inspector reads what the body returns, which is valid until the body is called again */
    record Bound(ObjectInspector inspector, Body body) {}

    @FunctionalInterface
    interface Body {
        @Nullable
        Object evaluate(DeferredObject[] args) throws HiveException, SerDeException;
    }
}
