package forager.connectors.mysql.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import forager.connectors.jdbc.export.CellSpeller;
import forager.connectors.jdbc.export.ExportErrors;
import forager.connectors.mysql.MySqlColumn;
import forager.core.batch.BytesVector;
import forager.core.batch.LongVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ByteBuilder;
import forager.core.value.Decimals;
import forager.core.value.ExactCast;
import forager.core.value.Utf8Text;
import forager.core.value.ValuePrinter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.HexFormat;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Spells the values of one column in SQL. It refuses those that MySQL changes without even a warning; the server's strict
 * mode sees to the rest.
 */
final class MySqlLiterals implements CellSpeller {
    private static final Pattern TIME = Pattern.compile("-?\\d{1,3}:[0-5]\\d:[0-5]\\d(?:\\.(?=\\d)(\\d*?)0*)?");
    private static final int WIDEST_DECIMAL = 65;
    private static final int FIRST_YEAR = 1901;
    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    @FunctionalInterface
    private interface Speller {
        void spell(Vector vector, int row, ByteBuilder out) throws BadValue;
    }

    private final TargetColumn column;

    /** Null if the input has the column's type. */
    private final @Nullable ExactCast cast;

    private final Vector converted;
    private final Speller speller;
    private final @Nullable Rounding rounding;

    /** The digits of the largest value, if the column is an AUTO_INCREMENT integer. */
    private final @Nullable String largestId;

    private boolean wasRounded;

    /** @param shift moves a TIMESTAMP to the session's zone, if it is in another */
    MySqlLiterals(Column input, TargetColumn column, @Nullable ZoneShift shift, boolean round) {
        if (input.type().isNested()) {
            throw ExportErrors.nested(input, "MySQL");
        }
        this.column = column;
        cast = input.type().equals(column.type()) ? null : ExactCast.of(input.type(), column.type());
        rounding = round ? new Rounding(input.type(), column, shift) : null;
        converted = Vector.of(column.type());
        largestId = column.autoIncrement() && column.base().family() == MySqlColumn.Family.INTEGER
                ? column.largestValue().toString()
                : null;
        speller = switch (column.base().family()) {
            case INTEGER -> column.kind().equals("year") ? MySqlLiterals::year : printed();
            case BITS ->
                column.type().equals(HiveType.BOOLEAN)
                        ? (vector, row, out) -> out.add(Long.toString(((LongVector) vector).get(row)))
                        : this::unsigned;
            case DECIMAL -> column.type().isText() ? this::longDecimal : printed();
            case FLOATING -> floating();
            case BINARY -> binary();
            case DATE -> quoted(printed());
            case DATETIME -> time(null);
            case TIMESTAMP -> time(shift);
            case TEXT, OTHER_TEXT -> text();
        };
    }

    @Override
    public void spell(Vector vector, int row, ByteBuilder out) throws BadValue {
        wasRounded = false;
        if (vector.isNull(row)) {
            // The server would put the time, or the next id, in its place.
            if (!column.nullable()) {
                throw new BadValue("the column is NOT NULL");
            }
            out.add(NULL);
            return;
        }
        int start = out.size();
        exactOrRounded(vector, row, out);
        // LOAD DATA would store the largest id in its place.
        // No rollback resets the counter, so the table would have no ids left.
        int length = out.size() - start;
        if (largestId != null
                && length >= largestId.length()
                && new BigInteger(new String(out.array(), start, length, UTF_8)).compareTo(new BigInteger(largestId))
                        > 0) {
            throw outOfRange();
        }
    }

    /** Each speller makes its checks before it adds anything. */
    private void exactOrRounded(Vector vector, int row, ByteBuilder out) throws BadValue {
        try {
            if (cast == null) {
                speller.spell(vector, row, out);
            } else {
                converted.truncate(0);
                cast.add(vector, row, converted);
                speller.spell(converted, 0, out);
            }
        } catch (BadValue inexact) {
            if (rounding == null) {
                throw inexact;
            }
            wasRounded = true;
            out.add(rounding.literal(vector, row).orElseThrow(() -> inexact));
        }
    }

    @Override
    public boolean wasRounded() {
        return wasRounded;
    }

    private Speller printed() {
        return ValuePrinter.of(column.type())::print;
    }

    private static Speller quoted(Speller plain) {
        return (vector, row, out) -> {
            out.add('\'');
            plain.spell(vector, row, out);
            out.add('\'');
        };
    }

    private void unsigned(Vector vector, int row, ByteBuilder out) throws BadValue {
        String digits = requireNonNull(ValuePrinter.toText(column.type(), vector, row));
        if (digits.startsWith("-") || new BigInteger(digits).bitLength() > Long.SIZE) {
            throw outOfRange();
        }
        out.add(digits);
    }

    private static void year(Vector vector, int row, ByteBuilder out) throws BadValue {
        long year = ((LongVector) vector).get(row);
        if (year != 0 && year < FIRST_YEAR) {
            throw new BadValue("a YEAR is from 1901 to 2155");
        }
        out.add(Long.toString(year));
    }

    private void longDecimal(Vector vector, int row, ByteBuilder out) throws BadValue {
        String text = string(vector, row);
        BigDecimal number;
        try {
            number = new BigDecimal(text.length() > 4 * WIDEST_DECIMAL ? "" : text).stripTrailingZeros();
        } catch (NumberFormatException e) {
            throw new BadValue("it is not a number");
        }
        if (number.scale() > column.size(2).orElse(0)) {
            throw rounded();
        }
        if ((long) number.precision() - number.scale() > WIDEST_DECIMAL) {
            throw outOfRange();
        }
        out.add(number.toPlainString());
    }

    /** A float goes as the double that it equals, since its own shortest spelling would be rounded twice. */
    private Speller floating() {
        OptionalInt decimals = column.size(2);
        return (vector, row, out) -> {
            double value = ((LongVector) vector).getDouble(row);
            if (!Double.isFinite(value)) {
                throw new BadValue("MySQL has no such number");
            }
            if (decimals.isPresent() && !hasDecimals(value, decimals.getAsInt())) {
                throw rounded();
            }
            out.add(approximate(value));
        };
    }

    /** Without an exponent, the server would read it as a decimal. */
    static String approximate(double value) {
        String text = Double.toString(value);
        return text.contains("E") ? text : text + "E0";
    }

    /** The server rounds the fraction alone, so what it stored earlier may lie a bit beside the nearest double. */
    private boolean hasDecimals(double value, int decimals) {
        double nearest =
                new BigDecimal(value).setScale(decimals, RoundingMode.HALF_EVEN).doubleValue();
        double scale = Math.pow(10, decimals);
        double stored = Math.floor(value) + Math.rint((value - Math.floor(value)) * scale) / scale;
        return column.type().equals(HiveType.FLOAT) ? (float) nearest == value : nearest == value || stored == value;
    }

    private Speller binary() {
        OptionalInt length = column.kind().equals("binary") ? column.size(1) : OptionalInt.empty();
        return (vector, row, out) -> {
            BytesVector bytes = (BytesVector) vector;
            if (bytes.length(row) < length.orElse(0)) {
                throw new BadValue(column.sqlType() + " would fill it up with zero bytes");
            }
            out.add("X'" + HexFormat.of().formatHex(bytes.data(), bytes.start(row), bytes.end(row)) + "'");
        };
    }

    private Speller time(@Nullable ZoneShift shift) {
        long nanosPerDigit = Decimals.tenTo(9 - column.size(1).orElse(0));
        Speller plain = quoted(printed());
        TimestampVector moved = new TimestampVector();
        return (vector, row, out) -> {
            TimestampVector times = (TimestampVector) vector;
            if (times.nanoOfSecond(row) % nanosPerDigit != 0) {
                throw rounded();
            }
            if (shift == null) {
                plain.spell(vector, row, out);
                return;
            }
            moved.truncate(0);
            moved.add(shift.apply(times.epochSecond(row)), times.nanoOfSecond(row));
            plain.spell(moved, 0, out);
        };
    }

    private Speller text() {
        String kind = column.kind();
        Set<String> members = column.members();
        int decimals = column.size(1).orElse(0);
        boolean isChar = kind.equals("char");
        boolean takesAnyText = !Set.of("enum", "set", "time").contains(kind);
        return (vector, row, out) -> {
            BytesVector text = (BytesVector) vector;
            if (isChar && text.length(row) > 0 && text.data()[text.end(row) - 1] == ' ') {
                throw new BadValue(column.sqlType() + " would drop its trailing spaces");
            }
            if (takesAnyText && CellSpeller.isPlain(text.data(), text.start(row), text.end(row))) {
                out.add('\'');
                out.add(text.data(), text.start(row), text.end(row));
                out.add('\'');
                return;
            }
            String value = string(vector, row);
            switch (kind) {
                case "enum" -> requireMember(value, members);
                case "set" -> {
                    for (String part : value.isEmpty() ? new String[0] : value.split(",", -1)) {
                        requireMember(part, members);
                    }
                }
                case "time" -> requireTime(value, decimals);
                default -> {}
            }
            out.add("'" + value.replace("\\", "\\\\").replace("'", "''") + "'");
        };
    }

    /** The server would take another letter case, or a member's number. Its description has ? for what is beyond 16 bits. */
    private static void requireMember(String value, Set<String> members) throws BadValue {
        if (!members.contains(value)
                && members.stream()
                        .noneMatch(
                                member -> member.contains("?") && masked(member).equals(masked(value)))) {
            throw new BadValue("it is not one of the column's choices");
        }
    }

    private static String masked(String text) {
        return text.replaceAll("[?\\x{10000}-\\x{10FFFF}]+", "?");
    }

    private void requireTime(String value, int decimals) throws BadValue {
        Matcher time = TIME.matcher(value.length() > WIDEST_DECIMAL ? "" : value);
        if (!time.matches()) {
            throw new BadValue("it is not spelled HH:mm:ss");
        }
        if (time.group(1) != null && time.group(1).length() > decimals) {
            throw rounded();
        }
    }

    private static String string(Vector vector, int row) throws BadValue {
        BytesVector text = (BytesVector) vector;
        return Utf8Text.decode(text.data(), text.start(row), text.end(row));
    }

    private BadValue outOfRange() {
        return new BadValue("it is outside the range of " + column.sqlType());
    }

    private BadValue rounded() {
        return new BadValue(column.sqlType() + " would round it");
    }
}
