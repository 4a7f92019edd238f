package forager.core.table;

import org.jspecify.annotations.Nullable;

/** A database, and the folder in which its new tables go. */
public record Database(
        String name, Location location, @Nullable String comment) {
    public Database {
        name = TableName.checked(name);
    }

    /** The database at Hive's usual place in a warehouse. */
    public static Database in(Location warehouse, String name) {
        String lower = TableName.checked(name);
        return new Database(
                lower, lower.equals(TableName.DEFAULT_DATABASE) ? warehouse : warehouse.resolve(lower + ".db"), null);
    }
}
