package forager.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.batch.BytesVector;
import forager.core.batch.LongVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** Spells values as Hive prints them: decimals padded to their scale, chars to their length, binary as it is. */
@FunctionalInterface
public interface ValuePrinter {
    /** Prints a row that is not NULL. */
    void print(Vector vector, int row, ByteBuilder out);

    /** One value as text, or null. For code off the hot path. */
    static @Nullable String toText(HiveType type, Vector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        ByteBuilder text = new ByteBuilder();
        of(type).print(vector, row, text);
        return text.toString();
    }

    /** The printer for a type that is not nested. */
    static ValuePrinter of(HiveType type) {
        return switch (type.kind()) {
            case BOOLEAN -> (vector, row, out) -> add(((LongVector) vector).get(row) != 0 ? "true" : "false", out);
            case TINYINT, SMALLINT, INT, BIGINT ->
                (vector, row, out) -> printNumber(((LongVector) vector).get(row), 0, out);
            case FLOAT -> (vector, row, out) -> add(Float.toString((float) ((LongVector) vector).getDouble(row)), out);
            case DOUBLE -> (vector, row, out) -> add(Double.toString(((LongVector) vector).getDouble(row)), out);
            case DECIMAL ->
                type.isWideDecimal()
                        ? (vector, row, out) ->
                                add(Decimals.get(type, vector, row).toPlainString(), out)
                        : (vector, row, out) -> printNumber(((LongVector) vector).get(row), type.scale(), out);
            case STRING, VARCHAR, BINARY -> ValuePrinter::printBytes;
            case CHAR ->
                (vector, row, out) -> {
                    String value = ((BytesVector) vector).getString(row);
                    add(
                            value + " ".repeat(Math.max(0, type.precision() - value.codePointCount(0, value.length()))),
                            out);
                };
            case DATE -> (vector, row, out) -> printDate(((LongVector) vector).get(row), out);
            case TIMESTAMP -> ValuePrinter::printTimestamp;
            case ARRAY, MAP, STRUCT -> throw new IllegalArgumentException(type + " has no plain spelling");
        };
    }

    private static void add(String text, ByteBuilder out) {
        out.add(text.getBytes(UTF_8));
    }

    private static void printBytes(Vector vector, int row, ByteBuilder out) {
        BytesVector bytes = (BytesVector) vector;
        out.add(bytes.data(), bytes.start(row), bytes.end(row));
    }

    private static void printNumber(long unscaled, int scale, ByteBuilder out) {
        if (unscaled == Long.MIN_VALUE) {
            add(Long.toString(unscaled), out);
            return;
        }
        if (unscaled < 0) {
            out.add('-');
        }
        long magnitude = Math.abs(unscaled);
        long whole = scale == 0 ? magnitude : magnitude / Decimals.tenTo(scale);
        int width = 1;
        while (width <= HiveType.MAX_SHORT_PRECISION && whole >= Decimals.tenTo(width)) {
            width++;
        }
        out.addDigits(whole, width);
        if (scale > 0) {
            out.add('.');
            out.addDigits(magnitude, scale);
        }
    }

    private static void printDate(long epochDay, ByteBuilder out) {
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        if (date.getYear() < 0 || date.getYear() > 9999) {
            add(date.toString(), out);
            return;
        }
        out.addDigits(date.getYear(), 4);
        out.add('-');
        out.addDigits(date.getMonthValue(), 2);
        out.add('-');
        out.addDigits(date.getDayOfMonth(), 2);
    }

    private static void printTimestamp(Vector vector, int row, ByteBuilder out) {
        TimestampVector times = (TimestampVector) vector;
        printDate(Math.floorDiv(times.epochSecond(row), 86_400), out);
        int second = Math.floorMod(times.epochSecond(row), 86_400);
        out.add(' ');
        out.addDigits(second / 3600, 2);
        out.add(':');
        out.addDigits(second / 60 % 60, 2);
        out.add(':');
        out.addDigits(second % 60, 2);
        int fraction = times.nanoOfSecond(row);
        if (fraction != 0) {
            int width = 9;
            for (; fraction % 10 == 0; fraction /= 10) {
                width--;
            }
            out.add('.');
            out.addDigits(fraction, width);
        }
    }
}
