package forager.query.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.value.Utf8Text;
import forager.core.value.Words;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/**
 * A Hive string is any bytes, while DuckDB takes only UTF-8. A byte that is not UTF-8 travels as three characters: the
 * last one that sorts before the text from there on, the highest of Unicode, and a private one with the byte's number.
 * So DuckDB orders the texts as their bytes are ordered.
 *
 * <p>Valid text must travel as it is, since DuckDB also reads it from Parquet files by itself. That has a price for the
 * highest character: it may sort on the wrong side of a bad byte, and between the end of a run and a private
 * character it must be escaped, which DuckDB's own reader does not do.
 */
final class Utf8 {
    static final String ESCAPE = Character.toString(Character.MAX_CODE_POINT);

    private static final byte[] ESCAPE_BYTES = ESCAPE.getBytes(UTF_8);

    /** The bytes from 128 on have the even characters from here on, since the last of a run is always odd. */
    private static final int FIRST_BYTE = 0x10FE00;

    private static final int END_OF_BYTES = FIRST_BYTE + 2 * 128;
    private static final int SURROGATES = Character.MAX_SURROGATE - Character.MIN_SURROGATE + 1;

    /** Characters come in runs that differ only in their last byte. A bad byte sorts between two runs. */
    private static final int RUN = 64;

    private Utf8() {}

    /** Whether a character can be part of what stands for a bad byte, here or in Java's decoding. */
    static boolean canStandForByte(int character) {
        return character >= FIRST_BYTE || character == '\uFFFD' || endsRun(character);
    }

    /** Whether it can be the first of the three characters of a bad byte. */
    private static boolean endsRun(int character) {
        return character == Character.MAX_CODE_POINT - 1
                || (character >= 0x7F && character < Character.MAX_CODE_POINT && character % RUN == RUN - 1);
    }

    static byte[] toDuckDb(byte[] data, int from, int to) {
        return travelsUnchanged(data, from, to)
                ? Arrays.copyOfRange(data, from, to)
                : escaped(ByteBuffer.wrap(data, from, to - from)).getBytes(UTF_8);
    }

    /** Whether the bytes are surely the same text to Hive and to DuckDB. */
    static boolean travelsUnchanged(byte[] data, int from, int to) {
        int first = Utf8Text.asciiEnd(data, from, to);
        return first == to || (!mayHoldEscape(data, first, to) && Utf8Text.isValid(data, first, to));
    }

    /** False if DuckDB's text is Hive's as it is. */
    static boolean mayHoldEscape(byte[] data, int from, int to) {
        long found = 0;
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            found |= Words.equalTo(Words.get(data, at), ESCAPE_BYTES[0]);
        }
        return (found | Words.equalTo(Words.getPadded(data, at) & Words.firstBytes(to - at), ESCAPE_BYTES[0])) != 0;
    }

    private static String escaped(ByteBuffer bytes) {
        StringBuilder text = new StringBuilder();
        CharsetDecoder decoder = UTF_8.newDecoder();
        CharBuffer valid = CharBuffer.allocate(bytes.remaining());
        while (bytes.hasRemaining()) {
            boolean stopped = decoder.reset().decode(bytes, valid.clear(), true).isError();
            valid.flip().codePoints().forEach(character -> appendCharacter(text, character));
            if (stopped) {
                int offset = bytes.arrayOffset();
                appendByte(text, bytes.array(), offset + bytes.position(), offset + bytes.limit());
                bytes.get();
            }
        }
        return text.toString();
    }

    /** After the highest character, one that would be taken for a byte travels as its own four. */
    private static void appendCharacter(StringBuilder text, int character) {
        if (character < FIRST_BYTE
                || character >= END_OF_BYTES
                || text.length() <= ESCAPE.length()
                || text.codePointBefore(text.length()) != Character.MAX_CODE_POINT
                || !endsRun(text.codePointBefore(text.length() - ESCAPE.length()))) {
            text.appendCodePoint(character);
            return;
        }
        byte[] bytes = Character.toString(character).getBytes(UTF_8);
        for (int i = 0; i < bytes.length; i++) {
            appendByte(text, bytes, i, bytes.length);
        }
    }

    private static void appendByte(StringBuilder text, byte[] data, int at, int to) {
        text.appendCodePoint(characterBefore(data, at, to))
                .append(ESCAPE)
                .appendCodePoint(FIRST_BYTE + 2 * (data[at] & 0x7F));
    }

    private static int characterBefore(byte[] data, int at, int to) {
        int low = 1;
        int high = (Character.MAX_CODE_POINT - SURROGATES) / RUN;
        while (low < high) {
            int middle = (low + high + 1) / 2;
            byte[] last = Character.toString(lastOfRun(middle)).getBytes(UTF_8);
            if (Arrays.compareUnsigned(last, 0, last.length, data, at, to) < 0) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return lastOfRun(low);
    }

    private static int lastOfRun(int run) {
        int last = run * RUN + RUN - 1;
        return last < Character.MIN_SURROGATE ? last : Math.min(last + SURROGATES, Character.MAX_CODE_POINT - 1);
    }

    static byte[] fromDuckDb(String text) {
        int at = text.indexOf(ESCAPE);
        if (at < 0) {
            return text.getBytes(UTF_8);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int done = 0;
        for (; at >= 0 && at + 2 < text.length(); at = text.indexOf(ESCAPE, at + 2)) {
            int next = text.codePointAt(at + 2);
            if (at > done
                    && endsRun(text.codePointBefore(at))
                    && next >= FIRST_BYTE
                    && next < END_OF_BYTES
                    && next % 2 == 0) {
                bytes.writeBytes(
                        text.substring(done, text.offsetByCodePoints(at, -1)).getBytes(UTF_8));
                bytes.write(0x80 + (next - FIRST_BYTE) / 2);
                done = at + 4;
            }
        }
        bytes.writeBytes(text.substring(done).getBytes(UTF_8));
        return bytes.toByteArray();
    }
}
