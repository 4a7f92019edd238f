package forager.connectors.postgres.export;

import forager.connectors.jdbc.database.Statements;
import forager.connectors.jdbc.export.CellSpeller;
import forager.connectors.jdbc.export.ExportErrors;
import forager.connectors.jdbc.export.FineValues;
import forager.connectors.jdbc.export.WallClock;
import forager.connectors.postgres.catalog.PostgresType;
import forager.core.ForagerException;
import forager.core.batch.BytesVector;
import forager.core.batch.ListVector;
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
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Spells the values of one column for COPY's text format. It refuses those that PostgreSQL would round or cut without a
 * word, unless {@link FilledColumn#looseType} leaves that to the server.
 */
final class CopySpeller implements CellSpeller {
    private static final int FINEST_DECIMALS = 6;
    private static final byte[] NULL = {'\\', 'N'};
    private static final Pattern TOO_FINE = Pattern.compile(":\\d\\d\\.\\d{6}0*[1-9]");
    /** The server would drop a date, and for a plain {@code time} an offset. */
    private static final Pattern TIME_OF_DAY =
            Pattern.compile("(?i) *\\d\\d?:\\d\\d?(?::[0-5]?\\d(?:\\.\\d*)?)?(?: ?[ap]m)?( ?(?:[-+][0-9:]+|z|utc))? *");

    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .append(Statements.SECONDS)
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .toFormatter(Locale.ROOT);

    private final FilledColumn column;
    private final PostgresType type;
    private final int depth;
    private final @Nullable ZoneId zone;
    private final ExactCast cast;
    private final ValuePrinter printer;
    private final Vector converted;
    private final @Nullable FineValues fine;
    private final @Nullable Pattern beyondHive;
    private final boolean needsCast;

    /** Up to so many bytes, a plain value needs no further check. It is -1 if every value does. */
    private final int longestPlain;

    private final ByteBuilder scratch = new ByteBuilder();
    private boolean wasRounded;

    /** @param zone of the times that go to a {@code timestamptz}, or null to leave them to the session's */
    CopySpeller(Column input, FilledColumn column, @Nullable ZoneId zone, boolean round) {
        HiveType leaf = input.type();
        int levels = 0;
        for (; leaf.kind() == HiveType.Kind.ARRAY; leaf = leaf.child(0)) {
            levels++;
        }
        if (leaf.isNested()) {
            throw ExportErrors.nested(input, "PostgreSQL");
        }
        if (column.base().type().element() == null ? levels > 0 : levels == 0 && !leaf.isText()) {
            throw ForagerException.invalid("`" + input.name() + "` is " + input.type() + ", and cannot go to `"
                    + column.name() + "`, which is " + column.sqlType()
                    + ". Convert it in a `query`, or leave it out with `columns`.");
        }
        this.column = column;
        this.zone = leaf.equals(HiveType.INSTANT) ? ZoneOffset.UTC : zone;
        depth = levels;
        // Text that goes to an array is the array's own spelling.
        type = levels > 0 ? column.base().type().scalar() : column.base().type();
        HiveType target = type.element() == null ? type.hiveType() : HiveType.STRING;
        cast = ExactCast.of(leaf, target);
        printer = ValuePrinter.of(target);
        converted = Vector.of(target);
        fine = round ? new FineValues(leaf) : null;
        beyondHive = leaf.isText() ? beyondHive() : null;
        needsCast = !leaf.equals(target);
        longestPlain = depth > 0 ? -1 : longestPlain();
    }

    private int longestPlain() {
        return switch (type.name()) {
            case "bytea", "timestamptz", "time", "timetz", "interval", "name", "char" -> -1;
            case "varchar" -> type.length();
            default -> Integer.MAX_VALUE;
        };
    }

    /** The spellings that only a string can carry out of such a column, and that go back as they are. */
    private @Nullable Pattern beyondHive() {
        String date = "-?infinity|[0-9]{4,7}-[0-9]{2}-[0-9]{2}";
        String time = date + " [0-9:]{8}" + (decimals() > 0 ? "(\\.[0-9]{1," + decimals() + "})?" : "");
        return switch (type.name()) {
            case "numeric" -> Pattern.compile("NaN");
            case "date" -> Pattern.compile(date + "( BC)?");
            case "timestamp" -> Pattern.compile(time + "( BC)?");
            case "timestamptz" -> Pattern.compile(time + "[-+][0-9:]{2,8}( BC)?");
            default -> null;
        };
    }

    private int decimals() {
        return type.modifier() < 0 ? FINEST_DECIMALS : type.modifier();
    }

    @Override
    public void spell(Vector vector, int row, ByteBuilder out) throws BadValue {
        wasRounded = false;
        if (vector.isNull(row)) {
            if (!column.base().nullable()) {
                throw new BadValue("the column is NOT NULL");
            }
            out.add(NULL);
            return;
        }
        int start = out.size();
        if (longestPlain >= 0
                && tryToPrint(vector, row, out)
                && out.size() - start <= longestPlain
                && (!(converted instanceof BytesVector) || CellSpeller.isPlain(out.array(), start, out.size()))) {
            return;
        }
        out.truncate(start);
        String text = depth == 0 ? scalar(vector, row) : array((ListVector) vector, row);
        out.add(text.replace("\\", "\\\\")
                .replace("\t", "\\t")
                .replace("\n", "\\n")
                .replace("\r", "\\r"));
    }

    /** The short way for the usual value, which needs no string. */
    private boolean tryToPrint(Vector vector, int row, ByteBuilder out) {
        if (needsCast) {
            try {
                converted.truncate(0);
                cast.add(vector, row, converted);
            } catch (BadValue e) {
                return false;
            }
        }
        Vector value = needsCast ? converted : vector;
        int at = needsCast ? 0 : row;
        printer.print(value, at, out);
        return !(value instanceof TimestampVector times && isTooFine(times, at));
    }

    private boolean isTooFine(TimestampVector times, int row) {
        return times.nanoOfSecond(row) % Decimals.tenTo(9 - decimals()) != 0;
    }

    @Override
    public boolean wasRounded() {
        return wasRounded;
    }

    private String array(ListVector list, int row) throws BadValue {
        StringJoiner elements = new StringJoiner(",", "{", "}");
        for (int i = list.start(row); i < list.end(row); i++) {
            if (list.elements() instanceof ListVector inner) {
                if (inner.start(i) == inner.end(i)) {
                    throw new BadValue("a PostgreSQL array cannot hold an empty or NULL array");
                }
                elements.add(array(inner, i));
            } else {
                elements.add(
                        list.elements().isNull(i)
                                ? "NULL"
                                : '"'
                                        + scalar(list.elements(), i)
                                                .replace("\\", "\\\\")
                                                .replace("\"", "\\\"")
                                        + '"');
            }
        }
        // The text of a box holds commas, so its arrays use semicolons.
        return type.is("box") ? elements.toString().replace("\",\"", "\";\"") : elements.toString();
    }

    private String scalar(Vector vector, int row) throws BadValue {
        try {
            converted.truncate(0);
            cast.add(vector, row, converted);
            return exact();
        } catch (BadValue inexact) {
            if (beyondHive != null
                    && beyondHive.matcher(((BytesVector) vector).getString(row)).matches()) {
                return ((BytesVector) vector).getString(row);
            }
            if (fine == null) {
                throw inexact;
            }
            wasRounded = true;
            return rounded(fine, vector, row).orElseThrow(() -> inexact);
        }
    }

    private String exact() throws BadValue {
        if (converted instanceof TimestampVector times) {
            if (isTooFine(times, 0)) {
                throw new BadValue(column.sqlType() + " would round it");
            }
            return time(LocalDateTime.ofEpochSecond(times.epochSecond(0), times.nanoOfSecond(0), ZoneOffset.UTC));
        }
        scratch.truncate(0);
        printer.print(converted, 0, scratch);
        return type.is("bytea")
                ? "\\x" + HexFormat.of().formatHex(scratch.array(), 0, scratch.size())
                : text(Utf8Text.decode(scratch.array(), 0, scratch.size()));
    }

    private String time(LocalDateTime time) throws BadValue {
        if (!type.is("timestamptz") || zone == null) {
            return TIME.format(time);
        }
        long local = time.toEpochSecond(ZoneOffset.UTC);
        return TIME.format(time.plusSeconds(WallClock.instantOf(local, zone) - local)) + "+00";
    }

    private String text(String value) throws BadValue {
        if (value.indexOf('\0') >= 0) {
            throw new BadValue("PostgreSQL's text cannot hold a zero byte");
        }
        boolean tooLong = switch (type.name()) {
            case "varchar" -> value.codePointCount(0, value.length()) > type.length();
            case "name" -> scratch.size() > 63;
            case "char" -> scratch.size() > 1 && !value.matches("\\\\[0-3][0-7]{2}");
            default -> false;
        };
        if (tooLong) {
            throw new BadValue("it is too long for " + column.sqlType());
        }
        if (type.is("time") || type.is("timetz")) {
            Matcher time = TIME_OF_DAY.matcher(value);
            if (!time.matches() || (time.group(1) != null && type.is("time"))) {
                throw new BadValue(column.sqlType() + " takes a time of day such as 23:59:00, and would drop the rest");
            }
        }
        if (hasTimeOfDay() && TOO_FINE.matcher(value).find()) {
            throw new BadValue(column.sqlType() + " would round it");
        }
        return value;
    }

    private boolean hasTimeOfDay() {
        return type.is("time") || type.is("timetz") || type.is("interval");
    }

    /** Empty if its fault is another than too many digits. The server rounds a fraction of a second itself. */
    private Optional<String> rounded(FineValues values, Vector vector, int row) throws BadValue {
        return switch (type.family()) {
            case INTEGER, DECIMAL ->
                values.fixedPoint(vector, row, type.hiveType().scale());
            case FLOATING -> values.nearestDouble(vector, row).map(Object::toString);
            case DATE -> Optional.of(values.time(vector, row).toLocalDate().toString());
            case DATETIME, TIMESTAMP -> Optional.of(time(values.time(vector, row)));
            default -> hasTimeOfDay() ? Optional.of(values.text(vector, row)) : Optional.empty();
        };
    }
}
