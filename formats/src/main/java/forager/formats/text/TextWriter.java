package forager.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.batch.Batch;
import forager.core.batch.Vector;
import forager.core.value.ByteBuilder;
import forager.core.value.ValuePrinter;
import forager.formats.FileFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Writes rows as lines. */
final class TextWriter implements FileFormat.Writer {
    private static final int FLUSH_BYTES = 128 << 10;

    private final OutputStream out;
    private final ValuePrinter[] printers;
    private final byte[] nullMarker;
    private final char delimiter;
    private final ByteBuilder lines = new ByteBuilder();
    private boolean started;

    /** @param printers for values that are not NULL */
    TextWriter(OutputStream out, TextLayout layout, List<ValuePrinter> printers) {
        this.out = out;
        this.printers = printers.toArray(ValuePrinter[]::new);
        this.nullMarker = layout.nullMarker().getBytes(UTF_8);
        this.delimiter = layout.fieldDelimiter();
    }

    @Override
    public void write(Batch batch) throws IOException {
        for (int row = 0; row < batch.size(); row++) {
            addLine(batch, row);
            if (lines.size() >= FLUSH_BYTES) {
                flush();
            }
        }
    }

    private void addLine(Batch batch, int row) {
        for (int column = 0; column < printers.length; column++) {
            Vector vector = batch.vector(column);
            if (vector.isNull(row)) {
                lines.add(nullMarker);
            } else {
                printers[column].print(vector, row, lines);
            }
            lines.add(column == printers.length - 1 ? '\n' : delimiter);
        }
    }

    private void flush() throws IOException {
        if (!started && Lines.startsWithMark(lines.array(), lines.size())) {
            // Hadoop drops one byte order mark, and this one is part of a value.
            out.write(lines.array(), 0, Lines.MARK_BYTES);
        }
        started = true;
        out.write(lines.array(), 0, lines.size());
        lines.truncate(0);
    }

    @Override
    public void close() throws IOException {
        try (out) {
            if (lines.size() > 0) {
                flush();
            }
        }
    }
}
