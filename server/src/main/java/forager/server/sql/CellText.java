package forager.server.sql;

import forager.query.session.Cells;

import java.util.Arrays;
import java.util.Base64;
import forager.core.value.ByteBuilder;
import forager.core.type.HiveType;
import forager.core.value.ValuePrinter;
import forager.core.batch.Vector;

/** Spells one column's cells as Hive does, but binary in Base64. For one thread. */
public final class CellText {
    private final ValuePrinter printer;
    private final boolean binary;
    private final ByteBuilder text = new ByteBuilder();

    public CellText(HiveType type) {
        printer = Cells.printer(type);
        binary = type.equals(HiveType.BINARY);
    }

    /** Of a row that is not NULL. */
    public String of(Vector vector, int row) {
        text.truncate(0);
        printer.print(vector, row, text);
        return binary ? Base64.getEncoder().encodeToString(Arrays.copyOf(text.array(), text.size())) : text.toString();
    }
}
