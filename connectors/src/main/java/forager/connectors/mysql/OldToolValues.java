package forager.connectors.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import forager.config.FolderTarget;
import forager.config.SqoopZone;
import forager.config.TableJob;
import forager.config.Tool;
import forager.core.batch.BytesVector;
import forager.core.batch.LongVector;
import forager.core.table.Format;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ValueParser;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The types and spellings that Sqoop and DataX give to MySQL's values, where those lose nothing. */
final class OldToolValues {
    private static final int SECONDS_LENGTH = "2000-01-01 00:00:00".length();

    private final TableJob job;
    private final String url;
    final LongAdder cleanedValues = new LongAdder();

    OldToolValues(TableJob job, String url) {
        this.job = job;
        this.url = url;
    }

    /** Whether the job came from one of the tools. */
    boolean applies() {
        return job.conventions().like() != null;
    }

    /** DataX passes on the server's text of a DOUBLE(10,2), such as 1.10. Sqoop prints a Java number. */
    boolean keepsTrailingZeros() {
        return job.conventions().like() == Tool.DATAX;
    }

    /** The tools list a table's columns with {@code SELECT *}, so they see an invisible one only if the job names it. */
    boolean sees(MySqlColumn source) {
        return !applies() || !source.invisible() || job.columns().stream().anyMatch(source.sqlName()::equalsIgnoreCase);
    }

    Column column(MySqlColumn source) {
        Tool tool = job.conventions().like();
        Column own = source.column();
        return tool == null
                ? own
                : new Column(own.name(), tool == Tool.SQOOP ? sqoopType(source) : dataxType(source), own.comment());
    }

    private HiveType sqoopType(MySqlColumn source) {
        HiveType type = source.column().type();
        if (source.quirk() == MySqlColumn.Quirk.TINYINT_1 && !url.matches("(?is).*[?&]tinyInt1isBit=(false|no).*")) {
            return HiveType.BOOLEAN;
        }
        Format format = job.layout().format();
        // HCatalog, which goes by name, has types of its own. Every other Parquet file is written from Avro records.
        boolean asAvro = (format == Format.AVRO || format == Format.PARQUET)
                && job.conventions().byPosition();
        if (asAvro && (source.isTime() || source.quirk() == MySqlColumn.Quirk.TIME)) {
            return HiveType.BIGINT;
        }
        if (asAvro && type.kind() == HiveType.Kind.DECIMAL) {
            return HiveType.STRING;
        }
        if (asAvro && (type.equals(HiveType.TINYINT) || type.equals(HiveType.SMALLINT))) {
            return HiveType.INT;
        }
        boolean inPlainText = job.folder() != null && (format == null || format == Format.TEXT);
        return source.isTime() && !inPlainText ? HiveType.STRING : type;
    }

    private HiveType dataxType(MySqlColumn source) {
        FolderTarget folder = job.folder();
        Format format = job.layout().format();
        HiveType type = source.column().type();
        boolean asString = folder != null
                && (format == null || format == Format.TEXT)
                && (source.family() == MySqlColumn.Family.FLOATING
                        || type.equals(HiveType.BINARY)
                        || (source.isTime() && folder.text().dateFormat() == null));
        return asString ? HiveType.STRING : type;
    }

    /** Null where the usual decoder serves. {@code usual} gives that one for any type. */
    @Nullable
    ValueParser decoder(MySqlColumn source, HiveType wanted, Function<HiveType, ValueParser> usual) {
        Tool tool = job.conventions().like();
        String replacement = job.conventions().breakReplacement();
        if (replacement != null && source.holdsText()) {
            return withoutBreaks(replacement, usual.apply(wanted));
        }
        if (tool != null && source.isTime() && wanted.isText()) {
            return respelled(usual.apply(HiveType.STRING), ValueParser.of(wanted), text -> javaSpelling(text, tool));
        }
        if (tool != Tool.SQOOP) {
            return tool == null || source.quirk() == MySqlColumn.Quirk.FIXED_SCALE
                    ? null
                    : dataxDecoder(source.column().type(), wanted);
        }
        if (wanted.equals(HiveType.BIGINT) && (source.isTime() || source.quirk() == MySqlColumn.Quirk.TIME)) {
            ZoneId zone = SqoopZone.of(url);
            return respelled(usual.apply(HiveType.STRING), ValueParser.of(wanted), text -> millis(text, source, zone));
        }
        if (wanted.equals(HiveType.DOUBLE) && source.column().type().equals(HiveType.FLOAT)) {
            // Hive read the float's shortest digits as a double.
            return (text, from, to, out) -> ((LongVector) out).addDouble(Double.parseDouble(Float.toString((float)
                    Double.parseDouble(new String(text, from, to - from, US_ASCII)))));
        }
        if (wanted.equals(HiveType.BOOLEAN) && source.quirk() == MySqlColumn.Quirk.TINYINT_1) {
            return (text, from, to, out) -> {
                if (to - from != 1 || text[from] > '1') {
                    throw new BadValue(
                            "Sqoop takes TINYINT(1) for true or false. To keep the number, add tinyInt1isBit=false to the URL, or give --map-column-java "
                                    + source.sqlName() + "=Integer");
                }
                ((LongVector) out).add(text[from] - '0');
            };
        }
        return null;
    }

    /** DataX passes on a FLOAT's shortest digits, and BIT(1) as a word. */
    private static @Nullable ValueParser dataxDecoder(HiveType own, HiveType wanted) {
        if (own.equals(HiveType.FLOAT) && (wanted.isText() || wanted.equals(HiveType.DOUBLE))) {
            ValueParser next = ValueParser.of(wanted);
            return (text, from, to, out) -> {
                String digits = Float.toString((float) Double.parseDouble(new String(text, from, to - from, US_ASCII)));
                next.parse(new BigDecimal(digits).stripTrailingZeros().toPlainString(), out);
            };
        }
        if (own.equals(HiveType.BOOLEAN) && wanted.isText()) {
            ValueParser next = ValueParser.of(wanted);
            return (text, from, to, out) -> next.parse(text[from] == '0' ? "false" : "true", out);
        }
        return null;
    }

    private ValueParser withoutBreaks(String replacement, ValueParser next) {
        Pattern breaks = Pattern.compile("[\\n\\r\\x01]");
        // With a char for each byte, bytes that are not UTF-8 reach the next parser as they are.
        String bytewise = Matcher.quoteReplacement(new String(replacement.getBytes(UTF_8), ISO_8859_1));
        return (text, from, to, out) -> {
            for (int i = from; i < to; i++) {
                if (text[i] == '\n' || text[i] == '\r' || text[i] == 1) {
                    cleanedValues.increment();
                    byte[] cleaned = breaks.matcher(new String(text, from, to - from, ISO_8859_1))
                            .replaceAll(bytewise)
                            .getBytes(ISO_8859_1);
                    next.parse(cleaned, 0, cleaned.length, out);
                    return;
                }
            }
            next.parse(text, from, to, out);
        };
    }

    private interface Respelling {
        String apply(String time) throws BadValue;
    }

    /** {@code asText} gives the time in the session's zone. An all-zero one becomes NULL before this is called. */
    private static ValueParser respelled(ValueParser asText, ValueParser next, Respelling respelling) {
        ThreadLocal<BytesVector> scratch = ThreadLocal.withInitial(BytesVector::new);
        return (text, from, to, out) -> {
            BytesVector time = scratch.get();
            time.truncate(0);
            asText.parse(text, from, to, time);
            next.parse(respelling.apply(time.getString(0)), out);
        };
    }

    private static String javaSpelling(String time, Tool tool) {
        if (time.length() < SECONDS_LENGTH) {
            return time;
        }
        int end = time.length();
        while (end > SECONDS_LENGTH && (time.charAt(end - 1) == '0' || time.charAt(end - 1) == '.')) {
            end--;
        }
        return time.substring(0, end) + (end == SECONDS_LENGTH && tool == Tool.SQOOP ? ".0" : "");
    }

    private static String millis(String text, MySqlColumn source, ZoneId zone) throws BadValue {
        String remedy = ". To keep it, give --map-column-java " + source.sqlName() + "=String";
        try {
            LocalDateTime time = LocalDateTime.parse(
                    source.family() == MySqlColumn.Family.DATE
                            ? text + "T00:00"
                            : source.isTime() ? text.replace(' ', 'T') : "1970-01-01T" + text);
            ZonedDateTime instant = time.atZone(zone);
            boolean skipped = source.family() != MySqlColumn.Family.DATE
                    && !instant.toLocalDateTime().equals(time);
            if (skipped || !time.truncatedTo(ChronoUnit.MILLIS).equals(time)) {
                throw new BadValue("Sqoop's milliseconds since 1970 in " + zone + " cannot hold it" + remedy);
            }
            return Long.toString(instant.toInstant().toEpochMilli());
        } catch (DateTimeException e) {
            throw new BadValue("it is no date or time of day, so it has no milliseconds since 1970" + remedy);
        }
    }
}
