package forager.warehouse.check;

import static forager.warehouse.check.ListedPartition.UNCOUNTED;

import forager.core.ForagerException;
import forager.core.UnreadableFile;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.TableMetadata;
import forager.core.commit.TableSnapshot;
import forager.core.storage.Storage;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.formats.FileFormats;
import forager.formats.LiveRows;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.match.KeyBounds;
import forager.warehouse.match.KeyRanges;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The files that a table had when a cursor was saved. The cursor speaks for those files, so an increment first compares
 * them with what is there now. {@link ManifestUpdate} and {@link ManifestNotes} keep it up to date.
 */
public final class FileManifest {
    /** Ends the key of a mark for rows that were missing when the rest moved. Its value is the noted and the found count. */
    private static final String LOST = "lost";

    /**
     * How the partitions differ from the manifest.
     *
     * @param lost those that hold fewer rows, although nobody asked for that
     * @param mayBeRolledBack whether partitions are gone, and the table cannot show that they were dropped
     */
    public record Changes(boolean any, List<Loss> lost, boolean mayBeRolledBack) {}

    public record Loss(Partition partition, long rowsBefore, long rowsNow) {}

    final String owner;
    final WriteMode mode;
    final NotedBounds notedBounds;

    /** By the key of the entry. */
    final Map<String, ListedPartition> found;

    /** Of the noted partitions that were not found. */
    final List<String> absentKeys = new ArrayList<>();

    final Map<String, String> ofOtherCursors = new HashMap<>();
    final Map<String, String> marks;

    private final Storage storage;
    private final Table table;
    private final Map<String, String> notes;

    /** The keys of the found partitions whose entries must be written anew. */
    private final Set<String> outdated = new HashSet<>();

    /** The partitions whose files are not the noted ones. */
    private final List<Partition> unnoted = new ArrayList<>();

    private final Map<String, Loss> lost = new TreeMap<>();
    private final boolean mayBeRolledBack;
    private final boolean changed;

    /**
     * @param owner names the cursor, and ends in a line break
     * @param mode an append and a history table count rows, to tell lost ones from files that were only rewritten or added
     */
    public FileManifest(BaseSnapshot base, String owner, WriteMode mode) {
        this.owner = owner;
        this.mode = mode;
        storage = base.storage();
        table = base.table();
        notedBounds = countsRows() ? NotedBounds.NONE : NotedBounds.of(table, base.key());
        notes = base.metadata().unsorted(ManifestNotes.TOPIC);
        found = new LinkedHashMap<>(2 * notes.size());
        for (Partition partition : countsRows() ? base.ofAnyRunDate() : base.underStaticValues()) {
            look(partition, base.list(partition));
        }
        notes.forEach((key, entry) -> {
            if (!key.startsWith(owner)) {
                ofOtherCursors.put(key, entry);
            } else if (!found.containsKey(key)) {
                absentKeys.add(key);
            }
        });
        Set<String> expired = base.expired().stream().map(this::keyOf).collect(Collectors.toSet());
        List<String> missing =
                absentKeys.stream().filter(key -> !expired.contains(key)).toList();
        changed = !missing.isEmpty() || hasOtherRows(base);
        if (countsRows() && NotedLayout.outdated(base.metadata(), table).contains(owner)) {
            compareTotals(base);
        } else {
            noticeEmptiedLayout(missing);
            forgiveMoves(base, expired);
        }
        marks = countsRows() && table.hidesPartitions() && table.isPartitioned()
                ? base.metadata().find(TableMetadata.AHEAD, List.of(owner + LOST))
                : Map.of();
        marks.forEach((key, counts) -> lost.put(key, lossBeforeMove(counts.split(" ", -1))));
        // After a change of layout, the same rows are there in partitions with unknown levels.
        mayBeRolledBack = countsRows()
                && base.metadata().mayBeAhead(owner)
                && notedRows(missing) > rowsGained(partition -> !partition.isKnown());
    }

    /** Each counts rows. That of a merge has noted no counts, and so finds no loss. */
    static List<FileManifest> ofEveryCursor(BaseSnapshot base) {
        return base.metadata().topic(ManifestNotes.TOPIC).keySet().stream()
                .map(ManifestNotes::ownerIn)
                .distinct()
                .map(owner -> new FileManifest(base, owner, WriteMode.APPEND))
                .toList();
    }

    boolean countsRows() {
        return mode != WriteMode.MERGE;
    }

    private void look(Partition partition, List<DataFile> files) {
        String signature = Signatures.of(partition, files);
        String key = keyOf(partition);
        String noted = notes.getOrDefault(key, "");
        boolean same = noted.startsWith(signature);
        long before = ListedPartition.rowsIn(noted);
        long rows = !countsRows() ? UNCOUNTED : same && before != UNCOUNTED ? before : count(partition, files);
        KeyBounds bounds = same ? notedBounds.in(noted) : null;
        found.put(key, new ListedPartition(partition, files, signature, rows, bounds));
        if (!same) {
            unnoted.add(partition);
        }
        if (!same || rows != before || (bounds == null && NotedBounds.isIn(noted))) {
            outdated.add(key);
        }
        if (countsRows() && rows < before) {
            lost.put(key, new Loss(partition, before, rows));
        }
    }

    /** Whether the saved entry of a found partition says all that is known of it, and no more. */
    boolean isCurrent(String key) {
        return !outdated.contains(key);
    }

    public boolean knowsBounds() {
        return found.values().stream().anyMatch(entry -> entry.bounds() != null);
    }

    /** The partitions of a merge, but for those that have the noted files and whose keys lie apart from these. */
    public List<Partition> mayHold(KeyRanges.OfKey keys) {
        return found.values().stream()
                .filter(entry -> entry.bounds() == null || keys.meet(entry.bounds()))
                .map(ListedPartition::partition)
                .toList();
    }

    /** A partition with other files still has its rows if it had the noted files before some compactions. */
    private boolean hasOtherRows(BaseSnapshot base) {
        List<Partition> doubtful = new ArrayList<>(unnoted);
        // Counting tells an append all that it needs, so it is spared the older manifests.
        Optional<TableSnapshot> earlier =
                mode == WriteMode.APPEND ? Optional.empty() : base.snapshot().flatMap(TableSnapshot::beforeCompaction);
        while (!doubtful.isEmpty() && earlier.isPresent()) {
            TableSnapshot then = earlier.get();
            doubtful.removeIf(partition -> isNoted(partition, Signatures.of(partition, then.files(partition))));
            earlier = then.beforeCompaction();
        }
        return !doubtful.isEmpty();
    }

    private boolean isNoted(Partition partition, String signature) {
        return notes.getOrDefault(keyOf(partition), "").startsWith(signature);
    }

    private void compareTotals(BaseSnapshot base) {
        lost.clear();
        long before = NotedLayout.rowsOf(owner, notes);
        long now = found.values().stream().mapToLong(ListedPartition::rows).sum() + base.rowsExpired();
        // A write that replaces the table under other partitions is shown none of them.
        if (now < before && base.all().size() == base.registered().size()) {
            lost.put(owner + LOST, lossInEarlierLayout(before, now));
        }
    }

    CommitMetadata layoutNote() {
        return countsRows() ? NotedLayout.note(owner, table) : CommitMetadata.NONE;
    }

    /** Which files have unknown levels changes with the layout. Their rows are not lost if other partitions have gained as many. */
    private void forgiveMoves(BaseSnapshot base, Set<String> expired) {

        long missing = lost.values().stream()
                .filter(loss -> !loss.partition().isKnown())
                .mapToLong(loss -> loss.rowsBefore() - loss.rowsNow())
                .sum();
        if (missing > 0
                && missing <= rowsGained(partition -> true) + Math.max(0, base.rowsExpired() - notedRows(expired))) {
            accept(partition -> !partition.isKnown());
        }
    }

    /** Files with unknown levels are no partition that could be dropped. If all are gone, their rows have moved or are lost. */
    private void noticeEmptiedLayout(List<String> missing) {
        long rows =
                notedRows(missing.stream().filter(FileManifest::hasUnknownLevel).toList());
        if (countsRows() && rows > 0) {
            lost.put(owner + LOST, lossInEarlierLayout(rows, 0));
        }
    }

    static boolean hasUnknownLevel(String key) {
        return (key + "/").contains("=" + Partition.UNKNOWN + "/");
    }

    private long notedRows(Collection<String> keys) {
        return keys.stream().mapToLong(key -> Math.max(0, notedRows(key))).sum();
    }

    private long rowsGained(Predicate<Partition> among) {
        return found.values().stream()
                .filter(entry -> among.test(entry.partition()))
                .mapToLong(entry -> Math.max(0, entry.rows() - Math.max(0, notedRows(keyOf(entry.partition())))))
                .sum();
    }

    private long notedRows(String key) {
        return ListedPartition.rowsIn(notes.getOrDefault(key, ""));
    }

    long count(Partition partition, List<DataFile> files) {
        long rows = 0;
        for (DataFile file : files) {
            try {
                rows += LiveRows.count(FileFormats.of(storage, table, partition), file);
            } catch (UnreadableFile e) {
                // Its rows are as lost as if it were gone.
            } catch (IOException e) {
                throw ForagerException.io("read " + table.label(), e);
            }
        }
        return rows;
    }

    String keyOf(Partition partition) {
        return owner + table.nameOf(partition);
    }

    /** The note that keeps the losses known once the rows have moved to other partitions. Empty if there are none. */
    Map<String, String> markOfLosses() {
        return lost.isEmpty()
                ? Map.of()
                : Map.of(
                        owner + LOST,
                        lost.values().stream().mapToLong(Loss::rowsBefore).sum() + " "
                                + lost.values().stream()
                                        .mapToLong(Loss::rowsNow)
                                        .sum());
    }

    private Loss lossBeforeMove(String[] counts) {
        return lossInEarlierLayout(Long.parseLong(counts[0]), Long.parseLong(counts[1]));
    }

    private Loss lossInEarlierLayout(long before, long now) {
        return new Loss(
                Partition.in(table, Collections.nCopies(table.partitionColumns().size(), Partition.UNKNOWN)),
                before,
                now);
    }

    public Changes changes() {
        return new Changes(changed, List.copyOf(lost.values()), mayBeRolledBack);
    }

    /** The partitions that hold a row, if rows are counted. */
    public List<Partition> withRows() {
        return found.values().stream()
                .filter(entry -> entry.rows() > 0)
                .map(ListedPartition::partition)
                .toList();
    }

    /** The rows in each group of partitions, if rows are counted. */
    public Map<String, Long> rowsBy(Function<Partition, String> group) {
        return found.values().stream()
                .collect(Collectors.groupingBy(
                        entry -> group.apply(entry.partition()), Collectors.summingLong(ListedPartition::rows)));
    }

    /** Takes these partitions as they are. */
    public void accept(Predicate<Partition> among) {
        lost.values().removeIf(loss -> among.test(loss.partition()));
    }
}
