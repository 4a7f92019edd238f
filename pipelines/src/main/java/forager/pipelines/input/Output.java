package forager.pipelines.input;

import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.batch.Vector;
import forager.core.table.Location;
import forager.core.type.Column;
import forager.core.value.BadValue;
import java.util.List;

/** Collects the rows of one file into batches, and remembers where each was. */
final class Output implements RowSink.Origin {
    private static final int MOST_ROWS = 8192;

    final List<Column> columns;
    private final Location file;
    private final RowSink sink;
    private final Batch batch;
    private final long[] numbers = new long[MOST_ROWS];
    private String unit = "row";
    private long rows;

    Output(Location file, List<Column> columns, RowSink sink) {
        this.file = file;
        this.columns = columns;
        this.sink = sink;
        batch = Batch.of(columns);
    }

    /** Adds one cell of the current row. */
    interface Row {
        void add(int column, Vector out) throws BadValue;

        String describe(int column);
    }

    void countLines() {
        unit = "line";
    }

    void add(long number, Row row) {
        int size = batch.size();
        for (int i = 0; i < columns.size(); i++) {
            try {
                row.add(i, batch.vector(i));
            } catch (BadValue e) {
                batch.truncate(size);
                reject(number, columns.get(i).name(), row.describe(i), e.getMessage());
                return;
            }
        }
        rows++;
        numbers[size] = number;
        if (size + 1 == MOST_ROWS || batch.bytes() >= sink.batchBytes()) {
            flush();
        }
    }

    void reject(long number, String column, String value, String reason) {
        rows++;
        sink.reject(new BadRow(source(), unit + " " + number, column, value, reason));
    }

    void flush() {
        if (batch.size() > 0) {
            sink.accept(batch, this);
            batch.clear();
        }
    }

    /** Bad ones included. */
    long rows() {
        return rows;
    }

    @Override
    public String source() {
        return file.toString();
    }

    @Override
    public String key(int row) {
        return unit + " " + numbers[row];
    }
}
