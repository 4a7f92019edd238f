package forager.core.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import forager.core.batch.LongVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import java.math.BigDecimal;
import java.util.Map;

/** Parses floats and doubles. A number is exact if the nearest one gives all of its digits back. */
public final class FloatParser {
    private static final int SAFE_DIGITS = 15;
    private static final Map<String, Double> SPECIAL =
            Map.of("NaN", Double.NaN, "Infinity", Double.POSITIVE_INFINITY, "-Infinity", Double.NEGATIVE_INFINITY);

    private FloatParser() {}

    static void parseDouble(byte[] text, int from, int to, Vector out) throws BadValue {
        ((LongVector) out).addDouble(toDouble(text, from, to, HiveType.DOUBLE));
    }

    static void parseFloat(byte[] text, int from, int to, Vector out) throws BadValue {
        double value = toDouble(text, from, to, HiveType.FLOAT);
        float narrow = (float) value;
        if (narrow != value
                && !Double.isNaN(value)
                && Double.parseDouble(Float.toString(narrow)) != value
                && !givesBack(narrow, ExactNumberParser.number(text, from, to))) {
            throw new BadValue("float would round it");
        }
        ((LongVector) out).addDouble(narrow);
    }

    private static double toDouble(byte[] text, int from, int to, HiveType type) throws BadValue {
        double value = plain(text, from, to);
        return Double.isNaN(value) ? toDoubleSlowly(text, from, to, type) : value;
    }

    /** The value of up to 15 digits, which may have a minus and a point. NaN for any other text. */
    public static double plain(byte[] text, int from, int to) {
        boolean negative = from < to && text[from] == '-';
        long unscaled = 0;
        int digits = 0;
        int point = -1;
        for (int i = negative ? from + 1 : from; i < to; i++) {
            if (text[i] >= '0' && text[i] <= '9' && digits < SAFE_DIGITS) {
                unscaled = unscaled * 10 + (text[i] - '0');
                digits++;
            } else if (text[i] == '.' && point < 0) {
                point = i;
            } else {
                return Double.NaN;
            }
        }
        if (digits == 0) {
            return Double.NaN;
        }
        // Both operands are exact, so the quotient is correctly rounded.
        double value = (double) unscaled / (double) Decimals.tenTo(point < 0 ? 0 : to - point - 1);
        return negative ? -value : value;
    }

    private static double toDoubleSlowly(byte[] text, int from, int to, HiveType type) throws BadValue {
        String spelled = new String(text, from, to - from, US_ASCII);
        Double special = SPECIAL.get(spelled);
        if (special != null) {
            return special;
        }
        BigDecimal number = ExactNumberParser.number(text, from, to);
        double value = Double.parseDouble(spelled);
        if (!givesBack(value, number)) {
            throw new BadValue(type + " would round it");
        }
        return value;
    }

    /** Whether the binary value lies within one unit of the number's last digit, as every printer's output does. */
    private static boolean givesBack(double value, BigDecimal number) {
        if (Double.isInfinite(value) || value == 0) {
            return number.signum() == 0;
        }
        BigDecimal digits = number.stripTrailingZeros();
        return new BigDecimal(value).subtract(digits).abs().compareTo(digits.ulp()) < 0;
    }
}
