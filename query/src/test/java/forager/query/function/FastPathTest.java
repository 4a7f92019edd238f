package forager.query.function;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import forager.core.ForagerException;
import forager.query.function.Expr.Constant;
import forager.query.function.Expr.Field;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveCharWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each fast path must give what Hive's own code gives, or fail as it does, for usual and for nasty values. */
class FastPathTest {
    /** Between the bars. A {@code ¤} becomes a byte that is not UTF-8. */
    private static final String[] PIECES =
            "a|e|B|ab|z| |  |,|.|:|=|&|-|0|7|12|\t|\n|\0|$|\\|?|a|b| |é|ß|İ|中|😀|\u0085|\ufffd|¤".split("\\|");

    private static final List<String> REGEXES = List.of(
            " ",
            ",",
            "a",
            "ab",
            ", ",
            "\\.",
            "\\|",
            ".",
            "|",
            "",
            "(",
            "é",
            "\\s+",
            "\\W",
            "\\d+",
            "[aeiou]+",
            "[^0-9]",
            "[^a]+",
            "[a-z&&[^e]]",
            "[a-z&&b]",
            "[]a]",
            "[\\t ,]+",
            "\\u0020",
            "\\000",
            "a*",
            "a+?",
            "a++",
            "^",
            "$",
            "^a",
            "b$",
            "\\b",
            "(a)|(b)",
            "(?i)(b)",
            "(?<=a)(.)",
            "(.)\\1",
            "\\Q.\\E",
            "(\\p{L}+) ?",
            "([0-9]+)");
    private static final List<String> PATTERNS = List.of(
            "yyyy-MM-dd",
            "yyyyMM",
            "yyyyMMddHHmmss",
            "yyyy-MM-dd HH:mm:ss",
            "dd/MM/uuuu HH:mm",
            "yyyy-MM-dd HH",
            "yyyy-MM-dd'T'HH:mm:ss.SSS",
            "yyyy年MM月dd日",
            "HH:mm",
            "ssSSS",
            "yy-M-d",
            "EEE MMM",
            "YYYY-ww",
            "yyyy z",
            "MM-MM",
            "'o''c'",
            "",
            "b");
    private static final List<String> ODD_TIMES = List.of(
            "",
            " ",
            "x",
            "2020",
            "2020-1-2",
            "2021-02-29",
            "2020-13-01",
            "0000-00-00",
            "0000-01-01",
            "10000-01-01",
            "-0001-01-01",
            " 2020-01-02",
            "2020-01-02 ",
            "2020-01-02 03:04",
            "2020-01-02 3:4:5",
            "2020-01-02T03:04:05",
            "2020-01-02 24:00:00",
            "2020-01-02 23:59:60",
            "2020-01-02 03:04:05.",
            "2020-01-02 03:04:05.1234567891",
            "2020-01-02 03:04:05Z",
            "2020-01-02 23:04:05+08:00",
            "2020-01-02 23:04:05 UTC",
            "2020/01/02",
            "20200102",
            "2020-01-02 03:04:05 ",
            "２０２０-01-02",
            "2020-01-0¤");

    /** Changes of calendar, and times that some clocks skipped or showed twice. */
    private static final List<String> EDGES = List.of(
            "0001-01-01T00:00",
            "1582-10-10T00:00",
            "1883-11-18T12:00",
            "1900-01-01T00:00",
            "1970-01-01T00:00",
            "2011-12-30T12:00",
            "2018-11-04T00:30",
            "2020-02-29T23:00",
            "2021-03-14T02:30",
            "2021-03-28T01:30",
            "2021-10-31T01:30",
            "2021-11-07T01:30",
            "2021-11-07T06:00",
            "2040-11-04T01:30",
            "9999-12-31T23:59");

    private static final List<String> JSON_VALUES = List.of(
            "1",
            "-0",
            "0",
            "-12",
            "1.50",
            "-0.0",
            "1e3",
            "2E-400",
            "1e999",
            "12345678901234567890123",
            "true",
            "false",
            "null",
            "\"\"",
            "\"x\"",
            "\"null\"",
            "\"Zoë 😀\"",
            "\"a\\\"b\\\\\\/\\n\"",
            "\"\\u00e9\\ud83d\\ude00\\ud800\"",
            "\"a long text with\ta tab\"",
            "\"¤\"",
            "[]",
            "{}");
    private static final List<String> JSON_FAULTS = List.of(
            "", ",", "]", "}", "\"", "'", "\\", "\\x", "0", "+", ".", "e", "NaN", "/**/", "\f", "\0", "¤", " x");

    private final Random random = new Random(20);
    private Map<String, String> settings = Map.of();
    private int compared;

    @AfterEach
    void hasCompared() {
        assertThat(compared).isGreaterThan(1000);
    }

    @Test
    void digests() {
        for (Column text : texts(this::words)) {
            for (String function : List.of("md5", "sha", "sha1")) {
                agree(function, text);
            }
            for (int bits : new int[] {0, 1, 7, 224, 256, 384, 512}) {
                agree("sha2", text, bits);
            }
        }
    }

    @Test
    void lettersAndPieces() {
        for (Column text : texts(this::words)) {
            for (String function : List.of("upper", "ucase", "lower", "lcase", "initcap", "trim", "ltrim", "rtrim")) {
                agree(function, text);
            }
            for (int start : new int[] {Integer.MIN_VALUE, -5, -1, 0, 1, 2, 9, Integer.MAX_VALUE}) {
                agree("substr", text, start);
                for (int length : new int[] {-1, 0, 3, Integer.MAX_VALUE}) {
                    agree("substring", text, start, length);
                }
            }
            for (String from : List.of("", "ab", "aba ,", "aé")) {
                for (String to : List.of("", "x", "ba\0", "中")) {
                    agree("translate", text, from, to);
                }
            }
        }
    }

    @Test
    void regularExpressions() {
        for (Column text : texts(this::words)) {
            for (String regex : REGEXES) {
                agree("rlike", text, regex);
                agree("split", text, regex);
                agree("regexp_extract", text, regex);
                agree("regexp_extract", text, regex, random.nextInt(-1, 3));
                agree("regexp_replace", text, regex, pick(List.of("", "_", "é-")));
                agree("regexp_replace", text, regex, pick(List.of("<$0>", "$1", "\\$", "\\")));
            }
        }
    }

    @Test
    void json() {
        List<String> shapes = Stream.generate(() -> container(3)).limit(25).toList();
        // The documents of a few shapes come first, while the path still remembers their gaps.
        List<@Nullable Object> cells = new ArrayList<>(column("string", 1000, () -> text(damaged(filled(pick(shapes)))))
                .values());
        cells.addAll(column("string", 1200, () -> text(damaged(filled(container(3)))))
                .values());
        Column documents = new Column(Types.STRING, cells);
        for (String path : List.of(
                "$.a",
                "$.a.b",
                "$.b-1",
                "$.a[0]",
                "$.a[1].b",
                "$.b[0][1]",
                "$.a.a.a",
                "$[0]",
                "$[1].a",
                "$[0][0]",
                "$",
                "$.a[*]",
                "$.a[01]",
                "$.0",
                "a",
                "$.")) {
            agree("get_json_object", documents, path);
        }
    }

    @Test
    void addressesMapsAndBase64() {
        List<String> parts =
                List.of("a.b-1", "/", "/", "/../", "?", "?", "#", "&", "&", "k=", "k=", "kk=", "v", ":", ":80", "9999");
        List<String> odd = List.of("@", "[::1]", " ", "\t", "\\", "_", "%2F", "é", "\u007f", "¤");
        Supplier<String> rest = () -> Stream.generate(() -> pick(random.nextInt(20) == 0 ? odd : parts))
                .limit(random.nextInt(10))
                .collect(Collectors.joining());
        List<String> starts = List.of("http://a", "https://A.b", "https://a/?", "http://", "HTTP://a", "ftp://a", "");
        Column urls = column("string", 3000, () -> text(pick(starts) + rest.get()));
        for (String part : List.of("HOST", "PATH", "QUERY", "REF", "host")) {
            agree("parse_url", urls, part);
            agree("parse_url", urls, part, "k");
        }
        agree("parse_url", urls, "QUERY", "k.");
        for (Column text : texts(this::words)) {
            agree("str_to_map", text);
            for (String regex : REGEXES) {
                agree("str_to_map", text, regex);
                agree("str_to_map", text, pick(List.of(" ", "&", "\\s+")), regex);
            }
        }
        agree(
                "base64",
                column(
                        "binary",
                        200,
                        () -> new BytesWritable(
                                words().repeat(random.nextInt(9)).getBytes(UTF_8))));
    }

    @Test
    void numbersAsText() {
        Supplier<BigDecimal> numbers =
                () -> BigDecimal.valueOf(random.nextLong() >> random.nextInt(4, 64), random.nextInt(12));
        List<Double> odd = List.of(0.0, -0.0, 0.001, 1e7, 0.5, 2.5, -0.004, 1.005, Double.NaN, 1 / 3.0, 1e300);
        Column doubles = column(
                "double",
                30_000,
                () -> new DoubleWritable(
                        random.nextInt(50) == 0 ? pick(odd) : numbers.get().doubleValue()));
        agree("cast", doubles, Types.STRING);
        List<String> oddTexts =
                List.of("", "-", ".", "-.", "1.", ".5", "-.5", "-0", "-0.0", "007", "+1", " 1", "1e3", "1d", "1.2.3");
        Supplier<String> spelled =
                () -> random.nextInt(50) == 0 ? pick(oddTexts) : numbers.get().toPlainString();
        agree("cast", column("string", 30_000, () -> text(spelled.get())), Types.DOUBLE);
        List<Column> columns = List.of(
                new Column(doubles.type(), doubles.values().subList(0, 2000)),
                column("int", 200, () -> new IntWritable(numbers.get().intValue())),
                column("bigint", 200, () -> new LongWritable(numbers.get().longValue())),
                column(
                        "decimal(15,3)",
                        2000,
                        () -> new HiveDecimalWritable(
                                HiveDecimal.create(numbers.get().setScale(random.nextInt(5), RoundingMode.DOWN)))));
        for (Column column : columns) {
            for (int places : new int[] {-1, 0, 1, 2, 5, 10, 11}) {
                agree("format_number", column, places);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "UTC, DATETIME, SMART",
        "America/New_York, DATETIME, SMART",
        "Europe/London, DATETIME, SMART",
        "America/Sao_Paulo, DATETIME, SMART",
        "Pacific/Apia, DATETIME, SMART",
        "Asia/Kolkata, SIMPLE, SMART",
        "+08:00, DATETIME, STRICT"
    })
    void timesInZones(String zone, String formatter, String style) {
        settings = Map.of(
                "hive.local.time.zone", zone,
                "hive.datetime.formatter", formatter,
                "hive.datetime.formatter.resolver.style", style);
        Column seconds = column("bigint", 200, () -> new LongWritable(time().toEpochSecond(ZoneOffset.UTC)));
        agree("from_unixtime", seconds);
        agree("from_unixtime", column("int", 50, () -> new IntWritable(random.nextInt())));
        List<Column> times = times();
        for (Column time : times) {
            agree("unix_timestamp", time);
            agree("from_utc_timestamp", time, zone);
            agree("to_utc_timestamp", time, zone);
            agree("cast", time, Types.TIMESTAMP);
            agree("cast", time, Types.STRING);
            agree("date_format", time, "yyyy-MM-dd HH:mm:ss");
            agree("to_date", time);
            agree("weekofyear", time);
        }
        for (String pattern : PATTERNS) {
            agree("from_unixtime", seconds, pattern);
            agree("date_format", pick(times), pattern);
            DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern.equals("b") ? "" : pattern);
            Supplier<String> spelled = () -> format.format(time().atZone(ZoneOffset.UTC));
            agree("unix_timestamp", column("string", 80, () -> text(withWrongDigit(spelled.get()))), pattern);
        }
    }

    @Test
    void calendar() {
        List<Column> times = times();
        for (Column time : times) {
            for (String function : List.of("year", "quarter", "month", "day", "dayofweek", "last_day")) {
                agree(function, time);
            }
            for (String function : List.of("hour", "minute", "second")) {
                agree(function, time);
            }
            agree("cast", time, Types.DATE);
            agree("next_day", time, "TU");
            agree("add_months", time, 13);
            agree("add_months", time, -1, "yyyy-MM-dd HH");
            for (String unit : List.of("MM", "Q", "YEAR", "DD")) {
                agree("trunc", time, unit);
            }
            for (int days : new int[] {30, -4_000_000, Integer.MAX_VALUE}) {
                agree("date_add", time, days);
                agree("date_sub", time, days);
            }
            for (String zone : List.of("PST", "EST", "GMT+8", "UTC+8", "+08:00", "Z", "Asia/Shanghai", "nowhere", "")) {
                agree("from_utc_timestamp", time, zone);
                agree("to_utc_timestamp", time, zone);
            }
            for (Column start : times()) {
                agree("datediff", time, start);
                agree("months_between", time, start);
            }
        }
    }

    @Test
    void remembersOnlyWhileValuesRepeat() {
        // These texts share their hash codes.
        agree("soundex", column("string", 100, () -> text(pick(List.of("Aa", "BB", "AaBB", "BBAa")))));
        for (int distinct : new int[] {10, 12_000, Integer.MAX_VALUE}) {
            agree("hex", column("bigint", 20_000, () -> new LongWritable(random.nextInt(distinct))));
        }
    }

    /** No function may mind that its results are remembered, or that its argument's object is reused. */
    @Test
    void everyFunction() {
        Column texts = column("string", 30, () -> text(random.nextBoolean() ? words() : pick(ODD_TIMES.subList(0, 6))));
        for (String function : Functions.names()) {
            if (function.matches("(?!st_|current_)[a-z].*")
                    && !Set.of("between", "rand", "uuid").contains(function)
                    && !Functions.reachesOut(function)) {
                agree(function, texts);
                agree(function, texts, "a");
                agree(function, texts, 2);
                agree(function, "ab", texts);
            }
        }
    }

    private record Column(TypeInfo type, List<@Nullable Object> values) {}

    /** Each argument is a column or a constant. That of a cast is the type. */
    private void agree(String function, Object... arguments) {
        HiveSession.of(name -> Optional.ofNullable(settings.get(name))).call(() -> {
            List<Column> columns = new ArrayList<>();
            List<Field> fields = new ArrayList<>();
            List<Expr> args = new ArrayList<>();
            for (Object argument : arguments) {
                if (argument instanceof Column column) {
                    columns.add(column);
                    fields.add(new Field(fields.size(), column.type()));
                    args.add(fields.get(fields.size() - 1));
                } else if (!(argument instanceof TypeInfo)) {
                    args.add(argument instanceof Integer number ? Constant.of(number) : Constant.of((String) argument));
                }
            }
            try {
                Expr expr = function.equals("cast")
                        ? Calls.cast(args.get(0), (TypeInfo) arguments[1])
                        : Calls.of(function, args);
                compare(expr, fields, columns);
            } catch (HiveException refused) {
                // A query with such arguments never runs.
            }
            return true;
        });
    }

    private void compare(Expr expr, List<Field> fields, List<Column> columns) {
        Evaluator hive = new Evaluator(expr, fields);
        Evaluator fast = Evaluator.forManyRows(expr, fields);
        Text reused = new Text();
        for (int row = 0; row < columns.get(0).values().size(); row++) {
            List<@Nullable Object> inputs = new ArrayList<>();
            for (int i = 0; i < fields.size(); i++) {
                inputs.add(columns.get(i).values().get(row));
                hive.set(i, inputs.get(i));
                fast.set(i, inputs.get(i));
            }
            if (inputs.get(0) instanceof Text text) {
                reused.set(text);
                fast.set(0, reused);
            } else if (inputs.get(0) instanceof TimestampWritableV2 time && row % 2 == 0) {
                fast.set(0, new BareTime(BareTime.Form.TIMESTAMP_WRITABLE).set(time.getSeconds(), time.getNanos()));
            } else if (inputs.get(0) instanceof DateWritableV2 date && row % 2 == 0) {
                fast.set(0, new BareTime(BareTime.Form.DATE_WRITABLE).setDay(date.getDays()));
            }
            compared++;
            Object expected = outcome(hive);
            Object actual = outcome(fast);
            if (!actual.equals(expected)) {
                assertThat(actual)
                        .as("%s of %s with %s", expr, inputs, settings)
                        .isEqualTo(expected);
            }
            // Hive's code is not fit for use after a column has given it a wrong pattern.
            if (expected instanceof String && expr.args().get(0) instanceof Constant) {
                return;
            }
        }
    }

    private static Object outcome(Evaluator evaluator) {
        try {
            return Collections.singletonList(Types.copy(evaluator.evaluate(), evaluator.inspector()));
        } catch (ForagerException e) {
            return "a failure";
        }
    }

    /** With NULLs, and with values that come again. */
    private Column column(String type, int rows, Supplier<Object> values) {
        List<@Nullable Object> cells = new ArrayList<>();
        cells.add(null);
        while (cells.size() < rows) {
            cells.add(random.nextInt(8) == 0 ? pick(cells) : values.get());
        }
        return new Column(TypeInfoFactory.getPrimitiveTypeInfo(type), cells);
    }

    private List<Column> texts(Supplier<String> texts) {
        int rows = 200;
        return List.of(
                column("string", rows, () -> text(texts.get())),
                column("varchar(21)", rows, () -> {
                    HiveVarcharWritable varchar = new HiveVarcharWritable();
                    varchar.getTextValue().set(text(texts.get()));
                    return varchar;
                }),
                column("char(20)", rows, () -> new HiveCharWritable(new HiveChar(texts.get(), 20))));
    }

    private List<Column> times() {
        List<Column> columns = new ArrayList<>(texts(() -> switch (random.nextInt(4)) {
            case 0 -> pick(ODD_TIMES);
            case 1 -> withWrongDigit(time().toLocalDate().toString());
            default -> withWrongDigit(new Timestamp(time()).toString());
        }));
        columns.add(column(
                "date", 200, () -> new DateWritableV2((int) time().toLocalDate().toEpochDay())));
        columns.add(column("timestamp", 200, () -> new TimestampWritableV2(new Timestamp(time()))));
        return columns;
    }

    private LocalDateTime time() {
        LocalDateTime time = switch (random.nextInt(5)) {
            case 0 ->
                LocalDate.ofEpochDay(random.nextInt(-900_000, 3_200_000))
                        .atStartOfDay()
                        .plusSeconds(random.nextInt(86_400));
            case 1 -> LocalDateTime.ofEpochSecond(random.nextInt(), 0, ZoneOffset.UTC);
            case 2 -> LocalDateTime.parse(pick(EDGES));
            default -> LocalDateTime.parse(pick(EDGES)).plusSeconds(random.nextInt(-30_000, 30_000));
        };
        return time.withNano(pick(List.of(0, 0, 0, 0, 120_000_000, 999_999_999, 1)));
    }

    private String withWrongDigit(String text) {
        int at = random.nextInt(4 * text.length() + 1);
        return at < text.length() ? text.substring(0, at) + random.nextInt(10) + text.substring(at + 1) : text;
    }

    private String words() {
        int choices = random.nextBoolean() ? PIECES.length : List.of(PIECES).indexOf("é");
        return Stream.generate(() -> PIECES[random.nextInt(choices)])
                .limit(random.nextInt(16))
                .collect(Collectors.joining());
    }

    private String container(int depth) {
        boolean object = random.nextInt(3) > 0;
        Supplier<String> key =
                () -> "\"" + pick(List.of("a", "a", "a", "b", "b", "b-1", "A", "0", "\\u0061", "")) + "\":";
        return Stream.generate(() -> (object ? key.get() : "")
                        + pick(List.of("", "", " ", "\r\n\t"))
                        + (depth > 0 && random.nextBoolean() ? container(depth - 1) : "?"))
                .limit(random.nextInt(1, 4))
                .collect(Collectors.joining(",", object ? "{" : "[", object ? "}" : "]"));
    }

    private String filled(String shape) {
        return Pattern.compile("\\?").matcher(shape).replaceAll(unused -> Matcher.quoteReplacement(pick(JSON_VALUES)));
    }

    private String damaged(String json) {
        int at = random.nextInt(json.length());
        return switch (random.nextInt(10)) {
            case 0 -> json.substring(0, at);
            case 1 -> json.substring(0, at) + pick(JSON_FAULTS) + json.substring(at + random.nextInt(2));
            case 2 -> pick(List.of("", " ", "\ufeff")) + json + pick(JSON_FAULTS);
            default -> json;
        };
    }

    private static Text text(String text) {
        String mark = new String("¤".getBytes(UTF_8), ISO_8859_1);
        return new Text(new String(text.getBytes(UTF_8), ISO_8859_1)
                .replace(mark, "\u00c3")
                .getBytes(ISO_8859_1));
    }

    private <T extends @Nullable Object> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
