package forager.warehouse.iceberg.read;

import forager.catalog.CatalogRules;
import forager.core.ForagerException;
import forager.core.commit.ColumnFilter;
import forager.core.commit.DataFile;
import forager.core.commit.TableSnapshot;
import forager.core.storage.Storage;
import forager.core.table.FieldIds;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.warehouse.iceberg.catalog.LibraryCalls;
import forager.warehouse.iceberg.catalog.StorageFileIO;
import forager.warehouse.iceberg.layout.ColumnIds;
import forager.warehouse.iceberg.layout.IcebergDefinitions;
import forager.warehouse.iceberg.layout.IcebergTypes;
import forager.warehouse.iceberg.layout.SpecLevels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/** One snapshot of a table. Its files never change, so it needs no lock. Its manifests are read on first use. */
public final class IcebergSnapshot implements TableSnapshot {
    private final Storage storage;
    private final TableMetadata metadata;
    private final @Nullable Snapshot snapshot;
    private final Table table;
    private final SpecLevels levels;
    private final forager.core.commit.TableMetadata notes;
    private final DeleteFileReader deletes;
    private @Nullable Map<Partition, List<DataFile>> files;

    /**
     * @param snapshot null for a table that has never had rows
     * @param table has the levels of {@code levels}, which need not be those of the table's own spec
     */
    public IcebergSnapshot(
            Storage storage,
            TableMetadata metadata,
            @Nullable Snapshot snapshot,
            Table table,
            SpecLevels levels,
            forager.core.commit.TableMetadata notes) {
        this.storage = storage;
        this.metadata = metadata;
        this.snapshot = snapshot;
        this.table = table;
        this.levels = levels;
        this.notes = notes;
        List<Schema> schemas = new ArrayList<>(metadata.schemas());
        schemas.add(metadata.schema());
        Collections.reverse(schemas);
        deletes = new DeleteFileReader(storage, table, schemas);
    }

    @Override
    public Table table() {
        return table;
    }

    @Override
    public forager.core.commit.TableMetadata metadata() {
        return notes;
    }

    @Override
    public List<Partition> partitions() {
        return table.isPartitioned() ? List.copyOf(byPartition().keySet()) : List.of(Partition.in(table, List.of()));
    }

    @Override
    public List<DataFile> files(Partition partition) {
        return byPartition().getOrDefault(partition, List.of());
    }

    public List<DataFile> allFiles() {
        return byPartition().values().stream().flatMap(List::stream).toList();
    }

    @Override
    public List<DataFile> filesWhere(List<ColumnFilter> filters) {
        return scan(schema -> FileFilters.all(
                filters.stream()
                        .filter(filter -> isSameIn(schema, filter.column()))
                        .toList(),
                schema));
    }

    /** A definition from the past may give a name to another column than the scan's schema does. */
    private boolean isSameIn(Schema schema, String column) {
        org.apache.iceberg.types.Types.NestedField field = schema.asStruct().caseInsensitiveField(column);
        int position = Column.indexOf(table.columns(), column);
        return field != null
                && position >= 0
                && field.fieldId()
                        == FieldIds.in(table.storage())
                                .orElseThrow()
                                .idOf(List.of(table.columns().get(position).name()))
                && IcebergTypes.columnOf(field)
                        .filter(found -> ColumnIds.keepsValues(
                                table.columns().get(position).type(), found.type()))
                        .isPresent();
    }

    @Override
    public List<DataFile> misplacedFiles() {
        return metadata.specs().equals(List.of(levels.spec()))
                ? List.of()
                : allFiles().stream().filter(IcebergSnapshot::isMisplaced).toList();
    }

    /** One listing serves for the files in the table's data folder. Those that another engine has put elsewhere are not looked for. */
    @Override
    public List<DataFile> lostFiles() {
        Location folder =
                Location.parse(metadata.property(TableProperties.WRITE_DATA_LOCATION, "data"), table.location());
        return ForagerException.trying("list the files of " + table.label(), () -> {
            List<DataFile> listed = allFiles();
            Map<Location, Long> sizes = new HashMap<>();
            (listed.isEmpty() ? List.<Storage.Entry>of() : storage.dataFiles(folder))
                    .forEach(entry -> sizes.put(entry.location(), entry.size()));
            List<DataFile> lost = new ArrayList<>();
            for (DataFile file : listed) {
                // A listing leaves out hidden names.
                if (folder.contains(file.location())
                        && sizes.getOrDefault(file.location(), -1L) != file.size()
                        && storage.entry(file.location())
                                .filter(entry -> entry.size() == file.size())
                                .isEmpty()) {
                    lost.add(file);
                }
            }
            return lost;
        });
    }

    @Override
    public Optional<TableSnapshot> beforeCompaction() {
        return snapshot != null && DataOperations.REPLACE.equals(snapshot.operation()) ? parent() : Optional.empty();
    }

    @Override
    public Optional<TableSnapshot> parent() {
        return Optional.ofNullable(snapshot)
                .map(Snapshot::parentId)
                .map(metadata::snapshot)
                .map(parent -> new IcebergSnapshot(storage, metadata, parent, table, levels, notes));
    }

    /** Whether the file's rows may belong to several of the table's partitions or buckets. */
    public static boolean isMisplaced(DataFile file) {
        return !file.partition().isKnown() || LiveFile.of(file).bucket() == SpecLevels.UNKNOWN_BUCKET;
    }

    private synchronized Map<Partition, List<DataFile>> byPartition() {
        if (files == null) {
            files = scan(schema -> Expressions.alwaysTrue()).stream()
                    .collect(Collectors.groupingBy(
                            DataFile::partition,
                            () -> new TreeMap<>(CatalogRules.BY_VALUE),
                            Collectors.toUnmodifiableList()));
        }
        return files;
    }

    /** The oldest first. */
    private List<DataFile> scan(Function<Schema, Expression> filter) {
        if (snapshot == null) {
            return List.of();
        }
        return LibraryCalls.trying("read the manifests of " + table.label(), () -> {
            TableScan whole = new BaseTable(
                            new StaticTableOperations(metadata, new StorageFileIO(storage), null),
                            table.label(),
                            report -> {})
                    .newScan();
            whole = snapshot.equals(metadata.currentSnapshot()) ? whole : whole.useSnapshot(snapshot.snapshotId());
            Schema schema = whole.schema();
            // Only these columns' metrics are kept, to tell whether a file has them.
            List<String> identities = metadata.specs().stream()
                    .flatMap(spec -> spec.identitySourceIds().stream())
                    .flatMap(id -> Stream.ofNullable(schema.findColumnName(id)))
                    .distinct()
                    .toList();
            TableScan scan = (identities.isEmpty() ? whole : whole.includeColumnStats(identities))
                    .filter(filter.apply(schema))
                    .ignoreResiduals();
            Map<List<String>, Partition> partitions = new HashMap<>();
            List<DataFile> found = new ArrayList<>();
            try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
                tasks.forEach(task -> found.add(fileOf(task, partitions)));
            }
            found.sort(Comparator.comparing((DataFile file) ->
                            Objects.requireNonNullElse(LiveFile.of(file).entry().dataSequenceNumber(), 0L))
                    .thenComparing(file -> file.location().path()));
            return found;
        });
    }

    private DataFile fileOf(FileScanTask task, Map<List<String>, Partition> partitions) {
        org.apache.iceberg.DataFile entry = task.file();
        checkReadable(entry);
        task.deletes().forEach(this::checkReadable);
        if (entry.recordCount() > Integer.MAX_VALUE) {
            throw IcebergDefinitions.unreadable(
                    table.name(), entry.location() + " has more than " + Integer.MAX_VALUE + " rows");
        }
        PartitionSpec own = metadata.spec(entry.specId());
        Map<Integer, Long> counts = Objects.requireNonNullElse(entry.valueCounts(), Map.of());
        LiveFile file = new LiveFile(
                entry.copyWithoutStats(),
                task.deletes(),
                levels.bucketOf(own, entry.partition()),
                levels.constantsOf(own, entry.partition(), counts::containsKey),
                deletes);
        return file.in(partitions.computeIfAbsent(
                levels.valuesOf(own, entry.partition()), values -> Partition.in(table, values)));
    }

    private void checkReadable(ContentFile<?> file) {
        if (file.keyMetadata() != null) {
            throw IcebergDefinitions.unreadable(table.name(), "its files are encrypted");
        }
        if (file.format() != FileFormat.PARQUET && file.format() != FileFormat.PUFFIN) {
            throw IcebergDefinitions.unreadable(
                    table.name(), file.location() + " is " + file.format() + ", and not Parquet");
        }
    }
}
