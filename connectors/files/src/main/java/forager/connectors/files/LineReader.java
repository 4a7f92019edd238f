package forager.connectors.files;

import forager.core.value.ByteBuilder;
import forager.core.value.Utf8Text;
import forager.core.value.Words;
import forager.formats.delimited.TextInput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;

/** Cuts UTF-8 text into chunks of whole lines, which end in LF, CR LF or CR. */
final class LineReader {
    private static final int READ_BYTES = 64 << 10;

    /** Lines in one array. A line end and at least a word of other bytes follow each, so a scan need not watch for the array's end. */
    static final class Lines {
        private final ByteBuilder text = new ByteBuilder();
        private int[] bounds = new int[16];
        private int size;
        private long firstNumber;

        byte[] text() {
            return text.array();
        }

        int size() {
            return size;
        }

        int start(int index) {
            return bounds[2 * index];
        }

        int end(int index) {
            return bounds[2 * index + 1];
        }

        long number(int index) {
            return firstNumber + index;
        }

        void clear() {
            text.truncate(0);
            size = 0;
        }

        private void add(int start, int end) {
            if (2 * size == bounds.length) {
                bounds = Arrays.copyOf(bounds, 4 * size);
            }
            bounds[2 * size] = start;
            bounds[2 * size++ + 1] = end;
        }
    }

    private final String name;
    private final InputStream in;
    private final Charset encoding;
    private final int longestLine;

    /** What was read beyond the last chunk. */
    private final ByteBuilder rest = new ByteBuilder();

    private long nextNumber = 1;
    private boolean drained;

    /**
     * @param encoding the file's own, for messages
     * @param longestLine in characters
     */
    LineReader(String name, InputStream utf8, Charset encoding, int longestLine) {
        this.name = name;
        in = utf8;
        this.encoding = encoding;
        this.longestLine = longestLine;
    }

    /** Fills an empty chunk up to about so many bytes or lines. False if no more follow. */
    boolean fill(Lines lines, long bytes, int mostLines) throws IOException {
        ByteBuilder text = lines.text;
        lines.firstNumber = nextNumber;
        text.add(rest.array(), 0, rest.size());
        pad(text);
        int start = 0;
        for (int at = 0; start < bytes && lines.size < mostLines && !(drained && start >= text.size()); ) {
            byte[] array = text.array();
            at = lineEnd(array, at);
            // The byte after a CR must be known too.
            if (at < text.size() - 1 || drained) {
                lines.add(start, at);
                nextNumber++;
                at += array[at] == '\r' && array[at + 1] == '\n' ? 2 : 1;
                start = at;
            } else if (at - start > longestLine && Utf8Text.length(array, start, at) > longestLine) {
                throw TextInput.tooLong(name, nextNumber, longestLine + " characters");
            } else {
                read(text);
            }
        }
        rest.truncate(0);
        rest.add(text.array(), Math.min(start, text.size()), text.size());
        return !drained || rest.size() > 0;
    }

    private static int lineEnd(byte[] text, int from) {
        for (int at = from; ; ) {
            long marks = Words.below(Words.get(text, at), '\r' + 1);
            if (marks == 0) {
                at += Long.BYTES;
                continue;
            }
            at += Words.first(marks);
            if (text[at] == '\n' || text[at] == '\r') {
                return at;
            }
            at++;
        }
    }

    private void read(ByteBuilder text) throws IOException {
        // A small file needs no large array.
        int wanted = Math.min(READ_BYTES, text.array().length);
        int at = text.extend(wanted);
        int count = 0;
        try {
            count = in.readNBytes(text.array(), at, wanted);
            drained = count < wanted;
        } catch (CharacterCodingException e) {
            throw TextInput.notText(name, nextNumber, encoding);
        } finally {
            text.truncate(at + count);
            pad(text);
        }
    }

    /** Puts line ends beyond the text, at which every search stops. */
    private static void pad(ByteBuilder text) {
        int end = text.extend(2 * Long.BYTES);
        Arrays.fill(text.array(), end, text.size(), (byte) '\n');
        text.truncate(end);
    }
}
