package forager.query.function;

import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFBridge;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver2;
import org.apache.hadoop.hive.ql.udf.generic.SimpleGenericUDAFParameterInfo;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** A call of a user's aggregate, which may choose its evaluator by whether the call has DISTINCT, OVER or a star. */
@SuppressWarnings("deprecation") // Hive still runs the older kinds, and many functions are of them.
public record UserAggregate(UserFunction function, boolean distinct, boolean windowed)
        implements RowFunctions.Aggregator {
    @Override
    public GenericUDAFEvaluator create(ObjectInspector[] args) throws HiveException {
        Object made = function.newInstance();
        GenericUDAFResolver resolver =
                made instanceof UDAF simple ? new GenericUDAFBridge(simple) : (GenericUDAFResolver) made;
        SimpleGenericUDAFParameterInfo parameters =
                new SimpleGenericUDAFParameterInfo(args, windowed, distinct, /* allColumns= */ args.length == 0);
        return resolver instanceof GenericUDAFResolver2 newer
                ? newer.getEvaluator(parameters)
                : resolver.getEvaluator(parameters.getParameters());
    }
}
