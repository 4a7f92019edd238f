package forager.query.function;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.serde.serdeConstants;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.binarysortable.BinarySortableSerDe;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BytesWritable;
import org.jspecify.annotations.Nullable;

/**
 * Turns values into text and back, because DuckDB's Java functions take no nested types. The text is Hive's own sort
 * key in hex, so DuckDB can group, join and order by it. For one thread.
 */
public final class Packing {
    private static final HexFormat HEX = HexFormat.of();

    private final BinarySortableSerDe serde = new BinarySortableSerDe();
    private final List<@Nullable Object> row = new ArrayList<>();
    private final ObjectInspector rowInspector;

    /** @param inspectors read the values given to {@link #pack} */
    public Packing(List<ObjectInspector> inspectors) {
        this(inspectors, new Properties());
    }

    private Packing(List<ObjectInspector> inspectors, Properties properties) {
        List<String> names = numbered(inspectors.size());
        rowInspector = ObjectInspectorFactory.getStandardStructObjectInspector(names, inspectors);
        properties.setProperty("columns", String.join(",", names));
        properties.setProperty(
                "columns.types",
                inspectors.stream().map(each -> spelling(Types.of(each))).collect(joining(",")));
        try {
            serde.initialize(new Configuration(false), properties, null);
        } catch (SerDeException e) {
            throw new IllegalStateException(e);
        }
    }

    static Packing withNullsLast(ObjectInspector inspector) {
        Properties order = new Properties();
        order.setProperty(serdeConstants.SERIALIZATION_NULL_SORT_ORDER, "z");
        return new Packing(List.of(inspector), order);
    }

    public String pack(@Nullable Object... values) {
        row.clear();
        Collections.addAll(row, values);
        try {
            BytesWritable bytes = (BytesWritable) serde.serialize(row, rowInspector);
            return HEX.formatHex(bytes.getBytes(), 0, bytes.getLength());
        } catch (SerDeException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The values in the form of {@link Types#inspector}, valid until the next call. */
    public List<?> unpack(CharSequence text) {
        try {
            return (List<?>) serde.deserialize(new BytesWritable(HEX.parseHex(text)));
        } catch (SerDeException e) {
            throw new IllegalStateException(e);
        }
    }

    static List<String> numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "f" + i).toList();
    }

    /** A struct's field may have a name that Hive's type parser refuses, and names are not packed. */
    private static String spelling(TypeInfo type) {
        if (type instanceof ListTypeInfo list) {
            return "array<" + spelling(list.getListElementTypeInfo()) + ">";
        }
        if (type instanceof MapTypeInfo map) {
            return "map<" + spelling(map.getMapKeyTypeInfo()) + "," + spelling(map.getMapValueTypeInfo()) + ">";
        }
        if (type instanceof StructTypeInfo struct) {
            List<TypeInfo> fields = struct.getAllStructFieldTypeInfos();
            return IntStream.range(0, fields.size())
                    .mapToObj(i -> "f" + i + ":" + spelling(fields.get(i)))
                    .collect(joining(",", "struct<", ">"));
        }
        return type.getTypeName();
    }
}
