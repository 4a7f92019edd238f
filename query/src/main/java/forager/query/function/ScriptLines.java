package forager.query.function;

import static java.util.stream.Collectors.joining;

import forager.query.function.Expr.Call;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.serde2.DelimitedJSONSerDe;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.Text;

/** The lines that a TRANSFORM script reads and writes, in Hive's own text format. */
public final class ScriptLines {
    private ScriptLines() {}

    /** @param format the SerDe's properties, such as {@code field.delim} */
    public static Expr write(List<Expr> cells, Map<String, String> format) {
        return new Call("transform", Types.STRING, cells, new Write(format));
    }

    public static Expr read(Expr line, List<TypeInfo> types, int column, Map<String, String> format) {
        return new Call("transform", types.get(column), List.of(line), new Read(types, column, format));
    }

    private static LazySimpleSerDe start(LazySimpleSerDe serde, List<TypeInfo> types, Map<String, String> format)
            throws SerDeException {
        Properties properties = new Properties();
        format.forEach(properties::setProperty);
        properties.setProperty("columns", String.join(",", Packing.numbered(types.size())));
        properties.setProperty(
                "columns.types", types.stream().map(TypeInfo::getTypeName).collect(joining(",")));
        serde.initialize(new Configuration(false), properties, null);
        return serde;
    }

    private record Write(Map<String, String> format) implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) throws SerDeException {
            LazySimpleSerDe serde = start(
                    new DelimitedJSONSerDe(), Stream.of(args).map(Types::of).toList(), format);
            ObjectInspector row = ObjectInspectorFactory.getStandardStructObjectInspector(
                    Packing.numbered(args.length), List.of(args));
            return new Bound(Types.inspector(Types.STRING), cells -> serde.serialize(RowFunctions.values(cells), row));
        }
    }

    private record Read(List<TypeInfo> types, int column, Map<String, String> format) implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) throws SerDeException {
            LazySimpleSerDe serde = start(new LazySimpleSerDe(), types, format);
            StructObjectInspector row = (StructObjectInspector) serde.getObjectInspector();
            StructField field = row.getAllStructFieldRefs().get(column);
            return new Bound(
                    Types.inspector(types.get(column)),
                    line -> line[0].get() instanceof Text text
                            ? ObjectInspectorUtils.copyToStandardObject(
                                    row.getStructFieldData(serde.deserialize(text), field),
                                    field.getFieldObjectInspector(),
                                    ObjectInspectorUtils.ObjectInspectorCopyOption.WRITABLE)
                            : null);
        }
    }
}
