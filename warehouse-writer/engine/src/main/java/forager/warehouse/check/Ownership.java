package forager.warehouse.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.FilePlan;
import forager.core.commit.PartitionPlan;
import forager.core.commit.PendingCommit;
import forager.core.commit.TableMetadata;
import forager.core.commit.TableSnapshot;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.Upkeep;
import forager.warehouse.WriteSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Remembers which pipeline wrote each partition, and with which files, so that another's data is noticed. */
public final class Ownership {
    private static final String TOPIC = "owner";

    /** Stands for partitions that are gone, and whose names were forgotten. */
    private static final String NAMELESS = "?";

    private final Table table;
    private final WriteSpec.Guards guards;
    private final FilePlan planned;
    private final boolean onlyCompacts;

    /** By partition: the pipeline that wrote it, and a digest of its files. */
    private final Map<String, String> known;

    /** The entries that another engine's compaction has outdated, as they are for its files. */
    private final Map<String, String> followed;

    public Ownership(WriteSpec spec, BaseSnapshot base, FilePlan planned) {
        TableMetadata saved = base.metadata();
        table = spec.table();
        guards = spec.guards();
        this.planned = planned;
        onlyCompacts = spec.upkeep().compacts() == Upkeep.Compacts.ALL;
        known = new HashMap<>(
                planned.replacesAll()
                        ? saved.topic(TOPIC)
                        : saved.find(
                                TOPIC,
                                planned.partitions().stream().map(this::key).toList()));
        followed = base.snapshot().map(this::followCompactions).orElse(Map.of());
        known.putAll(followed);
    }

    /**
     * A compaction changes no row, so its files belong to the pipeline whose files they replace. Reading earlier snapshots is slow, so
     * only the entries that could stop this write are followed past commits of other kinds.
     */
    private Map<String, String> followCompactions(TableSnapshot now) {
        Map<String, String> needed = guards.ownDataOnly() && table.hidesPartitions() ? known : Map.of();
        Map<String, String> saved =
                now.beforeCompaction().isEmpty() ? needed : now.metadata().topic(TOPIC);
        Function<Partition, String> name = now.table()::nameOf;
        Function<Partition, String> noteOf = partition -> saved.getOrDefault(name.apply(partition), "");
        List<Partition> doubtful = new ArrayList<>(saved.isEmpty() ? List.of() : now.partitions());
        doubtful.removeIf(partition ->
                noteOf.apply(partition).isEmpty() || noteOf.apply(partition).endsWith(digest(now, partition)));
        Map<String, String> followed = new HashMap<>();
        for (TableSnapshot later = now; !doubtful.isEmpty() && later.parent().isPresent(); ) {
            TableSnapshot earlier = later.parent().orElseThrow();
            boolean compacted = later.beforeCompaction().isPresent();
            for (Iterator<Partition> each = doubtful.iterator(); each.hasNext(); ) {
                Partition partition = each.next();
                String note = noteOf.apply(partition);
                if (!compacted
                        && !(needed.containsKey(name.apply(partition))
                                && digest(earlier, partition).equals(digest(later, partition)))) {
                    each.remove();
                } else if (note.endsWith(digest(earlier, partition))) {
                    followed.put(name.apply(partition), ownerIn(note) + " " + digest(now, partition));
                    each.remove();
                }
            }
            later = earlier;
        }
        return followed;
    }

    private static String digest(TableSnapshot snapshot, Partition partition) {
        return digest(snapshot.files(partition).stream());
    }

    private static String ownerIn(String note) {
        return note.substring(0, note.lastIndexOf(' '));
    }

    /** Throws if the plan touches files that another wrote, and the guards forbid that. */
    public void refuseForeign() {
        if (!guards.ownDataOnly()) {
            return;
        }
        for (PartitionPlan plan : planned.partitions()) {
            if (!plan.before().isEmpty() && !isOwn(plan)) {
                if (!table.location().contains(plan.partition().location())) {
                    throw foreign(plan.partition().location());
                }
                refuseForeign(plan.before());
            }
        }
        refuseForeign(planned.strays());
    }

    /** For files in the table's folder, which may lie there as an earlier layout had them. */
    private void refuseForeign(List<DataFile> files) {
        files.stream()
                .collect(Collectors.groupingBy(file -> table.hidesPartitions()
                        ? file.partition().location()
                        : file.location().parent()))
                .forEach((folder, held) -> {
                    if (!signature(held.stream())
                            .equals(known.get(table.location().pathTo(folder)))) {
                        throw foreign(folder);
                    }
                });
    }

    private ForagerException foreign(Location folder) {
        return ForagerException.invalid(
                table.name() + " holds data that this pipeline did not write, in " + folder
                        + ". A statement such as INSERT or RENAME TO PARTITION leaves such data too. Say what should happen to it: `mode: replace` deletes it, and `mode: append` keeps it.");
    }

    /** Whether a pipeline has written any of a table's partitions. */
    public static boolean isWriter(String pipeline, TableMetadata saved) {
        return saved.topic(TOPIC).values().stream().anyMatch(entry -> entry.startsWith(pipeline + " "));
    }

    /** Whether a partition has just the files that some pipeline left there. */
    public static boolean isLoaded(BaseSnapshot base, Partition partition) {
        String key = base.table().nameOf(partition);
        return base.metadata()
                .find(TOPIC, List.of(key))
                .getOrDefault(key, "")
                .endsWith(digest(base.filesOf(List.of(partition)).stream()));
    }

    /** Whether a partition that a pipeline wrote has been dropped or emptied. */
    public static boolean hasDroppedPartitions(BaseSnapshot base) {
        Set<String> written = new HashSet<>(base.metadata().topic(TOPIC).keySet());
        base.all().stream()
                .filter(partition -> base.hasFiles(List.of(partition)))
                .map(base.table()::nameOf)
                .forEach(written::remove);
        return !written.isEmpty();
    }

    /** Forgets the name of every partition but these. {@link #hasDroppedPartitions} still knows that there were others. */
    public static CommitMetadata keepingOnly(TableMetadata saved, Set<String> partitions) {
        Map<String, String> gone = new HashMap<>(saved.topic(TOPIC));
        gone.keySet().removeAll(partitions);
        return gone.isEmpty()
                ? CommitMetadata.NONE
                : CommitMetadata.removing(TOPIC, gone.keySet()).and(CommitMetadata.of(TOPIC, Map.of(NAMELESS, "")));
    }

    /** The notes that say who has written what, once the plan is committed. */
    public CommitMetadata after(PendingCommit pending) {
        return (planned.replacesAll()
                        ? CommitMetadata.removing(TOPIC, known.keySet())
                        : CommitMetadata.of(TOPIC, followed))
                .and(new CommitMetadata(planned.partitions().stream()
                        .map(plan -> noteAfter(plan, pending))
                        .toList()));
    }

    private CommitMetadata.Note noteAfter(PartitionPlan plan, PendingCommit pending) {
        List<DataFile> kept = plan.kept();
        boolean keepsRows = !kept.isEmpty()
                || plan.added().stream().anyMatch(file -> !file.old().isEmpty());
        String note = known.getOrDefault(key(plan), "");
        boolean staysWithOwner = onlyCompacts && note.endsWith(digest(plan.before().stream()));
        if (!staysWithOwner && (guards.owner() == null || plan.dropped() || (keepsRows && !isOwn(plan)))) {
            return new CommitMetadata.Note(TOPIC, key(plan), null);
        }
        Stream<DataFile> added = plan.added().stream()
                .map(file -> new DataFile(
                        plan.partition(), file.location(), pending.written(file).size()));
        String owner = staysWithOwner ? ownerIn(note) : guards.owner();
        return new CommitMetadata.Note(TOPIC, key(plan), owner + " " + digest(Stream.concat(kept.stream(), added)));
    }

    private boolean isOwn(PartitionPlan plan) {
        return signature(plan.before().stream()).equals(known.get(key(plan)));
    }

    private String key(PartitionPlan plan) {
        return table.nameOf(plan.partition());
    }

    private String signature(Stream<DataFile> files) {
        return guards.owner() + " " + digest(files);
    }

    private static String digest(Stream<DataFile> files) {
        String listing = files.map(file -> file.location().name() + " " + file.size())
                .sorted()
                .collect(joining("\n"));
        return UUID.nameUUIDFromBytes(listing.getBytes(UTF_8)).toString();
    }
}
