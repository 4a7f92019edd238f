package forager.compat.sqoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.compat.JdbcClientTable;
import forager.compat.Vendor;
import forager.config.TableJob;
import forager.config.TargetSpec;
import forager.core.ForagerException;
import forager.core.batch.LongVector;
import forager.core.source.SourceColumn;
import forager.core.source.SourceColumn.Trait;
import forager.core.source.SourceTable;
import forager.core.table.Format;
import forager.core.transform.Conversion;
import forager.core.transform.Transform;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ValueParser;
import forager.core.value.Values;
import java.net.URLDecoder;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The types and spellings that Sqoop gives to a database's values, where those lose nothing.
 *
 * @param named the columns that the job names
 * @param flagsAreBooleans whether the driver would take a TINYINT(1) for true or false
 * @param zone the time zone that the URL names, if it does
 */
record SqoopValues(
        List<String> named,
        Output output,
        boolean flagsAreBooleans,
        @Nullable String zone,
        Vendor vendor) implements Transform {
    private static final Pattern STATED_ZONE = Pattern.compile("[?&](?:serverTimezone|connectionTimeZone)=([^&]+)");

    /** What Sqoop would write, as far as the types depend on it. */
    enum Output {
        AVRO_RECORDS,
        PLAIN_TEXT,
        OTHER
    }

    static SqoopValues of(TableJob job, String url) {
        Format format = Objects.requireNonNullElse(job.target().layout().format(), Format.TEXT);
        // HCatalog, which goes by name, has types of its own. Every other Parquet file is written from Avro records.
        Output output = (format == Format.AVRO || format == Format.PARQUET)
                        && job.target().has(TargetSpec.Option.BY_POSITION)
                ? Output.AVRO_RECORDS
                : job.target().folder() != null && format == Format.TEXT ? Output.PLAIN_TEXT : Output.OTHER;
        return new SqoopValues(
                job.source().columns(),
                output,
                !url.matches("(?is).*[?&]tinyInt1isBit=(false|no).*"),
                statedZone(url),
                Vendor.of(url));
    }

    static @Nullable String statedZone(String url) {
        Matcher stated = STATED_ZONE.matcher(url);
        return stated.find() && !stated.group(1).matches("(?i)local|server") ? stated.group(1) : null;
    }

    /** Sqoop stores dates and times in Avro and Parquet as milliseconds since 1970, in the stated zone or else Java's. */
    static ZoneId zoneOf(@Nullable String stated) {
        try {
            return stated == null
                    ? ZoneId.systemDefault()
                    : ZoneId.of(URLDecoder.decode(stated.replace("+", "%2B"), UTF_8), ZoneId.SHORT_IDS);
        } catch (DateTimeException | IllegalArgumentException e) {
            throw ForagerException.invalid(
                    "The time zone in the JDBC URL is unknown. Write it like Asia/Shanghai or GMT%2B8.");
        }
    }

    @Override
    public SourceTable apply(SourceTable table) {
        return new JdbcClientTable(table, named, ".0") {
            @Override
            protected HiveType typeOf(Column own) {
                HiveType type = own.type();
                SourceColumn source = column(own.name());
                if (source.is(Trait.FLAG) && flagsAreBooleans) {
                    return HiveType.BOOLEAN;
                }
                if (output != Output.AVRO_RECORDS) {
                    return type.isTime() && output != Output.PLAIN_TEXT ? HiveType.STRING : type;
                }
                return switch (type.kind()) {
                    case DATE, TIMESTAMP -> HiveType.BIGINT;
                    case DECIMAL -> HiveType.STRING;
                    case TINYINT, SMALLINT -> HiveType.INT;
                    default -> source.is(Trait.TIME_OF_DAY) ? HiveType.BIGINT : type;
                };
            }

            @Override
            protected @Nullable Conversion conversion(SourceColumn source, HiveType own, HiveType wanted) {
                if (wanted.equals(HiveType.BIGINT) && source.is(Trait.INSTANT) && vendor != Vendor.MYSQL) {
                    // These drivers give the instant itself, also in the hour that daylight saving repeats.
                    ValueParser next = ValueParser.of(wanted);
                    return new Conversion(
                            HiveType.INSTANT,
                            (in, row, out) -> next.parse(
                                    millis(Values.describe(own, in, row), source, own, ZoneOffset.UTC), out));
                }
                if (wanted.equals(HiveType.BIGINT) && (own.isTime() || source.is(Trait.TIME_OF_DAY))) {
                    ZoneId inZone = zoneOf(zone);
                    return Conversion.ofText(wanted, text -> millis(text, source, own, inZone));
                }
                if (wanted.equals(HiveType.DOUBLE) && own.equals(HiveType.FLOAT)) {
                    // Hive read the float's shortest digits as a double.
                    return new Conversion(
                            own,
                            (in, row, out) ->
                                    ((LongVector) out).addDouble(Double.parseDouble(shortestDigits(in, row))));
                }
                return wanted.equals(HiveType.BOOLEAN) && source.is(Trait.FLAG) ? flag(source, own) : null;
            }
        };
    }

    private static Conversion flag(SourceColumn source, HiveType own) {
        return new Conversion(own, (in, row, out) -> {
            long value = ((LongVector) in).get(row);
            if (value != 0 && value != 1) {
                throw new BadValue(
                        "Sqoop takes TINYINT(1) for true or false. To keep the number, add tinyInt1isBit=false to the URL, or give --map-column-java "
                                + source.label() + "=Integer");
            }
            ((LongVector) out).add(value);
        });
    }

    private static String millis(String text, SourceColumn source, HiveType own, ZoneId zone) throws BadValue {
        String remedy = ". To keep it, give --map-column-java " + source.label() + "=String";
        try {
            boolean isDate = own.equals(HiveType.DATE);
            LocalDateTime time = LocalDateTime.parse(
                    isDate
                            ? text + "T00:00"
                            : own.equals(HiveType.TIMESTAMP) ? text.replace(' ', 'T') : "1970-01-01T" + text);
            ZonedDateTime instant = time.atZone(zone);
            boolean skipped = !isDate && !instant.toLocalDateTime().equals(time);
            if (skipped || !time.truncatedTo(ChronoUnit.MILLIS).equals(time)) {
                throw new BadValue("Sqoop's milliseconds since 1970 in " + zone + " cannot hold it" + remedy);
            }
            return Long.toString(instant.toInstant().toEpochMilli());
        } catch (DateTimeException e) {
            throw new BadValue("it is no date or time of day, so it has no milliseconds since 1970" + remedy);
        }
    }
}
