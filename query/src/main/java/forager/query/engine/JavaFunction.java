package forager.query.engine;

import forager.core.Lists;
import forager.query.function.CallLimits;
import forager.query.function.Evaluator;
import forager.query.function.Expr;
import forager.query.function.Expr.Field;
import forager.query.function.UserCalls;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBScalarFunction;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;

/** An expression that Hive's code evaluates, as a DuckDB function of the columns that it reads. */
record JavaFunction(DuckDb database, Expr body, List<Field> inputs, Queue<JavaFunction.Worker> idle)
        implements DuckDBScalarFunction {
    /** Pooled, since DuckDB attaches its threads to the JVM anew for each call, which defeats a ThreadLocal. */
    record Worker(Evaluator evaluator, List<ArgumentReader> in, DuckDbVectorCodec out) {}

    /** Returns the function's name. */
    static String register(DuckDb database, Expr body, List<Field> inputs) {
        String name = database.newName();
        List<DuckDBLogicalType> types = new ArrayList<>();
        try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
            for (Field input : inputs) {
                types.add(DuckDbSql.logicalType(input.type()));
                builder.withParameter(types.get(types.size() - 1));
            }
            types.add(DuckDbSql.logicalType(body.type()));
            builder.withName(name)
                    .withReturnType(types.get(inputs.size()))
                    .withVectorizedFunction(new JavaFunction(database, body, inputs, new ConcurrentLinkedQueue<>()));
            // A call without inputs is a constant that failed to fold. It must fail only if a row needs it.
            if (!body.isPure() || inputs.isEmpty()) {
                builder.withVolatile();
            }
            builder.register(database.connection());
            return name;
        } catch (SQLException e) {
            throw database.explain(e);
        } finally {
            types.forEach(DuckDBLogicalType::close);
        }
    }

    @Override
    public void apply(DuckDBDataChunkReader chunk, DuckDBWritableVector result) {
        idle.add(database.callBack(() -> {
            Worker worker = Objects.requireNonNullElseGet(idle.poll(), this::newWorker);
            fill(worker, chunk, new VectorWriter(result, (int) chunk.rowCount()));
            return worker;
        }));
    }

    private static void fill(Worker worker, DuckDBDataChunkReader chunk, VectorWriter out) {
        ArgumentReader[] arguments = worker.in.toArray(ArgumentReader[]::new);
        VectorReader[] columns = new VectorReader[arguments.length];
        Arrays.setAll(columns, i -> new VectorReader(chunk.vector(i)));
        CallLimits limits = CallLimits.current().orElse(null);
        long bytes = 0;
        for (int row = 0; row < chunk.rowCount(); row++) {
            for (int i = 0; i < arguments.length; i++) {
                arguments[i].read(columns[i], row);
            }
            Object value = worker.evaluator.evaluate();
            if (limits != null) {
                bytes += CallLimits.sizeOf(value, worker.evaluator.inspector());
                limits.checkChunk(bytes);
            }
            worker.out.write(value, out, row);
        }
        out.finish();
    }

    private Worker newWorker() {
        Evaluator evaluator = Evaluator.forManyRows(body, inputs);
        boolean reusing = !UserCalls.appearIn(body);
        return new Worker(
                evaluator,
                Lists.generate(
                        inputs.size(), i -> new ArgumentReader(inputs.get(i).type(), evaluator.input(i), reusing)),
                new DuckDbVectorCodec(body.type(), evaluator.inspector()));
    }
}
