package forager.warehouse.iceberg;

import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.commit.AsOf;
import forager.core.commit.MetadataTable;
import forager.core.commit.Partitioning;
import forager.core.commit.TableFormat;
import forager.core.commit.TableLock;
import forager.core.commit.TableMetadata;
import forager.core.commit.TableSnapshot;
import forager.core.commit.TableVersion;
import forager.core.commit.WriteRequest;
import forager.core.table.Format;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.warehouse.WarehouseContext;
import forager.warehouse.iceberg.catalog.IcebergCatalog;
import forager.warehouse.iceberg.catalog.LibraryCalls;
import forager.warehouse.iceberg.commit.IcebergLock;
import forager.warehouse.iceberg.commit.IntentJournal;
import forager.warehouse.iceberg.commit.UndoneCreations;
import forager.warehouse.iceberg.commit.WarmUp;
import forager.warehouse.iceberg.layout.ColumnIds;
import forager.warehouse.iceberg.layout.IcebergDdl;
import forager.warehouse.iceberg.layout.IcebergDefinitions;
import forager.warehouse.iceberg.layout.IcebergPartitioning;
import forager.warehouse.iceberg.layout.UserProperties;
import forager.warehouse.iceberg.read.MetadataTables;
import forager.warehouse.iceberg.read.StoredTable;
import forager.warehouse.iceberg.state.NoteFiles;
import java.io.Closeable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Apache Iceberg tables of Parquet files. None of Iceberg's classes is loaded until such a table is used. */
public final class IcebergFormat implements TableFormat, Closeable {
    private final WarehouseContext warehouse;
    private final IcebergCatalog catalog;

    public IcebergFormat(WarehouseContext warehouse, IcebergCatalog catalog) {
        this.warehouse = warehouse;
        this.catalog = catalog;
    }

    public IcebergCatalog catalog() {
        return catalog;
    }

    @Override
    public String name() {
        return "iceberg";
    }

    @Override
    public boolean holds(TableName table) {
        return holds(table, () -> warehouse.entry(table));
    }

    @Override
    public boolean holds(TableName table, Supplier<Optional<Table>> entry) {
        return !table.database().equals(TableName.FOLDERS) && catalog.holds(table, entry);
    }

    @Override
    public boolean suitsObjectStores() {
        return true;
    }

    @Override
    public Partitioning partitioning() {
        return IcebergPartitioning.INSTANCE;
    }

    @Override
    public HiveType storedType(HiveType type, boolean instant) {
        return instant && type.equals(HiveType.TIMESTAMP) ? HiveType.INSTANT : ColumnIds.storedType(type);
    }

    @Override
    public boolean readsAs(HiveType stored, HiveType wider) {
        return ColumnIds.keepsValues(stored, wider);
    }

    private Optional<StoredTable> load(TableName name) {
        return StoredTable.load(warehouse.storage(), catalog, name, new NoteFiles(warehouse.storage()));
    }

    private Optional<StoredTable> existing(TableName name) {
        return load(name).filter(StoredTable::exists);
    }

    @Override
    public Optional<Table> table(TableName name) {
        return existing(name).map(StoredTable::table);
    }

    @Override
    public Table define(Table proposed) {
        requireParquet(proposed);
        // What is left of a table whose first commit was undone has a folder already, and ids that must not be given
        // out again.
        return load(proposed.name())
                .map(StoredTable::table)
                .map(undone ->
                        ColumnIds.assign(undone.withColumns(List.of()), proposed.withLocation(undone.location())))
                .orElseGet(() -> {
                    Table table = ColumnIds.assign(null, proposed);
                    return table.withLocation(
                            LibraryCalls.trying("create " + table.name(), () -> catalog.locate(table)));
                });
    }

    @Override
    public Table redefine(Table stored, Table changed) {
        requireParquet(changed);
        return ColumnIds.assign(stored, changed);
    }

    private static void requireParquet(Table table) {
        if (!table.storage().format().equals(Optional.of(Format.PARQUET))) {
            throw ForagerException.invalid(
                    "Forager writes Iceberg tables as Parquet. Leave out `format`, or set `table-format: hive`.");
        }
    }

    @Override
    public String describe(Table table) {
        return IcebergDdl.create(table);
    }

    @Override
    public void check(WriteRequest request) {
        Table table = request.table();
        if (request.output().folder() != null) {
            throw ForagerException.invalid(table.name()
                    + " is an Iceberg table, so its folder cannot be written as a plain one. Load it with `to`.");
        }
        for (PartitionRule.Dynamic rule : table.partitionRules()) {
            int source = Column.indexOf(table.columns(), rule.column());
            if (source < 0) {
                throw IcebergDefinitions.unwritable(
                        table.name(),
                        "its partition `" + rule.name()
                                + "` is neither a column's value, nor its year, month, day or hour, nor the table's one bucket");
            }
        }
    }

    @Override
    public Optional<TableSnapshot> read(TableName name, Cancellation cancellation) {
        return existing(name).map(StoredTable::snapshot);
    }

    @Override
    public Optional<TableSnapshot> read(Table planned, Cancellation cancellation) {
        return peek(planned);
    }

    @Override
    public Optional<TableSnapshot> read(TableName name, AsOf when) {
        return existing(name).map(table -> table.snapshot(when));
    }

    @Override
    public Optional<TableSnapshot> browse(TableName name, Cancellation cancellation) {
        return existing(name).map(StoredTable::partialSnapshot);
    }

    @Override
    public Optional<MetadataTable> metadataTable(TableName name, String kind) {
        return existing(name).map(table -> MetadataTables.of(table, kind));
    }

    @Override
    public List<String> databases() {
        return catalog.databases();
    }

    @Override
    public List<TableName> tables(String database) {
        return catalog.tables(database);
    }

    @Override
    public List<TableName> undoneAmong(List<TableName> listed) {
        Set<String> likely = listed.isEmpty() ? Set.of() : new UndoneCreations(warehouse).names();
        return listed.stream()
                .filter(name -> likely.contains(name.toString()) && isUndone(name))
                .toList();
    }

    private boolean isUndone(TableName name) {
        try {
            return holds(name) && existing(name).isEmpty();
        } catch (ForagerException damaged) {
            return false;
        }
    }

    @Override
    public void dropDatabase(String database) {
        catalog.dropDatabase(database);
    }

    @Override
    public boolean isStoredBy(String handler) {
        return handler.equalsIgnoreCase(name())
                || handler.equals("org.apache.iceberg.mr.hive.HiveIcebergStorageHandler");
    }

    @Override
    public Map<String, String> acceptProperties(Map<String, String> given) {
        return UserProperties.accept(given);
    }

    @Override
    public Optional<TableSnapshot> peek(Table planned) {
        return existing(planned.name()).map(StoredTable::snapshot);
    }

    @Override
    public TableMetadata metadata(TableName name) {
        return load(name).<TableMetadata>map(StoredTable::notes).orElse(TableMetadata.NONE);
    }

    @Override
    public List<TableVersion> versions(TableName name) {
        return load(name).map(table -> table.history().versions()).orElse(List.of());
    }

    @Override
    public TableLock lock(TableName name, Cancellation cancellation, Consumer<String> notices) {
        WarmUp.start();
        return new IcebergLock(warehouse, catalog, name, warehouse.lock(name, cancellation), cancellation, notices);
    }

    @Override
    public void close() {
        catalog.close();
    }

    @Override
    public void recover(Cancellation cancellation) {
        for (TableName name : new IntentJournal(warehouse, catalog).tables()) {
            warehouse
                    .tryLock(name)
                    .ifPresent(held ->
                            new IcebergLock(warehouse, catalog, name, held, cancellation, notice -> {}).close());
        }
    }
}
