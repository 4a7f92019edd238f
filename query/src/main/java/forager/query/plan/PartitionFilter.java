package forager.query.plan;

import forager.core.ForagerException;
import forager.core.batch.Vector;
import forager.core.table.Partition;
import forager.core.table.PartitionNames;
import forager.core.table.Table;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.formats.serde.HiveObjects;
import forager.query.function.Evaluator;
import forager.query.function.Expr;
import forager.query.function.Expr.Constant;
import forager.query.function.Expr.Field;
import forager.query.function.Types;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BooleanObjectInspector;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** Decides by its values whether a partition can hold wanted rows. */
final class PartitionFilter {
    private final Table table;
    private final List<Field> keys;
    private final List<Evaluator> tests = new ArrayList<>();
    private final BitSet required = new BitSet();
    private boolean narrowed;

    PartitionFilter(Table table, List<Field> keys, List<Demand.Hint> hints) {
        this.table = table;
        this.keys = keys;
        for (Demand.Hint hint : keys.isEmpty() ? List.<Demand.Hint>of() : hints) {
            Expr condition = weaken(hint.condition());
            // Hive reads a text column's default partition as a name, and yet leaves it out for IS NOT NULL.
            if (condition.isCall("isnotnull") && condition.args().get(0) instanceof Field key) {
                required.set(keys.indexOf(key));
            }
            if (!condition.fields().isEmpty()) {
                narrowed = true;
                Evaluator test = new Evaluator(condition, keys);
                // Its inputs are still NULL, as in the rows that an outer join makes up.
                if (!hint.padded() || !passes(test)) {
                    tests.add(test);
                }
            }
        }
    }

    /** Whether some condition names a partition column. */
    boolean isNarrowed() {
        return narrowed;
    }

    List<Constant> values(Partition partition) {
        List<Constant> values = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            HiveType type = table.partitionColumns().get(i).type();
            String text = partition.values().get(i);
            // Hive prunes a boolean's default partition as NULL, and then reads its name as true.
            values.add(
                    type.kind() == HiveType.Kind.BOOLEAN && text.equals(PartitionNames.DEFAULT)
                            ? Constant.TRUE
                            : new Constant(keys.get(i).type(), value(type, text)));
        }
        return values;
    }

    boolean accepts(Partition partition, List<Constant> values) {
        if (required.stream().anyMatch(i -> partition.values().get(i).equals(PartitionNames.DEFAULT))) {
            return false;
        }
        for (Evaluator test : tests) {
            for (int i = 0; i < values.size(); i++) {
                boolean unknown = keys.get(i).type().equals(Types.BOOLEAN)
                        && partition.values().get(i).equals(PartitionNames.DEFAULT);
                test.set(i, unknown ? null : values.get(i).value());
            }
            if (!passes(test)) {
                return false;
            }
        }
        return true;
    }

    /** Hive reads the default partition of a text column as its name, and what does not parse as NULL. */
    private static @Nullable Object value(HiveType type, String text) {
        Vector cell = Vector.of(type);
        try {
            if (type.kind() == HiveType.Kind.STRING) {
                return new Text(text);
            }
            PartitionNames.addCell(type, text, cell);
            return HiveObjects.get(type, cell, 0);
        } catch (BadValue e) {
            return null;
        }
    }

    private static boolean passes(Evaluator test) {
        try {
            Object result = test.evaluate();
            return result != null && ((BooleanObjectInspector) test.inspector()).get(result);
        } catch (ForagerException failure) {
            // The filter itself fails later, if a row gets that far.
            return true;
        }
    }

    /** Takes as true whatever needs more than the partition's values. */
    private Expr weaken(Expr condition) {
        if (condition.isCall("and") || condition.isCall("or")) {
            Expr weak = condition.mapArgs(this::weaken);
            return weak.isCall("or") && weak.args().contains(Constant.TRUE) ? Constant.TRUE : weak;
        }
        return condition.isPure() && keys.containsAll(condition.fields()) ? condition : Constant.TRUE;
    }
}
