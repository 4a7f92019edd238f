package forager.core.type;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column of a table or result, or a field of a struct. Table columns have lower-case names, as in Hive. */
public record Column(String name, HiveType type, @Nullable String comment) {
    public Column(String name, HiveType type) {
        this(name, type, null);
    }

    public static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    /** The position of the column with this name in any letter case, or -1. */
    public static int indexOf(List<Column> columns, String name) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).name().equalsIgnoreCase(name)) {
                return i;
            }
        }
        return -1;
    }
}
