package forager.query.engine;

import static forager.query.engine.DuckDbVectorCodec.NANOS_PER_SECOND;

import forager.core.value.ByteBuilder;
import forager.query.function.BareTime;
import forager.query.function.LazyValue;
import forager.query.function.Types;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/**
 * Reads an argument of a {@link JavaFunction} as {@link DuckDbVectorCodec} does, but the usual values straight from the
 * vector's memory, and into an object that it reuses. For one thread.
 */
final class ArgumentReader {
    private final DuckDbVectorCodec codec;
    private final LazyValue input;
    private final PrimitiveCategory kind;
    private final int scale;
    private final ByteBuilder buffer = new ByteBuilder();
    private final Text text = new Text();
    private final HiveVarcharWritable varchar = new HiveVarcharWritable();
    private final BareTime date = new BareTime(BareTime.Form.DATE_WRITABLE);
    private final BareTime time = new BareTime(BareTime.Form.TIMESTAMP_WRITABLE);
    private final IntWritable narrow = new IntWritable();
    private final LongWritable wide = new LongWritable();
    private final DoubleWritable real = new DoubleWritable();
    private final HiveDecimalWritable decimal = new HiveDecimalWritable();

    /** @param reusing false if the function may keep or change its arguments */
    ArgumentReader(TypeInfo type, LazyValue input, boolean reusing) {
        this.input = input;
        codec = new DuckDbVectorCodec(type);
        kind = reusing ? Types.kind(type) : PrimitiveCategory.UNKNOWN;
        scale = type instanceof DecimalTypeInfo digits ? digits.scale() : 0;
    }

    /** Gives the input a row's value, which is valid until the next is read. */
    void read(VectorReader in, int row) {
        if (in.vector.isNull(row) || !readUsual(in, row)) {
            input.set(codec.read(in.vector, row));
        }
    }

    private boolean readUsual(VectorReader in, int row) {
        if (kind == PrimitiveCategory.STRING) {
            input.set(text);
            return readText(in, row, text);
        }
        if (kind == PrimitiveCategory.VARCHAR) {
            input.set(varchar);
            return readText(in, row, varchar.getTextValue());
        }
        return in.fitsLong(row) && readNumber(in.integer(row));
    }

    private boolean readText(VectorReader in, int row, Text out) {
        buffer.truncate(0);
        buffer.extend(in.textLength(row));
        boolean unchanged = in.copyText(row, buffer.array(), 0);
        out.set(buffer.array(), 0, buffer.size());
        return unchanged;
    }

    private boolean readNumber(long number) {
        switch (kind) {
            case DATE -> input.set(date.setDay((int) number));
            case INT -> {
                narrow.set((int) number);
                input.set(narrow);
            }
            case LONG -> {
                wide.set(number);
                input.set(wide);
            }
            case DOUBLE -> {
                real.set(Double.longBitsToDouble(number));
                input.set(real);
            }
            case DECIMAL -> {
                decimal.setFromLongAndScale(number, scale);
                input.set(decimal);
            }
            case TIMESTAMP ->
                input.set(time.set(Math.floorDiv(number, NANOS_PER_SECOND), Math.floorMod(number, NANOS_PER_SECOND)));
            default -> {
                return false;
            }
        }
        return true;
    }
}
