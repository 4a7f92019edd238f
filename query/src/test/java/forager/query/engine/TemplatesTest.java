package forager.query.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.Lists;
import forager.query.function.Calls;
import forager.query.function.ComparisonKeys;
import forager.query.function.Comparisons;
import forager.query.function.Evaluator;
import forager.query.function.Expr;
import forager.query.function.Expr.Constant;
import forager.query.function.Expr.Field;
import forager.query.function.HiveSession;
import forager.query.function.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.Text;
import org.duckdb.DuckDBDataChunkReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each call that DuckDB answers itself must give what Hive's own code gives, for extreme and for random values. */
class TemplatesTest {
    private static final HiveSession SESSION = HiveSession.of(name -> Optional.empty());
    private static final int VALUES = 24;
    private static final List<String> WORDS = List.of(
            "",
            " ",
            "a",
            "A",
            "ab ",
            "  a b  ",
            "a%",
            "a_b",
            "a\nb",
            "\ta\t",
            "\u00a0a\u3000",
            "é",
            "e\u0301",
            "ß",
            "İ",
            "中文",
            "😀",
            "\uffff",
            "a\0b",
            "Hello World",
            "twelve bytes",
            "thirteen byte",
            "\udbff\udfff",
            "long é ".repeat(200),
            "a\r\nb",
            "😀é a   ab",
            "7",
            "-128",
            "2147483648",
            "-9223372036854775808",
            " 07",
            "-0",
            "1e2",
            "0x1F",
            "1_0",
            "1.50",
            "-0.25",
            ".25",
            "99.995",
            "'");
    private static final List<String> INTEGERS = List.of("tinyint", "smallint", "int", "bigint");
    private static final List<String> DECIMALS = List.of(
            "decimal(1,0)",
            "decimal(4,4)",
            "decimal(9,2)",
            "decimal(15,2)",
            "decimal(18,0)",
            "decimal(18,9)",
            "decimal(19,3)",
            "decimal(32,4)",
            "decimal(38,0)",
            "decimal(38,6)",
            "decimal(38,38)");

    private final Random random = new Random(11);
    /** The values of an operand, by its position, if a test wants other than the usual ones. */
    private final Map<Integer, List<String>> chosen = new HashMap<>();

    private DuckDb database;
    private boolean withBadBytes;

    @BeforeEach
    void open(@TempDir Path scratch) {
        database = new DuckDb(SESSION, 128 << 20, scratch, 1);
    }

    @AfterEach
    void close() {
        database.close();
    }

    @Test
    void arithmetic() {
        for (String operator : List.of("+", "-", "*", "/")) {
            for (String type : List.of("tinyint", "smallint", "int", "bigint", "float", "double")) {
                agree(in -> Calls.of(operator, in), type, type);
            }
        }
        for (String type : INTEGERS) {
            agree(in -> Calls.of("%", in.get(0), Constant.of(7)), type);
        }
        for (String type : List.of("float", "double", "decimal(9,2)", "decimal(38,6)")) {
            agree(in -> Calls.of("negative", in), type);
        }
        agree(in -> ComparisonKeys.ofJoin(in.get(0)), "float");
        agree(in -> ComparisonKeys.ofJoin(in.get(0)), "double");
    }

    @ParameterizedTest
    @ValueSource(strings = {"+", "-", "*", "/", "<", "="})
    void decimals(String operator) {
        for (int i = 0; i < DECIMALS.size(); i++) {
            for (int j = i % 2; j < DECIMALS.size(); j += 2) {
                agree(in -> Calls.of(operator, in), DECIMALS.get(i), DECIMALS.get(j));
            }
        }
    }

    /** Random operands never give a quotient that ends in a half, or in so nearly one that Hive rounds it up. */
    @ParameterizedTest
    @CsvSource({"17,2,17,2", "17,2,19,0", "22,6,21,6", "38,6,38,6", "30,0,9,0", "7,2,7,2", "20,0,12,4"})
    void quotientsNearAHalf(int precision, int scale, int divisorPrecision, int divisorScale) {
        DecimalTypeInfo left = TypeInfoFactory.getDecimalTypeInfo(precision, scale);
        DecimalTypeInfo right = TypeInfoFactory.getDecimalTypeInfo(divisorPrecision, divisorScale);
        Builder quotient = in -> {
            Expr call = Calls.of("/", in);
            int shift = ((DecimalTypeInfo) call.type()).scale() + divisorScale - scale;
            List<BigInteger> dividends = new ArrayList<>(List.of(BigInteger.ONE, BigInteger.valueOf(-5)));
            List<BigInteger> divisors = new ArrayList<>(List.of(BigInteger.TWO.pow(shift + 1)));
            for (int digits = 1; digits <= divisorPrecision; digits++) {
                BigInteger odd =
                        BigInteger.TEN.pow(digits).subtract(BigInteger.valueOf(10L * random.nextInt(digits) + 1));
                BigInteger least = odd.shiftRight(1)
                        .multiply(BigInteger.TEN.modPow(BigInteger.valueOf(-shift), odd))
                        .mod(odd);
                divisors.add(odd);
                dividends.add(least);
                dividends.add(least.add(
                        odd.multiply(BigInteger.TEN.pow(precision).divide(odd).subtract(BigInteger.ONE))));
            }
            chosen.put(0, Lists.map(dividends, digits -> new BigDecimal(digits, scale).toPlainString()));
            chosen.put(1, Lists.map(divisors, digits -> new BigDecimal(digits, divisorScale).toPlainString()));
            return call;
        };
        agree(quotient, left.getTypeName(), right.getTypeName());
    }

    @Test
    void roundedDecimals() {
        for (String type : DECIMALS) {
            agree(in -> Calls.of("abs", in), type);
            agree(in -> Calls.of("round", in), type);
            for (int digits : new int[] {-1, 1, 2, 9}) {
                agree(in -> Calls.of("round", in.get(0), Constant.of(digits)), type);
            }
        }
    }

    @Test
    void decimalsByConstants() {
        for (String type : DECIMALS) {
            for (String divisor : List.of("2", "-8", "100", "0.001", "3", "0", "1048576")) {
                agree(in -> Calls.of("/", in.get(0), Comparisons.decimal(divisor)), type);
            }
        }
    }

    @Test
    void comparisons() {
        for (String type : List.of(
                "boolean",
                "bigint",
                "float",
                "double",
                "string",
                "char(3)",
                "varchar(3)",
                "binary",
                "date",
                "timestamp")) {
            for (String operator : List.of("=", "<", ">=", "<=>")) {
                agree(in -> Calls.of(operator, in), type, type);
            }
        }
    }

    @Test
    void casts() {
        List<String> sources = Stream.of(INTEGERS, DECIMALS, List.of("float", "date", "char(3)", "varchar(3)"))
                .flatMap(List::stream)
                .toList();
        for (String from : sources) {
            List<String> targets = from.equals("date")
                    ? List.of("string", "timestamp")
                    : List.of("bigint", "double", "string", "decimal(4,2)", "decimal(18,9)", "decimal(38,10)");
            for (String to : targets) {
                agree(in -> Calls.cast(in.get(0), TypeInfoFactory.getPrimitiveTypeInfo(to)), from);
            }
        }
    }

    @Test
    void text() {
        for (String function : List.of("length", "character_length", "trim", "ltrim", "rtrim", "upper", "lower")) {
            agree(in -> Calls.of(function, in), "string");
        }
        agree(in -> Calls.of("concat", in), "string", "string");
        for (String pattern : List.of("", "_", "%", "a%", "%b", "%a%", "a_b", "_%_", "a%b", "% %", "__")) {
            agree(in -> Calls.of("like", in.get(0), Constant.of(pattern)), "string");
        }
        for (int start : new int[] {-3, -1, 0, 1, 2, 12}) {
            agree(in -> Calls.of("substr", in.get(0), Constant.of(start)), "string");
            for (String type : List.of("string", "char(3)", "varchar(3)")) {
                agree(in -> Calls.of("substr", in.get(0), Constant.of(start), Constant.of(2)), type);
            }
        }
    }

    @Test
    void dates() {
        for (String function : List.of("year", "quarter", "month", "day", "weekofyear", "dayofweek")) {
            agree(in -> Calls.of(function, in), "date");
        }
        agree(in -> Calls.of("datediff", in), "date", "date");
        agree(in -> Calls.of("date_add", in.get(0), Calls.cast(in.get(1), Types.INT)), "date", "smallint");
        agree(in -> Calls.of("date_sub", in.get(0), Calls.cast(in.get(1), Types.INT)), "date", "smallint");
        for (String interval : List.of("1 02:03:04", "-400 00:00:01", "-0 00:00:00.5")) {
            for (String operator : List.of("+", "-")) {
                agree(
                        in -> Calls.of(operator, in.get(0), Calls.of("interval_day_time", Constant.of(interval))),
                        "timestamp");
            }
        }
        agree(in -> Calls.of("date_add", in.get(0), Constant.of(400)), "date");
        agree(in -> Calls.of("date_sub", in.get(0), Constant.of(400)), "date");
    }

    @Test
    void searchesAndPadding() {
        withBadBytes = true;
        for (String function : List.of("greatest", "least", "nullif")) {
            agree(in -> Calls.of(function, in), "string", "string");
        }
        agree(in -> Calls.of("reverse", in), "string");
        agree(in -> Calls.of("upper", Calls.of("trim", in)), "string");
        agree(in -> Calls.of("concat_ws", Constant.of("-"), in.get(0), in.get(1)), "string", "string");
        for (String text : List.of("", " ", "a", "  ", "ab", "é")) {
            Constant part = Constant.of(text);
            agree(in -> Calls.of("instr", in.get(0), part), "string");
            agree(in -> Calls.of("locate", part, in.get(0)), "string");
            agree(in -> Calls.of("replace", in.get(0), part, in.get(1)), "string", "string");
            for (int number : new int[] {-1, 0, 1, 7}) {
                agree(in -> Calls.of("substring_index", in.get(0), part, Constant.of(number)), "string");
                agree(in -> Calls.of(number % 2 == 0 ? "lpad" : "rpad", in.get(0), Constant.of(3), part), "string");
                agree(in -> Calls.of("lpad", in.get(0), Constant.of(number + 1), part), "string");
            }
        }
    }

    @Test
    void numbers() {
        for (String type : List.of("smallint", "int", "bigint", "float", "double")) {
            for (String function : List.of("abs", "round", "floor", "ceil", "sqrt")) {
                agree(in -> Calls.of(function, in), type);
            }
            for (String to : INTEGERS) {
                agree(in -> Calls.cast(in.get(0), TypeInfoFactory.getPrimitiveTypeInfo(to)), type);
            }
        }
        for (String type : INTEGERS) {
            agree(in -> Calls.of("hex", in), type);
            agree(in -> Calls.of("pmod", in.get(0), Constant.of(7)), type);
            agree(in -> Calls.of("div", in.get(0), Constant.of(7)), type);
        }
        for (String type :
                List.of("decimal(1,0)", "decimal(4,4)", "decimal(18,9)", "decimal(38,6)", "decimal(38,38)")) {
            agree(in -> Calls.of("floor", in), type);
            agree(in -> Calls.of("ceiling", in), type);
        }
        for (int places : new int[] {-1, 0, 1, 2, 6, 10, 11}) {
            agree(in -> Calls.of("round", in.get(0), Constant.of(places)), "double");
            // Quotients have many halves, and values beside them.
            agree(
                    in -> Calls.of("round", Calls.of("/", in.get(0), in.get(1)), Constant.of(places)),
                    "smallint",
                    "tinyint");
        }
        for (String type : List.of("tinyint", "bigint", "decimal(9,2)", "date", "timestamp")) {
            for (String function : List.of("greatest", "least", "nullif")) {
                agree(in -> Calls.of(function, in), type, type);
            }
        }
        for (String to : List.of("tinyint", "int", "bigint", "decimal(4,2)", "decimal(2,2)", "decimal(38,0)")) {
            agree(in -> Calls.cast(in.get(0), TypeInfoFactory.getPrimitiveTypeInfo(to)), "string");
        }
    }

    @Test
    void timestampsInMicroseconds() {
        for (String function : List.of("year", "quarter", "month", "day", "hour", "minute", "second", "to_date")) {
            agree(in -> Calls.of(function, in), "timestamp");
        }
        agree(in -> Calls.cast(in.get(0), Types.DATE), "timestamp");
    }

    /** A series goes astray if DuckDB asks for an operand twice. */
    @Test
    void volatileOperands() {
        Builder series = in -> Calls.of("rand", Constant.of(1));
        Builder digit = in -> Calls.cast(Calls.of("*", series.build(in), Constant.of(4)), Types.INT);
        agree(in -> Calls.of("/", in.get(0), series.build(in)), "double");
        agree(in -> Calls.of("in", digit.build(in), Constant.of(1), Constant.of(3)), "int");
        agree(in -> Calls.of("pmod", digit.build(in), Constant.of(3)), "int");
        agree(
                in -> Calls.of(
                        "substring_index", Calls.cast(digit.build(in), Types.STRING), Constant.of("."), Constant.of(1)),
                "int");
    }

    /** {@code array(x)[0]} has no template, so each value goes to Java and back. */
    @Test
    void argumentsOfJavaFunctions() {
        withBadBytes = true;
        for (String type : Stream.concat(DECIMALS.stream(), Stream.of("string", "varchar(20)", "date", "timestamp"))
                .toList()) {
            agree(in -> Calls.of("index", Calls.of("array", in), Constant.of(0)), type);
            agree(in -> Calls.of("hash", in), type);
        }
        // Each date comes in many rows.
        agree(in -> Calls.of("last_day", in.get(0)), "date", "int");
        agree(in -> Calls.of("hash", in.get(0)), "date", "int");
        agree(in -> Calls.of("from_utc_timestamp", in.get(0), Constant.of("Asia/Tokyo")), "date", "int");
        // Some of these are NULL, and some too long for a cell.
        agree(
                in -> Calls.of(
                        "nullif",
                        Calls.of("repeat", Calls.of("weekofyear", in.get(0)), Constant.of(7)),
                        Constant.of("1111111")),
                "date",
                "int");
        agree(in -> Calls.of("date_format", in.get(0), Constant.of("MMMM EEEE")), "date", "int");
        agree(in -> Calls.of("to_date", Calls.of("from_unixtime", in.get(0))), "int");
        agree(in -> Calls.of("repeat", in.get(0), Constant.of(1000)), "string");
    }

    @Test
    void textsThatDuckDbHasNoRoomForFailOnlyTheQuery() throws HiveException {
        String call = new ExpressionSql(database, id -> "").of(Calls.of("space", new Field(0, Types.INT)));
        String query = "SELECT max(" + call + ") FROM (SELECT CAST(100000 + i AS INTEGER) c0 FROM range(2000) r(i))";

        assertThatThrownBy(() -> new ChunkReader(database, query).next())
                .hasMessageContaining("do not fit in the query's 128 MB");
    }

    @Test
    void soDoTheTextsOfSeveralColumnsTogether() throws HiveException {
        ExpressionSql sql = new ExpressionSql(database, id -> "");
        String call = sql.of(Calls.of("space", new Field(0, Types.INT)));
        String columns = String.join(", ", Lists.generate(6, i -> "max(" + call.replace("c0", "c0 + " + i) + ")"));
        String query = "SELECT " + columns + " FROM (SELECT CAST(15000 + i AS INTEGER) c0 FROM range(2000) r(i))";

        assertThatThrownBy(() -> new ChunkReader(database, query).next()).hasMessageContaining("do not fit in");
    }

    private interface Builder {
        Expr build(List<Expr> inputs) throws HiveException;
    }

    private void agree(Builder builder, String... types) {
        SESSION.call(() -> {
            try {
                compare(builder, types);
                return true;
            } catch (HiveException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    @Test
    void comparisonsWithConstants() throws HiveException {
        for (String type : List.of("tinyint", "int", "bigint", "string", "varchar(5)")) {
            List<Constant> all = values(new Field(0, TypeInfoFactory.getPrimitiveTypeInfo(type)));
            for (Constant constant : List.of(all.get(1), all.get(4), all.get(5), all.get(all.size() - 1))) {
                compare(in -> Calls.of("<", in.get(0), constant), type);
                compare(in -> Calls.of("<=>", constant, in.get(0)), type);
            }
            compare(
                    in -> Calls.of(
                            "in",
                            Stream.concat(in.stream(), all.stream().skip(2)).toList()),
                    type);
        }
    }

    private void compare(Builder builder, String... types) throws HiveException {
        ExpressionSql sql = new ExpressionSql(database, id -> "");
        List<Field> fields =
                Lists.generate(types.length, i -> new Field(i, TypeInfoFactory.getPrimitiveTypeInfo(types[i])));
        Expr expr = builder.build(List.copyOf(fields));
        List<List<Constant>> values = new ArrayList<>();
        List<String> tables = new ArrayList<>();
        for (Field field : fields) {
            List<Constant> column = values(field);
            String form = "%s";
            if (field.type().equals(Types.TIMESTAMP)) {
                sql.keepInMicros(field);
                form = "make_timestamp(CAST(%s // 1000 AS BIGINT))";
            }
            String cell = form;
            tables.add(IntStream.range(0, column.size())
                    .mapToObj(i -> "(" + i + ", " + cell.formatted(DuckDbSql.literal(column.get(i))) + ")")
                    .collect(joining(
                            ", ", "(VALUES ", ") t" + field.id() + "(i" + field.id() + ", " + field.name() + ")")));
            values.add(column);
        }
        Evaluator hive = new Evaluator(expr, fields);
        DuckDbVectorCodec expected = new DuckDbVectorCodec(expr.type(), hive.inspector());
        DuckDbVectorCodec actual = new DuckDbVectorCodec(expr.type(), Types.inspector(expr.type()));
        String query = "SELECT " + sql.of(expr)
                + fields.stream().map(field -> ", i" + field.id()).collect(joining()) + " FROM "
                + String.join(", ", tables);
        int rows = 0;
        try (ChunkReader chunks = new ChunkReader(database, query)) {
            for (DuckDBDataChunkReader chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
                for (int row = 0; row < chunk.rowCount(); row++, rows++) {
                    List<Object> inputs = new ArrayList<>();
                    for (int i = 0; i < fields.size(); i++) {
                        inputs.add(values.get(i)
                                .get(chunk.vector(i + 1).getInt(row))
                                .value());
                        hive.set(i, inputs.get(i));
                    }
                    assertThat(actual.encode(actual.read(chunk.vector(0), row)))
                            .as(() -> sql.of(expr) + " of " + inputs + " as " + List.of(types))
                            .isEqualTo(expected.encode(hive.evaluate()));
                }
            }
        }
        assertThat(rows).isGreaterThan(2);
    }

    private List<Constant> values(Field field) throws HiveException {
        TypeInfo type = field.type();
        List<Constant> values = new ArrayList<>(List.of(new Constant(type, null)));
        for (String text : chosen.getOrDefault(field.id(), texts(type))) {
            values.add((Constant) Calls.cast(Constant.of(text), type));
        }
        if (withBadBytes && type.equals(Types.STRING)) {
            values.add(new Constant(type, new Text(new byte[] {(byte) 0xC3, ' ', 'a', (byte) 0xFF, 'b'})));
        }
        return values;
    }

    private List<String> texts(TypeInfo type) {
        if (Types.bits(type) > 0) {
            int shift = Long.SIZE - Types.bits(type);
            return filled(
                    () -> "" + (random.nextLong() >> shift),
                    "0",
                    "1",
                    "-1",
                    "" + (Long.MIN_VALUE >> shift),
                    "" + (Long.MAX_VALUE >> shift));
        }
        if (type instanceof DecimalTypeInfo decimal) {
            Function<BigInteger, String> scaled = digits -> new BigDecimal(digits, decimal.scale()).toPlainString();
            BigInteger limit = BigInteger.TEN.pow(decimal.precision());
            String largest = scaled.apply(limit.subtract(BigInteger.ONE));
            return filled(
                    () -> (random.nextBoolean() ? "-" : "")
                            + scaled.apply(new BigInteger(1 + random.nextInt(limit.bitLength()), random).mod(limit)),
                    "0",
                    scaled.apply(BigInteger.ONE),
                    largest,
                    "-" + largest);
        }
        Supplier<String> day =
                () -> LocalDate.ofEpochDay(random.nextInt(-719_162, 2_932_896)).toString();
        return switch (Types.kind(type)) {
            case BOOLEAN -> List.of("true", "false");
            case FLOAT, DOUBLE ->
                filled(
                        () -> "" + random.nextGaussian() * 1000,
                        "0",
                        "-0.0",
                        "-0.004",
                        "0.49999999999999994",
                        "-2.5",
                        "1.005",
                        "2.675",
                        "127.5",
                        "2147483647.5",
                        "4503599627370497",
                        "1e38",
                        "1e308",
                        "1e-320",
                        "Infinity",
                        "-Infinity",
                        "NaN");
            case DATE ->
                filled(
                        day,
                        "0001-01-01",
                        "1582-10-10",
                        "1969-12-31",
                        "1970-01-01",
                        "1992-06-06",
                        "2020-02-29",
                        "9999-12-31");
            case TIMESTAMP ->
                filled(
                        () -> day.get() + " 23:07:" + random.nextInt(10, 60) + ".5",
                        "0001-01-01 00:00:00",
                        "1969-12-31 23:59:59.999999",
                        "2024-02-29 12:00:00.000001",
                        "9999-12-31 23:59:59.999999");
            default -> WORDS;
        };
    }

    private static List<String> filled(Supplier<String> more, String... first) {
        return Stream.concat(Stream.of(first), Stream.generate(more))
                .limit(VALUES)
                .toList();
    }
}
