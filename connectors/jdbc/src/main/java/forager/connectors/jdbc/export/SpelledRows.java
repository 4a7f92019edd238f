package forager.connectors.jdbc.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.Lists;
import forager.core.value.ByteBuilder;
import java.util.Arrays;
import java.util.List;

/** Rows of spelled cells, kept as delimited lines of UTF-8. A string for each cell would keep the garbage collector busy. */
public final class SpelledRows {
    private final int width;
    private final char delimiter;
    private final ByteBuilder text = new ByteBuilder();

    /** Where each cell starts, and then where the next would. */
    private int[] starts = new int[64];

    private int size;

    SpelledRows(int width, char delimiter) {
        this.width = width;
        this.delimiter = delimiter;
    }

    /** The lines, to which the next cell is added. */
    public ByteBuilder text() {
        return text;
    }

    /** Ends a cell of the next row, and with its last cell the row. */
    void endCell(int column) {
        int next = size * width + column + 1;
        if (next == starts.length) {
            starts = Arrays.copyOf(starts, 2 * next);
        }
        boolean last = column == width - 1;
        text.add(last ? '\n' : delimiter);
        starts[next] = text.size();
        size += last ? 1 : 0;
    }

    /** Keeps the first rows. It also takes back a row that has only some of its cells. */
    void truncate(int rows) {
        size = rows;
        text.truncate(starts[rows * width]);
    }

    public int size() {
        return size;
    }

    /** Copies a row's cells {@code from} to {@code to - 1}, with the delimiters between them. */
    public void copy(int row, int from, int to, ByteBuilder out) {
        out.add(text.array(), starts[row * width + from], starts[row * width + to] - 1);
    }

    public List<String[]> cells() {
        return Lists.generate(size, row -> {
            String[] cells = new String[width];
            Arrays.setAll(cells, column -> cell(row * width + column));
            return cells;
        });
    }

    private String cell(int index) {
        return new String(text.array(), starts[index], starts[index + 1] - 1 - starts[index], UTF_8);
    }

    SpelledRows slice(int from, int to) {
        SpelledRows part = new SpelledRows(width, delimiter);
        for (int row = from; row < to; row++) {
            for (int column = 0; column < width; column++) {
                copy(row, column, column + 1, part.text);
                part.endCell(column);
            }
        }
        return part;
    }
}
