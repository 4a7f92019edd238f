package forager.query.engine;

import forager.query.function.CallLimits;
import forager.query.function.DistinctValues;
import forager.query.function.Evaluator;
import forager.query.function.Expr;
import forager.query.function.Expr.Field;
import forager.query.function.Types;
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
import org.jspecify.annotations.Nullable;

/** An expression that Hive's code evaluates, as a DuckDB function of the columns that it reads. */
record JavaFunction(DuckDb database, Expr body, List<Field> inputs, Queue<JavaFunction.Worker> idle)
        implements DuckDBScalarFunction {
    /** Pooled, since DuckDB attaches its threads to the JVM anew for each call, which defeats a ThreadLocal. */
    static final class Worker {
        private final Evaluator evaluator;
        private final ArgumentReader[] arguments;
        private final DuckDbVectorCodec results;
        private final @Nullable CallLimits limits = CallLimits.current().orElse(null);

        /** For a function of one date: the days so far, and for each the two halves of its result's cell. */
        private final @Nullable DistinctValues days;

        private final long[] cells;
        private long bytes;

        private Worker(Expr body, List<Field> inputs) {
            evaluator = Evaluator.forManyRows(body, inputs);
            boolean reusing = !UserCalls.appearIn(body);
            arguments = new ArgumentReader[inputs.size()];
            Arrays.setAll(arguments, i -> new ArgumentReader(inputs.get(i).type(), evaluator.input(i), reusing));
            results = new DuckDbVectorCodec(body.type(), evaluator.inspector());
            boolean ofDay = reusing && body.isPure() && Types.of(inputs).equals(List.of(Types.DATE));
            days = ofDay ? new DistinctValues() : null;
            cells = new long[ofDay ? 2 * DistinctValues.MOST : 0];
        }

        private void fill(DuckDb database, DuckDBDataChunkReader chunk, DuckDBWritableVector result) {
            int rows = (int) chunk.rowCount();
            VectorReader[] in = new VectorReader[arguments.length];
            Arrays.setAll(in, i -> new VectorReader(chunk.vector(i)));
            VectorWriter out = new VectorWriter(database, result, rows);
            bytes = 0;
            for (int row = copyKnown(in, out, 0, rows); row < rows; row = copyKnown(in, out, row + 1, rows)) {
                compute(in, out, row);
            }
            out.finish();
        }

        /** Fills the next rows whose days have come before, and returns the first other one. */
        private int copyKnown(VectorReader[] in, VectorWriter out, int from, int to) {
            int row = from;
            for (; days != null && row < to && out.takesCells() && !in[0].vector.isNull(row); row++) {
                int day = days.find(in[0].integer(row));
                if (day == DistinctValues.NONE) {
                    break;
                }
                out.setCell(row, cells[2 * day], cells[2 * day + 1]);
            }
            return row;
        }

        private void compute(VectorReader[] in, VectorWriter out, int row) {
            for (int i = 0; i < arguments.length; i++) {
                arguments[i].read(in[i], row);
            }
            Object value = evaluator.evaluateBare();
            if (limits != null) {
                bytes += CallLimits.sizeOf(value, evaluator.inspector());
                limits.checkChunk(bytes);
            }
            results.write(value, out, row);
            if (days != null && !in[0].vector.isNull(row) && out.holdsCell(row)) {
                int day = days.add(in[0].integer(row));
                if (day != DistinctValues.NONE) {
                    out.getCell(row, cells, 2 * day);
                }
            }
        }
    }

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
            Worker worker = Objects.requireNonNullElseGet(idle.poll(), () -> new Worker(body, inputs));
            worker.fill(database, chunk, result);
            return worker;
        }));
    }
}
