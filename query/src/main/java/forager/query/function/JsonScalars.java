package forager.query.function;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.value.ByteBuilder;
import forager.core.value.FloatParser;
import forager.core.value.Utf8Text;
import forager.core.value.ValuePrinter;
import forager.core.value.Words;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** The document that a {@link JsonPath} is reading, and its scalars: strings, numbers, booleans and nulls. */
final class JsonScalars {
    /** In place of a position: Hive must read this document. */
    static final int STUCK = Integer.MAX_VALUE;

    private static final byte[] TRUE = "true".getBytes(US_ASCII);
    private static final byte[] FALSE = "false".getBytes(US_ASCII);
    private static final byte[] NULL = "null".getBytes(US_ASCII);
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    /** This lies well within the limit of Hive's parser. */
    private static final int LONGEST_NUMBER = 100;

    private final Text out = new Text();
    private final ByteBuilder built = new ByteBuilder();
    private byte[] json = {};
    private int length;

    void set(Text document) {
        json = document.getBytes();
        length = document.getLength();
    }

    byte[] bytes(int from, int to) {
        return Arrays.copyOfRange(json, from, to);
    }

    /** Whether these bytes come at a position. */
    boolean holds(byte[] bytes, int at) {
        int last = bytes.length - Long.BYTES;
        if (last < 0 || bytes.length > length - at) {
            return word(at, bytes) != STUCK;
        }
        long difference = Words.get(json, at + last) ^ Words.get(bytes, last);
        for (int i = 0; i < last; i += Long.BYTES) {
            difference |= Words.get(json, at + i) ^ Words.get(bytes, i);
        }
        return difference == 0;
    }

    boolean startsScalar(int at) {
        int first = peek(at);
        return first == '"' || (first >= '-' && first <= '9') || (first >= 'f' && first <= 't');
    }

    /** Whether the string that ends here is spelled without an escape. */
    boolean isPlain(int start, int end) {
        return quoteOrBackslash(start + 1) == end - 1;
    }

    /** The scalar as Hive spells it, null, or {@link FastPath#UNKNOWN}. */
    @Nullable
    Object spell(int from) {
        int to = scalar(from);
        return switch (json[from]) {
            case 'n' -> null;
            case 't', 'f' -> copy(from, to);
            case '"' -> Utf8Text.isValid(json, from, to) ? unescape(from + 1, to - 1) : FastPath.UNKNOWN;
            default -> {
                if (digits(from + 1) == to) {
                    yield json[from] == '-' && json[from + 1] == '0' ? copy(from + 1, to) : copy(from, to);
                }
                double number = FloatParser.plain(json, from, to);
                built.truncate(0);
                ValuePrinter.printDouble(
                        Double.isNaN(number) ? Double.parseDouble(new String(json, from, to - from, US_ASCII)) : number,
                        built);
                yield Operands.set(out, built);
            }
        };
    }

    private Text copy(int from, int to) {
        out.set(json, from, to - from);
        return out;
    }

    private Text unescape(int from, int to) {
        if (quoteOrBackslash(from) == to) {
            return copy(from, to);
        }
        String text = new String(json, from, to - from, UTF_8);
        StringBuilder plain = new StringBuilder(text.length());
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) != '\\') {
                plain.append(text.charAt(at));
            } else if (text.charAt(++at) != 'u') {
                plain.append(ESCAPED.charAt(ESCAPES.indexOf(text.charAt(at))));
            } else {
                plain.append((char) HexFormat.fromHexDigits(text, at + 1, at + 5));
                at += 4;
            }
        }
        return Operands.set(out, plain.toString());
    }

    /** This and the methods below return where what they read ends, or {@link #STUCK}. */
    int scalar(int start) {
        int first = peek(start);
        if (first == '"') {
            return string(start);
        }
        return first < 'a' ? number(start) : word(start, first == 't' ? TRUE : first == 'f' ? FALSE : NULL);
    }

    /** Like Hive, it allows control characters. */
    int string(int start) {
        int at = quoteOrBackslash(start + 1);
        while (peek(at) == '\\') {
            int size = peek(at + 1) == 'u' ? 6 : 2;
            if (size == 2 && ESCAPES.indexOf(peek(at + 1)) < 0) {
                return STUCK;
            }
            for (int digit = at + 2; digit < at + size; digit++) {
                if (!HexFormat.isHexDigit(peek(digit))) {
                    return STUCK;
                }
            }
            at = quoteOrBackslash(at + size);
        }
        return at < length ? at + 1 : STUCK;
    }

    /** Looks at eight bytes at a time. */
    private int quoteOrBackslash(int from) {
        int at = from;
        for (; at <= length - Long.BYTES; at += Long.BYTES) {
            long word = Words.get(json, at);
            long found = Words.equalTo(word, '"') | Words.equalTo(word, '\\');
            if (found != 0) {
                return at + Words.first(found);
            }
        }
        while (at < length && json[at] != '"' && json[at] != '\\') {
            at++;
        }
        return at;
    }

    private int number(int start) {
        int at = peek(start) == '-' ? start + 1 : start;
        at = peek(at) == '0' ? at + 1 : someDigits(at);
        if (peek(at) == '.') {
            at = someDigits(at + 1);
        }
        if (peek(at) == 'e' || peek(at) == 'E') {
            at = someDigits(peek(at + 1) == '+' || peek(at + 1) == '-' ? at + 2 : at + 1);
        }
        return at - start > LONGEST_NUMBER ? STUCK : at;
    }

    private int someDigits(int start) {
        int end = digits(start);
        return end > start ? end : STUCK;
    }

    private int digits(int start) {
        int at = start;
        while (peek(at) >= '0' && peek(at) <= '9') {
            at++;
        }
        return at;
    }

    private int word(int start, byte[] word) {
        for (int i = 0; i < word.length; i++) {
            if (peek(start + i) != word[i]) {
                return STUCK;
            }
        }
        return start + word.length;
    }

    int skipSpace(int start) {
        int at = start;
        for (int next = peek(at); next <= ' ' && (next == ' ' || next == '\n' || next == '\t' || next == '\r'); ) {
            next = peek(++at);
        }
        return at;
    }

    /** 0 beyond the end. */
    int peek(int at) {
        return at < length ? json[at] : 0;
    }
}
