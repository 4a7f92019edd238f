package forager.core.batch;

import java.util.Arrays;

/** Arrays, and maps as lists of key and value structs. Add a row's elements, then call {@link #endRow}. */
public final class ListVector extends Vector {
    private final Vector elements;
    private int[] offsets = new int[FIRST_CAPACITY];

    ListVector(Vector elements) {
        this.elements = elements;
    }

    public Vector elements() {
        return elements;
    }

    public int start(int row) {
        return offsets[row];
    }

    public int end(int row) {
        return offsets[row + 1];
    }

    /** Makes a row of the elements that were added since the last row. */
    public void endRow() {
        addRowOf(elements.size() - offsets[size]);
    }

    /** Makes a row of the next {@code count} elements, which may be added before or after. */
    public void addRowOf(int count) {
        if (size + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, grown(offsets.length, size + 2));
        }
        offsets[size + 1] = offsets[size] + count;
        size++;
    }

    @Override
    public void truncate(int rows) {
        super.truncate(rows);
        elements.truncate(offsets[size]);
    }

    @Override
    public long bytes() {
        return elements.bytes() + (long) size * Integer.BYTES;
    }

    @Override
    void addBlank() {
        addRowOf(0);
    }

    @Override
    void addValue(Vector source, int row) {
        ListVector other = (ListVector) source;
        for (int i = other.start(row); i < other.end(row); i++) {
            elements.add(other.elements, i);
        }
        endRow();
    }
}
