package forager.connectors.files;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;

/** A document's characters. It names the line of bytes that are not in the encoding, and bounds the size of a row. */
final class TextReader extends Reader {
    static final int MAX_ROW_CHARACTERS = 16 << 20;

    private static final int BUFFER_CHARACTERS = 16 << 10;
    /** Half a surrogate pair, which no valid text has alone. A decoder that throws would not tell where. */
    private static final char UNDECODABLE = '\udc00';

    private final Document document;
    private final Charset encoding;
    private final Reader decoded;
    private long line = 1;
    private char previous;
    private long rowLine = 1;
    private long rowCharacters;

    TextReader(Document document, Charset encoding) {
        this.document = document;
        this.encoding = encoding;
        this.decoded = new InputStreamReader(
                document.bytes(),
                encoding.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE)));
    }

    /** The text after its byte order mark. */
    BufferedReader buffered() throws IOException {
        BufferedReader text = new BufferedReader(this, BUFFER_CHARACTERS);
        text.mark(1);
        if (text.read() != '\ufeff') {
            text.reset();
        }
        return text;
    }

    void startRow(long firstLine) {
        rowLine = firstLine;
        rowCharacters = 0;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        int count = decoded.read(buffer, offset, length);
        for (int i = offset; i < offset + count; i++) {
            char next = buffer[i];
            if (next == '\r' || (next == '\n' && previous != '\r')) {
                line++;
            } else if (next == UNDECODABLE && !Character.isHighSurrogate(previous)) {
                throw document.error(
                        line,
                        "This line is not " + encoding + " text. Set `encoding` to the file's own,"
                                + " such as GBK, windows-1252 or UTF-16.");
            }
            previous = next;
        }
        rowCharacters += count;
        if (rowCharacters > MAX_ROW_CHARACTERS + 2 * BUFFER_CHARACTERS) {
            throw document.error(
                    rowLine,
                    "The row that starts here is longer than the limit of " + MAX_ROW_CHARACTERS
                            + " characters. Is a quote never closed?");
        }
        return count;
    }

    @Override
    public void close() {
        // Whoever opened the document closes it.
    }
}
