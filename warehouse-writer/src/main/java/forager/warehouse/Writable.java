package forager.warehouse;

import forager.core.ForagerException;
import forager.core.table.Database;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.formats.storage.Storage;
import java.util.Map;

/** Refuses the tables whose folders are more than plain files, or more than one table's. */
public final class Writable {
    private Writable() {}

    /** Refuses a table whose folder only its own engine may change. */
    public static void checkPlain(Table table) {
        Map<String, String> properties = table.properties();
        String handler = properties.get("storage_handler");
        String kind = null;
        if (table.kind() == Table.Kind.VIEW) {
            kind = "a view";
        } else if (Boolean.parseBoolean(properties.get("transactional"))) {
            kind = "an ACID (transactional) table";
        } else if ("iceberg".equalsIgnoreCase(properties.get("table_type"))
                || (handler != null && handler.contains("Iceberg"))) {
            kind = "an Iceberg table";
        } else if (handler != null) {
            kind = "a storage-handler table (" + handler + ")";
        }
        if (kind != null) {
            throw ForagerException.invalid(table.name() + " is " + kind
                    + ", which Forager cannot write. Load a plain external table instead.");
        }
    }

    public static void check(Table table, Location warehouse) {
        checkPlain(table);
        if (!table.name().isFolder()
                && table.location()
                        .contains(Database.in(
                                        Storage.qualified(warehouse),
                                        table.name().database())
                                .location())) {
            throw ForagerException.invalid(table.name() + " is located at " + table.location()
                    + ", which holds other tables too. Give it a folder of its own.");
        }
    }
}
