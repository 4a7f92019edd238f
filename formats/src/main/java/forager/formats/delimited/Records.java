package forager.formats.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.ForagerException;
import forager.core.batch.BytesVector;
import forager.core.batch.Vector;
import forager.core.table.Delimited;
import forager.core.value.BadValue;
import forager.core.value.ByteBuilder;
import forager.core.value.Utf8Text;
import forager.core.value.ValueParser;
import forager.core.value.Words;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;

/** Cuts delimited text into rows of UTF-8 fields. A quoted or escaped line end belongs to its field. */
public final class Records implements Closeable {
    /** Writers agree on plain rows, but not on what else a file may hold. */
    public enum Rules {
        /** The exact inverse of what {@link DelimitedFormat} writes. */
        OWN,
        /** Other programs' files may have a byte order mark and CR LF. A quote in quotes is doubled or escaped. */
        FOREIGN,
        /** As {@link #FOREIGN}, but CR alone ends a line too, and spaces may follow a closing quote. */
        CSV,
        /** As {@link #CSV}, and the spaces around a field are no part of it. */
        PADDED_CSV
    }

    private static final int BUFFER_BYTES = 64 << 10;
    private static final int LONGEST_ROW_BYTES = 128 << 20;
    private static final int LONGEST_CSV_ROW_CHARACTERS = 16 << 20;
    private static final byte[] BYTE_ORDER_MARK = "\ufeff".getBytes(UTF_8);
    private static final byte[] CRLF = {'\r', '\n'};

    private final String name;
    private final Charset encoding;
    private final Framing framing;
    private final boolean foreign;
    private final boolean csv;
    private final boolean padded;
    private final InputStream in;
    private final int lookahead;

    /** Whether the dialect lets {@link #readInPlace} try. */
    private final boolean simple;

    /** The values of the current row, end to end, unless they are {@link #inPlace}. */
    private final ByteBuilder values = new ByteBuilder();

    /** Holds the current row as it is written, from {@link #rowStart} on. */
    private byte[] buffer = new byte[BUFFER_BYTES];

    /** Whether the current row's values are slices of the buffer. Then it is not noted where they are written. */
    private boolean inPlace;

    private int[] starts = new int[16];
    private int[] ends = new int[16];
    private int[] writtenStarts = new int[16];
    private int[] writtenEnds = new int[16];
    private int fields;
    private int rowStart;
    private int rowEnd;
    private int position;
    private int filled;
    private boolean drained;
    private long line = 1;
    private long nextLine = 1;
    private boolean misquoted;

    /** @param name the file, for messages */
    public Records(String name, InputStream bytes, Delimited dialect, Rules rules) throws IOException {
        this.name = name;
        encoding = dialect.encoding();
        framing = new Framing(dialect);
        foreign = rules != Rules.OWN;
        padded = rules == Rules.PADDED_CSV;
        csv = padded || rules == Rules.CSV;
        lookahead = 2 + Math.max(framing.delimiter.length, framing.lineEnd.length);
        simple = foreign
                && !padded
                && framing.delimiter.length == 1
                && framing.delimiter[0] != '\r'
                && dialect.lineEnd().equals("\n")
                && (dialect.escape() == null || framing.escape == framing.quote);
        in = TextInput.asUtf8(bytes, encoding);
        if (foreign && hasBytes() && isAt(BYTE_ORDER_MARK, 0)) {
            position = BYTE_ORDER_MARK.length;
        }
    }

    /** Where the row starts, from 1. */
    public long line() {
        return line;
    }

    public int fields() {
        return fields;
    }

    /**
     * Whether the row's fields cannot be trusted, because text follows the quote that closes one. In CSV, which is also
     * read in samples that end anywhere, a quote that is never closed shows here too.
     */
    public boolean isMisquoted() {
        return misquoted;
    }

    /** The row as the file has it. */
    public String written() {
        return new String(buffer, rowStart, rowEnd - rowStart, UTF_8);
    }

    /** The array that holds the row's values, until the next row is read. */
    public byte[] array() {
        return inPlace ? buffer : values.array();
    }

    /** Where a field's value starts in {@link #array}. */
    public int start(int field) {
        return starts[field];
    }

    public int end(int field) {
        return ends[field];
    }

    public boolean isEmpty(int field) {
        return starts[field] == ends[field];
    }

    public boolean isQuoted(int field) {
        if (inPlace) {
            return starts[field] > rowStart && (buffer[starts[field] - 1] & 0xFF) == framing.quote;
        }
        return writtenStarts[field] < writtenEnds[field] && buffer[rowStart + writtenStarts[field]] == framing.quote;
    }

    public String text(int field) {
        return new String(array(), starts[field], ends[field] - starts[field], UTF_8);
    }

    /** Whether a field is this text once its quotes and escapes are gone. */
    public boolean holds(int field, byte[] text) {
        return ends[field] - starts[field] == text.length
                && Arrays.equals(array(), starts[field], ends[field], text, 0, text.length);
    }

    /** Whether a field {@link #holds} this marker or, in a foreign file, is written as it. */
    public boolean is(int field, byte[] marker) {
        int quotes = isQuoted(field) ? 1 : 0;
        int from = inPlace ? starts[field] - quotes : rowStart + writtenStarts[field];
        int to = inPlace ? ends[field] + quotes : rowStart + writtenEnds[field];
        return holds(field, marker) || (foreign && Arrays.equals(buffer, from, to, marker, 0, marker.length));
    }

    void parse(int field, ValueParser parser, Vector out) throws BadValue {
        parser.parse(array(), starts[field], ends[field], out);
    }

    /** Adds the field's bytes as they are. */
    public void copy(int field, BytesVector out) {
        out.add(array(), starts[field], ends[field]);
    }

    /** Passes over the file's first lines, whatever quotes they hold. */
    public void skipLines(int count) throws IOException {
        for (rowStart = position; nextLine <= count && hasBytes(); rowStart = position) {
            int end = lineEndAt(position);
            nextLine += end > 0 ? 1 : 0;
            position += Math.max(1, end);
        }
    }

    public boolean next() throws IOException {
        rowStart = position;
        values.truncate(0);
        fields = 0;
        misquoted = false;
        line = nextLine++;
        if (!hasBytes()) {
            return false;
        }
        inPlace = simple && readInPlace();
        if (!inPlace) {
            for (readField(); isAt(framing.delimiter, position); readField()) {
                position += framing.delimiter.length;
            }
        }
        if (foreign && !Utf8Text.isValid(buffer, rowStart, position)) {
            throw TextInput.notText(name, line, encoding);
        }
        rowEnd = position;
        position += lineEndAt(position);
        return true;
    }

    /**
     * Reads a row whose values can stay where they are, and stops at its line end. It returns false, and has read nothing, for
     * one with a doubled quote, with any rarer form, or near the buffer's end.
     */
    private boolean readInPlace() {
        byte[] text = buffer;
        byte delimiter = framing.delimiter[0];
        int quote = framing.quote;
        int limit = filled - 2 * Long.BYTES;
        int lineBreaks = 0;
        for (int at = position, field = 0; at < limit; at++, field++) {
            makeRoom(field);
            boolean quoted = (text[at] & 0xFF) == quote;
            at += quoted ? 1 : 0;
            starts[field] = at;
            byte closer = quoted ? (byte) quote : delimiter;
            while (true) {
                if (at >= limit) {
                    return false;
                }
                long word = Words.get(text, at);
                long marks = Words.equalTo(word, closer) | Words.below(word, '\r' + 1);
                if (marks == 0) {
                    at += Long.BYTES;
                    continue;
                }
                at += Words.first(marks);
                byte mark = text[at];
                if (mark == closer || (!quoted && (mark == '\n' || mark == '\r'))) {
                    break;
                }
                if (mark == '\r' && text[at + 1] != '\n') {
                    return false;
                }
                lineBreaks += mark == '\n' ? 1 : 0;
                at++;
            }
            ends[field] = at;
            at += quoted ? 1 : 0;
            if (text[at] != delimiter) {
                if (text[at] != '\n' && (text[at] != '\r' || text[at + 1] != '\n')) {
                    return false;
                }
                fields = field + 1;
                position = at;
                nextLine += lineBreaks;
                return true;
            }
        }
        return false;
    }

    private void makeRoom(int field) {
        if (field == ends.length) {
            starts = Arrays.copyOf(starts, 2 * field);
            ends = Arrays.copyOf(ends, 2 * field);
            writtenStarts = Arrays.copyOf(writtenStarts, 2 * field);
            writtenEnds = Arrays.copyOf(writtenEnds, 2 * field);
        }
    }

    /** Stops at a separator, or at the end of the file. */
    private void readField() throws IOException {
        makeRoom(fields);
        starts[fields] = values.size();
        if (padded) {
            skipSpaces();
        }
        writtenStarts[fields] = position - rowStart;
        if (hasBytes() && (buffer[position] & 0xFF) == framing.quote) {
            position++;
            readEnclosed();
            if (csv) {
                skipWhitespace();
            }
            misquoted |= hasBytes() && !isSeparator(position);
        }
        int unquoted = values.size();
        while (skipToMark() && !isSeparator(position)) {
            take();
        }
        while (padded && values.size() > unquoted && isSpace(values.array()[values.size() - 1])) {
            values.truncate(values.size() - 1);
        }
        ends[fields] = values.size();
        writtenEnds[fields++] = position - rowStart;
    }

    private void skipSpaces() throws IOException {
        while (hasBytes() && isSpace(buffer[position]) && !isSeparator(position)) {
            position++;
        }
    }

    /** Whatever Java counts as white space, such as a form feed or the ideographic space. None is longer than 3 bytes. */
    private void skipWhitespace() throws IOException {
        while (hasBytes() && !isSeparator(position)) {
            int length = Math.min(filled - position, buffer[position] < 0 ? 3 : 1);
            if (!new String(buffer, position, length, UTF_8).isBlank()) {
                return;
            }
            position += length;
        }
    }

    private static boolean isSpace(byte character) {
        return character == ' ' || character == '\t';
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
        misquoted = true;
        if (!csv) {
            throw ForagerException.invalid(
                    "In " + name + ", the quote that opens a field on line " + line + " is never closed.");
        }
    }

    /** Takes the bytes that mean nothing but themselves. False at the end of the file. */
    private boolean skipToMark() throws IOException {
        while (hasBytes()) {
            int from = position;
            position = framing.nextMark(buffer, from, filled);
            values.add(buffer, from, position);
            if (position == from || filled - position >= lookahead) {
                return true;
            }
        }
        return false;
    }

    /** Takes one byte or, if that is the escape, the next. */
    private void take() {
        if ((buffer[position] & 0xFF) == framing.escape && framing.escape != framing.quote && position + 1 < filled) {
            position++;
        }
        nextLine += buffer[position] == framing.lineEnd[framing.lineEnd.length - 1] || (csv && lineEndAt(position) == 1)
                ? 1
                : 0;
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
        if (foreign && framing.lineEnd[0] == '\n' && isAt(CRLF, at)) {
            return CRLF.length;
        }
        return csv && at < filled && buffer[at] == '\r' ? 1 : 0;
    }

    private boolean isAt(byte[] mark, int at) {
        return at + mark.length <= filled
                && buffer[at] == mark[0]
                && (mark.length == 1 || Arrays.equals(buffer, at, at + mark.length, mark, 0, mark.length));
    }

    /** Keeps enough in the buffer to see a quote and the separator after it. */
    private boolean hasBytes() throws IOException {
        if (filled - position < lookahead && !drained) {
            refill();
        }
        return position < filled;
    }

    private void refill() throws IOException {
        int kept = filled - rowStart;
        if (kept > LONGEST_ROW_BYTES) {
            throw TextInput.tooLong(name, line, (LONGEST_ROW_BYTES >> 20) + " MB");
        }
        if (csv
                && kept > LONGEST_CSV_ROW_CHARACTERS
                && Utf8Text.length(buffer, rowStart, filled) > LONGEST_CSV_ROW_CHARACTERS) {
            throw TextInput.tooLong(name, line, LONGEST_CSV_ROW_CHARACTERS + " characters");
        }
        int needed = kept + lookahead;
        byte[] target = needed > buffer.length / 2 ? new byte[needed + Math.max(needed / 2, BUFFER_BYTES)] : buffer;
        System.arraycopy(buffer, rowStart, target, 0, kept);
        buffer = target;
        position -= rowStart;
        rowStart = 0;
        try {
            filled = kept + in.readNBytes(buffer, kept, buffer.length - kept);
        } catch (CharacterCodingException e) {
            throw TextInput.notText(name, line, encoding);
        }
        drained = filled < buffer.length;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
