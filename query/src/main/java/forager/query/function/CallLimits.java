package forager.query.function;

import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils.getString;

import forager.core.Cancellation;
import forager.core.ForagerException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.BinaryComparable;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the function calls of a served query from outlasting it or filling the server's memory. Hive's functions cannot
 * be interrupted, so each call is checked before it begins, and regular expressions are watched while they match.
 */
public record CallLimits(Cancellation cancellation) {
    private static final int LARGEST_VALUE = 16 << 20;
    private static final int LARGEST_CHUNK = 256 << 20;
    static final int MAX_ELEMENTS = 1 << 20;

    /** These may compare every character of one argument with every character of another. */
    private static final Set<String> QUADRATIC = Set.of("levenshtein", "instr", "locate", "replace", "substring_index");

    private static final long MAX_COMPARISONS = 2_000_000_000L;
    private static final Pattern HUGE_WIDTH = Pattern.compile("%[^a-zA-Z%]{0,40}?[1-9]\\d{7}");
    private static final Pattern INNER_WILDCARD = Pattern.compile("%[^%]");

    /** Hive gives functions their session in a thread-local, so its limits must travel the same way. */
    private static final ThreadLocal<@Nullable CallLimits> CURRENT = new ThreadLocal<>();

    /** The limits of the query that this thread works on. Empty unless {@code forager serve} runs it. */
    public static Optional<CallLimits> current() {
        return Optional.ofNullable(CURRENT.get());
    }

    /** Runs code under these limits, or under none. A {@link HiveSession} made meanwhile takes them to other threads. */
    public static <T> T under(@Nullable CallLimits limits, Supplier<T> code) {
        CallLimits before = CURRENT.get();
        CURRENT.set(limits);
        try {
            return code.get();
        } finally {
            CURRENT.set(before);
        }
    }

    /** Whether a LIKE pattern can be slow: each {@code %} with more behind it tries every rest of the text. */
    public static boolean mayBacktrack(String pattern) {
        return INNER_WILDCARD.matcher(pattern).results().count() > 1;
    }

    /** The same text, which ends a regular expression's match once the query is stopped. */
    public CharSequence watched(String text) {
        return new WatchedText(text, cancellation);
    }

    /** DuckDB holds a column's values for 2,048 rows at once. */
    public void checkChunk(long bytes) {
        if (bytes > LARGEST_CHUNK) {
            throw ForagerException.invalid("A column's values for one batch of rows pass " + (LARGEST_CHUNK >> 20)
                    + " MB, the limit in a served query. Make them smaller, or use `forager sql`.");
        }
    }

    Routine.Bound applyTo(String function, ObjectInspector[] types, Routine.Bound builtin) {
        Routine.Bound bound = new RegexFunctions(this, types).inPlaceOf(function, builtin);
        return new Routine.Bound(bound.inspector(), args -> {
            cancellation.check();
            Arguments arguments = new Arguments(Arrays.asList(types), Arrays.asList(args));
            if (QUADRATIC.contains(function) && arguments.length(0) * arguments.length(1) > MAX_COMPARISONS) {
                throw ForagerException.invalid("The texts are too long for `" + function
                        + "` in a served query, which could not stop it. Use `forager sql`.");
            }
            checkSize(function, foreseenSize(function, arguments));
            Object value = bound.body().evaluate(args);
            checkSize(function, sizeOf(value, bound.inspector()));
            return value;
        });
    }

    static void checkSize(String function, long bytes) {
        if (bytes > LARGEST_VALUE) {
            throw ForagerException.invalid("`" + function + "` would make a value of more than " + (LARGEST_VALUE >> 20)
                    + " MB, the limit in a served query. Make it smaller, or use `forager sql`.");
        }
    }

    /** Predicts a result that can be far larger than its arguments. Other results are measured afterwards. */
    private static long foreseenSize(String function, Arguments args) throws HiveException {
        return switch (function) {
            case "space" -> args.number(0);
            case "lpad", "rpad", "format_number" -> args.number(1);
            case "repeat" -> args.length(0) * args.number(1);
            case "printf" -> HUGE_WIDTH.matcher(args.text(0)).find() ? Long.MAX_VALUE : 0;
            case "replace" -> StringUtils.countMatches(args.text(0), args.text(1)) * args.length(2);
            case "concat_ws" -> args.length(0) * args.elements();
            case "array_join" -> args.length(1) * args.elements();
            default -> 0;
        };
    }

    /** About the bytes that a value takes. */
    public static long sizeOf(@Nullable Object value, ObjectInspector type) {
        if (value == null) {
            return 0;
        }
        if (type instanceof ListObjectInspector list) {
            return sizeOfAll(list.getList(value), list.getListElementObjectInspector());
        }
        if (type instanceof MapObjectInspector map) {
            Map<?, ?> entries = map.getMap(value);
            return sizeOfAll(entries.keySet(), map.getMapKeyObjectInspector())
                    + sizeOfAll(entries.values(), map.getMapValueObjectInspector());
        }
        if (type instanceof StructObjectInspector struct) {
            return struct.getAllStructFieldRefs().stream()
                    .mapToLong(
                            field -> sizeOf(struct.getStructFieldData(value, field), field.getFieldObjectInspector()))
                    .sum();
        }
        return value instanceof BinaryComparable bytes
                ? bytes.getLength()
                : value instanceof byte[] bytes
                        ? bytes.length
                        : value instanceof String text ? text.length() : Long.BYTES;
    }

    private static long sizeOfAll(Collection<?> values, ObjectInspector type) {
        return values.stream().mapToLong(value -> sizeOf(value, type)).sum();
    }

    /** A call's arguments, of which a missing or NULL one counts as nothing. */
    private record Arguments(List<ObjectInspector> types, List<DeferredObject> values) {

        String text(int index) throws HiveException {
            if (index < types.size() && types.get(index) instanceof PrimitiveObjectInspector type) {
                return Objects.toString(getString(values.get(index).get(), type), "");
            }
            return "";
        }

        long length(int index) throws HiveException {
            return text(index).length();
        }

        long number(int index) throws HiveException {
            return NumberUtils.toInt(text(index));
        }

        long elements() throws HiveException {
            long count = 0;
            for (int i = 0; i < types.size(); i++) {
                count += types.get(i) instanceof ListObjectInspector list
                        ? list.getListLength(values.get(i).get())
                        : 1;
            }
            return count;
        }
    }

    /** Java's matcher has no way to be stopped, but it asks for a character at almost every step. */
    private record WatchedText(String text, Cancellation cancellation) implements CharSequence {
        @Override
        public char charAt(int index) {
            cancellation.check();
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.substring(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
