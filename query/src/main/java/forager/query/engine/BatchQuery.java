package forager.query.engine;

import forager.core.Cancellation;
import forager.core.Lists;
import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.formats.FileFormat;
import forager.query.function.DistinctValues;
import forager.query.function.Types;
import java.util.Arrays;
import java.util.List;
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
    private final List<Vector> ofDistinct;
    private final LongVector kept = new LongVector();
    private @Nullable Batch input;
    private @Nullable ResultReader result;

    /** For each row of the input, where its result lies in {@link #ofDistinct}. Empty if DuckDB got all rows. */
    private int[] results = new int[0];

    private int nextRow;

    /** @param query gives the SQL, given that of a table with the input's columns */
    public BatchQuery(DuckDb database, List<Column> columns, UnaryOperator<String> query, List<TypeInfo> types) {
        this.database = database;
        this.types = types;
        this.ofDistinct = Lists.generate(types.size() - 1, i -> Vector.of(Types.stored(types.get(i))));
        FileScan.Input table = new FileScan.Input("a batch", USUAL_BYTES, new Input(), 0);
        this.sql = query.apply(FileScan.register(database, List.of(table), columns));
    }

    /**
     * A query of a single column with few values, as for the month of a date, gets each value only once.
     *
     * @param columns all but the positions. They must not change until {@link #addNext} has returned null.
     */
    void start(List<Vector> columns, int rows) {
        results = new int[0];
        nextRow = 0;
        if (columns.isEmpty()) {
            runForDistinct(columns, 1, new int[rows]);
        } else if (columns.size() > 1 || !(columns.get(0) instanceof LongVector only) || !runIfFew(only)) {
            run(columns, rows);
        }
    }

    /** False unless at least half of the rows repeat a value. */
    private boolean runIfFew(LongVector column) {
        DistinctValues distinct = new DistinctValues();
        LongVector values = new LongVector();
        int[] valueOfRow = new int[column.size()];
        for (int row = 0; row < valueOfRow.length; row++) {
            int number = column.isNull(row) ? DistinctValues.NONE : distinct.find(column.get(row));
            if (number == DistinctValues.NONE && !column.isNull(row)) {
                number = distinct.add(column.get(row));
                if (number == DistinctValues.NONE || number >= valueOfRow.length / 2) {
                    return false;
                }
                values.add(column, row);
            }
            valueOfRow[row] = number;
        }
        if (column.hasNulls()) {
            Arrays.setAll(valueOfRow, row -> column.isNull(row) ? values.size() : valueOfRow[row]);
            values.addNull();
        }
        runForDistinct(List.of(values), values.size(), valueOfRow);
        return true;
    }

    private void run(List<Vector> columns, int rows) {
        positions.truncate(rows);
        while (positions.size() < rows) {
            positions.add(positions.size());
        }
        input = withLast(columns, positions);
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
        ofDistinct.forEach(column -> column.truncate(0));
        int place = 0;
        for (int[] part = addNext(ofDistinct); part != null; part = addNext(ofDistinct)) {
            for (int value : part) {
                resultOfValue[value] = place++;
            }
        }
        results = new int[valueOfRow.length];
        Arrays.setAll(results, row -> resultOfValue[valueOfRow[row]]);
    }

    /**
     * Adds the next rows of the result, which may be none, to a vector for each computed column.
     *
     * @return their positions, or null if the result has no more
     */
    int @Nullable [] addNext(List<Vector> out) {
        kept.truncate(0);
        if (nextRow < results.length) {
            spreadNext(out);
        } else if (result == null || !result.addNext(withLast(out, kept))) {
            return null;
        }
        int[] rows = new int[kept.size()];
        Arrays.setAll(rows, row -> (int) kept.get(row));
        return rows;
    }

    private static Batch withLast(List<Vector> columns, Vector last) {
        return new Batch(Stream.concat(columns.stream(), Stream.of(last)).toList());
    }

    private void spreadNext(List<Vector> out) {
        // A large value may stand for many rows, and none is larger than all together.
        long largest = ofDistinct.stream().mapToLong(Vector::bytes).sum();
        int[] sources = new int[(int) Math.min(ROWS_PER_STEP, 1 + BYTES_PER_STEP / (1 + largest))];
        for (; nextRow < results.length && kept.size() < sources.length; nextRow++) {
            if (results[nextRow] != LEFT_OUT) {
                sources[kept.size()] = results[nextRow];
                kept.add(nextRow);
            }
        }
        for (int column = 0; column < out.size(); column++) {
            out.get(column).gather(ofDistinct.get(column), sources, 0, kept.size());
        }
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
