package forager.query.engine;

import static forager.query.engine.VectorMemory.LONGEST_INLINE;
import static forager.query.engine.VectorMemory.TEXT_CELL;

import forager.core.value.ByteBuilder;
import forager.core.value.Words;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** Fills the first rows of a vector straight in its {@link VectorMemory}: each row once, in order, and then {@link #finish}. */
final class VectorWriter {
    /** Large texts go to DuckDB a few at a time, so that Java never holds all of a chunk's. */
    private static final int MOST_WAITING = 1 << 20;

    private static final int NULL_LENGTH = -1;

    final DuckDBWritableVector vector;
    private final DuckDb database;
    private final ByteBuffer data;
    private final ByteBuffer validity;
    private final int width;
    private final int rows;

    /** The texts from the first that does not fit in its cell on. Only DuckDB can make room for such a one. */
    private final ByteBuilder waiting = new ByteBuilder();

    /** Their lengths, or null while none waits. */
    private long @Nullable [] lengths;

    private int firstWaiting;
    private long reserved;

    VectorWriter(DuckDb database, DuckDBWritableVector vector, int rows) {
        this.database = database;
        this.vector = vector;
        this.rows = rows;
        data = VectorMemory.of(vector);
        width = VectorMemory.width(data, vector.rowCount());
        validity = VectorMemory.validity(vector);
        for (int row = 0; row < rows; row += Long.SIZE) {
            validity.putLong(row / Byte.SIZE, -1);
        }
    }

    void setNull(int row) {
        validity.put(row / Byte.SIZE, (byte) (validity.get(row / Byte.SIZE) & ~(1 << (row % Byte.SIZE))));
        if (lengths != null) {
            lengths[row - firstWaiting] = NULL_LENGTH;
        }
    }

    /** Whether {@link #setCell} may fill the next row. */
    boolean takesCells() {
        return lengths == null;
    }

    /** Whether the row that was set last has a value that lies all in its cell. */
    boolean holdsCell(int row) {
        return takesCells()
                && (validity.get(row / Byte.SIZE) & 1 << (row % Byte.SIZE)) != 0
                && (vector.getType() != DuckDBColumnType.VARCHAR || data.getInt(row * width) <= LONGEST_INLINE);
    }

    /** Copies a cell's lower half, and then its upper one. */
    void getCell(int row, long[] halves, int at) {
        halves[at] = VectorMemory.integer(data, row * width, width);
        halves[at + 1] = width > Long.BYTES ? data.getLong(row * width + Long.BYTES) : 0;
    }

    void setCell(int row, long lower, long upper) {
        int at = row * width;
        switch (width) {
            case Byte.BYTES -> data.put(at, (byte) lower);
            case Short.BYTES -> data.putShort(at, (short) lower);
            case Integer.BYTES -> data.putInt(at, (int) lower);
            case Long.BYTES -> data.putLong(at, lower);
            default -> data.putLong(at, lower).putLong(at + Long.BYTES, upper);
        }
    }

    /** An integer, a boolean's 0 or 1, a decimal's digits, a date's days, or a double's bits. It must fit the type. */
    void setInteger(int row, long value) {
        setCell(row, value, value >> 63);
    }

    void setFloat(int row, float value) {
        data.putFloat(row * Float.BYTES, value);
    }

    /** A timestamp, as a count of nanoseconds in 128 bits. */
    void setTime(int row, long seconds, int nanos) {
        long low = seconds * DuckDbVectorCodec.NANOS_PER_SECOND;
        long high = Math.multiplyHigh(seconds, DuckDbVectorCodec.NANOS_PER_SECOND);
        long carry = Long.compareUnsigned(low + nanos, low) < 0 ? 1 : 0;
        setCell(row, low + nanos, high + carry);
    }

    /** Hive's bytes, which need not be UTF-8. */
    void setText(int row, byte[] bytes, int from, int to) {
        int length = to - from;
        if (takesCells() && length <= LONGEST_INLINE) {
            long head = Words.getPadded(bytes, from) & Words.firstBytes(length);
            long tail =
                    length <= Long.BYTES ? 0 : Words.get(bytes, to - Long.BYTES) >>> ((TEXT_CELL - length) * Byte.SIZE);
            if (Words.isAscii(head | tail)) {
                setCell(row, length | head << Integer.SIZE, head >>> Integer.SIZE | tail << Integer.SIZE);
                return;
            }
        }
        if (Utf8.travelsUnchanged(bytes, from, to)) {
            addWaiting(row, bytes, from, to);
        } else {
            setEncodedText(row, Utf8.toDuckDb(bytes, from, to));
        }
    }

    /** A text as DuckDB is to hold it. */
    void setEncodedText(int row, byte[] text) {
        addWaiting(row, text, 0, text.length);
    }

    private void addWaiting(int row, byte[] bytes, int from, int to) {
        if (lengths == null) {
            lengths = new long[rows - row];
            firstWaiting = row;
        }
        lengths[row - firstWaiting] = (long) to - from;
        waiting.add(bytes, from, to);
        if (waiting.size() > MOST_WAITING) {
            lengths = Arrays.copyOf(lengths, row + 1 - firstWaiting);
            reserved += waiting.size();
            database.reserveForTexts(waiting.size());
            handOver();
        }
    }

    void finish() {
        handOver();
        if (reserved > 0) {
            database.releaseFromTexts(reserved);
        }
    }

    private void handOver() {
        if (lengths != null) {
            VectorMemory.assignTexts(vector, firstWaiting, waiting, lengths);
            waiting.truncate(0);
            lengths = null;
        }
    }
}
