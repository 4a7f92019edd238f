package forager.pipelines.input;

import static java.util.Objects.requireNonNull;

import forager.core.batch.BytesVector;
import forager.core.batch.LongVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ExactCast;
import forager.core.value.Utf8Text;
import forager.core.value.ValueParser;
import forager.core.value.Values;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the values of plain files as the wanted type, in the spellings that Hadoop's tools give them. */
final class Cells {
    private static final Pattern YEAR_AS_DATE = Pattern.compile("\\d{4}-01-01");
    private static final Pattern COMPACT_DATE = Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)");

    /** Adds the value that a text spells, or throws and adds nothing. */
    @FunctionalInterface
    interface Parser {
        void add(String text, Vector out) throws BadValue;
    }

    private Cells() {}

    static Parser parser(HiveType type, @Nullable String dateFormat, boolean hexBinary) {
        ValueParser exact = ValueParser.of(type);
        if (dateFormat != null) {
            DateTimeFormatter format = DateTimeFormatter.ofPattern(dateFormat, Locale.US);
            return (text, out) -> addTime(type, parseTime(text, format, dateFormat), out);
        }
        if (type.equals(HiveType.BINARY)) {
            return hexBinary ? (text, out) -> ((BytesVector) out).add(parseHex(text)) : exact::parse;
        }
        if (type.isText()) {
            return exact::parse;
        }
        return (text, out) -> exact.parse(respelled(type, text.strip()), out);
    }

    /** Sqoop writes TINYINT(1) as a boolean and YEAR as a date, and a day is often eight digits. */
    private static String respelled(HiveType type, String text) {
        return switch (type.kind()) {
            case TINYINT, SMALLINT ->
                text.equalsIgnoreCase("true")
                        ? "1"
                        : text.equalsIgnoreCase("false")
                                ? "0"
                                : YEAR_AS_DATE.matcher(text).matches() ? text.substring(0, 4) : text;
            case DATE, TIMESTAMP ->
                text.length() == 8 ? COMPACT_DATE.matcher(text).replaceFirst("$1-$2-$3") : text;
            default -> text;
        };
    }

    private static byte[] parseHex(String text) throws BadValue {
        try {
            return HexFormat.of().parseHex(text.replace(" ", ""));
        } catch (IllegalArgumentException e) {
            throw new BadValue("it is not pairs of hex digits");
        }
    }

    private static LocalDateTime parseTime(String text, DateTimeFormatter format, String pattern) throws BadValue {
        try {
            TemporalAccessor parsed = format.parse(text.strip());
            LocalDate day = LocalDate.from(parsed);
            // The formatter would move 31 April to the 30th.
            TemporalAccessor written = requireNonNull(format.parseUnresolved(text.strip(), new ParsePosition(0)));
            if (written.isSupported(ChronoField.DAY_OF_MONTH)
                    && written.getLong(ChronoField.DAY_OF_MONTH) != day.getDayOfMonth()) {
                throw new BadValue("there is no such date");
            }
            return day.atTime(
                    Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT));
        } catch (DateTimeException e) {
            throw new BadValue("it is not a date spelled " + pattern);
        }
    }

    private static void addTime(HiveType type, LocalDateTime time, Vector out) throws BadValue {
        TimestampVector one = new TimestampVector();
        Values.add(HiveType.TIMESTAMP, one, time);
        ExactCast.of(HiveType.TIMESTAMP, type).add(one, 0, out);
    }

    /** @param epochZone if set, a bigint that goes to a date or time is milliseconds since 1970 */
    static ExactCast cast(HiveType from, HiveType to, @Nullable String dateFormat, @Nullable ZoneId epochZone) {
        boolean toTime = to.equals(HiveType.DATE) || to.equals(HiveType.TIMESTAMP);
        if (epochZone != null && toTime && from.equals(HiveType.BIGINT)) {
            return (in, row, out) -> {
                LocalDateTime time =
                        LocalDateTime.ofInstant(Instant.ofEpochMilli(((LongVector) in).get(row)), epochZone);
                if (time.getYear() < 1 || time.getYear() > 9999) {
                    throw new BadValue("it is no time in milliseconds since 1970");
                }
                addTime(to, time, out);
            };
        }
        if (from.isText() && !to.isNested() && (dateFormat != null || !to.isText())) {
            Parser parser = parser(to, dateFormat, /* hexBinary= */ false);
            return (in, row, out) -> {
                BytesVector text = (BytesVector) in;
                parser.add(Utf8Text.decode(text.data(), text.start(row), text.end(row)), out);
            };
        }
        return ExactCast.of(from, to);
    }

    /** Sqoop keeps a TIME as the milliseconds of that time on 1 January 1970. */
    static ExactCast timeOfDay(ZoneId epochZone) {
        return (in, row, out) -> {
            LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(((LongVector) in).get(row)), epochZone);
            if (!time.toLocalDate().equals(LocalDate.EPOCH)) {
                throw new BadValue("it is no time of day in milliseconds");
            }
            Values.add(HiveType.STRING, out, DateTimeFormatter.ISO_LOCAL_TIME.format(time));
        };
    }
}
