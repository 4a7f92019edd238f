package forager.formats.serde;

import forager.core.ForagerException;
import forager.core.batch.BytesVector;
import forager.core.batch.ListVector;
import forager.core.batch.LongVector;
import forager.core.batch.StructVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Decimals;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveVarchar;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveCharWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.VoidObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** Moves values between vectors and the objects that Hive's SerDes and functions see through an inspector. */
public final class HiveObjects {
    private HiveObjects() {}

    /** Adds one of Hive's objects, or NULL, to a vector. For one thread. */
    @FunctionalInterface
    public interface Adder {
        void add(Vector vector, @Nullable Object value);
    }

    public static TypeInfo typeInfo(HiveType type) {
        return switch (type.kind()) {
            case ARRAY -> TypeInfoFactory.getListTypeInfo(typeInfo(type.child(0)));
            case MAP -> TypeInfoFactory.getMapTypeInfo(typeInfo(type.child(0)), typeInfo(type.child(1)));
            case STRUCT ->
                TypeInfoFactory.getStructTypeInfo(
                        Column.names(type.fields()),
                        type.fields().stream()
                                .map(field -> typeInfo(field.type()))
                                .toList());
            default -> TypeInfoFactory.getPrimitiveTypeInfo(type.toString());
        };
    }

    /** The inspector of the objects that {@link #get} gives: Hive's standard one for writables. */
    public static ObjectInspector inspector(HiveType type) {
        return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(typeInfo(type));
    }

    /** A new object for one cell. Timestamps that are asked for as {@code bigint} come as milliseconds since 1970. */
    public static @Nullable Object get(HiveType type, Vector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        return switch (type.kind()) {
            case BOOLEAN -> new BooleanWritable(((LongVector) vector).get(row) != 0);
            case TINYINT -> new ByteWritable((byte) ((LongVector) vector).get(row));
            case SMALLINT -> new ShortWritable((short) ((LongVector) vector).get(row));
            case INT -> new IntWritable((int) ((LongVector) vector).get(row));
            case BIGINT ->
                new LongWritable(
                        vector instanceof TimestampVector times
                                ? Math.floorDiv(times.epochMicro(row), 1000)
                                : ((LongVector) vector).get(row));
            case FLOAT -> new FloatWritable((float) ((LongVector) vector).getDouble(row));
            case DOUBLE -> new DoubleWritable(((LongVector) vector).getDouble(row));
            case DECIMAL -> decimal(type, vector, row);
            case STRING -> new Text(bytes(vector, row));
            case VARCHAR -> new HiveVarcharWritable(new HiveVarchar(((BytesVector) vector).getString(row), -1));
            case CHAR -> new HiveCharWritable(new HiveChar(((BytesVector) vector).getString(row), type.precision()));
            case BINARY -> new BytesWritable(bytes(vector, row));
            case DATE -> new DateWritableV2((int) ((LongVector) vector).get(row));
            case TIMESTAMP -> {
                TimestampVector times = (TimestampVector) vector;
                yield new TimestampWritableV2(Timestamp.ofEpochSecond(times.epochSecond(row), times.nanoOfSecond(row)));
            }
            case ARRAY -> {
                ListVector list = (ListVector) vector;
                List<@Nullable Object> elements = new ArrayList<>();
                for (int i = list.start(row); i < list.end(row); i++) {
                    elements.add(get(type.child(0), list.elements(), i));
                }
                yield elements;
            }
            case MAP -> {
                ListVector list = (ListVector) vector;
                StructVector entries = (StructVector) list.elements();
                Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
                for (int i = list.start(row); i < list.end(row); i++) {
                    map.put(get(type.child(0), entries.field(0), i), get(type.child(1), entries.field(1), i));
                }
                yield map;
            }
            case STRUCT -> {
                List<@Nullable Object> fields = new ArrayList<>();
                for (int i = 0; i < type.fields().size(); i++) {
                    fields.add(get(type.child(i), ((StructVector) vector).field(i), row));
                }
                yield fields;
            }
        };
    }

    private static byte[] bytes(Vector vector, int row) {
        BytesVector bytes = (BytesVector) vector;
        return Arrays.copyOfRange(bytes.data(), bytes.start(row), bytes.end(row));
    }

    private static HiveDecimalWritable decimal(HiveType type, Vector vector, int row) {
        HiveDecimalWritable decimal = new HiveDecimalWritable();
        if (vector instanceof BytesVector wide) {
            decimal.setFromBigIntegerBytesAndScale(wide.data(), wide.start(row), Decimals.WIDE_BYTES, type.scale());
        } else {
            decimal.setFromLongAndScale(((LongVector) vector).get(row), type.scale());
        }
        return decimal;
    }

    /** Takes the objects of any inspector. Where that has another type than the vector, Hive's own cast applies. */
    public static Adder adder(HiveType type, ObjectInspector inspector) {
        if (inspector instanceof VoidObjectInspector) {
            return (vector, value) -> vector.addNull();
        }
        if (!type.isNested()) {
            return primitiveAdder(type, inspector);
        }
        if (inspector.getCategory() != typeInfo(type).getCategory()) {
            throw ForagerException.invalid("Hive cannot turn " + inspector.getTypeName() + " into " + type + ".");
        }
        if (inspector instanceof ListObjectInspector lists) {
            return listAdder(adder(type.child(0), lists.getListElementObjectInspector()), lists);
        }
        if (inspector instanceof MapObjectInspector maps) {
            return mapAdder(type, maps);
        }
        return structAdder(type.fields(), (StructObjectInspector) inspector);
    }

    private static Adder listAdder(Adder elements, ListObjectInspector inspector) {
        return (vector, value) -> {
            List<?> found = value == null ? null : inspector.getList(value);
            if (found == null) {
                vector.addNull();
                return;
            }
            ListVector list = (ListVector) vector;
            found.forEach(element -> elements.add(list.elements(), element));
            list.endRow();
        };
    }

    private static Adder mapAdder(HiveType type, MapObjectInspector inspector) {
        Adder keys = adder(type.child(0), inspector.getMapKeyObjectInspector());
        Adder values = adder(type.child(1), inspector.getMapValueObjectInspector());
        return (vector, value) -> {
            Map<?, ?> found = value == null ? null : inspector.getMap(value);
            if (found == null) {
                vector.addNull();
                return;
            }
            ListVector list = (ListVector) vector;
            StructVector entries = (StructVector) list.elements();
            found.forEach((key, mapped) -> {
                keys.add(entries.field(0), key);
                values.add(entries.field(1), mapped);
                entries.endRow();
            });
            list.endRow();
        };
    }

    private static Adder structAdder(List<Column> fields, StructObjectInspector inspector) {
        List<Adder> adders = fieldAdders(fields, inspector);
        return (vector, value) -> {
            if (value == null) {
                vector.addNull();
                return;
            }
            StructVector struct = (StructVector) vector;
            for (int i = 0; i < adders.size(); i++) {
                adders.get(i).add(struct.field(i), value);
            }
            struct.endRow();
        };
    }

    /** For each column, what takes it out of a whole struct. One that the struct lacks is NULL. */
    static List<Adder> fieldAdders(List<Column> columns, StructObjectInspector inspector) {
        int[] positions = positions(columns, inspector);
        List<Adder> adders = new ArrayList<>();
        for (int i = 0; i < positions.length; i++) {
            if (positions[i] < 0) {
                adders.add((vector, struct) -> vector.addNull());
            } else {
                StructField field = inspector.getAllStructFieldRefs().get(positions[i]);
                Adder adder = adder(columns.get(i).type(), field.getFieldObjectInspector());
                adders.add((vector, struct) ->
                        adder.add(vector, struct == null ? null : inspector.getStructFieldData(struct, field)));
            }
        }
        return adders;
    }

    /** Each column's field, or -1: by name, or by position if the two have no name in common. */
    static int[] positions(List<Column> columns, StructObjectInspector inspector) {
        List<String> names = inspector.getAllStructFieldRefs().stream()
                .map(field -> field.getFieldName().toLowerCase(Locale.ROOT))
                .toList();
        int[] named = columns.stream()
                .mapToInt(column -> names.indexOf(column.name().toLowerCase(Locale.ROOT)))
                .toArray();
        return Arrays.stream(named).anyMatch(position -> position >= 0)
                ? named
                : IntStream.range(0, named.length)
                        .map(i -> i < names.size() ? i : -1)
                        .toArray();
    }

    private static Adder primitiveAdder(HiveType type, ObjectInspector inspector) {
        if (!(inspector instanceof PrimitiveObjectInspector source)) {
            throw ForagerException.invalid("Hive cannot turn " + inspector.getTypeName() + " into " + type + ".");
        }
        Converter toWritable = source.getTypeInfo().equals(typeInfo(type))
                ? source::getPrimitiveWritableObject
                : ObjectInspectorConverters.getConverter(source, inspector(type));
        return (vector, value) -> {
            Object writable = value == null ? null : toWritable.convert(value);
            if (writable == null) {
                vector.addNull();
            } else {
                addWritable(type, vector, writable);
            }
        };
    }

    private static void addWritable(HiveType type, Vector vector, Object value) {
        switch (type.kind()) {
            case BOOLEAN -> ((LongVector) vector).add(((BooleanWritable) value).get() ? 1 : 0);
            case TINYINT -> ((LongVector) vector).add(((org.apache.hadoop.io.ByteWritable) value).get());
            case SMALLINT -> ((LongVector) vector).add(((ShortWritable) value).get());
            case INT -> ((LongVector) vector).add(((IntWritable) value).get());
            case BIGINT -> ((LongVector) vector).add(((LongWritable) value).get());
            case FLOAT -> ((LongVector) vector).addDouble(((FloatWritable) value).get());
            case DOUBLE -> ((LongVector) vector).addDouble(((org.apache.hadoop.io.DoubleWritable) value).get());
            case DECIMAL -> addDecimal(type, vector, (HiveDecimalWritable) value);
            case STRING -> addText(vector, (Text) value);
            case VARCHAR -> addText(vector, ((HiveVarcharWritable) value).getTextValue());
            case CHAR -> addText(vector, ((HiveCharWritable) value).getStrippedValue());
            case BINARY -> {
                BytesWritable bytes = (BytesWritable) value;
                ((BytesVector) vector).add(bytes.getBytes(), 0, bytes.getLength());
            }
            case DATE -> ((LongVector) vector).add(((DateWritableV2) value).getDays());
            case TIMESTAMP -> {
                Timestamp time = ((TimestampWritableV2) value).getTimestamp();
                ((TimestampVector) vector).add(time.toEpochSecond(), time.getNanos());
            }
            case ARRAY, MAP, STRUCT -> throw new IllegalArgumentException(type + " is not primitive");
        }
    }

    private static void addText(Vector vector, Text text) {
        ((BytesVector) vector).add(text.getBytes(), 0, text.getLength());
    }

    /** Rounds to the vector's scale and gives NULL on overflow, as Hive does. */
    public static void addDecimal(HiveType type, Vector vector, HiveDecimalWritable value) {
        HiveDecimal fitted = value.isSet() ? value.getHiveDecimal(type.precision(), type.scale()) : null;
        if (fitted == null) {
            vector.addNull();
        } else {
            Decimals.addUnscaled(
                    vector,
                    fitted.bigDecimalValue()
                            .setScale(type.scale(), RoundingMode.UNNECESSARY)
                            .unscaledValue());
        }
    }
}
