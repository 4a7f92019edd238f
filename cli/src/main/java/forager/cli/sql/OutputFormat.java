package forager.cli.sql;

import forager.core.batch.Batch;
import forager.core.type.Column;
import forager.query.session.CellText;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** How {@code forager sql} prints rows. */
enum OutputFormat {
    TABLE,
    CSV,
    TSV,
    JSON;

    /** Prints one result. */
    interface Printer {
        void print(Batch batch) throws IOException;

        default void finish() throws IOException {}
    }

    Printer open(List<Column> columns, boolean header, PrintWriter out) {
        return switch (this) {
            case TABLE -> new TablePrinter(columns, header, out);
            case CSV -> new DelimitedPrinter(columns, header, out, ',', "", CellText::quoted, CellText::base64);
            case TSV -> new DelimitedPrinter(columns, header, out, '\t', "\\N", CellText::escaped, CellText::escaped);
            case JSON -> new JsonPrinter(columns, out);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
