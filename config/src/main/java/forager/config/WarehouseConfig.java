package forager.config;

import forager.core.Login;
import forager.core.table.Location;
import org.jspecify.annotations.Nullable;

/**
 * Where tables go.
 *
 * @param metastore the Hive Metastore's URI, or null to keep table definitions with the state
 * @param state the database for run state, or null for SQLite inside a local warehouse
 */
public record WarehouseConfig(
        Location path,
        String database,
        int hiveVersion,
        @Nullable String metastore,
        @Nullable Login state) {
    public static final int DEFAULT_HIVE_VERSION = 4;
}
