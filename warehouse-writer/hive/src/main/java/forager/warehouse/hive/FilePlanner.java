package forager.warehouse.hive;

import forager.core.ForagerException;
import forager.core.commit.DataFile;
import forager.core.commit.PartitionPlan;
import forager.core.commit.RowChanges;
import forager.core.commit.WriteRequest;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.warehouse.hive.layout.FileNames;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which files a write adds and which it removes. A file that loses a row is written anew. */
final class FilePlanner {
    private final FolderFormat format;
    private final Table table;
    private final WriteMode mode;
    private final OutputPolicy policy;
    private final RowChanges changes;
    private final Supplier<List<Partition>> stored;
    private final int buckets;
    private final Set<Location> losingRows;
    private final Map<List<String>, List<RowChanges.Compaction>> compactions;
    private @Nullable Map<Location, Partition> byFolder;

    /** @param stored gives all of the table's partitions, also those outside the write's scope */
    FilePlanner(
            FolderFormat format,
            WriteRequest request,
            OutputPolicy policy,
            RowChanges changes,
            Supplier<List<Partition>> stored) {
        this.stored = stored;
        this.format = format;
        this.policy = policy;
        this.changes = changes;
        table = request.table();
        mode = request.mode();
        buckets = table.bucketing() == null ? 1 : table.bucketing().count();
        losingRows =
                changes.deletedRows().keySet().stream().map(DataFile::location).collect(Collectors.toSet());
        compactions = changes.compactions().stream()
                .collect(Collectors.groupingBy(
                        compaction -> compaction.partition().values(), LinkedHashMap::new, Collectors.toList()));
    }

    List<PartitionPlan> plan() throws IOException {
        Map<List<String>, Partition> known = new HashMap<>();
        changes.scope().forEach(partition -> known.put(partition.values(), partition));
        Set<List<String>> touched = new LinkedHashSet<>(changes.parts().keySet());
        if (mode == WriteMode.REPLACE) {
            changes.scope().forEach(partition -> touched.add(partition.values()));
            changes.onlyPartition().ifPresent(touched::add);
        } else if (!table.isPartitioned()) {
            touched.add(List.of());
        }
        changes.deletedRows()
                .keySet()
                .forEach(file -> touched.add(file.partition().values()));

        touched.addAll(compactions.keySet());
        Set<List<String>> whole =
                changes.rewritten().stream().map(Partition::values).collect(Collectors.toSet());
        List<PartitionPlan> plans = new ArrayList<>();
        for (List<String> values : touched) {
            Partition registered = known.get(values);
            plans.add(plan(
                    registered != null ? registered : Partition.in(table, values),
                    registered != null,
                    whole.contains(values)));
        }
        for (Partition partition : changes.rewritten()) {
            List<DataFile> files = touched.contains(partition.values()) ? List.of() : format.files(partition, policy);
            if (!files.isEmpty()) {
                HiveFiles.checkAppendable(table, partition, /* registered= */ true, files);

                plans.add(new PartitionPlan(partition, files, files, newFiles(partition, List.of(), files), false));
            }
        }
        for (Partition partition : changes.expired()) {
            plans.add(dropped(partition, format.files(partition, policy)));
        }
        refuseSharedFolders(plans);
        return plans;
    }

    private PartitionPlan plan(Partition partition, boolean registered, boolean rewritten) throws IOException {
        List<DataFile> before = format.files(partition, policy);
        boolean gotRows = changes.parts().containsKey(partition.values());
        if (!registered && !before.isEmpty()) {
            Partition other = storedIn(partition.location());
            if (other != null && !isDroppedByReplace(other)) {
                throw sharedFolder(other, partition);
            }
        }
        if (mode == WriteMode.REPLACE || (mode == WriteMode.REPLACE_PARTITIONS && gotRows)) {
            if (policy.sharesFolder()) {
                HiveFiles.checkAppendable(table, partition, /* registered= */ true, before);
            } else if (!gotRows && changes.onlyPartition().isEmpty()) {
                return dropped(partition, before);
            }
            Partition inTableFormat = new Partition(partition.values(), partition.location(), null);
            return new PartitionPlan(
                    inTableFormat, before, before, newFiles(inTableFormat, List.of(), List.of()), false);
        }
        if (policy.onto() != null) {
            return new PartitionPlan(partition, List.of(), List.of(), newFiles(partition, List.of(), before), false);
        }
        HiveFiles.checkAppendable(table, partition, registered, before);

        Map<Boolean, List<DataFile>> byChange = before.stream()
                .collect(Collectors.partitioningBy(file -> rewritten || losingRows.contains(file.location())));
        List<DataFile> changed = byChange.getOrDefault(true, List.of());
        List<RowChanges.Compaction> due = compactions.getOrDefault(partition.values(), List.of());
        if (!gotRows
                && due.isEmpty()
                && table.isPartitioned()
                && !policy.sharesFolder()
                && before.stream().allMatch(file -> changes.rowsLeft().applyAsLong(file) == 0)) {
            return dropped(partition, before);
        }
        List<PartitionPlan.NewFile> added = gotRows || !changed.isEmpty() || (policy.marksSuccess() && before.isEmpty())
                ? newFiles(partition, byChange.getOrDefault(false, List.of()), changed)
                : List.of();
        return compacting(new PartitionPlan(partition, before, changed, added, false), due);
    }

    private @Nullable Partition storedIn(Location folder) {
        if (byFolder == null) {
            byFolder = stored.get().stream()
                    .collect(Collectors.toMap(Partition::location, each -> each, (first, second) -> first));
        }
        return byFolder.get(folder);
    }

    private boolean isDroppedByReplace(Partition partition) {
        return mode == WriteMode.REPLACE
                && changes.scope().contains(partition)
                && !changes.parts().containsKey(partition.values());
    }

    /** A compacted file takes its bucket's first free name, which is often that of one of its parts. */
    private PartitionPlan compacting(PartitionPlan plan, List<RowChanges.Compaction> due) {
        List<DataFile> removed = new ArrayList<>(plan.removed());
        due.forEach(compaction -> removed.addAll(compaction.files()));
        List<PartitionPlan.NewFile> added = new ArrayList<>(plan.added());
        PartitionPlan result = new PartitionPlan(plan.partition(), plan.before(), removed, added, false);
        Set<String> taken = stems(Stream.concat(
                result.kept().stream().map(DataFile::location), added.stream().map(PartitionPlan.NewFile::location)));
        for (RowChanges.Compaction compaction : due) {
            String name = policy.names().next(compaction.bucket(), taken) + compaction.extension();
            added.add(PartitionPlan.NewFile.of(plan.partition().location().resolve(name), compaction));
        }
        return result;
    }

    private static Set<String> stems(Stream<Location> files) {
        return files.map(file -> file.name().split("\\.", 2)[0]).collect(Collectors.toCollection(HashSet::new));
    }

    /** A partition outside the table's folder is only forgotten, since its files may be another's too. */
    private PartitionPlan dropped(Partition partition, List<DataFile> files) {
        return new PartitionPlan(
                partition, files, table.location().contains(partition.location()) ? files : List.of(), List.of(), true);
    }

    /** A renamed partition of an external table keeps its folder, which a new one of the old name would get too. */
    private void refuseSharedFolders(List<PartitionPlan> plans) {
        Map<Location, Partition> filled = new HashMap<>();
        for (PartitionPlan plan : plans) {
            Partition partition = plan.partition();
            Partition other = plan.added().isEmpty() ? null : filled.put(partition.location(), partition);
            if (other != null) {
                throw sharedFolder(other, partition);
            }
        }
    }

    private ForagerException sharedFolder(Partition one, Partition other) {
        return ForagerException.invalid("The partitions " + table.nameOf(one) + " and " + table.nameOf(other) + " of "
                + table.name() + " would both be in " + other.location()
                + ". A renamed partition of an external table keeps the folder of its old name."
                + "\nGive it that name back, as `forager undo` does, or give each a folder of its own.");
    }

    private List<PartitionPlan.NewFile> newFiles(Partition partition, List<DataFile> kept, List<DataFile> changed)
            throws IOException {
        Set<String> taken = stems(kept.stream().map(DataFile::location));
        boolean bucketed = table.bucketing() != null;
        boolean merges = mode == WriteMode.MERGE && !(kept.isEmpty() && changed.isEmpty());
        FileNames names = merges ? policy.names().merged() : policy.names();
        Map<Integer, Deque<DataFile>> rewrites = new HashMap<>();
        for (DataFile file : changed) {
            if (bucketed || changes.rowsLeft().applyAsLong(file) > 0) {
                rewrites.computeIfAbsent(bucketed ? bucketOf(file) : 0, bucket -> new ArrayDeque<>())
                        .add(file);
            }
        }
        List<Integer> parts = changes.parts().get(partition.values());
        List<PartitionPlan.NewFile> files = new ArrayList<>();
        for (int bucket = 0; bucket < buckets; bucket++) {
            Deque<DataFile> old = rewrites.getOrDefault(bucket, new ArrayDeque<>());
            // Older readers take a bucket's file by its position, so an empty bucket needs one too. So does a folder
            // that is marked as done.
            int count = Math.max(
                    Math.max(old.size(), parts == null ? 0 : parts.get(bucket)),
                    (bucketed || policy.marksSuccess()) && kept.isEmpty() ? 1 : 0);
            for (int i = 0; i < count; i++) {
                String name = names.next(bucketed ? bucket : i, taken) + changes.extension();
                files.add(new PartitionPlan.NewFile(
                        partition.location().resolve(name),
                        Stream.ofNullable(old.poll()).toList(),
                        partition.values(),
                        bucket,
                        i));
            }
        }
        return files;
    }

    private int bucketOf(DataFile file) {
        int bucket = HiveFiles.bucketOf(file.location()).orElse(Integer.MAX_VALUE);
        if (bucket >= buckets) {
            throw ForagerException.invalid(file.location() + " is not named as a bucket of " + table.name()
                    + ", so it cannot be rewritten. Reload the table with --full.");
        }
        return bucket;
    }
}
