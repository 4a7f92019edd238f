package forager.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import forager.core.batch.BytesVector;
import forager.core.batch.ListVector;
import forager.core.batch.LongVector;
import forager.core.batch.StructVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Cells as Java objects, for code off the hot path: {@code Boolean}, {@code Long} for every integer, {@code Float},
 * {@code Double}, {@code BigDecimal}, {@code String}, {@code byte[]}, {@code LocalDate}, {@code LocalDateTime},
 * {@code List} for arrays and structs, and {@code Map}.
 */
public final class Values {
    private Values() {}

    public static @Nullable Object get(HiveType type, Vector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        return switch (type.kind()) {
            case BOOLEAN -> ((LongVector) vector).get(row) != 0;
            case TINYINT, SMALLINT, INT, BIGINT -> ((LongVector) vector).get(row);
            case FLOAT -> (float) ((LongVector) vector).getDouble(row);
            case DOUBLE -> ((LongVector) vector).getDouble(row);
            case DECIMAL -> Decimals.get(type, vector, row);
            case STRING, VARCHAR, CHAR -> ((BytesVector) vector).getString(row);
            case BINARY -> {
                BytesVector bytes = (BytesVector) vector;
                yield Arrays.copyOfRange(bytes.data(), bytes.start(row), bytes.end(row));
            }
            case DATE -> LocalDate.ofEpochDay(((LongVector) vector).get(row));
            case TIMESTAMP -> {
                TimestampVector times = (TimestampVector) vector;
                yield LocalDateTime.ofEpochSecond(times.epochSecond(row), times.nanoOfSecond(row), ZoneOffset.UTC);
            }
            case ARRAY, MAP, STRUCT -> nested(type, vector, row, Values::get);
        };
    }

    /** Gives one cell as an object, as {@link #get} does. */
    @FunctionalInterface
    public interface Getter {
        @Nullable
        Object get(HiveType type, Vector vector, int row);
    }

    /** An array, map or struct that is not NULL, as a new list or map of what {@code parts} gives. */
    public static Object nested(HiveType type, Vector vector, int row, Getter parts) {
        if (vector instanceof ListVector list && type.kind() == HiveType.Kind.MAP) {
            StructVector entries = (StructVector) list.elements();
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = list.start(row); i < list.end(row); i++) {
                map.put(parts.get(type.child(0), entries.field(0), i), parts.get(type.child(1), entries.field(1), i));
            }
            return map;
        }
        List<@Nullable Object> values = new ArrayList<>();
        if (vector instanceof ListVector list) {
            for (int i = list.start(row); i < list.end(row); i++) {
                values.add(parts.get(type.child(0), list.elements(), i));
            }
        } else {
            for (int i = 0; i < type.fields().size(); i++) {
                values.add(parts.get(type.child(i), ((StructVector) vector).field(i), row));
            }
        }
        return values;
    }

    /** A cell as text for a message. */
    public static String describe(HiveType type, Vector vector, int row) {
        Object value = get(type, vector, row);
        if (value instanceof byte[] bytes) {
            return "0x" + HexFormat.of().formatHex(bytes);
        }
        return value == null
                ? "NULL"
                : type.isNested() ? value.toString() : requireNonNull(ValuePrinter.toText(type, vector, row));
    }

    /** Adds a value that fits the type. Any {@code Number} will do for an integer, float or double. */
    public static void add(HiveType type, Vector vector, @Nullable Object value) {
        if (value == null) {
            vector.addNull();
            return;
        }
        switch (type.kind()) {
            case BOOLEAN -> ((LongVector) vector).add((Boolean) value ? 1 : 0);
            case TINYINT, SMALLINT, INT, BIGINT -> ((LongVector) vector).add(((Number) value).longValue());
            case FLOAT -> ((LongVector) vector).addDouble(((Number) value).floatValue());
            case DOUBLE -> ((LongVector) vector).addDouble(((Number) value).doubleValue());
            case DECIMAL ->
                Decimals.addUnscaled(
                        vector,
                        ((BigDecimal) value)
                                .setScale(type.scale(), RoundingMode.UNNECESSARY)
                                .unscaledValue());
            case STRING, VARCHAR, CHAR -> ((BytesVector) vector).add(((String) value).getBytes(UTF_8));
            case BINARY -> ((BytesVector) vector).add((byte[]) value);
            case DATE -> ((LongVector) vector).add(((LocalDate) value).toEpochDay());
            case TIMESTAMP -> {
                Instant time = ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
                ((TimestampVector) vector).add(time.getEpochSecond(), time.getNano());
            }
            case ARRAY -> {
                ListVector list = (ListVector) vector;
                ((List<?>) value).forEach(element -> add(type.child(0), list.elements(), element));
                list.endRow();
            }
            case MAP -> {
                ListVector list = (ListVector) vector;
                ((Map<?, ?>) value)
                        .forEach((key, mapped) -> addStruct(type, list.elements(), Arrays.asList(key, mapped)));
                list.endRow();
            }
            case STRUCT -> addStruct(type, vector, (List<?>) value);
        }
    }

    private static void addStruct(HiveType type, Vector vector, List<?> fields) {
        StructVector struct = (StructVector) vector;
        for (int i = 0; i < struct.width(); i++) {
            add(type.child(i), struct.field(i), fields.get(i));
        }
        struct.endRow();
    }
}
