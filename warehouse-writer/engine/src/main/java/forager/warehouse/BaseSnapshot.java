package forager.warehouse;

import forager.core.ForagerException;
import forager.core.UnreadableFile;
import forager.core.commit.ColumnFilter;
import forager.core.commit.DataFile;
import forager.core.commit.TableMetadata;
import forager.core.commit.TableSnapshot;
import forager.core.storage.Storage;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.FileFormats;
import forager.formats.FileSchemas;
import forager.formats.LiveRows;
import forager.warehouse.layout.Expiry;
import forager.warehouse.layout.Targets;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The table before a write, as that write sees it: which of its partitions are the write's, and what they hold. */
public final class BaseSnapshot {
    private final WriteSpec spec;
    private final Targets targets;
    private final Optional<TableSnapshot> snapshot;
    private final Map<List<String>, List<DataFile>> listed = new ConcurrentHashMap<>();
    private @Nullable List<Partition> registered;
    private @Nullable List<Partition> underStaticValues;
    private List<Partition> expired = List.of();

    /** @param snapshot empty if the write creates the table */
    public BaseSnapshot(WriteSpec spec, Optional<TableSnapshot> snapshot) {
        this.spec = spec;
        this.snapshot = snapshot;
        targets = spec.newTargets();
    }

    public Optional<TableSnapshot> snapshot() {
        return snapshot;
    }

    public TableMetadata metadata() {
        return snapshot.map(TableSnapshot::metadata).orElse(TableMetadata.NONE);
    }

    public Storage storage() {
        return spec.storage();
    }

    /** The columns that identify a row. */
    public List<Column> key() {
        return spec.keyColumns();
    }

    /** The definition after the write. */
    public Table table() {
        return spec.table();
    }

    /** The partitions under the definition before the write, without the {@link #expired} ones. */
    public synchronized List<Partition> registered() {
        // Not read before it is needed: an earlier write under the same lock, as in a multi-insert, may add partitions.
        if (registered == null) {
            Map<Boolean, List<Partition>> byAge = snapshot.map(TableSnapshot::partitions).orElse(List.of()).stream()
                    .collect(Collectors.partitioningBy(this::isExpired));
            expired = byAge.getOrDefault(true, List.of());
            registered = byAge.getOrDefault(false, List.of());
        }
        return registered;
    }

    private boolean isExpired(Partition partition) {
        return spec.upkeep().expiry() != null
                && snapshot.orElseThrow().table().isPartitionedLike(spec.table())
                && targets.covers(targets.onRunDate(partition.values()))
                && spec.upkeep().expires(partition.values());
    }

    /** All files of a partition of the existing table. */
    public List<DataFile> list(Partition partition) {
        List<DataFile> files = snapshot.orElseThrow().files(partition);
        listed.put(partition.values(), files);
        return files;
    }

    /** By their values, the files of the partitions that {@link #list} was asked for. */
    public Map<List<String>, List<DataFile>> listed() {
        return Collections.unmodifiableMap(listed);
    }

    public Optional<Expiry> expiry() {
        return Optional.ofNullable(spec.upkeep().expiry());
    }

    /** The partitions that the write removes for their age. To all other methods, they are gone already. */
    public synchronized List<Partition> expired() {
        registered();
        return expired;
    }

    /** Whether the write's own static values are too old to keep. */
    public boolean isRunDateExpired() {
        return spec.upkeep().expires(targets.staticValues());
    }

    public long rowsExpired() {
        return rowsOf(expired());
    }

    /** Counts the rows of some expired partitions. A damaged file there has none, and is no reason to stop. */
    public long rowsOf(List<Partition> expiredOnes) {
        long rows = 0;
        for (DataFile file : filesOf(expiredOnes)) {
            try {
                rows += LiveRows.count(FileFormats.of(storage(), table(), file.partition()), file);
            } catch (UnreadableFile e) {
                // It is about to go.
            } catch (IOException e) {
                throw ForagerException.io("read " + table().label(), e);
            }
        }
        return rows;
    }

    /** Some of the expired partitions in words, unless there are none. */
    public Optional<String> describeExpired(List<Partition> partitions) {
        List<String> names = partitions.stream().map(table()::nameOf).sorted().toList();
        int count = names.size();
        return expiry().filter(unused -> count > 0)
                .map(expiry -> count + (count == 1 ? " partition of " : " partitions of ") + table().label()
                        + " from before " + expiry.firstKept() + ": "
                        + (count <= 3 ? String.join(", ", names) : names.get(0) + " to " + names.get(count - 1)));
    }

    /** The partitions under the new definition: none if the table gets other partition columns. */
    public List<Partition> all() {
        List<Partition> known = registered();
        return snapshot.filter(before -> before.table().isPartitionedLike(spec.table()))
                        .isPresent()
                ? known
                : List.of();
    }

    /** The partitions that the write may change. */
    public synchronized List<Partition> underStaticValues() {
        if (underStaticValues == null) {
            underStaticValues = all().stream().filter(this::isUnderStaticValues).toList();
        }
        return underStaticValues;
    }

    public boolean isUnderStaticValues(Partition partition) {
        return targets.covers(partition.values());
    }

    /** The partitions under the static values of this run date or any other. */
    public List<Partition> ofAnyRunDate() {
        return all().stream().filter(this::isOfAnyRunDate).toList();
    }

    private boolean isOfAnyRunDate(Partition partition) {
        return targets.covers(targets.onRunDate(partition.values()));
    }

    /** The files that earlier runs wrote, and that this write does not replace. */
    public List<DataFile> keptFiles() {
        return filesOf(ofAnyRunDate().stream()
                .filter(partition -> spec.mode() != WriteMode.REPLACE || !isUnderStaticValues(partition))
                .toList());
    }

    /** Throws if the write would keep a file that is gone, and so leave a table that nobody can read. */
    public void refuseLostFiles() {
        Set<DataFile> lost = Set.copyOf(snapshot.map(TableSnapshot::lostFiles).orElse(List.of()));
        List<DataFile> kept = lost.isEmpty()
                ? List.of()
                : keptFiles().stream().filter(lost::contains).toList();
        if (!kept.isEmpty()) {
            DataFile first = kept.get(0);
            String date = runDateFolder(first.partition());
            throw ForagerException.invalid(first.location()
                    + (kept.size() > 1
                            ? " and " + (kept.size() - 1) + " more files of " + table().name() + " are"
                            : " of " + table().name() + " is")
                    + " missing or cut short, so no engine can read the table. Put a good copy back, or take the source's rows as they are now with --full"
                    + (date.isEmpty() ? "." : " and the --date of " + date + "."));
        }
    }

    public List<DataFile> filesOf(List<Partition> partitions) {
        return partitions.stream()
                .flatMap(partition -> snapshot.orElseThrow().files(partition, spec.request()).stream())
                .toList();
    }

    public boolean hasFiles(List<Partition> partitions) {
        return partitions.stream()
                .anyMatch(partition -> !filesOf(List.of(partition)).isEmpty());
    }

    /** Whether there are files that a merge or an increment would have to match the new rows with. */
    public boolean hasFiles() {
        return all().stream().anyMatch(partition -> isOfAnyRunDate(partition) && hasFiles(List.of(partition)));
    }

    /** Whether there are files under the write's own static values. */
    public boolean hasFilesToReplace() {
        return hasFiles(underStaticValues());
    }

    /** Whether a Parquet or ORC file holds a number in another type than the table has. It reads every footer. */
    public boolean hasNarrowerFiles() {
        Format format = spec.table().storage().format().orElse(Format.TEXT);
        List<Partition> own =
                all().stream().filter(partition -> partition.storage() == null).toList();
        try {
            for (DataFile file :
                    format == Format.PARQUET || format == Format.ORC ? filesOf(own) : List.<DataFile>of()) {
                if (file.size() > 0
                        && FileSchemas.tableOf(spec.storage(), file.location(), format).columns().stream()
                                .anyMatch(this::isNarrower)) {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            throw ForagerException.io("read " + spec.table().label(), e);
        }
    }

    private boolean isNarrower(Column stored) {
        int index = Column.indexOf(spec.table().columns(), stored.name());
        HiveType type = stored.type();
        boolean number = type.isInteger() || type.kind() == HiveType.Kind.DECIMAL || type.equals(HiveType.FLOAT);
        return number && index >= 0 && !spec.table().columns().get(index).type().equals(type);
    }

    /** The levels of this write's partitions that follow the run date, as in {@code dt=2025-01-31}. */
    public String runDateFolder() {
        return targets.datedLevels(
                targets.onRunDate(Collections.nCopies(spec.partitionBy().size(), "")));
    }

    /** The same levels of any partition. */
    public String runDateFolder(Partition partition) {
        return targets.datedLevels(partition.values());
    }

    /** The files under the static values whose metrics allow a row that passes these filters. */
    public List<DataFile> filesWhere(List<ColumnFilter> filters) {
        List<DataFile> files = filesOf(underStaticValues());
        if (filters.isEmpty() || files.stream().allMatch(file -> file.details() == null)) {
            return files;
        }
        Set<Location> possible = snapshot().orElseThrow().filesWhere(filters).stream()
                .map(DataFile::location)
                .collect(Collectors.toSet());
        return files.stream().filter(file -> possible.contains(file.location())).toList();
    }
}
