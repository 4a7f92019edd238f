package forager.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.value.Utf8Text;
import forager.core.value.Words;
import forager.formats.cells.ColumnNames;
import forager.formats.cells.TextCells;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values in the most common kind of JSON line: a valid object with no nesting and no escapes. They can be decoded where
 * they are, several times as fast as through a parser. It declines any other line, so it never has to say what is wrong.
 */
final class FlatJson {
    private static final int MOST_KEYS = 10_000;
    private static final int LONGEST_KEY = 200;
    private static final int LONGEST_NUMBER = 100;
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);
    private static final byte[] NULL = "null".getBytes(UTF_8);

    /** A column's name, and its value in the last line that had it. */
    private static final class Slot {
        final String name;
        long scan;
        int start;
        int end;
        boolean reported;

        Slot(String name) {
            this.name = name;
        }
    }

    /** A key with the signs around it, such as {@code , "id":}. A line mostly has the same as the line before. */
    private static final class Key {
        final byte[] written;
        final Slot slot;

        /** Its first, second and last eight bytes, which hold all of a short key. The mask leaves out what follows a very short one. */
        final long first;

        final long firstMask;
        final long second;
        final long last;

        /** The key that came after this one last time. */
        @Nullable
        Key next;

        Key(byte[] written, Slot slot) {
            this.written = written;
            this.slot = slot;
            first = Words.getPadded(written, 0);
            firstMask = Words.firstBytes(written.length);
            second = written.length > 2 * Long.BYTES ? Words.get(written, Long.BYTES) : 0;
            last = Words.getPadded(written, Math.max(0, written.length - Long.BYTES));
        }

        boolean isAt(byte[] text, int at, int to) {
            int length = written.length;
            if (length > to - at || (Words.get(text, at) & firstMask) != first) {
                return false;
            }
            if (length > 3 * Long.BYTES) {
                return Arrays.equals(text, at, at + length, written, 0, length);
            }
            return length <= Long.BYTES
                    || (Words.get(text, at + length - Long.BYTES) == last
                            && (length <= 2 * Long.BYTES || Words.get(text, at + Long.BYTES) == second));
        }
    }

    private final Map<String, Slot> slots = new HashMap<>();
    private final Map<String, Key> keys = new HashMap<>();
    private final Key lineStart = new Key(new byte[0], new Slot(""));
    private final Slot[] columns;
    private final List<Slot> unreported = new ArrayList<>();
    private long scans;

    /** Whether the strings of the line so far need no check of their encoding. */
    private boolean isAscii;

    FlatJson(List<String> columnNames) {
        columns = columnNames.stream()
                .map(name -> slots.computeIfAbsent(name, Slot::new))
                .toArray(Slot[]::new);
    }

    /** False if the line is of another kind. It must be one of {@link LineReader.Lines}, whose end stops every loop. */
    boolean scan(byte[] text, int from, int to) {
        scans++;
        unreported.clear();
        isAscii = true;
        int at = from;
        Key key = lineStart;
        do {
            key = keyAt(text, at, to, key);
            if (key == null || key.slot.scan == scans) {
                return false;
            }
            at = readValue(text, skipSpaces(text, at + key.written.length), to, key.slot);
            if (at < 0) {
                return false;
            }
            at = skipSpaces(text, at);
        } while (text[at] == ',');
        return text[at] == '}' && skipSpaces(text, at + 1) == to && (isAscii || Utf8Text.isValid(text, from, to));
    }

    /** Adds the line that was scanned last. */
    void addTo(TextCells cells, long line) {
        cells.addRow(line);
        for (int column = 0; column < columns.length; column++) {
            Slot slot = columns[column];
            if (slot.scan == scans) {
                cells.set(column, slot.start, slot.end);
            } else {
                cells.setNull(column);
            }
        }
    }

    boolean hasNewNames() {
        return !unreported.isEmpty();
    }

    /** The names in the line that was scanned last, but for those that were taken before. */
    List<String> takeNewNames() {
        unreported.forEach(slot -> slot.reported = true);
        return unreported.stream().map(slot -> slot.name).toList();
    }

    private @Nullable Key keyAt(byte[] text, int at, int to, Key before) {
        Key key = before.next;
        if (key == null || !key.isAt(text, at, to)) {
            key = lookUp(text, at, before == lineStart ? '{' : ',');
            before.next = key;
        }
        return key;
    }

    private @Nullable Key lookUp(byte[] text, int from, char opener) {
        int at = skipSpaces(text, from);
        if (text[at] != opener) {
            return null;
        }
        int quote = skipSpaces(text, at + 1);
        int end = text[quote] == '"' ? closingQuote(text, quote + 1) : -1;
        int colon = end < 0 ? -1 : skipSpaces(text, end + 1);
        if (end < 0 || text[colon] != ':' || colon - from > LONGEST_KEY || !Utf8Text.isValid(text, quote, end)) {
            return null;
        }
        String written = new String(text, from, colon + 1 - from, UTF_8);
        Key key = keys.get(written);
        if (key == null && keys.size() < MOST_KEYS) {
            String name = ColumnNames.of(new String(text, quote + 1, end - quote - 1, UTF_8));
            if (!name.isEmpty()) {
                key = new Key(Arrays.copyOfRange(text, from, colon + 1), slots.computeIfAbsent(name, Slot::new));
                keys.put(written, key);
            }
        }
        return key;
    }

    /** Returns where the value ends, or -1. */
    private int readValue(byte[] text, int at, int to, Slot slot) {
        slot.scan = scans;
        if (!slot.reported) {
            unreported.add(slot);
        }
        byte first = text[at];
        if (first == '"') {
            slot.start = at + 1;
            slot.end = closingQuote(text, at + 1);
            return slot.end < 0 ? -1 : slot.end + 1;
        }
        if (first == 'n') {
            slot.start = -1;
            slot.end = -1;
            return wordEnd(NULL, text, at, to);
        }
        slot.start = at;
        slot.end = first > '9' ? wordEnd(first == 't' ? TRUE : FALSE, text, at, to) : numberEnd(text, at);
        return slot.end;
    }

    /** -1 if an escape or a control character comes first. */
    private int closingQuote(byte[] text, int from) {
        for (int at = from; ; at += Long.BYTES) {
            long word = Words.get(text, at);
            isAscii &= Words.isAscii(word);
            long marks = Words.equalTo(word, '"') | Words.equalTo(word, '\\') | Words.below(word, ' ');
            if (marks != 0) {
                int end = at + Words.first(marks);
                return text[end] == '"' ? end : -1;
            }
        }
    }

    private static int numberEnd(byte[] text, int from) {
        int at = text[from] == '-' ? from + 1 : from;
        at = text[at] == '0' ? at + 1 : digitsEnd(text, at);
        if (at >= 0 && text[at] == '.') {
            at = digitsEnd(text, at + 1);
        }
        if (at >= 0 && (text[at] == 'e' || text[at] == 'E')) {
            at = digitsEnd(text, text[at + 1] == '+' || text[at + 1] == '-' ? at + 2 : at + 1);
        }
        return at - from > LONGEST_NUMBER ? -1 : at;
    }

    /** -1 if there is no digit. */
    private static int digitsEnd(byte[] text, int from) {
        for (int at = from; ; at += Long.BYTES) {
            long marks = Words.allButDigits(Words.get(text, at));
            if (marks != 0) {
                int end = at + Words.first(marks);
                return end > from ? end : -1;
            }
        }
    }

    private static int wordEnd(byte[] word, byte[] text, int at, int to) {
        int end = at + word.length;
        return end <= to && Arrays.equals(text, at, end, word, 0, word.length) ? end : -1;
    }

    private static int skipSpaces(byte[] text, int from) {
        int at = from;
        while (text[at] == ' ') {
            at++;
        }
        return at;
    }
}
