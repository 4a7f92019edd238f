package forager.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Decodes UTF-8 without putting replacement characters in place of what is not. */
public final class Utf8Text {
    private Utf8Text() {}

    public static String decode(byte[] bytes, int from, int to) throws BadValue {
        String text = new String(bytes, from, to - from, UTF_8);
        if (text.indexOf('\uFFFD') >= 0) {
            try {
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, from, to - from));
            } catch (CharacterCodingException e) {
                throw new BadValue("its bytes are not UTF-8 text");
            }
        }
        return text;
    }
}
