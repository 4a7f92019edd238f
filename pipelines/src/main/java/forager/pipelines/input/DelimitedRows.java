package forager.pipelines.input;

import forager.config.Folder;
import forager.core.ForagerException;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts text into rows and fields. A quoted or escaped line end belongs to its field. */
final class DelimitedRows {
    private static final int LONGEST_ROW = 1 << 27;
    private static final int NONE = -2;

    private final String name;
    private final Reader in;
    private final char delimiter;
    private final char lineEnd;
    private final int quote;
    private final int escape;
    private final char[] buffer = new char[1 << 15];
    private final StringBuilder field = new StringBuilder();
    private final StringBuilder written = new StringBuilder();
    private final List<String> fields = new ArrayList<>();
    private final List<Integer> starts = new ArrayList<>();
    private int position;
    private int filled;
    private long nextLine = 1;
    private long line;
    private @Nullable String fault;

    DelimitedRows(String name, Reader in, Folder.Text text) throws IOException {
        this.name = name;
        this.in = in;
        delimiter = text.delimiter();
        lineEnd = text.lineEnd();
        quote = text.quote() == null ? NONE : text.quote();
        escape = text.escape() == null ? NONE : text.escape();
        if (peek() == '\uFEFF') {
            position++;
        }
    }

    List<String> fields() {
        return fields;
    }

    /** Whether a field is this marker, as written or once its quotes and escapes are gone. */
    boolean is(int index, @Nullable String marker) {
        if (marker == null) {
            return false;
        }
        int start = starts.get(index);
        int end = index + 1 < starts.size() ? starts.get(index + 1) - 1 : written.length();
        return fields.get(index).equals(marker)
                || (end - start == marker.length()
                        && written.substring(start, end).equals(marker));
    }

    /** The row as the file has it. */
    String written() {
        return written.toString();
    }

    /** Where the row starts, from 1. */
    long line() {
        return line;
    }

    /** Why the row's fields cannot be trusted, if so. */
    @Nullable
    String fault() {
        return fault;
    }

    boolean next() throws IOException {
        if (peek() < 0) {
            return false;
        }
        fields.clear();
        starts.clear();
        written.setLength(0);
        fault = null;
        line = nextLine;
        boolean more = true;
        while (more) {
            starts.add(written.length());
            more = readField();
            fields.add(field.toString());
        }
        return true;
    }

    /** Returns whether another field follows in this row. */
    private boolean readField() throws IOException {
        field.setLength(0);
        boolean quoted = peek() == quote;
        if (quoted) {
            readQuoted();
        }
        for (int next = take(); next >= 0; next = take()) {
            if (next == delimiter) {
                return true;
            }
            if (next == lineEnd || (next == '\r' && lineEnd == '\n' && peek() == '\n')) {
                written.setLength(written.length() - 1);
                if (next != lineEnd) {
                    position++;
                    nextLine++;
                }
                return false;
            }
            if (quoted) {
                fault = "text follows the quote that closes a field";
            }
            append(next);
        }
        return false;
    }

    private void readQuoted() throws IOException {
        take();
        for (int next = take(); next >= 0; next = take()) {
            if (next != quote) {
                append(next);
            } else if (peek() == quote) {
                field.append((char) take());
            } else {
                return;
            }
        }
        throw ForagerException.invalid(
                "In " + name + ", the quote that opens a field on line " + line + " is never closed.");
    }

    private void append(int character) throws IOException {
        field.append((char) (character == escape && peek() >= 0 ? take() : character));
    }

    private int take() throws IOException {
        int next = peek();
        if (next >= 0) {
            position++;
            nextLine += next == lineEnd ? 1 : 0;
            if (written.append((char) next).length() > LONGEST_ROW) {
                throw ForagerException.invalid("In " + name + ", the row on line " + line + " has more than "
                        + LONGEST_ROW + " characters. Check its line end and quotes.");
            }
        }
        return next;
    }

    private int peek() throws IOException {
        if (position == filled) {
            position = 0;
            filled = Math.max(0, in.read(buffer));
        }
        return filled == 0 ? -1 : buffer[position];
    }
}
