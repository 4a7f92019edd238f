package forager.catalog.state;

import forager.catalog.Catalog;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.table.Location;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens a warehouse's state store. */
public final class StateStores {
    private StateStores() {}

    /** Opens the store, and makes it if there is none. Several processes may do so at once. */
    public static StateStore open(StoreSettings settings) {
        return openStore(settings, /* writable= */ true).orElseThrow();
    }

    /** Opens the store for reading, if there is one. It creates and writes nothing. */
    public static Optional<StateStore> openExisting(StoreSettings settings) {
        return openStore(settings, /* writable= */ false);
    }

    private static Optional<StateStore> openStore(StoreSettings settings, boolean writable) {
        Catalog metastore = null;
        Backend backend = null;
        StateStore store = null;
        try {
            backend = backend(settings, writable);
            if (backend == null) {
                return Optional.empty();
            }
            Optional<String> id = Schema.find(backend);
            if (id.isPresent() || writable) {
                store = new JdbcStateStore(
                        new Transactions(backend, writable),
                        id.isPresent() ? id.get() : Schema.create(backend),
                        settings,
                        metastore);
            }
            return Optional.ofNullable(store);
        } finally {
            if (store == null && backend != null) {
                backend.close();
            }
        }
    }

    private static @Nullable Backend backend(StoreSettings settings, boolean writable) {
        Login login = settings.state();
        if (login != null) {
            return MySqlBackend.connect(login);
        }
        Location folder = sqliteFolder(settings);
        return writable ? SqliteBackend.create(folder) : SqliteBackend.existing(folder);
    }

    private static Location sqliteFolder(StoreSettings settings) {
        if (!settings.warehouse().isLocal()) {
            throw ForagerException.invalid("The warehouse " + settings.warehouse()
                    + " is not a local folder, so it cannot hold Forager's state."
                    + " Name a MySQL database in `warehouse.state`, or with --state.");
        }
        return settings.warehouse().resolve(".forager");
    }
}
