package forager.warehouse;

import static java.util.Objects.requireNonNull;

import forager.catalog.state.Journal;
import forager.catalog.state.StateStore;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.table.Database;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.formats.storage.Storage;
import forager.warehouse.load.Load;
import forager.warehouse.load.LoadSpec;
import forager.warehouse.publish.Edit;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The right to change one table. */
public final class TableLock implements AutoCloseable {
    private final Warehouse warehouse;
    private final TableName name;
    private final StateStore.Lock lock;
    private final Cancellation cancellation;
    private @Nullable Location workFolder;

    private TableLock(Warehouse warehouse, TableName name, StateStore.Lock lock, Cancellation cancellation) {
        this.warehouse = warehouse;
        this.name = name;
        this.lock = lock;
        this.cancellation = cancellation;
    }

    static TableLock of(Warehouse warehouse, TableName name, StateStore.Lock lock, Cancellation cancellation) {
        TableLock held = new TableLock(warehouse, name, lock, cancellation);
        boolean ready = false;
        try {
            Optional<Journal> pending = warehouse.state().journal(name);
            warehouse.publisher().recover(name, cancellation);
            pending.ifPresent(journal -> held.discard(journal.workFolder().parent()));
            ready = true;
            return held;
        } catch (IOException e) {
            throw ForagerException.io("undo the interrupted publish of " + name, e);
        } finally {
            if (!ready) {
                lock.close();
            }
        }
    }

    /** The table's definition, which nobody else in Forager can change while the lock is held. */
    public Optional<Table> table() {
        return name.isFolder() ? Optional.empty() : warehouse.catalog().table(name);
    }

    /** Starts a load of this table. */
    public Load load(LoadSpec spec) {
        Table table = spec.table();
        Writable.check(table, warehouse.path());
        return new Load(
                spec,
                warehouse.state(),
                new Load.Destination() {
                    @Override
                    public Location newWorkFolder() throws IOException {
                        return TableLock.this.newWorkFolder(table.location());
                    }

                    @Override
                    public void publish(Edit edit) {
                        if (!name.isFolder()
                                && warehouse.catalog().database(name.database()).isEmpty()) {
                            warehouse.catalog().createDatabase(Database.in(warehouse.path(), name.database()));
                        }
                        TableLock.this.publish(edit);
                    }
                },
                cancellation);
    }

    /** An empty folder for the files of the next {@link #publish}. It goes when the lock is closed. */
    public Location newWorkFolder(Location tableLocation) throws IOException {
        Location parent = name.isFolder()
                ? WorkFolders.ofPlain(tableLocation, warehouse.state().id())
                : WorkFolders.of(name, tableLocation);
        discard(parent);
        Location folder = parent.resolve(UUID.randomUUID().toString());
        Storage.of(folder).createFolders(folder);
        workFolder = folder;
        return folder;
    }

    /** Makes the edit whole or not at all, through the latest {@link #newWorkFolder}. */
    public void publish(Edit edit) {
        Location folder = requireNonNull(workFolder, "a publish needs a work folder");
        try {
            warehouse.publisher().publish(edit, folder, lock, cancellation);
        } catch (IOException e) {
            throw ForagerException.io("publish " + name, e);
        }
    }

    /** Gives the table the name that another lock holds. No file moves. */
    public void renameTo(TableLock target) {
        lock.ensureHeld();
        target.lock.ensureHeld();
        warehouse.publisher().rename(name, target.name, cancellation);
    }

    /** Deletes a work folder, unless a journal still needs the files in it. What stays is cleared by a later run. */
    void discard(Location folder) {
        try {
            lock.ensureHeld();
            if (warehouse.state().journal(name).isEmpty()) {
                Storage.of(folder).delete(folder);
            }
        } catch (IOException | ForagerException e) {
            // A failure to tidy up must not fail a publish that is committed, or hide why another one failed.
        }
    }

    @Override
    public void close() {
        try (lock) {
            if (workFolder != null) {
                discard(workFolder.parent());
            }
        }
    }
}
