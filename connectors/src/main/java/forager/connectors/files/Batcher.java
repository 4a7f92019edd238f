package forager.connectors.files;

import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.type.Column;
import forager.core.value.BadValue;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decodes the rows of one document into batches. */
final class Batcher implements RowSink.Origin {
    private static final String WHOLE_ROW = "";

    private final String source;
    private final List<Column> columns;
    private final List<CellDecoder> decoders;
    private final RowSink sink;
    private final Batch batch;
    private long[] lines = new long[16];
    private List<String> names = List.of();
    /** For each column, its position among the names, or -1. */
    private final int[] positions;

    Batcher(String source, List<Column> columns, CellDecoders decoders, RowSink sink) {
        this.source = source;
        this.columns = columns;
        this.decoders =
                columns.stream().map(column -> decoders.of(column.type())).toList();
        this.sink = sink;
        this.batch = Batch.of(columns);
        this.positions = new int[columns.size()];
        Arrays.fill(positions, -1);
    }

    void add(Rows.Row row) {
        if (row.flaw() != null) {
            sink.reject(new BadRow(
                    source,
                    "line " + row.line(),
                    WHOLE_ROW,
                    Json.text(row.values().get(0)),
                    row.flaw()));
            return;
        }
        if (!row.names().equals(names)) {
            locate(row.names());
        }
        int size = batch.size();
        for (int i = 0; i < positions.length; i++) {
            Object value = positions[i] < 0 ? null : row.values().get(positions[i]);
            try {
                decoders.get(i).decode(value, batch.vector(i));
            } catch (BadValue e) {
                batch.truncate(size);
                sink.reject(new BadRow(
                        source, "line " + row.line(), columns.get(i).name(), Json.text(value), e.getMessage()));
                return;
            }
        }
        if (size == lines.length) {
            lines = Arrays.copyOf(lines, size * 2);
        }
        lines[size] = row.line();
        if (batch.size() == RowSink.BATCH_ROWS || batch.bytes() >= sink.batchBytes()) {
            flush();
        }
    }

    private void locate(List<String> rowNames) {
        names = rowNames;
        Map<String, Integer> byName = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            byName.put(names.get(i), i);
        }
        Arrays.setAll(positions, i -> byName.getOrDefault(columns.get(i).name(), -1));
    }

    void flush() {
        if (batch.size() > 0) {
            sink.accept(batch, this);
            batch.clear();
        }
    }

    @Override
    public String source() {
        return source;
    }

    @Override
    public String key(int row) {
        return "line " + lines[row];
    }
}
