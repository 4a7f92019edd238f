package forager.query.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.type.HiveType;
import forager.core.value.ValuePrinter;
import forager.formats.serde.HiveObjects;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** Spells the cells of results. */
public final class Cells {
    private Cells() {}

    /** Prints as Hive does, and so arrays, maps and structs in its JSON-like text. */
    public static ValuePrinter printer(HiveType type) {
        if (!type.isNested()) {
            return ValuePrinter.of(type);
        }
        ObjectInspector inspector = HiveObjects.inspector(type);
        return (vector, row, out) -> out.add(SerDeUtils.getJSONString(HiveObjects.get(type, vector, row), inspector)
                .getBytes(UTF_8));
    }
}
