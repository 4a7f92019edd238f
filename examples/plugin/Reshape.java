package acme;

import forager.core.transform.Computation;
import forager.core.transform.ProjectedTable;
import forager.core.transform.Setting;
import forager.core.transform.Transform;
import forager.core.transform.TransformFactory;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Values;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Adds a column {@code joined} from those in {@code join}, then drops and renames columns. */
public final class Reshape implements TransformFactory {
    @Override
    public String name() {
        return "reshape";
    }

    @Override
    public Transform create(Setting settings) {
        Setting.Group keys = settings.section(List.of("join", "drop", "rename"));
        List<Column> parts = keys.required("join").items().stream()
                .map(part -> new Column(part.text(), HiveType.STRING))
                .toList();
        String dropped = keys.required("drop").text();
        Map<String, ? extends Setting> names = keys.required("rename").entries();
        Computation join = new Computation(parts, in -> (row, out) -> {
            StringJoiner text = new StringJoiner("/");
            for (int i = 0; i < in.width(); i++) {
                text.add(Values.describe(HiveType.STRING, in.vector(i), row));
            }
            Values.add(HiveType.STRING, out, text.toString());
        });
        return input -> {
            ProjectedTable table = ProjectedTable.of(input).add(new Column("joined", HiveType.STRING), join).drop(dropped);
            for (String name : names.keySet()) {
                table = table.rename(name, names.get(name).text());
            }
            return table;
        };
    }
}
