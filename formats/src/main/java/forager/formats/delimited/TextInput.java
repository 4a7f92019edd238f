package forager.formats.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.ForagerException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.apache.commons.io.input.ReaderInputStream;

/** What the readers of text files share: they work on UTF-8, and limit the length of a row. */
public final class TextInput {
    private TextInput() {}

    /** Bytes that do not fit another encoding than UTF-8 make it throw a {@link CharacterCodingException}. */
    public static InputStream asUtf8(InputStream bytes, Charset encoding) throws IOException {
        return encoding.equals(UTF_8)
                ? bytes
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(bytes, encoding.newDecoder()))
                        .setCharset(UTF_8)
                        .get();
    }

    /** The error for bytes that do not fit a file's encoding. */
    public static ForagerException notText(String name, long line, Charset encoding) {
        return ForagerException.invalid(name + ":" + line + ": This line or a later one is not " + encoding
                + " text. Set `encoding` to the file's own, such as GBK, windows-1252 or UTF-16."
                + " If the file is compressed, give it the codec's extension.");
    }

    /** The error for a row of more than {@code limit}, such as "128 MB". */
    public static ForagerException tooLong(String name, long line, String limit) {
        return ForagerException.invalid(name + ":" + line + ": The row that starts here is longer than the limit of "
                + limit + ". Is a quote never closed, or the line end another?");
    }
}
