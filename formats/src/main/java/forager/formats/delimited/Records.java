package forager.formats.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.ForagerException;
import forager.core.batch.Vector;
import forager.core.table.Delimited;
import forager.core.table.Location;
import forager.core.value.BadValue;
import forager.core.value.ByteBuilder;
import forager.core.value.ValueParser;
import forager.formats.FileContent;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.apache.commons.io.input.ReaderInputStream;

/** Cuts a file into rows of UTF-8 fields. A quoted or escaped line end belongs to its field. */
public final class Records implements Closeable {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int LONGEST_ROW_MEGABYTES = 128;
    private static final byte[] BYTE_ORDER_MARK = "\ufeff".getBytes(UTF_8);
    private static final byte[] CRLF = {'\r', '\n'};

    private final Location file;
    private final Framing framing;
    private final boolean foreign;
    private final InputStream in;
    private final int lookahead;

    /** The values of the current row, end to end. */
    private final ByteBuilder values = new ByteBuilder();

    /** Holds the current row as it is written, from {@link #rowStart} on. */
    private byte[] buffer = new byte[BUFFER_BYTES];

    private int[] ends = new int[16];
    private int[] writtenEnds = new int[16];
    private int fields;
    private int rowStart;
    private int position;
    private int filled;
    private boolean drained;
    private long line;
    private long nextLine = 1;
    private boolean hasTextAfterQuote;

    private Records(Location file, Delimited text, boolean foreign) throws IOException {
        this.file = file;
        this.foreign = foreign;
        framing = new Framing(text);
        lookahead = 2 + Math.max(framing.delimiter.length, framing.lineEnd.length);
        InputStream bytes = FileContent.open(file);
        in = text.encoding().equals(UTF_8)
                ? bytes
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(bytes, text.encoding().newDecoder()))
                        .setCharset(UTF_8)
                        .get();
    }

    /** The exact inverse of {@link Framing#write}. */
    static Records ofOwn(Location file, Delimited text) throws IOException {
        return new Records(file, text, false);
    }

    /** For a file from anywhere: it may have a byte order mark and CRLF, and a quote in quotes must be doubled or escaped. */
    public static Records ofForeign(Location file, Delimited text) throws IOException {
        return new Records(file, text, true);
    }

    /** Where the row starts, from 1. */
    public long line() {
        return line;
    }

    public int fields() {
        return fields;
    }

    /** Whether text follows the quote that closes a field, so that the row's fields cannot be trusted. */
    public boolean hasTextAfterQuote() {
        return hasTextAfterQuote;
    }

    /** The row as the file has it. */
    public String written() throws CharacterCodingException {
        return UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(buffer, rowStart, writtenEnds[fields - 1]))
                .toString();
    }

    public String text(int field) {
        return new String(values.array(), start(field), ends[field] - start(field), UTF_8);
    }

    /** Whether a field is this marker once its quotes and escapes are gone or, in a foreign file, as it is written. */
    public boolean is(int field, byte[] marker) {
        int from = rowStart + (field == 0 ? 0 : writtenEnds[field - 1] + framing.delimiter.length);
        return Arrays.equals(values.array(), start(field), ends[field], marker, 0, marker.length)
                || (foreign && Arrays.equals(buffer, from, rowStart + writtenEnds[field], marker, 0, marker.length));
    }

    void parse(int field, ValueParser parser, Vector out) throws BadValue {
        parser.parse(values.array(), start(field), ends[field], out);
    }

    private int start(int field) {
        return field == 0 ? 0 : ends[field - 1];
    }

    public boolean next() throws IOException {
        if (line == 0 && foreign && hasBytes() && isAt(BYTE_ORDER_MARK, 0)) {
            position = BYTE_ORDER_MARK.length;
        }
        rowStart = position;
        values.truncate(0);
        fields = 0;
        hasTextAfterQuote = false;
        line = nextLine++;
        if (!hasBytes()) {
            return false;
        }
        for (readField(); isAt(framing.delimiter, position); readField()) {
            position += framing.delimiter.length;
        }
        position += lineEndAt(position);
        return true;
    }

    /** Stops at a separator, or at the end of the file. */
    private void readField() throws IOException {
        if (hasBytes() && (buffer[position] & 0xFF) == framing.quote) {
            position++;
            readEnclosed();
            hasTextAfterQuote |= hasBytes() && !isSeparator(position);
        }
        while (skipToMark() && !isSeparator(position)) {
            take();
        }
        if (fields == ends.length) {
            ends = Arrays.copyOf(ends, 2 * fields);
            writtenEnds = Arrays.copyOf(writtenEnds, 2 * fields);
        }
        ends[fields] = values.size();
        writtenEnds[fields++] = position - rowStart;
    }

    private void readEnclosed() throws IOException {
        while (skipToMark()) {
            if ((buffer[position] & 0xFF) == framing.quote) {
                boolean doubled = position + 1 < filled && buffer[position + 1] == buffer[position];
                if (doubled && (foreign || framing.escape == framing.quote)) {
                    position++;
                } else if (foreign || position + 1 == filled || isSeparator(position + 1)) {
                    position++;
                    return;
                }
            }
            take();
        }
        throw ForagerException.invalid(
                "In " + file + ", the quote that opens a field on line " + line + " is never closed.");
    }

    /** Takes the bytes that mean nothing but themselves. False at the end of the file. */
    private boolean skipToMark() throws IOException {
        while (hasBytes()) {
            int from = position;
            position = framing.nextMark(buffer, from, filled);
            if (position == from) {
                return true;
            }
            values.add(buffer, from, position);
        }
        return false;
    }

    /** Takes one byte or, if that is the escape, the next. */
    private void take() {
        if ((buffer[position] & 0xFF) == framing.escape && framing.escape != framing.quote && position + 1 < filled) {
            position++;
        }
        nextLine += buffer[position] == framing.lineEnd[framing.lineEnd.length - 1] ? 1 : 0;
        values.add(buffer[position++]);
    }

    private boolean isSeparator(int at) {
        return isAt(framing.delimiter, at) || lineEndAt(at) > 0;
    }

    /** Its length, or 0 if there is none. */
    private int lineEndAt(int at) {
        if (isAt(framing.lineEnd, at)) {
            return framing.lineEnd.length;
        }
        return foreign && framing.lineEnd[0] == '\n' && isAt(CRLF, at) ? CRLF.length : 0;
    }

    private boolean isAt(byte[] mark, int at) {
        return at + mark.length <= filled
                && buffer[at] == mark[0]
                && (mark.length == 1 || Arrays.equals(buffer, at, at + mark.length, mark, 0, mark.length));
    }

    /** Keeps enough in the buffer to see a quote and the separator after it. */
    private boolean hasBytes() throws IOException {
        if (filled - position < lookahead && !drained) {
            int kept = filled - rowStart;
            if (kept > LONGEST_ROW_MEGABYTES << 20) {
                throw ForagerException.invalid("In " + file + ", the row on line " + line + " is longer than "
                        + LONGEST_ROW_MEGABYTES + " MB. Check its line end and quotes.");
            }
            int needed = kept + lookahead;
            byte[] target = needed > buffer.length / 2 ? new byte[needed + Math.max(needed / 2, BUFFER_BYTES)] : buffer;
            System.arraycopy(buffer, rowStart, target, 0, kept);
            buffer = target;
            position -= rowStart;
            rowStart = 0;
            filled = kept + in.readNBytes(buffer, kept, buffer.length - kept);
            drained = filled < buffer.length;
        }
        return position < filled;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
