package forager.warehouse;

import forager.core.ForagerException;
import java.io.IOException;
import java.util.List;
import forager.core.table.Location;
import org.jspecify.annotations.Nullable;
import forager.catalog.state.StateStore;
import forager.formats.storage.Storage;

/** Ties a warehouse to one state store, so that a lost store never causes a silent second import. */
final class StoreMarker {
    // The id is in the file's name, so that the marker is whole as soon as it exists.
    private static final String PREFIX = "store-";

    private final Location warehouse;
    private final Location folder;
    private final Storage storage;

    StoreMarker(Location warehouse, Location folder) {
        this.warehouse = warehouse;
        this.folder = folder;
        storage = Storage.of(folder);
    }

    /** Refuses any store but the one that the warehouse names, and says whether it names one. */
    boolean check(@Nullable String storeId) {
        List<Location> markers;
        try {
            markers = storage.list(folder).stream().map(Storage.Entry::location).filter(file -> file.name().startsWith(PREFIX)).toList();
        } catch (IOException e) {
            throw ForagerException.io("read the warehouse " + warehouse, e);
        }
        for (Location marker : markers) {
            if (!marker.name().equals(PREFIX + storeId)) {
                throw ForagerException.invalid("The warehouse " + warehouse + " belongs to another state store, or its store was lost."
                        + " Name the right one in `state`, or restore it. To start over without cursors and history, delete " + marker + ".");
            }
        }
        return !markers.isEmpty();
    }

    void claim(StateStore state) {
        if (check(state.id())) {
            return;
        }
        try {
            storage.createFolders(folder);
            storage.create(folder.resolve(PREFIX + state.id())).close();
            storage.sync(folder);
        } catch (IOException e) {
            // Another run with the same store may have been quicker.
            if (!check(state.id())) {
                throw ForagerException.io("write to the warehouse " + warehouse, e);
            }
        }
    }
}
