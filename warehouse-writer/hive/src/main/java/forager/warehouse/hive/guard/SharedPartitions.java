package forager.warehouse.hive.guard;

import forager.catalog.TableChange;
import forager.core.storage.Storage;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.PartitionNames;
import forager.core.table.Table;
import forager.warehouse.hive.publish.CommitBase;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Notices when the files of a partition that changes are also those of a partition that is meant to stay as it is. */
final class SharedPartitions {
    private final Storage storage;
    private final Table table;
    private final FolderIndex<Partition> kept;
    private final List<Partition> changed;

    SharedPartitions(Storage storage, Table table, TableChange change, CommitBase base) {
        this.storage = storage;
        this.table = table;
        Set<List<String>> values = new HashSet<>(change.dropped());
        changed = new ArrayList<>(change.written());
        base.partitions().stream().filter(old -> values.contains(old.values())).forEach(changed::add);
        change.written().forEach(partition -> values.add(partition.values()));
        List<Partition> staying = changed.isEmpty() || base.losesPartitionsBy(change) ? List.of() : base.partitions();
        kept = FolderIndex.of(
                storage,
                staying.stream().filter(mayOverlap()).filter(old -> !values.contains(old.values())),
                Partition::location);
    }

    /**
     * Folders that lie equally deep in the table's, with no link on the way, overlap only if they are the same. That spares nearly
     * all of many thousand partitions a look-up of their real paths.
     */
    private Predicate<Partition> mayOverlap() {
        int depth = table.partitionColumns().size();
        Location root = storage.real(table.location());
        Set<Location> folders = changed.stream().map(Partition::location).collect(Collectors.toSet());
        if (!folders.stream().allMatch(folder -> liesPlainlyAt(depth, folder, root))) {
            return partition -> true;
        }
        Map<Location, Boolean> plainParents = new HashMap<>();
        return partition -> {
            Location folder = partition.location();
            return folders.contains(folder)
                    || !plainParents.computeIfAbsent(folder.parent(), parent -> liesPlainlyAt(depth - 1, parent, root))
                    || (folder.isLocal() && Files.isSymbolicLink(folder.toPath()));
        };
    }

    /** @param root the real path of the table's folder */
    private boolean liesPlainlyAt(int depth, Location folder, Location root) {
        if (!table.location().contains(folder)) {
            return false;
        }
        String path = table.location().pathTo(folder);
        return (path.isEmpty() ? 0 : path.split("/", -1).length) == depth
                && storage.real(folder).equals(root.resolve(path));
    }

    /** @param paths the real ones of what is added to the folder or removed from it */
    Optional<String> obstacle(Location folder, List<Location> paths) {
        List<FolderIndex.Found<Partition>> others = kept.overlapping(folder).stream()
                .filter(other -> paths.stream().anyMatch(other::overlaps))
                .toList();
        if (others.isEmpty()
                || changed.stream()
                        .noneMatch(each -> storage.real(each.location()).contains(folder))) {
            return Optional.empty();
        }
        return Optional.of("holds files of the partition "
                + PartitionNames.path(
                        table.partitionColumns(), others.get(0).thing().values()) + " too");
    }
}
