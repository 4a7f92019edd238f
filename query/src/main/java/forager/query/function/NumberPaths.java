package forager.query.function;

import static forager.query.function.FastPath.UNKNOWN;

import forager.core.value.ByteBuilder;
import forager.core.value.Decimals;
import forager.core.value.FloatParser;
import forager.core.value.ValuePrinter;
import forager.query.function.Expr.Call;
import java.text.DecimalFormat;
import java.util.Optional;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** The {@link FastPath}s that read a number from a text, or spell one. */
final class NumberPaths {
    private static final int MOST_PLACES = 10;

    private NumberPaths() {}

    static Optional<FastPath> of(Call call, ObjectInspector[] types) {
        TypeInfo first = call.args().get(0).type();
        if (call.isCall("format_number")) {
            return Operands.constantInt(call, 1)
                    .filter(places -> places >= 0 && places <= MOST_PLACES && hasUsualSymbols())
                    .map(places -> grouping(first, places));
        }
        if (call.isCall("cast") && call.type().equals(Types.DOUBLE)) {
            return Operands.text(types[0]).map(NumberPaths::parsing);
        }
        return call.isCall("cast") && call.type().equals(Types.STRING) && first.equals(Types.DOUBLE)
                ? Optional.of(printing())
                : Optional.empty();
    }

    private static FastPath parsing(Operands.Reader<Text> texts) {
        DoubleWritable out = new DoubleWritable();
        return args -> {
            Text text = texts.read(args[0]);
            out.set(text == null ? Double.NaN : FloatParser.plain(text.getBytes(), 0, text.getLength()));
            return Double.isNaN(out.get()) ? UNKNOWN : out;
        };
    }

    private static FastPath printing() {
        ByteBuilder built = new ByteBuilder();
        Text out = new Text();
        return args -> {
            if (!(args[0].get() instanceof DoubleWritable number)) {
                return UNKNOWN;
            }
            built.truncate(0);
            ValuePrinter.printDouble(number.get(), built);
            return Operands.set(out, built);
        };
    }

    /** Hive spells the number for the machine's locale. */
    private static boolean hasUsualSymbols() {
        return new DecimalFormat("#,##0.0").format(-1234.5).equals("-1,234.5");
    }

    private static FastPath grouping(TypeInfo type, int places) {
        long factor = Decimals.tenTo(places);
        ByteBuilder built = new ByteBuilder();
        Text out = new Text();
        return args -> {
            double scaled = approximate(args[0].get(), type) * (double) factor;
            double rounded = Math.rint(scaled);
            // The product's error, which is under 0.001 here, must not be able to move it across a half.
            if (!(Math.abs(scaled) < 1e12 && Math.abs(scaled - rounded) < 0.499) || rounded == 0) {
                return UNKNOWN;
            }
            long digits = (long) Math.abs(rounded);
            built.truncate(0);
            if (rounded < 0) {
                built.add('-');
            }
            addGroups(digits / factor, built);
            if (places > 0) {
                built.add('.');
                built.addDigits(digits, places);
            }
            return Operands.set(out, built);
        };
    }

    /** NaN for NULL, and for the other types. */
    private static double approximate(@Nullable Object value, TypeInfo type) {
        if (value instanceof HiveDecimalWritable number
                && type instanceof DecimalTypeInfo decimal
                && HiveDecimalWritable.isPrecisionDecimal64(number.precision())
                && number.scale() <= decimal.scale()
                && number.precision() - number.scale() <= decimal.precision() - decimal.scale()) {
            return (double) number.serialize64(number.scale()) / (double) Decimals.tenTo(number.scale());
        }
        if (value instanceof DoubleWritable real) {
            return real.get();
        }
        return value instanceof LongWritable wide
                ? (double) wide.get()
                : value instanceof IntWritable narrow ? narrow.get() : Double.NaN;
    }

    private static void addGroups(long whole, ByteBuilder out) {
        if (whole >= 1000) {
            addGroups(whole / 1000, out);
            out.add(',');
        }
        out.addDigits(whole, whole >= 100 ? 3 : whole >= 10 ? 2 : 1);
    }
}
