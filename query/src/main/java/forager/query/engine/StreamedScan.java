package forager.query.engine;

import static java.util.Objects.requireNonNull;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.formats.FileFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a query that takes each row of one table by itself. Columns go from the files' readers straight to the result.
 * DuckDB sees only those that conditions and computed columns read, a batch at a time.
 *
 * @param splits what one thread reads in one go
 * @param input the columns of the files, and then those of their partitions
 * @param sources for each result column, its position in the input, or {@link #COMPUTED}
 * @param operands the positions in the input of the columns that DuckDB gets
 * @param filtered whether DuckDB may leave rows out
 */
public record StreamedScan(
        List<List<Piece>> splits,
        List<Column> input,
        List<Column> output,
        List<Integer> sources,
        List<Integer> operands,
        boolean filtered,
        long batchBytes) {
    public static final int COMPUTED = -1;

    /** @param partition a vector of one row for each partition column of the input */
    public record Piece(FileScan.Input file, List<Vector> partition) {}

    /** @param computation makes a thread's query, which gives the computed columns in their order */
    public BatchSource start(DuckDb database, int threads, Supplier<BatchQuery> computation) {
        boolean computes = filtered || sources.contains(COMPUTED);
        List<Worker> workers = new ArrayList<>();
        try {
            while (workers.size() < Math.min(threads, splits.size())) {
                workers.add(new Worker(this, database, computes ? computation.get() : null));
            }
        } catch (RuntimeException | Error e) {
            workers.forEach(Worker::close);
            throw e;
        }
        return new ReadAhead(database, splits.size(), workers);
    }

    private boolean isFull(Batch batch) {
        return batch.size() >= RowSink.BATCH_ROWS || batch.bytes() >= batchBytes;
    }

    private static final class Worker implements ReadAhead.Worker {
        private final StreamedScan scan;
        private final DuckDb database;
        private final @Nullable BatchQuery query;
        private final Batch input;
        private final List<Vector> operands;
        private Iterator<Piece> pieces = Collections.emptyIterator();
        private @Nullable Piece piece;
        private FileFormat.@Nullable Reader reader;
        private int[] zeros = new int[0];

        Worker(StreamedScan scan, DuckDb database, @Nullable BatchQuery query) {
            this.scan = scan;
            this.database = database;
            this.query = query;
            this.input = Batch.of(scan.input);
            this.operands = Lists.map(scan.operands, input::vector);
        }

        @Override
        public Batch newBatch() {
            return Batch.of(scan.output);
        }

        @Override
        public void start(int split) {
            pieces = scan.splits.get(split).iterator();
        }

        @Override
        public boolean fill(Batch out) {
            if (query == null) {
                return read(out, scan.sources);
            }
            List<Vector> computed = IntStream.range(0, out.width())
                    .filter(column -> scan.sources.get(column) == COMPUTED)
                    .mapToObj(out::vector)
                    .toList();
            while (!scan.isFull(out)) {
                database.checkFailure();
                int[] rows = query.addNext(computed);
                if (rows != null) {
                    passOn(rows, out);
                    continue;
                }
                // A query costs too much to be run for each of a reader's small batches.
                input.clear();
                read(input, Lists.generate(input.width(), column -> column));
                if (input.size() == 0) {
                    return false;
                }
                query.start(operands, input.size());
            }
            return true;
        }

        private void passOn(int[] rows, Batch out) {
            boolean isRange = rows.length > 0;
            for (int i = 1; i < rows.length; i++) {
                isRange &= rows[i] == rows[0] + i;
            }
            for (int column = 0; column < out.width(); column++) {
                int source = scan.sources.get(column);
                if (source != COMPUTED && isRange) {
                    out.vector(column).addRange(input.vector(source), rows[0], rows[0] + rows.length);
                } else if (source != COMPUTED) {
                    out.vector(column).gather(input.vector(source), rows, 0, rows.length);
                }
            }
        }

        /** Fills a batch with these columns of the input. False at the end of the split. */
        private boolean read(Batch out, List<Integer> columns) {
            try {
                while (!scan.isFull(out)) {
                    Batch stored = nextStored();
                    if (stored == null) {
                        return false;
                    }
                    add(stored, columns, out);
                }
                return true;
            } catch (IOException e) {
                throw ForagerException.io("read " + requireNonNull(piece).file.name(), e);
            }
        }

        private @Nullable Batch nextStored() throws IOException {
            while (reader != null || pieces.hasNext()) {
                database.checkFailure();
                if (reader == null) {
                    piece = pieces.next();
                    reader = piece.file.rows().open();
                    database.hold(reader);
                }
                Batch stored = reader.next();
                if (stored != null) {
                    return stored;
                }
                database.release(reader);
                reader = null;
            }
            return null;
        }

        private void add(Batch stored, List<Integer> columns, Batch out) {
            int rows = stored.size();
            zeros = zeros.length < rows ? new int[rows] : zeros;
            for (int i = 0; i < columns.size(); i++) {
                int level = columns.get(i) - stored.width();
                if (level < 0) {
                    out.vector(i).addRange(stored.vector(columns.get(i)), 0, rows);
                } else {
                    out.vector(i).gather(requireNonNull(piece).partition.get(level), zeros, 0, rows);
                }
            }
        }

        @Override
        public void cancel() {
            if (query != null) {
                query.cancel();
            }
        }

        @Override
        public void close() {
            if (query != null) {
                query.close();
            }
        }
    }
}
