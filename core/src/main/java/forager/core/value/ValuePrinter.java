package forager.core.value;

import forager.core.batch.BytesVector;
import forager.core.batch.LongVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import java.time.LocalDate;
import java.util.Arrays;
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
            case BOOLEAN -> (vector, row, out) -> out.add(((LongVector) vector).get(row) != 0 ? "true" : "false");
            case TINYINT, SMALLINT, INT, BIGINT ->
                (vector, row, out) -> printNumber(((LongVector) vector).get(row), 0, out);
            case FLOAT -> (vector, row, out) -> out.add(Float.toString((float) ((LongVector) vector).getDouble(row)));
            case DOUBLE -> (vector, row, out) -> printDouble(((LongVector) vector).getDouble(row), out);
            case DECIMAL ->
                type.isWideDecimal()
                        ? (vector, row, out) ->
                                out.add(Decimals.get(type, vector, row).toPlainString())
                        : (vector, row, out) -> printNumber(((LongVector) vector).get(row), type.scale(), out);
            case STRING, VARCHAR, BINARY -> ValuePrinter::printBytes;
            case CHAR ->
                (vector, row, out) -> {
                    BytesVector text = (BytesVector) vector;
                    printBytes(text, row, out);
                    int length = Utf8Text.length(text.data(), text.start(row), text.end(row));
                    int at = out.extend(Math.max(0, type.precision() - length));
                    Arrays.fill(out.array(), at, out.size(), (byte) ' ');
                };
            case DATE -> (vector, row, out) -> printDate(((LongVector) vector).get(row), out);
            case TIMESTAMP -> ValuePrinter::printTimestamp;
            case ARRAY, MAP, STRUCT -> throw new IllegalArgumentException(type + " has no plain spelling");
        };
    }

    /** As {@link Double#toString}, which gives a number of up to twelve digits just those, but takes long to find them. */
    static void printDouble(double value, ByteBuilder out) {
        double size = Math.abs(value);
        int scale = size < 1e3 ? 9 : 5;
        double factor = (double) Decimals.tenTo(scale);
        double unscaled = Math.rint(value * factor);
        if (size < 1e-3 || size >= 1e7 || unscaled / factor != value) {
            out.add(Double.toString(value));
            return;
        }
        printNumber((long) unscaled, scale, out);
        int end = out.size();
        while (out.array()[end - 1] == '0' && out.array()[end - 2] != '.') {
            end--;
        }
        out.truncate(end);
    }

    private static void printBytes(Vector vector, int row, ByteBuilder out) {
        BytesVector bytes = (BytesVector) vector;
        out.add(bytes.data(), bytes.start(row), bytes.end(row));
    }

    private static void printNumber(long unscaled, int scale, ByteBuilder out) {
        if (unscaled == Long.MIN_VALUE) {
            out.add(Long.toString(unscaled));
            return;
        }
        if (unscaled < 0) {
            out.add('-');
        }
        long magnitude = Math.abs(unscaled);
        // The bits tell the number of digits but for one, as 1233 / 4096 is about the logarithm of two.
        int digits = ((Long.SIZE - Long.numberOfLeadingZeros(magnitude)) * 1233) >>> 12;
        digits += magnitude >= Decimals.tenTo(digits) ? 1 : 0;
        int width = Math.max(1, digits - scale);
        if (scale == 0) {
            out.addDigits(magnitude, width);
        } else {
            out.addDigits(magnitude / Decimals.tenTo(scale), width);
            out.add('.');
            out.addDigits(magnitude, scale);
        }
    }

    private static void printDate(long epochDay, ByteBuilder out) {
        // Before 0001-01-01 or after 9999-12-31.
        if (epochDay < -719_162 || epochDay > 2_932_896) {
            out.add(LocalDate.ofEpochDay(epochDay).toString());
            return;
        }
        int date = EpochDays.toDate((int) epochDay);
        out.addDigits(EpochDays.year(date) * 10_000L + EpochDays.month(date) * 10L, Long.BYTES);
        out.array()[out.size() - 4] = '-';
        out.array()[out.size() - 1] = '-';
        out.addDigits(EpochDays.dayOfMonth(date), 2);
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
