package forager.formats.cells;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.Words;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rewrites numbers as people type them into plain ones, and refuses those that could mean two things. */
final class NumberSpelling {
    private static final int LONGEST = 100;
    private static final Pattern SIGNED = Pattern.compile("\\((.+)\\)|[-\\u2212](.+)|(.+)-");
    private static final Pattern ONE_GROUP = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");
    private static final Pattern WITH_POINT = withSeparators(",", "\\.");
    private static final Pattern WITH_COMMA = withSeparators("\\.", ",");

    private final @Nullable Character separator;
    private final boolean commaIsLikely;
    private final boolean pointIsCertain;

    NumberSpelling(@Nullable Character separator, boolean commaIsLikely, HiveType type) {
        this.separator = separator;
        this.commaIsLikely = commaIsLikely;
        this.pointIsCertain = separator == null ? !commaIsLikely && !type.isInteger() : separator == '.';
    }

    private static Pattern withSeparators(String group, String fraction) {
        return Pattern.compile("(\\d*|[1-9]\\d{0,2}(?:[" + group + " '\\u2019\\u00a0\\u202f]\\d{3})+)(?:" + fraction
                + "(\\d+))?([eE][-+]?\\d+)?");
    }

    /** Text that is no number comes back as it is, for the parser to refuse. */
    String plain(String text) throws BadValue {
        if (isPlain(text) || text.length() > LONGEST) {
            return text;
        }
        String digits = halfWidth(text);
        Matcher signed = SIGNED.matcher(digits);
        String sign = "";
        if (signed.matches()) {
            sign = "-";
            digits = signed.replaceFirst("$1$2$3");
        } else if (digits.startsWith("+")) {
            digits = digits.substring(1);
        }
        if (separator == null && ONE_GROUP.matcher(digits).matches() && (digits.contains(",") || !pointIsCertain)) {
            throw new BadValue("it could be thousands or a fraction, so set `decimal-separator` to '.' or ','");
        }
        Matcher point = WITH_POINT.matcher(digits);
        Matcher comma = WITH_COMMA.matcher(digits);
        if (point.matches() && !Objects.equals(separator, ',')) {
            return sign + joined(point);
        }
        if (comma.matches() && (separator == null ? commaIsLikely : separator == ',')) {
            return sign + joined(comma);
        }
        if (point.matches() || comma.matches() || (Objects.equals(separator, ',') && digits.contains("."))) {
            throw new BadValue("it needs `decimal-separator: '" + (comma.matches() ? ',' : '.') + "'`");
        }
        return text;
    }

    private boolean isPlain(String text) {
        byte[] bytes = text.getBytes(ISO_8859_1);
        return isPlain(bytes, 0, bytes.length);
    }

    /** Whether the text needs no rewriting. */
    boolean isPlain(byte[] text, int from, int to) {
        int at = from < to && text[from] == '-' ? from + 1 : from;
        for (; to - at > Long.BYTES; at += Long.BYTES) {
            if (unusualBytes(Words.get(text, at)) != 0) {
                return false;
            }
        }
        return Words.first(unusualBytes(Words.getPadded(text, at))) >= to - at;
    }

    private long unusualBytes(long word) {
        return Words.allButDigits(word) & ~(pointIsCertain ? Words.allEqualTo(word, (byte) '.') : 0);
    }

    private static String joined(Matcher number) {
        return number.group(1).replaceAll("\\D", "")
                + (number.group(2) == null ? "" : "." + number.group(2))
                + Objects.requireNonNullElse(number.group(3), "");
    }

    /** Turns the wide forms that East Asian keyboards give into ASCII. */
    static String halfWidth(String text) {
        char[] letters = text.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            if (letters[i] >= '\uff01' && letters[i] <= '\uff5e') {
                letters[i] = (char) (letters[i] - '\uff01' + '!');
            }
        }
        return new String(letters);
    }
}
