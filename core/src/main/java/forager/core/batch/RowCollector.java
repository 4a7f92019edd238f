package forager.core.batch;

import forager.core.type.Column;
import forager.core.value.BadValue;
import java.util.Arrays;
import java.util.List;

/** Collects the numbered rows of one file into batches for a sink. A row with a bad value leaves nothing behind. */
public final class RowCollector implements RowSink.Origin {
    /** The cells of one row. */
    public interface Row {
        void add(int column, Vector out) throws BadValue;

        /** The cell as text for a message. */
        String describe(int column);
    }

    /** The cells of several rows. */
    @FunctionalInterface
    public interface Columns {
        void add(int column, Vector out) throws BadValue;
    }

    private final String source;
    private final String unit;
    private final List<Column> columns;
    private final RowSink sink;
    private final Batch batch;
    private long[] numbers = new long[16];
    private long rows;
    private long skipped;

    /** @param unit what the numbers count, such as "line" */
    public RowCollector(String source, String unit, List<Column> columns, RowSink sink) {
        this.source = source;
        this.unit = unit;
        this.columns = columns;
        this.sink = sink;
        batch = Batch.of(columns);
    }

    public List<Column> columns() {
        return columns;
    }

    /** Passes over the first rows, good or bad. They still count among {@link #rows}. */
    public void skip(long count) {
        skipped = count;
    }

    public boolean isSkipping() {
        return rows < skipped;
    }

    public RowSink sink() {
        return sink;
    }

    /** A collector for another thread that reads the same file. Its rows count here once they are {@link #join}ed. */
    public RowCollector fork(RowSink other) {
        return new RowCollector(source, unit, columns, other);
    }

    public void join(RowCollector fork) {
        rows += fork.rows;
        fork.rows = 0;
    }

    /**
     * Adds the rows numbered {@code rowNumbers[from]} to {@code rowNumbers[to - 1]}, a column at a time. If one is bad or to be
     * skipped, it adds none and returns false, and the caller adds them one by one.
     */
    public boolean addAll(long[] rowNumbers, int from, int to, Columns cells) {
        if (isSkipping() || batch.size() + to - from > RowSink.BATCH_ROWS) {
            return false;
        }
        int size = batch.size();
        try {
            for (int i = 0; i < columns.size(); i++) {
                cells.add(i, batch.vector(i));
            }
        } catch (BadValue e) {
            batch.truncate(size);
            return false;
        }
        if (batch.size() > numbers.length) {
            numbers = Arrays.copyOf(numbers, batch.size() * 2);
        }
        System.arraycopy(rowNumbers, from, numbers, size, to - from);
        rows += to - from;
        flushIfFull();
        return true;
    }

    public void add(long number, Row row) {
        if (rows++ < skipped) {
            return;
        }
        int size = batch.size();
        for (int i = 0; i < columns.size(); i++) {
            try {
                row.add(i, batch.vector(i));
            } catch (BadValue e) {
                batch.truncate(size);
                sink.reject(new BadRow(
                        source, unit + " " + number, columns.get(i).name(), row.describe(i), e.getMessage()));
                return;
            }
        }
        if (size == numbers.length) {
            numbers = Arrays.copyOf(numbers, size * 2);
        }
        numbers[size] = number;
        flushIfFull();
    }

    private void flushIfFull() {
        if (batch.size() == RowSink.BATCH_ROWS || batch.bytes() >= sink.batchBytes()) {
            flush();
        }
    }

    /** Takes a row that cannot be cut into cells. */
    public void reject(long number, String text, String reason) {
        if (rows++ >= skipped) {
            sink.reject(new BadRow(source, unit + " " + number, "", text, reason));
        }
    }

    public void flush() {
        if (batch.size() > 0) {
            sink.accept(batch, this);
            batch.clear();
        }
    }

    /** Bad ones included. */
    public long rows() {
        return rows;
    }

    @Override
    public String source() {
        return source;
    }

    @Override
    public String key(int row) {
        return unit + " " + numbers[row];
    }

    @Override
    public RowSink.Origin kept(int count) {
        long[] copy = Arrays.copyOf(numbers, count);
        return RowSink.Origin.of(source, row -> unit + " " + copy[row]);
    }
}
