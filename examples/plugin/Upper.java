package acme;

import forager.core.transform.Conversion;
import forager.core.transform.ProjectedTable;
import forager.core.transform.Setting;
import forager.core.transform.Transform;
import forager.core.transform.TransformFactory;
import forager.core.type.HiveType;
import java.util.List;
import java.util.Locale;

public final class Upper implements TransformFactory {
    @Override
    public String name() {
        return "upper";
    }

    @Override
    public Transform create(Setting settings) {
        Setting list = settings.section(List.of("columns")).required("columns");
        List<String> columns = list.items().stream().map(Setting::text).toList();
        Conversion upper = Conversion.ofText(HiveType.STRING, text -> text.toUpperCase(Locale.ROOT));
        return input -> {
            ProjectedTable table = ProjectedTable.of(input);
            for (String column : columns) {
                table = table.convert(column, HiveType.STRING, upper);
            }
            return table;
        };
    }
}
