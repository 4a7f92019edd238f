package forager.warehouse.check;

import forager.core.Lists;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.PartitionPlan;
import forager.core.commit.PendingCommit;
import forager.core.commit.TableMetadata;
import forager.core.commit.TableSnapshot;
import forager.core.table.Location;
import forager.core.table.WriteMode;
import forager.warehouse.match.KeyBounds;
import forager.warehouse.match.SeenKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes a manifest follow the commit of its own load.
 *
 * @param seen null if the commit has matched no keys
 */
public record ManifestUpdate(
        FileManifest manifest,
        PendingCommit pending,
        Supplier<TableSnapshot> preview,
        @Nullable SeenKeys seen) {
    /** @param keepsRows whether the commit takes no row away, so that other cursors stay good for its files */
    public CommitMetadata notes(boolean keepsRows) {
        Map<String, @Nullable String> entries = new HashMap<>();
        manifest.absentKeys.forEach(key -> entries.put(key, null));
        manifest.found.forEach((key, before) -> {
            KeyBounds bounds = boundsOf(before);
            if (!manifest.isCurrent(key) || !Objects.equals(bounds, before.bounds())) {
                entries.put(key, before.with(bounds).entry(manifest.notedBounds));
            }
        });
        Optional<TableSnapshot> recounted =
                manifest.mode == WriteMode.SCD2 ? Optional.of(preview.get()) : Optional.empty();
        Map<String, String> successors = new HashMap<>();
        // A partition that the load has written is noted in any case, since the load may have waived it.
        for (PartitionPlan plan : pending.plan().partitions()) {
            String key = manifest.keyOf(plan.partition());
            ListedPartition before = manifest.found.get(key);
            String after = plan.dropped() ? null : entryAfter(plan, before, recounted);
            entries.put(key, after);
            if (keepsRows && before != null && after != null) {
                successors.put(ManifestNotes.partitionIn(key) + " " + before.entry(NotedBounds.NONE), after);
            }
        }
        manifest.ofOtherCursors.forEach((key, entry) -> {
            String successor = successors.get(ManifestNotes.partitionIn(key) + " " + NotedBounds.without(entry));
            if (successor != null && !successor.equals(entry)) {
                entries.put(key, successor);
            }
        });
        return CommitMetadata.of(ManifestNotes.TOPIC, entries)
                .and(manifest.layoutNote())
                .and(CommitMetadata.removing(TableMetadata.AHEAD, manifest.marks.keySet()));
    }

    private String entryAfter(PartitionPlan plan, @Nullable ListedPartition before, Optional<TableSnapshot> recounted) {
        List<DataFile> old = before == null ? List.of() : before.files();
        boolean sameFiles = Signatures.of(plan.partition(), old).equals(Signatures.of(plan.partition(), plan.before()));
        return ListedPartition.entry(
                Signatures.after(old, plan, pending),
                // Each row was there before or is a new one, unless a file has come since the manifest looked.
                manifest.notedBounds.spell(sameFiles ? boundsAfter(plan, before) : null),
                recounted
                        .map(table -> manifest.count(plan.partition(), table.files(plan.partition())))
                        .orElseGet(
                                () -> manifest.countsRows() ? rowsAppended(plan, before) : ListedPartition.UNCOUNTED));
    }

    /** But for compactions, an append removes all of a partition's files or none. */
    private long rowsAppended(PartitionPlan plan, @Nullable ListedPartition before) {
        Set<Location> removed = plan.removed().stream().map(DataFile::location).collect(Collectors.toSet());
        boolean keepsFiles = before != null && !removed.containsAll(Lists.map(before.files(), DataFile::location));
        return (before != null && keepsFiles ? before.rows() : 0)
                + plan.added().stream()
                        .filter(file -> !keepsFiles || !file.isCompaction())
                        .mapToLong(file -> pending.written(file).rows())
                        .sum();
    }

    /** What was just read comes first, since noted bounds never shrink. */
    private @Nullable KeyBounds boundsOf(ListedPartition partition) {
        return seen == null
                ? partition.bounds()
                : seen.inFiles(partition.files()).orElse(partition.bounds());
    }

    private @Nullable KeyBounds boundsAfter(PartitionPlan plan, @Nullable ListedPartition before) {
        KeyBounds old = before == null ? KeyBounds.EMPTY : boundsOf(before);
        return seen == null || old == null
                ? null
                : old.and(seen.inNewRows(plan.partition().values()));
    }
}
