package forager.query.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/**
 * A Hive string is any bytes, while DuckDB takes only UTF-8. A byte that is not UTF-8 travels as a Unicode noncharacter
 * and then the character with the byte's number.
 */
final class Utf8 {
    private static final char ESCAPE = '\uFDD0';

    private Utf8() {}

    static byte[] toDuckDb(byte[] data, int from, int to) {
        int at = from;
        while (at < to && data[at] >= 0) {
            at++;
        }
        if (at < to) {
            String text = new String(data, from, to - from, UTF_8);
            if (text.indexOf('\uFFFD') >= 0 || text.indexOf(ESCAPE) >= 0) {
                return escaped(ByteBuffer.wrap(data, from, to - from)).getBytes(UTF_8);
            }
        }
        return Arrays.copyOfRange(data, from, to);
    }

    private static String escaped(ByteBuffer bytes) {
        StringBuilder text = new StringBuilder();
        CharsetDecoder decoder = UTF_8.newDecoder();
        CharBuffer valid = CharBuffer.allocate(bytes.remaining());
        while (bytes.hasRemaining()) {
            boolean stopped = decoder.reset().decode(bytes, valid.clear(), true).isError();
            text.append(valid.flip().toString().replace("\uFDD0", "\uFDD0\u00EF\uFDD0\u00B7\uFDD0\u0090"));
            if (stopped) {
                text.append(ESCAPE).append((char) Byte.toUnsignedInt(bytes.get()));
            }
        }
        return text.toString();
    }

    static byte[] fromDuckDb(String text) {
        if (text.indexOf(ESCAPE) < 0) {
            return text.getBytes(UTF_8);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int done = 0;
        for (int at = 0; at + 1 < text.length(); at++) {
            char next = text.charAt(at + 1);
            if (text.charAt(at) == ESCAPE && next >= 0x80 && next <= 0xFF) {
                bytes.writeBytes(text.substring(done, at).getBytes(UTF_8));
                bytes.write(next);
                done = at + 2;
            }
        }
        bytes.writeBytes(text.substring(done).getBytes(UTF_8));
        return bytes.toByteArray();
    }
}
