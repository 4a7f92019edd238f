package forager.cli.sql;

import forager.cli.Words;
import forager.core.batch.Batch;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.query.session.CellText;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jline.utils.AttributedString;

/** Aligned columns. To stream, it measures a page of rows at a time, and a later page may widen a column. */
final class TablePrinter implements OutputFormat.Printer {
    private static final int PAGE_ROWS = 1_000;

    /** A longer cell sticks out, and does not pad all the others. */
    private static final int WIDEST = 200;

    private final List<Column> columns;
    private final List<CellText> cells;
    private final PrintWriter out;
    private final int[] widths;
    private final List<List<String>> page = new ArrayList<>();
    private boolean headerDue;

    TablePrinter(List<Column> columns, boolean header, PrintWriter out) {
        this.columns = columns;
        this.out = out;
        cells = columns.stream()
                .map(column ->
                        new CellText(column.type(), TablePrinter::oneLine, value -> oneLine(CellText.escaped(value))))
                .toList();
        widths = new int[columns.size()];
        headerDue = header;
        if (header) {
            add(Column.names(columns).stream().map(TablePrinter::oneLine).toList());
        }
    }

    private static String oneLine(String text) {
        return Words.printable(text.replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r"));
    }

    private static int width(String text) {
        return text.chars().allMatch(character -> character < 0x80)
                ? text.length()
                : new AttributedString(text).columnLength();
    }

    private void add(List<String> row) {
        for (int i = 0; i < widths.length; i++) {
            widths[i] = Math.max(widths[i], Math.min(WIDEST, width(row.get(i))));
        }
        page.add(row);
    }

    @Override
    public void print(Batch batch) {
        for (int row = 0; row < batch.size(); row++) {
            List<String> texts = new ArrayList<>();
            for (int i = 0; i < widths.length; i++) {
                texts.add(batch.vector(i).isNull(row) ? "NULL" : cells.get(i).of(batch.vector(i), row));
            }
            add(texts);
        }
        if (page.size() >= PAGE_ROWS) {
            finish();
        }
    }

    @Override
    public void finish() {
        for (List<String> row : page) {
            printLine(row);
            if (headerDue) {
                printLine(IntStream.of(widths).mapToObj("-"::repeat).toList());
                headerDue = false;
            }
        }
        page.clear();
    }

    private void printLine(List<String> row) {
        StringJoiner line = new StringJoiner("  ");
        for (int i = 0; i < widths.length; i++) {
            String padding = " ".repeat(Math.max(0, widths[i] - width(row.get(i))));
            line.add(isNumber(columns.get(i).type()) ? padding + row.get(i) : row.get(i) + padding);
        }
        out.println(line.toString().stripTrailing());
    }

    private static boolean isNumber(HiveType type) {
        return type.isInteger()
                || type.kind() == HiveType.Kind.DECIMAL
                || type.equals(HiveType.DOUBLE)
                || type.equals(HiveType.FLOAT);
    }
}
