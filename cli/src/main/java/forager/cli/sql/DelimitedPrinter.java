package forager.cli.sql;

import static java.util.stream.Collectors.joining;

import forager.core.batch.Batch;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.query.session.CellText;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;

/** CSV and TSV. */
final class DelimitedPrinter implements OutputFormat.Printer {
    private final List<CellText> cells;
    private final PrintWriter out;
    private final char delimiter;
    private final String nullMarker;
    private final StringBuilder lines = new StringBuilder();

    DelimitedPrinter(
            List<Column> columns,
            boolean header,
            PrintWriter out,
            char delimiter,
            String nullMarker,
            Function<String, String> text,
            Function<byte[], String> binary) {
        cells = columns.stream()
                .map(column -> new CellText(column.type(), text, binary))
                .toList();
        this.out = out;
        this.delimiter = delimiter;
        this.nullMarker = nullMarker;
        if (header) {
            lines.append(
                    Column.names(columns).stream().map(text).collect(joining(String.valueOf(delimiter), "", "\n")));
        }
    }

    @Override
    public void print(Batch batch) {
        for (int row = 0; row < batch.size(); row++) {
            for (int column = 0; column < cells.size(); column++) {
                Vector vector = batch.vector(column);
                lines.append(vector.isNull(row) ? nullMarker : cells.get(column).of(vector, row))
                        .append(column == cells.size() - 1 ? '\n' : delimiter);
            }
        }
        finish();
    }

    @Override
    public void finish() {
        out.append(lines);
        lines.setLength(0);
    }
}
