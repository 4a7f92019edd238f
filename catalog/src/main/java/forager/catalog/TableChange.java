package forager.catalog;

import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table is to become. It touches no data.
 *
 * @param table the definition to create or change to, or null to drop the table with its partitions
 * @param written partitions to add or whose files changed, so that their statistics no longer hold
 * @param dropped the values of partitions to forget
 */
public record TableChange(TableName name, @Nullable Table table, List<Partition> written, List<List<String>> dropped) {
    public TableChange {
        written = List.copyOf(written);
        dropped = List.copyOf(dropped);
    }

    public static TableChange define(Table table) {
        return new TableChange(table.name(), table, List.of(), List.of());
    }

    public static TableChange drop(TableName name) {
        return new TableChange(name, null, List.of(), List.of());
    }
}
