package forager.formats.delimited;

import forager.core.value.ByteBuilder;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Cuts a file into rows of fields: the inverse of {@link Framing#write}. */
final class Records implements Closeable {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int LONGEST_ROW = 1 << 30;

    private final InputStream in;
    private final Framing framing;
    private final int lookahead;
    private final byte[] buffer;
    private final ByteBuilder row = new ByteBuilder();
    private int[] ends = new int[16];
    private int fields;
    private int position;
    private int filled;
    private boolean drained;

    /** @param in UTF-8 text */
    Records(InputStream in, Framing framing) {
        this.in = in;
        this.framing = framing;
        lookahead = 2 + Math.max(framing.delimiter.length, framing.lineEnd.length);
        buffer = new byte[BUFFER_BYTES + lookahead];
    }

    int fields() {
        return fields;
    }

    byte[] bytes() {
        return row.array();
    }

    int start(int field) {
        return field == 0 ? 0 : ends[field - 1];
    }

    int end(int field) {
        return ends[field];
    }

    boolean next() throws IOException {
        row.truncate(0);
        fields = 0;
        if (!hasBytes()) {
            return false;
        }
        while (readField()) {
            position += framing.delimiter.length;
        }
        position = Math.min(filled, position + framing.lineEnd.length);
        return true;
    }

    /** Stops at the separator, and says whether that is a delimiter. */
    private boolean readField() throws IOException {
        boolean enclosed = hasBytes() && (buffer[position] & 0xFF) == framing.quote;
        position += enclosed ? 1 : 0;
        while (hasBytes()) {
            int next = buffer[position] & 0xFF;
            if (next == framing.escape
                    && position + 1 < filled
                    && (next != framing.quote || (enclosed && buffer[position + 1] == next))) {
                next = buffer[++position];
            } else if (enclosed && next == framing.quote && (position + 1 == filled || isSeparator(position + 1))) {
                position++;
                enclosed = false;
                break;
            } else if (!enclosed && isSeparator(position)) {
                break;
            }
            row.add(next);
            position++;
        }
        if (enclosed) {
            throw new IOException("a quote is never closed");
        }
        ends = fields == ends.length ? Arrays.copyOf(ends, 2 * fields) : ends;
        ends[fields++] = row.size();
        return isAt(framing.delimiter, position);
    }

    private boolean isSeparator(int at) {
        return isAt(framing.delimiter, at) || isAt(framing.lineEnd, at);
    }

    private boolean isAt(byte[] separator, int at) {
        return at + separator.length <= filled
                && buffer[at] == separator[0]
                && (separator.length == 1
                        || Arrays.equals(buffer, at, at + separator.length, separator, 0, separator.length));
    }

    /** Keeps enough in the buffer to see a quote and the separator after it. */
    private boolean hasBytes() throws IOException {
        if (filled - position < lookahead && !drained) {
            if (row.size() > LONGEST_ROW) {
                throw new IOException("it has a row of more than 1 GB");
            }
            filled -= position;
            System.arraycopy(buffer, position, buffer, 0, filled);
            position = 0;
            filled += in.readNBytes(buffer, filled, buffer.length - filled);
            drained = filled < buffer.length;
        }
        return position < filled;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
