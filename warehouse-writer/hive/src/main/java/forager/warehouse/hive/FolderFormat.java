package forager.warehouse.hive;

import forager.catalog.state.StateStore;
import forager.catalog.state.VersionLog;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.Partitioning;
import forager.core.commit.TableFormat;
import forager.core.commit.TableMetadata;
import forager.core.commit.TableSnapshot;
import forager.core.commit.TableVersion;
import forager.core.commit.Versioning;
import forager.core.storage.Storage;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.warehouse.WarehouseContext;
import forager.warehouse.hive.guard.Claims;
import forager.warehouse.hive.guard.GuardScope;
import forager.warehouse.hive.layout.HivePartitioning;
import forager.warehouse.hive.publish.Committer;
import forager.warehouse.hive.publish.Publisher;
import forager.warehouse.hive.version.KeptFolders;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A format whose rows are simply those of the files in its folders. It commits by journalled renames; see {@link Publisher}. */
public abstract sealed class FolderFormat implements TableFormat permits HiveFormat, DirectoryFormat {
    final WarehouseContext warehouse;
    final Storage storage;
    final Claims claims;

    FolderFormat(WarehouseContext warehouse, Claims claims) {
        this.warehouse = warehouse;
        this.claims = claims;
        storage = warehouse.storage();
    }

    /** Keeps the journals and the notes. */
    abstract StateStore state();

    /** The table as it is before a write, given what the catalog has. */
    abstract Optional<Table> existing(Optional<Table> stored, Table planned);

    /** The files in a partition's folder that a write may read or replace. */
    abstract List<DataFile> files(Partition partition, OutputPolicy policy) throws IOException;

    /** Holds the files on their way into the table or out of it. */
    abstract Location workFolder(TableName name, Location tableFolder) throws IOException;

    /** Does what must precede a commit of rows, and gives the format's own notes for it. */
    abstract CommitMetadata prepareCommit(Table table);

    /** The work folders that killed writers may have left. */
    Map<TableName, Location> leftovers() {
        return Map.of();
    }

    public Claims claims() {
        return claims;
    }

    Publisher publisher() {
        return new Publisher(state(), claims, warehouse.observer());
    }

    @Override
    public Partitioning partitioning() {
        return HivePartitioning.INSTANCE;
    }

    @Override
    public Optional<TableSnapshot> read(TableName name, Cancellation cancellation) {
        return hold(name, cancellation, () -> table(name));
    }

    @Override
    public Optional<TableSnapshot> read(Table planned, Cancellation cancellation) {
        return hold(planned.name(), cancellation, () -> existing(table(planned.name()), planned));
    }

    private Optional<TableSnapshot> hold(TableName name, Cancellation cancellation, Supplier<Optional<Table>> lookUp) {
        StateStore.Lock readLock = ForagerException.trying(
                "undo the interrupted publish of " + name, () -> publisher().beginReading(name, cancellation));
        Optional<TableSnapshot> snapshot = Optional.empty();
        try {
            snapshot = lookUp.get().map(table -> new FolderSnapshot(this, table, readLock::close));
            return snapshot;
        } finally {
            if (snapshot.isEmpty()) {
                readLock.close();
            }
        }
    }

    @Override
    public Optional<TableSnapshot> peek(Table planned) {
        return existing(table(planned.name()), planned).map(table -> new FolderSnapshot(this, table, () -> {}));
    }

    @Override
    public TableMetadata metadata(TableName name) {
        return warehouse.store() == null ? TableMetadata.NONE : state().metadata(name);
    }

    @Override
    public List<TableVersion> versions(TableName name) {
        return warehouse.store() == null || state().versions().isOfEarlierTable(name)
                ? List.of()
                : Lists.map(state().versions().log(name).entries(), VersionLog.Entry::version);
    }

    @Override
    public FolderLock lock(TableName name, Cancellation cancellation, Consumer<String> notices) {
        return lock(name, cancellation, notices, GuardScope.of(claims), Versioning.USUAL);
    }

    /**
     * @param scope what the table's commits must leave alone
     * @param versioning holds for each of them, unless it says otherwise
     */
    public FolderLock lock(
            TableName name,
            Cancellation cancellation,
            Consumer<String> notices,
            GuardScope scope,
            Versioning versioning) {
        if (warehouse.settings().disposableState()) {
            throw ForagerException.invalid(
                    "A disposable state cannot keep the cursors and the journal of a Hive table or a plain folder."
                            + " Write an Iceberg table, or give `warehouse.state` a database.");
        }
        return FolderLock.of(
                this,
                name,
                new Committer(warehouse.lock(name, cancellation), scope, versioning, cancellation, notices));
    }

    @Override
    public void recover(Cancellation cancellation) {
        Map<TableName, Location> leftovers = leftovers();
        new KeptFolders(storage, state()).sweep();
        Set<TableName> tables = new LinkedHashSet<>(state().journals());
        tables.addAll(leftovers.keySet());
        for (TableName table : tables.stream().filter(this::holds).toList()) {
            try (FolderLock lock = warehouse
                    .tryLock(table)
                    .map(held -> FolderLock.of(
                            this,
                            table,
                            new Committer(held, GuardScope.of(claims), Versioning.USUAL, cancellation, notice -> {})))
                    .orElse(null)) {
                if (lock != null && leftovers.containsKey(table)) {
                    lock.discard(leftovers.get(table));
                }
            } catch (ForagerException e) {
                // A table that resists is left to its next user.
                cancellation.check();
            }
        }
    }
}
