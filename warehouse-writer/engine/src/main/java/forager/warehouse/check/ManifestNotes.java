package forager.warehouse.check;

import forager.core.commit.CommitMetadata;
import forager.core.commit.PartitionPlan;
import forager.core.commit.PendingCommit;
import forager.core.commit.TableMetadata;
import forager.core.commit.TableSnapshot;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.warehouse.BaseSnapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a commit saves so that the {@linkplain FileManifest manifests} of a table's cursors stay true, if it is not their own load. */
public final class ManifestNotes {
    /** A key is the name of a cursor, which ends in a line break, and then that of a partition. */
    static final String TOPIC = "files";

    /** In place of an entry: a statement or another job has removed rows on purpose. */
    private static final String WAIVED = "waived";

    private ManifestNotes() {}

    static String partitionIn(String key) {
        return key.substring(key.indexOf('\n') + 1);
    }

    static String ownerIn(String key) {
        return key.substring(0, key.indexOf('\n') + 1);
    }

    /** Tells every cursor of a table that these partitions lose rows on purpose. In an earlier layout, that may be any partition. */
    public static CommitMetadata waive(TableMetadata saved, Table table, Collection<Partition> partitions) {
        if (partitions.isEmpty()) {
            return CommitMetadata.NONE;
        }
        Set<String> paths = partitions.stream().map(table::nameOf).collect(Collectors.toSet());
        Set<String> outdated = NotedLayout.outdated(saved, table);
        return new CommitMetadata(saved.topic(TOPIC).keySet().stream()
                .filter(key -> paths.contains(partitionIn(key)) || outdated.contains(ownerIn(key)))
                .map(key -> new CommitMetadata.Note(TOPIC, key, WAIVED))
                .toList());
    }

    /** Has every cursor count the rows anew, which settles a hidden rollback and rows missing from an earlier layout too. */
    public static CommitMetadata settle(TableMetadata saved) {
        Map<String, String> entries = new HashMap<>(saved.topic(TOPIC));
        entries.values().removeIf(entry -> ListedPartition.rowsIn(entry) == ListedPartition.UNCOUNTED);
        entries.replaceAll((key, entry) -> entry.substring(0, entry.indexOf(' ') + 1) + ListedPartition.UNCOUNTED);
        return CommitMetadata.removing(
                        TableMetadata.AHEAD, saved.topic(TableMetadata.AHEAD).keySet())
                .and(CommitMetadata.of(TOPIC, entries));
    }

    /** For a commit that writes the same rows anew into other partitions. The old names may spell values that are now hidden. */
    public static CommitMetadata acrossRepartition(TableMetadata saved) {
        return keepingOnly(saved, Set.of()).and(NotedLayout.totals(saved));
    }

    /** Forgets every partition but those of these names. */
    public static CommitMetadata keepingOnly(TableMetadata saved, Set<String> partitions) {
        return CommitMetadata.removing(
                TOPIC,
                saved.topic(TOPIC).keySet().stream()
                        .filter(key -> !partitions.contains(partitionIn(key)))
                        .collect(Collectors.toSet()));
    }

    /** For a commit that only compacts: every cursor that was good for the old files is good for the new ones. */
    public static CommitMetadata acrossCompaction(BaseSnapshot base, PendingCommit pending) {
        return CommitMetadata.of(TOPIC, followed(base, pending));
    }

    /**
     * For a commit that writes the same rows anew, in place of {@link #waive}. The counts stay, so a loss is still noticed.
     *
     * @param whole whether the rows are then just what their source would give. If not, a merge reads it again
     */
    public static CommitMetadata acrossRewrite(BaseSnapshot base, PendingCommit pending, boolean whole) {
        Map<String, String> entries = new HashMap<>(base.metadata().topic(TOPIC));
        entries.putAll(whole ? followed(base, pending) : Map.of());
        // The bounds may be values that a new mask hides.
        entries.replaceAll((key, entry) -> NotedBounds.without(entry));
        return CommitMetadata.of(TOPIC, entries);
    }

    /** The entries that have the files before a commit, as they are for the files after it. */
    private static Map<String, String> followed(BaseSnapshot base, PendingCommit pending) {
        Map<String, PartitionPlan> plans = pending.plan().partitions().stream()
                .collect(Collectors.toMap(plan -> base.table().nameOf(plan.partition()), plan -> plan));
        Map<String, String> entries = new HashMap<>();
        base.metadata().topic(TOPIC).forEach((key, entry) -> {
            PartitionPlan plan = plans.get(partitionIn(key));
            if (plan != null) {
                String signature = Signatures.of(plan.partition(), plan.before());
                if (entry.startsWith(signature)) {
                    entries.put(
                            key, Signatures.after(plan.before(), plan, pending) + entry.substring(signature.length()));
                }
            }
        });
        return entries;
    }

    /**
     * For a commit that moves rows to other partitions. It counts them there, so that a later loss shows, and marks each cursor's
     * earlier losses, which the counts would no longer show.
     */
    public static CommitMetadata acrossMove(BaseSnapshot base, PendingCommit pending, TableSnapshot after) {
        Map<String, String> marks = new HashMap<>();
        Map<String, @Nullable String> entries = new HashMap<>();
        Set<String> counting = NotedLayout.current(base.metadata(), base.table());
        for (FileManifest manifest : FileManifest.ofEveryCursor(base)) {
            marks.putAll(manifest.markOfLosses());
            if (counting.contains(manifest.owner)) {
                manifest.absentKeys.stream()
                        .filter(FileManifest::hasUnknownLevel)
                        .forEach(key -> entries.put(key, null));
                for (PartitionPlan plan : pending.plan().partitions()) {
                    long rows = manifest.count(plan.partition(), after.files(plan.partition()));
                    entries.put(
                            manifest.keyOf(plan.partition()), rows == 0 ? null : ListedPartition.ofUnknownFiles(rows));
                }
            }
        }
        return CommitMetadata.of(TableMetadata.AHEAD, marks).and(CommitMetadata.of(TOPIC, entries));
    }
}
