package forager.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.ForagerException;
import forager.core.Secret;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that holds one password. */
public final class PasswordFile {
    private static final int MAX_BYTES = 64 << 10;

    private PasswordFile() {}

    public interface Opener {
        InputStream open() throws IOException;
    }

    public static Secret read(Path file) {
        return read(file.toString(), () -> Files.newInputStream(file));
    }

    /** The file's text without the byte order mark and final line break that an editor may have added. */
    public static Secret read(String file, Opener opener) {
        try (InputStream in = opener.open()) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw ForagerException.invalid(file + " is too large to be a password.");
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return new Secret(text.replaceAll("\\A\\ufeff|\\r?\\n\\z", ""));
        } catch (CharacterCodingException e) {
            throw ForagerException.invalid(file + " is not UTF-8 text. Save it as UTF-8.");
        } catch (IOException e) {
            throw ForagerException.invalid(
                    ForagerException.io("read the password from " + file, e).getMessage());
        }
    }
}
