package forager.query.engine;

import static forager.query.engine.VectorMemory.LONGEST_INLINE;
import static forager.query.engine.VectorMemory.TEXT_CELL;

import forager.core.value.Words;
import java.nio.ByteBuffer;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** Fills the first rows of a vector straight in its {@link VectorMemory}: each row once, in order, and then {@link #finish}. */
final class VectorWriter {
    final DuckDBWritableVector vector;
    private final ByteBuffer data;
    private final int width;
    private final int rows;

    /** The texts from the first that does not fit in its cell on. Only the driver can make room for such a one. */
    private byte @Nullable [][] texts;

    private int firstOfTexts;

    VectorWriter(DuckDBWritableVector vector, int rows) {
        this.vector = vector;
        this.rows = rows;
        data = VectorMemory.of(vector);
        width = VectorMemory.width(data, vector.rowCount());
        ByteBuffer validity = VectorMemory.validity(vector);
        for (int row = 0; row < rows; row += Long.SIZE) {
            validity.putLong(row / Byte.SIZE, -1);
        }
    }

    void setNull(int row) {
        vector.setNull(row);
    }

    /** An integer, a boolean's 0 or 1, a decimal's digits, a date's days, or a double's bits. It must fit the type. */
    void setInteger(int row, long value) {
        int at = row * width;
        switch (width) {
            case Byte.BYTES -> data.put(at, (byte) value);
            case Short.BYTES -> data.putShort(at, (short) value);
            case Integer.BYTES -> data.putInt(at, (int) value);
            case Long.BYTES -> data.putLong(at, value);
            default -> data.putLong(at, value).putLong(at + Long.BYTES, value >> 63);
        }
    }

    void setFloat(int row, float value) {
        data.putFloat(row * Float.BYTES, value);
    }

    /** A timestamp, as a count of nanoseconds in 128 bits. */
    void setTime(int row, long seconds, int nanos) {
        long low = seconds * DuckDbVectorCodec.NANOS_PER_SECOND;
        long high = Math.multiplyHigh(seconds, DuckDbVectorCodec.NANOS_PER_SECOND);
        long carry = Long.compareUnsigned(low + nanos, low) < 0 ? 1 : 0;
        data.putLong(row * width, low + nanos).putLong(row * width + Long.BYTES, high + carry);
    }

    /** Hive's bytes, which need not be UTF-8. */
    void setText(int row, byte[] bytes, int from, int to) {
        int length = to - from;
        if (texts == null && length <= LONGEST_INLINE) {
            long head = Words.getPadded(bytes, from) & Words.firstBytes(length);
            long tail =
                    length <= Long.BYTES ? 0 : Words.get(bytes, to - Long.BYTES) >>> ((TEXT_CELL - length) * Byte.SIZE);
            if (Words.isAscii(head | tail)) {
                data.putLong(row * TEXT_CELL, length | head << Integer.SIZE);
                data.putLong(row * TEXT_CELL + Long.BYTES, head >>> Integer.SIZE | tail << Integer.SIZE);
                return;
            }
        }
        setEncodedText(row, Utf8.toDuckDb(bytes, from, to));
    }

    /** A text as DuckDB is to hold it. */
    void setEncodedText(int row, byte[] text) {
        if (texts == null) {
            texts = new byte[rows - row][];
            firstOfTexts = row;
        }
        texts[row - firstOfTexts] = text;
    }

    void finish() {
        if (texts != null) {
            vector.setStringUtf8Batch(firstOfTexts, texts);
        }
    }
}
