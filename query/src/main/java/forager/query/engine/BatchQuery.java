package forager.query.engine;

import forager.core.Cancellation;
import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.formats.FileFormat;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * A query that is run again for each batch of its input, in a DuckDB of its own. It makes at most one row of each, from
 * that row alone. The last column of its input and of its result is the row's position in the batch, so nothing depends
 * on the order in which DuckDB works. For one thread.
 */
public final class BatchQuery implements AutoCloseable {
    private static final int ROWS_PER_STEP = 2048;
    private static final long BYTES_PER_STEP = 64 << 20;
    private static final int LEFT_OUT = -1;

    /** DuckDB is told this size, so that it streams the batch past a list of constants, and not the other way. */
    private static final long USUAL_BYTES = 8 << 20;

    private final DuckDb database;
    private final String sql;
    private final List<TypeInfo> types;
    private final LongVector positions = new LongVector();
    private final Batch ofDistinct;
    private final Batch spread;
    private @Nullable Batch input;
    private @Nullable ResultReader result;

    /** For each row of the input, where its result lies in {@link #ofDistinct}. Empty if DuckDB got all rows. */
    private int[] results = new int[0];

    private int nextRow;

    /** @param query gives the SQL, given that of a table with the input's columns */
    public BatchQuery(DuckDb database, List<Column> columns, UnaryOperator<String> query, List<TypeInfo> types) {
        this.database = database;
        this.types = types;
        this.ofDistinct = ResultReader.newBatch(types);
        this.spread = ResultReader.newBatch(types);
        FileScan.Input table = new FileScan.Input("a batch", USUAL_BYTES, new Input(), 0);
        this.sql = query.apply(FileScan.register(database, List.of(table), columns));
    }

    /** The last column of some rows of the result. */
    static int[] positions(Batch result) {
        LongVector last = (LongVector) result.vector(result.width() - 1);
        int[] positions = new int[last.size()];
        Arrays.setAll(positions, row -> (int) last.get(row));
        return positions;
    }

    /**
     * A query of a single column with few values, as for the month of a date, gets each value only once.
     *
     * @param columns all but the positions. They must not change until {@link #next} has returned null.
     */
    void start(List<Vector> columns, int rows) {
        results = new int[0];
        nextRow = 0;
        Optional<DistinctValues> distinct = columns.size() == 1 && columns.get(0) instanceof LongVector only
                ? DistinctValues.of(only)
                : Optional.empty();
        if (columns.isEmpty()) {
            runForDistinct(columns, 1, new int[rows]);
        } else if (distinct.isPresent()) {
            LongVector values = distinct.get().values;
            runForDistinct(List.of(values), values.size(), distinct.get().positions);
        } else {
            run(columns, rows);
        }
    }

    private void run(List<Vector> columns, int rows) {
        positions.truncate(rows);
        while (positions.size() < rows) {
            positions.add(positions.size());
        }
        input = new Batch(Stream.concat(columns.stream(), Stream.of(positions)).toList());
        if (result == null) {
            result = new ResultReader(database, sql, types, /* repeated= */ true);
        } else {
            // To plan a long IN list or CASE takes far longer than to run it for a batch.
            result.restart();
        }
    }

    private void runForDistinct(List<Vector> columns, int values, int[] valueOfRow) {
        run(columns, values);
        int[] resultOfValue = new int[values];
        Arrays.fill(resultOfValue, LEFT_OUT);
        ofDistinct.clear();
        for (Batch part = next(); part != null; part = next()) {
            int place = ofDistinct.size();
            for (int value : positions(part)) {
                resultOfValue[value] = place++;
            }
            ofDistinct.addRange(part, 0, part.size());
        }
        results = new int[valueOfRow.length];
        Arrays.setAll(results, row -> resultOfValue[valueOfRow[row]]);
    }

    /** The next rows of the result, which may be none, or null if it has no more. */
    @Nullable
    Batch next() {
        if (nextRow < results.length) {
            return spreadNext();
        }
        return result == null ? null : result.next();
    }

    private Batch spreadNext() {
        spread.clear();
        LongVector kept = (LongVector) spread.vector(spread.width() - 1);
        // A large value may stand for many rows, and none is larger than all together.
        int[] sources = new int[(int) Math.min(ROWS_PER_STEP, 1 + BYTES_PER_STEP / (1 + ofDistinct.bytes()))];
        for (; nextRow < results.length && kept.size() < sources.length; nextRow++) {
            if (results[nextRow] != LEFT_OUT) {
                sources[kept.size()] = results[nextRow];
                kept.add(nextRow);
            }
        }
        for (int column = 0; column < spread.width() - 1; column++) {
            spread.vector(column).gather(ofDistinct.vector(column), sources, 0, kept.size());
        }
        return spread;
    }

    void cancel() {
        database.cancel(Cancellation.stopped());
    }

    @Override
    public void close() {
        database.close();
    }

    private final class Input implements FileScan.Rows, FileFormat.Reader {
        @Override
        public FileFormat.Reader open() {
            return this;
        }

        @Override
        public long count() {
            return input == null ? 0 : input.size();
        }

        @Override
        public @Nullable Batch next() {
            Batch rows = input;
            input = null;
            return rows;
        }

        @Override
        public void close() {}
    }
}
