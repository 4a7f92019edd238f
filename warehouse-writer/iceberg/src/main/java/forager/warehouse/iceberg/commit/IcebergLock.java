package forager.warehouse.iceberg.commit;

import forager.catalog.CatalogRules;
import forager.catalog.state.StateStore;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.TableCommit;
import forager.core.commit.TableLock;
import forager.core.commit.TableVersion;
import forager.core.commit.WriteRequest;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.warehouse.WarehouseContext;
import forager.warehouse.iceberg.catalog.IcebergCatalog;
import forager.warehouse.iceberg.catalog.LibraryCalls;
import forager.warehouse.iceberg.catalog.StorageFileIO;
import forager.warehouse.iceberg.read.LiveFile;
import forager.warehouse.iceberg.read.StoredTable;
import forager.warehouse.iceberg.state.NoteFiles;
import forager.warehouse.iceberg.state.SnapshotHistory;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** Keeps Forager's other writers out of a table. Other engines know nothing of it, so each commit also checks its base. */
public final class IcebergLock implements TableLock {
    final TableName name;
    final WarehouseContext warehouse;
    final IcebergCatalog catalog;
    final Cancellation cancellation;
    final Consumer<String> notices;
    final FileIO io;
    final NoteFiles noteFiles;
    final Leftovers leftovers;
    private final StateStore.Lock lock;

    /** The ids of the transactions that are not closed yet. */
    private final Set<String> open = ConcurrentHashMap.newKeySet();

    private boolean loaded;
    private Optional<StoredTable> stored = Optional.empty();

    /** Clears up behind the table's dead writers. */
    public IcebergLock(
            WarehouseContext warehouse,
            IcebergCatalog catalog,
            TableName name,
            StateStore.Lock lock,
            Cancellation cancellation,
            Consumer<String> notices) {
        this.name = name;
        this.warehouse = warehouse;
        this.catalog = catalog;
        this.lock = lock;
        this.cancellation = cancellation;
        this.notices = notices;
        io = new StorageFileIO(warehouse.storage());
        noteFiles = new NoteFiles(warehouse.storage());
        leftovers = new Leftovers(
                name,
                warehouse.storage(),
                catalog,
                new IntentJournal(warehouse, catalog),
                () -> catalog.holds(name, () -> warehouse.entry(name)));
        try {
            leftovers.sweep(id -> false);
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    synchronized Optional<StoredTable> stored() {
        if (!loaded) {
            stored = StoredTable.load(warehouse.storage(), catalog, name, noteFiles);
            loaded = true;
        }
        return stored;
    }

    synchronized Optional<TableMetadata> reload() {
        loaded = false;
        return stored().map(StoredTable::metadata);
    }

    synchronized void committed(TableMetadata metadata) {
        StoredTable now = new StoredTable(warehouse.storage(), name, metadata, noteFiles);
        if (now.exists()) {
            forgetUndoneCreation();
        }
        stored = Optional.of(now);
    }

    private void forgetUndoneCreation() {
        if (stored.filter(table -> !table.exists()).isPresent()) {
            new UndoneCreations(warehouse).remove(name);
        }
    }

    void ensureHeld() {
        lock.ensureHeld();
    }

    IcebergTransaction opened(IcebergTransaction transaction) {
        open.add(transaction.id);
        return transaction;
    }

    void ended(IcebergTransaction transaction) {
        open.remove(transaction.id);
    }

    boolean isOpen(String id) {
        return open.contains(id);
    }

    @Override
    public Optional<Table> table() {
        return stored().filter(StoredTable::exists).map(StoredTable::table);
    }

    @Override
    public forager.core.commit.TableMetadata metadata() {
        return stored().<forager.core.commit.TableMetadata>map(StoredTable::notes)
                .orElse(forager.core.commit.TableMetadata.NONE);
    }

    @Override
    public TableCommit begin(WriteRequest request) {
        return LibraryCalls.trying("write " + name, () -> new IcebergCommit(this, request));
    }

    @Override
    public void commit(CommitMetadata metadata) {
        TableMetadata base = existing().metadata();
        try (IcebergTransaction transaction = opened(new IcebergTransaction(this, base))) {
            SnapshotChange change =
                    new SnapshotChange(this, transaction, null, /* creates= */ false, FileChanges.NONE, metadata);
            if (!change.isVoidFor(base)) {
                transaction.commit(() -> base, /* onlyAdds= */ true, change);
            }
        }
    }

    @Override
    public void restore(TableVersion version) {
        StoredTable table = existing();
        TableMetadata base = table.metadata();
        TableMetadata restored = table.history().restore(version, table.notes().log());
        checkWhole(table, restored);
        if (new SnapshotHistory(name, restored).isUncreated()) {
            new UndoneCreations(warehouse).add(name);
        }
        try (IcebergTransaction transaction = opened(new IcebergTransaction(this, base))) {
            transaction.commit(
                    () -> base,
                    /* onlyAdds= */ false,
                    draft -> {
                        draft.commit(
                                base,
                                new SnapshotHistory(name, draft.current())
                                        .restore(version, table.notes().log()));
                        return Set.of();
                    });
        }
    }

    /** Looks for the files that only the restored version has. */
    private void checkWhole(StoredTable now, TableMetadata restored) {
        Set<Location> needed = filesOf(new StoredTable(warehouse.storage(), name, restored, noteFiles));
        needed.removeAll(filesOf(now));
        for (Location file : needed) {
            cancellation.check();
            if (!ForagerException.trying(
                    "look for " + file, () -> warehouse.storage().exists(file))) {
                throw ForagerException.invalid("That version of " + name + " is no longer whole: " + file
                        + " is missing. Nothing was changed.");
            }
        }
    }

    private static Set<Location> filesOf(StoredTable table) {
        Set<Location> files = new HashSet<>();
        for (DataFile file : table.snapshot().allFiles()) {
            files.add(file.location());
            LiveFile.of(file).deletes().forEach(delete -> files.add(Location.parse(delete.location())));
        }
        return files;
    }

    @Override
    public Optional<String> drop(boolean purge) {
        TableMetadata metadata = existing().metadata();
        // What an undone creation has left is nobody's to keep.
        TablePurge files = purge || !existing().exists() ? TablePurge.of(this, metadata) : TablePurge.NOTHING;
        ensureHeld();
        catalog.drop(name);
        synchronized (this) {
            forgetUndoneCreation();
            stored = Optional.empty();
        }
        return files.run(warehouse.storage());
    }

    private StoredTable existing() {
        return stored().orElseThrow(() -> CatalogRules.missingTable(name));
    }

    @Override
    public void close() {
        lock.close();
    }
}
