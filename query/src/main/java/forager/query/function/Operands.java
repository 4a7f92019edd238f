package forager.query.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.value.ByteBuilder;
import forager.core.value.Utf8Text;
import forager.query.function.Expr.Call;
import java.util.Optional;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.HiveVarcharObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.StringObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.VarcharTypeInfo;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** Reads the usual arguments of a {@link FastPath}. Each reader gives null for NULL, and for a value that is unusual. */
final class Operands {
    private Operands() {}

    @FunctionalInterface
    interface Reader<T> {
        @Nullable
        T read(DeferredObject arg) throws HiveException;
    }

    static Optional<String> constantText(Call call, int position) {
        return position < call.args().size() && call.args().get(position).constantValue() instanceof Text text
                ? Optional.of(text.toString())
                : Optional.empty();
    }

    static Optional<Integer> constantInt(Call call, int position) {
        return position < call.args().size() && call.args().get(position).constantValue() instanceof IntWritable number
                ? Optional.of(number.get())
                : Optional.empty();
    }

    /** The bytes of a string or varchar. A char is left to Hive, whose functions differ about its padding. */
    static Optional<Reader<Text>> text(ObjectInspector type) {
        if (type instanceof StringObjectInspector) {
            Text encoded = new Text();
            return Optional.of(arg -> {
                Object value = arg.get();
                if (value instanceof String text) {
                    return set(encoded, text);
                }
                return value instanceof Text text ? text : null;
            });
        }
        if (type instanceof HiveVarcharObjectInspector && Types.of(type) instanceof VarcharTypeInfo varchar) {
            return Optional.of(arg -> arg.get() instanceof HiveVarcharWritable value
                            && isValid(value.getTextValue())
                            && fits(value.getTextValue(), varchar.getLength())
                    ? value.getTextValue()
                    : null);
        }
        return Optional.empty();
    }

    private static boolean fits(Text text, int characters) {
        return text.getLength() <= characters || Utf8Text.length(text.getBytes(), 0, text.getLength()) <= characters;
    }

    static boolean isValid(Text text) {
        return Utf8Text.isValid(text.getBytes(), 0, text.getLength());
    }

    static boolean isAscii(Text text) {
        return Utf8Text.asciiEnd(text.getBytes(), 0, text.getLength()) == text.getLength();
    }

    /** Much faster than {@link Text#toString}, and the same for valid text. */
    static String decode(Text text) {
        return new String(text.getBytes(), 0, text.getLength(), UTF_8);
    }

    static Text set(Text out, ByteBuilder value) {
        out.set(value.array(), 0, value.size());
        return out;
    }

    /** Much faster than {@link Text#set(String)}. */
    static Text set(Text out, String value) {
        byte[] bytes = value.getBytes(UTF_8);
        out.set(bytes, 0, bytes.length);
        return out;
    }
}
