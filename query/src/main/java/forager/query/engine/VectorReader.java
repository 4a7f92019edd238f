package forager.query.engine;

import static forager.query.engine.VectorMemory.LONGEST_INLINE;
import static forager.query.engine.VectorMemory.TEXT_CELL;

import java.nio.ByteBuffer;
import org.duckdb.DuckDBReadableVector;

/** Reads the cells that are not NULL straight from a vector's {@link VectorMemory}. Only for use while its chunk lasts. */
final class VectorReader {
    final DuckDBReadableVector vector;
    private final ByteBuffer data;
    private final int width;

    VectorReader(DuckDBReadableVector vector) {
        this.vector = vector;
        data = VectorMemory.of(vector);
        width = VectorMemory.width(data, vector.rowCount());
    }

    /** Whether {@link #integer} gives all of the cell, which may have 128 bits. */
    boolean fitsLong(int row) {
        return width <= Long.BYTES || data.getLong(row * width + Long.BYTES) == data.getLong(row * width) >> 63;
    }

    /** An integer, a decimal's digits, a date's days, a timestamp's nanoseconds, or a double's bits. */
    long integer(int row) {
        return VectorMemory.integer(data, row * width, width);
    }

    int textLength(int row) {
        return data.getInt(row * TEXT_CELL);
    }

    /** Copies a text's bytes, and returns whether they are Hive's too. If not, {@link Utf8} has something to undo. */
    boolean copyText(int row, byte[] out, int at) {
        int length = textLength(row);
        if (length <= LONGEST_INLINE) {
            data.get(row * TEXT_CELL + Integer.BYTES, out, at, length);
        } else {
            VectorMemory.copy(data.getLong(row * TEXT_CELL + Long.BYTES), out, at, length);
        }
        return !Utf8.mayHoldEscape(out, at, at + length);
    }
}
