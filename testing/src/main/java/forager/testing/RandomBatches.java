package forager.testing;

import forager.core.batch.Batch;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Seeded rows of any type, rich in extremes, NULLs and the characters that trouble text formats. */
public final class RandomBatches {
    /** A column of each type that is not nested. */
    public static final List<Column> FLAT = columns(
            "boolean",
            "tinyint",
            "smallint",
            "int",
            "bigint",
            "float",
            "double",
            "decimal(4,4)",
            "decimal(9,2)",
            "decimal(18,3)",
            "decimal(20,0)",
            "decimal(38,10)",
            "string",
            "varchar(12)",
            "char(5)",
            "binary",
            "date",
            "timestamp");

    public static final List<Column> NESTED = columns(
            "array<string>",
            "map<string,int>",
            "struct<a:bigint,b:string,c:date>",
            "array<array<decimal(9,2)>>",
            "map<int,struct<t:timestamp,d:double>>",
            "array<struct<k:string,v:map<string,array<int>>>>");

    private static final List<String> PIECES = List.of(
            "a", "Z", "7", " ", ",", "|", "\t", "\n", "\r", "\\", "\\N", "n", "\1", "\2", "\3", "\"", "é", "中", "😀");
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private final Random random;

    public RandomBatches(long seed) {
        random = new Random(seed);
    }

    /** Says whether a value, or NULL, may stand in a column. */
    @FunctionalInterface
    public interface Filter {
        void check(int column, Vector vector, int row) throws BadValue;
    }

    /** Columns named c0, c1 and so on. */
    public static List<Column> columns(String... types) {
        return IntStream.range(0, types.length)
                .mapToObj(i -> new Column("c" + i, HiveType.parse(types[i])))
                .toList();
    }

    /** The cells as {@link Values} boxes them, but with binary as hex, so that rows can be compared. */
    public static List<List<@Nullable Object>> rows(List<Column> columns, Batch batch) {
        return IntStream.range(0, batch.size())
                .mapToObj(row -> IntStream.range(0, columns.size())
                        .<@Nullable Object>mapToObj(
                                i -> comparable(Values.get(columns.get(i).type(), batch.vector(i), row)))
                        .toList())
                .toList();
    }

    private static @Nullable Object comparable(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(RandomBatches::comparable).toList();
        }
        if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
            map.forEach((key, mapped) -> copy.put(comparable(key), comparable(mapped)));
            return copy;
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value;
    }

    public Batch batch(List<Column> columns, int rows) {
        return batch(columns, rows, (column, vector, row) -> {});
    }

    /** Draws again for each value that the filter refuses. Some columns repeat a few values, and some have no NULL. */
    public Batch batch(List<Column> columns, int rows, Filter filter) {
        Batch batch = Batch.of(columns);
        for (int column = 0; column < columns.size(); column++) {
            HiveType type = columns.get(column).type();
            Vector vector = batch.vector(column);
            boolean repeats = random.nextInt(3) == 0;
            boolean hasNulls = random.nextInt(4) > 0;
            for (int draws = 0; vector.size() < rows; draws++) {
                if (draws > 1000L * rows) {
                    throw new IllegalStateException("The filter refuses nearly every " + type);
                }
                int row = vector.size();
                if (repeats && row >= 20) {
                    vector.add(vector, random.nextBoolean() ? row - 1 : random.nextInt(20));
                } else {
                    Values.add(type, vector, hasNulls ? valueOrNull(type) : value(type));
                }
                try {
                    filter.check(column, vector, row);
                } catch (BadValue e) {
                    vector.truncate(row);
                }
            }
        }
        return batch;
    }

    /** One value, boxed as by {@link Values}. */
    public Object value(HiveType type) {
        return switch (type.kind()) {
            case BOOLEAN -> random.nextBoolean();
            case TINYINT -> integer(Byte.SIZE);
            case SMALLINT -> integer(Short.SIZE);
            case INT -> integer(Integer.SIZE);
            case BIGINT -> integer(Long.SIZE);
            case FLOAT -> random.nextInt(4) == 0 ? (float) specialDouble() : Float.intBitsToFloat(random.nextInt());
            case DOUBLE -> random.nextInt(4) == 0 ? specialDouble() : Double.longBitsToDouble(random.nextLong());
            case DECIMAL -> decimal(type);
            case STRING -> text(40);
            case VARCHAR -> text(type.precision());
            case CHAR -> text(type.precision()).replaceAll(" +\\z", "");
            case BINARY -> {
                byte[] bytes = new byte[random.nextInt(12)];
                random.nextBytes(bytes);
                yield bytes;
            }
            case DATE -> date();
            case TIMESTAMP -> {
                int unit = pick(List.of(1_000_000_000, 1_000_000, 1000, 1000, 1));
                yield date().atStartOfDay()
                        .plusSeconds(random.nextInt(86_400))
                        .withNano(random.nextInt(1_000_000_000) / unit * unit);
            }
            case ARRAY ->
                IntStream.range(0, random.nextInt(4))
                        .mapToObj(i -> valueOrNull(type.child(0)))
                        .toList();
            case MAP -> {
                Map<Object, @Nullable Object> map = new LinkedHashMap<>();
                for (int i = random.nextInt(4); i > 0; i--) {
                    map.put(value(type.child(0)), valueOrNull(type.child(1)));
                }
                yield map;
            }
            case STRUCT ->
                type.fields().stream().map(field -> valueOrNull(field.type())).toList();
        };
    }

    private @Nullable Object valueOrNull(HiveType type) {
        return random.nextInt(6) == 0 ? null : value(type);
    }

    private long integer(int bits) {
        return switch (random.nextInt(8)) {
            case 0 -> Long.MIN_VALUE >> (Long.SIZE - bits);
            case 1 -> Long.MAX_VALUE >> (Long.SIZE - bits);
            default -> random.nextLong() >> (Long.SIZE - 1 - random.nextInt(bits));
        };
    }

    private double specialDouble() {
        return pick(List.of(
                0.0, -0.0, 0.1, -1.5, 1e10, Double.MIN_VALUE, Double.MAX_VALUE, Double.NEGATIVE_INFINITY, Double.NaN));
    }

    private BigDecimal decimal(HiveType type) {
        BigInteger limit = BigInteger.TEN.pow(type.precision());
        BigInteger unscaled = random.nextInt(6) == 0
                ? limit.subtract(BigInteger.ONE)
                : new BigInteger(random.nextInt(limit.bitLength() + 1), random).mod(limit);
        return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), type.scale());
    }

    private String text(int longest) {
        boolean plain = random.nextBoolean();
        StringBuilder text = new StringBuilder();
        for (int i = random.nextInt(1 + random.nextInt(longest + 1)); i > 0; i--) {
            text.append(plain ? Character.toString('a' + random.nextInt(26)) : pick(PIECES));
        }
        return text.substring(0, text.offsetByCodePoints(0, Math.min(longest, text.codePointCount(0, text.length()))));
    }

    private LocalDate date() {
        return switch (random.nextInt(8)) {
            case 0 -> LocalDate.ofEpochDay(pick(List.of(FIRST_DAY, LAST_DAY, -1L, 0L)));
            case 1 -> LocalDate.of(1582, 10, 1).plusDays(random.nextInt(20));
            case 2, 3 -> LocalDate.ofEpochDay(random.nextLong(FIRST_DAY, LAST_DAY));
            default -> LocalDate.ofEpochDay(random.nextInt(-26_000, 26_000));
        };
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
