package forager.warehouse.hive;

import static java.util.Objects.requireNonNull;

import forager.catalog.TableChange;
import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.WriteRequest;
import forager.core.table.Bucketing;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.warehouse.hive.guard.DeletionGuard;
import forager.warehouse.hive.layout.FileNames;
import forager.warehouse.hive.publish.CommitBase;
import forager.warehouse.hive.publish.TableUpdate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Says which files a commit may remove of its own accord, to compact them or because they have expired. */
final class RemovableFiles {
    /** Those who give a file any other name may come back to replace it, and its rows would then be there twice. */
    private static final Pattern HIVE_NAME = Pattern.compile("\\d{6}_0(_copy_\\d+)?(\\.\\w+){0,2}");

    private final FolderFormat format;
    private final FolderLock lock;
    private final WriteRequest request;
    private final Table table;

    RemovableFiles(FolderFormat format, FolderLock lock, WriteRequest request) {
        this.format = format;
        this.lock = lock;
        this.request = request;
        table = request.table();
    }

    /** See {@link TableCommit#compactable}. A plain folder has none, since others may move its files away. */
    Map<Integer, List<DataFile>> compactable(Partition partition, boolean onRequest) {
        if (!(format instanceof HiveFormat) || request.output().folder() != null || partition.storage() != null) {
            return Map.of();
        }
        return HiveFiles.list(format.storage, table, partition).stream()
                .filter(file -> file.location().parent().equals(partition.location()))
                .filter(file -> onRequest
                        ? !FileNames.isPrefixed(file.location())
                        : HIVE_NAME.matcher(file.location().name()).matches())
                .filter(file -> bucketOf(file) >= 0)
                .sorted(Comparator.comparingLong(DataFile::modifiedMillis))
                .collect(Collectors.groupingBy(this::bucketOf, TreeMap::new, Collectors.toList()));
    }

    /** Negative if its name gives none of the table's buckets. */
    private int bucketOf(DataFile file) {
        Bucketing bucketing = table.bucketing();
        if (bucketing == null) {
            return 0;
        }
        int bucket = HiveFiles.bucketOf(file.location()).orElse(-1);
        return bucket < bucketing.count() ? bucket : -1;
    }

    /** See {@link TableCommit#obstacles}. It asks the guard what the commit would ask it. */
    Map<Partition, String> obstacles(List<Partition> partitions) {
        Map<Partition, String> obstacles = new LinkedHashMap<>();
        List<Partition> inside = new ArrayList<>();
        for (Partition partition : partitions) {
            if (table.location().contains(partition.location())) {
                inside.add(partition);
            } else {
                obstacles.put(
                        partition,
                        partition.location() + " lies outside the table's folder, so its files may be another's too.");
            }
        }
        if (!inside.isEmpty()) {
            DeletionGuard guard = lock.guard();
            CommitBase base = lock.current();
            if (refusal(guard, base, inside).isPresent()) {
                inside.forEach(partition ->
                        refusal(guard, base, List.of(partition)).ifPresent(reason -> obstacles.put(partition, reason)));
            }
        }
        return obstacles;
    }

    private Optional<String> refusal(DeletionGuard guard, CommitBase base, List<Partition> partitions) {
        List<TableUpdate.Folder> folders = partitions.stream()
                .map(partition -> new TableUpdate.Folder(
                        partition.location(),
                        HiveFiles.list(format.storage, table, partition).stream()
                                .map(DataFile::location)
                                .toList(),
                        List.of(),
                        false))
                .toList();
        TableChange change =
                new TableChange(table.name(), table, table.isPartitioned() ? partitions : List.of(), List.of());
        try {
            guard.check(new TableUpdate(change, folders, CommitMetadata.NONE), base);
            return Optional.empty();
        } catch (ForagerException e) {
            if (e.kind() != ForagerException.Kind.INVALID) {
                throw e;
            }
            return Optional.of(requireNonNull(e.getMessage()));
        }
    }
}
