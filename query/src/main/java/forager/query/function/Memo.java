package forager.query.function;

import forager.core.ForagerException;
import forager.query.function.Expr.Call;
import forager.query.function.Expr.Constant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/**
 * Remembers a function's small results, since columns such as days and codes hold few values many times. It rests while
 * the values do not repeat. For one thread.
 */
final class Memo {
    /** So many values without one repeat are a sign of a unique column. */
    private static final int TRIAL = 1024;

    private static final int ROWS_OF_REST = 64 * DistinctValues.MOST;
    private static final int LONGEST_TEXT = 64;

    /** @param key the argument, or null if its code is the very value */
    private record Entry(@Nullable Object key, @Nullable Object result) {}

    private final Routine.Body function;

    /** The code of each entry's argument, which is its day or its hash code. */
    private DistinctValues codes = new DistinctValues();

    private final List<Entry> entries = new ArrayList<>();
    private int misses;
    private long hits;
    private int rest;

    Memo(Routine.Body function) {
        this.function = function;
    }

    /** The same function, which remembers its results if only one argument varies. */
    static Routine.Body around(Call call, Routine.Body function) {
        int[] varying = IntStream.range(0, call.args().size())
                .filter(i -> !(call.args().get(i) instanceof Constant))
                .toArray();
        if (varying.length != 1
                || !isKey(call.args().get(varying[0]))
                || Types.isNested(call.type())
                || !call.isPure()) {
            return function;
        }
        Memo memo = new Memo(function);
        int position = varying[0];
        return args -> memo.rests() ? function.evaluate(args) : memo.ofArgument(args[position], args);
    }

    /** Equal values of these types cannot be told apart, unlike 0.0 and -0.0. */
    private static boolean isKey(Expr arg) {
        return switch (Types.kind(arg.type())) {
            case INT, LONG, DATE, STRING, VARCHAR -> true;
            default -> false;
        };
    }

    /** @param number all that the result depends on */
    @Nullable
    Object ofNumber(long number, DeferredObject[] args) throws HiveException, SerDeException {
        return rests() ? function.evaluate(args) : lookUp(number, null, args);
    }

    private boolean rests() {
        if (rest == 0) {
            return false;
        }
        rest--;
        return true;
    }

    private @Nullable Object ofArgument(DeferredObject varying, DeferredObject[] args)
            throws HiveException, SerDeException {
        Object key;
        try {
            key = LazyValue.peek(varying);
        } catch (ForagerException e) {
            // A function such as `if` may never ask for it. One that does fails again.
            key = null;
        }
        if (key instanceof BareTime date) {
            return lookUp(date.day(), null, args);
        }
        if (key instanceof DateWritableV2 date) {
            return lookUp(date.getDays(), null, args);
        }
        return key == null ? function.evaluate(args) : lookUp(key.hashCode(), key, args);
    }

    private @Nullable Object lookUp(long code, @Nullable Object key, DeferredObject[] args)
            throws HiveException, SerDeException {
        int place = codes.find(code);
        if (place != DistinctValues.NONE && Objects.equals(key, entries.get(place).key)) {
            hits++;
            return entries.get(place).result;
        }
        return compute(code, key, args);
    }

    private @Nullable Object compute(long code, @Nullable Object key, DeferredObject[] args)
            throws HiveException, SerDeException {
        Object keptKey = key == null ? null : copy(key);
        Object value = function.evaluate(args);
        Object kept = value == null ? null : copy(value);
        if ((key == null || keptKey != null)
                && (value == null || kept != null)
                && codes.add(code) != DistinctValues.NONE) {
            entries.add(new Entry(keptKey, kept));
        }
        if (++misses == DistinctValues.MOST || (misses == TRIAL && hits == 0)) {
            rest = hits < misses ? ROWS_OF_REST : 0;
            codes = new DistinctValues();
            entries.clear();
            misses = 0;
            hits = 0;
        }
        return value;
    }

    /** Functions reuse the objects that they return. Null for a value that is not worth keeping. */
    private static @Nullable Object copy(Object value) {
        if (value instanceof Text text) {
            return text.getLength() <= LONGEST_TEXT ? new Text(text) : null;
        } else if (value instanceof String text) {
            return text.length() <= LONGEST_TEXT ? text : null;
        } else if (value instanceof HiveVarcharWritable text) {
            return text.getTextValue().getLength() <= LONGEST_TEXT ? new HiveVarcharWritable(text) : null;
        } else if (value instanceof DateWritableV2 date) {
            return new DateWritableV2(date.getDays());
        } else if (value instanceof BareTime time) {
            return time.copy();
        } else if (value instanceof IntWritable number) {
            return new IntWritable(number.get());
        } else if (value instanceof LongWritable number) {
            return new LongWritable(number.get());
        } else if (value instanceof DoubleWritable number) {
            return new DoubleWritable(number.get());
        } else if (value instanceof HiveDecimalWritable number) {
            return new HiveDecimalWritable(number);
        }
        return value instanceof BooleanWritable truth ? new BooleanWritable(truth.get()) : null;
    }
}
