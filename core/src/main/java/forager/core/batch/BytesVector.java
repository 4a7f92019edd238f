package forager.core.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.value.Words;
import java.util.Arrays;

/**
 * Values of any length, end to end in one array: text as UTF-8 (a char without its trailing spaces), binary, and
 * decimals above 18 digits, unscaled, as 16 bytes of big-endian two's complement.
 */
public final class BytesVector extends Vector {

    private static final int GATHERED_AT_ONCE = 512;

    private int[] offsets = new int[FIRST_CAPACITY];
    private byte[] data = new byte[FIRST_CAPACITY];

    /** The backing array, valid until the vector grows. */
    public byte[] data() {
        return data;
    }

    /** Where a row starts in {@link #data}. {@code start(size())} is the end of the last row. */
    public int start(int row) {
        return offsets[row];
    }

    public int end(int row) {
        return offsets[row + 1];
    }

    public int length(int row) {
        return offsets[row + 1] - offsets[row];
    }

    public String getString(int row) {
        return new String(data, start(row), length(row), UTF_8);
    }

    public void add(byte[] value) {
        add(value, 0, value.length);
    }

    public void add(byte[] source, int from, int to) {
        int start = extend(to - from);
        System.arraycopy(source, from, data, start, to - from);
    }

    /** Adds a row for each slice of {@code source}. One with a negative start, and the same end, is NULL. */
    public void addSlices(byte[] source, int[] starts, int[] ends, int from, int to) {
        int end = reserveRows(to - from);
        int[] places = offsets;
        int shift = size - from;
        int lengthBits = 0;
        for (int i = from; i < to; i++) {
            lengthBits |= ends[i] - starts[i];
            end = Math.addExact(end, ends[i] - starts[i]);
            places[shift + i + 1] = end;
        }
        reserve(end);
        boolean oneWordEach = lengthBits < Long.BYTES && end <= data.length - Long.BYTES;
        for (int i = from; i < to; i++) {
            if (starts[i] < 0) {
                setNull(shift + i);
            } else if (oneWordEach) {
                Words.set(data, places[shift + i], Words.getPadded(source, starts[i]));
            } else {
                Words.append(source, starts[i], data, places[shift + i], ends[i] - starts[i]);
            }
        }
        size += to - from;
    }

    /** Adds rows that lie end to end in {@code source}, and returns how many bytes they took. */
    public int addAll(long[] lengths, int rows, byte[] source, int from) {
        int start = reserveRows(rows);
        int end = start;
        for (int i = 0; i < rows; i++) {
            end = Math.addExact(end, (int) lengths[i]);
            offsets[++size] = end;
        }
        reserve(end);
        System.arraycopy(source, from, data, start, end - start);
        return end - start;
    }

    /** Adds one row of this length, which the caller then fills in {@link #data}, and returns where it starts. */
    public int extend(int length) {
        int start = reserveRows(1);
        int end = Math.addExact(start, length);
        reserve(end);
        offsets[++size] = end;
        return start;
    }

    /** Makes room for more rows, and returns where the first will start. */
    private int reserveRows(int rows) {
        if (size + rows >= offsets.length) {
            offsets = Arrays.copyOf(offsets, grown(offsets.length, size + rows + 1));
        }
        return offsets[size];
    }

    private void reserve(int bytes) {
        if (bytes > data.length) {
            data = Arrays.copyOf(data, grown(data.length, bytes));
        }
    }

    @Override
    public long bytes() {
        return offsets[size] + (long) size * Integer.BYTES;
    }

    @Override
    void addBlank() {
        extend(0);
    }

    @Override
    void addValue(Vector source, int row) {
        BytesVector other = (BytesVector) source;
        add(other.data, other.start(row), other.end(row));
    }

    @Override
    void gatherValues(Vector source, int[] rows, int from, int to) {
        BytesVector other = (BytesVector) source;
        int[] starts = new int[Math.min(to - from, GATHERED_AT_ONCE)];
        int[] ends = new int[starts.length];
        for (; from < to; from += starts.length) {
            int count = Math.min(to - from, starts.length);
            for (int i = 0; i < count; i++) {
                starts[i] = other.offsets[rows[from + i]];
                ends[i] = other.offsets[rows[from + i] + 1];
            }
            addSlices(other.data, starts, ends, 0, count);
        }
    }

    @Override
    void addValues(Vector source, int from, int to) {
        BytesVector other = (BytesVector) source;
        int start = reserveRows(to - from);
        int first = other.offsets[from];
        int length = other.offsets[to] - first;
        reserve(Math.addExact(start, length));
        System.arraycopy(other.data, first, data, start, length);
        for (int row = from; row < to; row++) {
            offsets[size + row - from + 1] = other.offsets[row + 1] - first + start;
        }
        size += to - from;
    }
}
