package forager.query.engine;

import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.core.type.Column;
import forager.formats.FileFormat;
import forager.query.function.Types;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** Feeds DuckDB the rows of files that {@code formats} reads, each with the index of its input. */
public final class FileScan implements DuckDBTableFunction<FileScan, AtomicInteger, FileScan.Cursor> {
    /** A guess, which only helps DuckDB choose the smaller side of a join. */
    private static final int BYTES_PER_ROW = 40;

    /** The rows of the largest batch that is gathered with others. */
    private static final int[] FIRST_ROWS = IntStream.range(0, 256).toArray();

    /** Threads share a file that is larger than this. */
    private static final long SPLIT_BYTES = 32 << 20;

    private static final int GATHERED_BYTES = 1 << 20;

    /** The means to read one input. */
    public interface Rows {
        /** Gives the scan's columns. */
        FileFormat.Reader open() throws IOException;

        /** For a scan that has no columns. */
        long count() throws IOException;

        /** The rows that start in these bytes of the file, if they can be read without the others. */
        default Optional<Rows> range(long from, long to) {
            return Optional.empty();
        }
    }

    /** @param index the {@code file_index} of its rows */
    public record Input(String name, long bytes, Rows rows, int index) {
        /** The same rows in ranges of at most so many bytes, if the file can be cut. */
        public List<Input> split(long most) {
            if (bytes <= most || rows.range(0, most).isEmpty()) {
                return List.of(this);
            }
            List<Input> ranges = new ArrayList<>();
            for (long from = 0; from < bytes; from += most) {
                // The last range has no end, as the file may have grown since it was listed.
                long to = from + most < bytes ? from + most : Long.MAX_VALUE;
                ranges.add(new Input(
                        name, Math.min(most, bytes - from), rows.range(from, to).orElseThrow(), index));
            }
            return ranges;
        }
    }

    private final DuckDb database;
    private final List<Input> inputs;
    private final List<Column> columns;

    private FileScan(DuckDb database, List<Input> inputs, List<Column> columns) {
        this.database = database;
        this.inputs = columns.isEmpty()
                ? inputs
                : inputs.stream()
                        .flatMap(input -> input.split(SPLIT_BYTES).stream())
                        .toList();
        this.columns = columns;
    }

    /** Returns SQL for a table with these columns and then {@code file_index}. */
    public static String register(DuckDb database, List<Input> inputs, List<Column> columns) {
        String name = database.newName();
        try (var builder = DuckDBFunctions.tableFunction()) {
            builder.withName(name)
                    .withFunction(new FileScan(database, inputs, columns))
                    .register(database.connection());
            return name + "()";
        } catch (SQLException e) {
            throw database.explain(e);
        }
    }

    @Override
    public FileScan bind(DuckDBTableFunctionBindInfo info) throws SQLException {
        for (Column column : columns) {
            try (DuckDBLogicalType type = DuckDbSql.logicalType(Types.of(column.type()))) {
                info.addResultColumn(column.name(), type);
            }
        }
        info.addResultColumn("file_index", DuckDBColumnType.INTEGER);
        info.setCardinality(1 + inputs.stream().mapToLong(Input::bytes).sum() / BYTES_PER_ROW, false);
        return this;
    }

    @Override
    public AtomicInteger init(DuckDBTableFunctionInitInfo info) {
        info.setMaxThreads(Math.min(database.threads(), inputs.size()));
        return new AtomicInteger();
    }

    @Override
    public Cursor localInit(DuckDBTableFunctionInitInfo info) {
        return new Cursor();
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter out) {
        Cursor cursor = info.getLocalInitData();
        return database.callBack(() -> {
            try {
                return cursor.fill(info.getInitData(), out);
            } catch (IOException e) {
                // Only now is it known which file the cursor has gone on to.
                throw ForagerException.io("read " + inputs.get(cursor.file).name(), e);
            }
        });
    }

    /** One thread's place in one file. */
    public final class Cursor {
        private final List<VectorCopier> feeds =
                columns.stream().map(column -> new VectorCopier(column.type())).toList();
        private final Batch gathered = Batch.of(columns);
        private int file;
        private FileFormat.@Nullable Reader reader;
        private @Nullable Batch batch;
        private long remaining;

        private int fill(AtomicInteger nextFile, DuckDBDataChunkWriter out) throws IOException {
            if (!hasRows(nextFile)) {
                return 0;
            }
            if (isSmall()) {
                return fillFromSmallFiles(nextFile, out);
            }
            int rows = (int) Math.min(remaining, out.capacity());
            if (batch != null) {
                copy(batch, batch.size() - (int) remaining, rows, out);
            }
            setIndex(0, rows, out);
            remaining -= rows;
            return rows;
        }

        /** Each chunk costs DuckDB far more than opening a file does, so one takes the rows of many. */
        private int fillFromSmallFiles(AtomicInteger nextFile, DuckDBDataChunkWriter out) throws IOException {
            gathered.clear();
            int rows = 0;
            do {
                if (batch != null) {
                    gathered.gather(batch, FIRST_ROWS, 0, batch.size());
                }
                setIndex(rows, rows + (int) remaining, out);
                rows += (int) remaining;
                remaining = 0;
            } while (rows + FIRST_ROWS.length <= out.capacity()
                    && gathered.bytes() < GATHERED_BYTES
                    && hasRows(nextFile)
                    && isSmall());
            copy(gathered, 0, rows, out);
            return rows;
        }

        private boolean isSmall() {
            return (batch == null ? remaining : batch.size()) <= FIRST_ROWS.length;
        }

        private void copy(Batch source, int from, int rows, DuckDBDataChunkWriter out) {
            for (int i = 0; i < feeds.size(); i++) {
                feeds.get(i).copy(source.vector(i), from, rows, database, out.vector(i));
            }
        }

        private void setIndex(int from, int to, DuckDBDataChunkWriter out) {
            DuckDBWritableVector index = out.vector(feeds.size());
            int value = inputs.get(file).index();
            for (int row = from; row < to; row++) {
                index.setInt(row, value);
            }
        }

        private boolean hasRows(AtomicInteger nextFile) throws IOException {
            while (remaining == 0) {
                if (!advance(nextFile)) {
                    return false;
                }
            }
            return true;
        }

        private boolean advance(AtomicInteger nextFile) throws IOException {
            database.checkFailure();
            if (reader != null) {
                batch = reader.next();
                if (batch != null) {
                    remaining = batch.size();
                    return true;
                }
                database.release(reader);
                reader = null;
            }
            int next = nextFile.getAndIncrement();
            if (next >= inputs.size()) {
                return false;
            }
            file = next;
            Input input = inputs.get(file);
            if (columns.isEmpty()) {
                remaining = input.rows().count();
            } else {
                reader = input.rows().open();
                database.hold(reader);
            }
            return true;
        }
    }
}
