package forager.warehouse.upkeep;

import forager.core.Cancellation;
import forager.core.commit.DataFile;
import forager.core.commit.RowChanges;
import forager.core.commit.TableCommit;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.formats.FileFormat;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.Upkeep;
import forager.warehouse.Workers;
import forager.warehouse.WriteSpec;
import forager.warehouse.check.Ownership;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Decides, for one write to a table of any format, which partitions go and which small files are combined. */
public final class UpkeepPlanner {
    private record Bucket(Partition partition, int number, List<DataFile> files) {}

    private final WriteSpec spec;
    private final Table table;
    private final TableCommit commit;
    private final BaseSnapshot base;
    private final LosslessCheck check;
    private final Workers workers;
    private final Cancellation cancellation;
    private final FileStyles styles;
    private final boolean onRequest;
    private final Map<FormatOptions, FileFormat> formats = new ConcurrentHashMap<>();
    private final List<String> notices = new ArrayList<>();

    public UpkeepPlanner(
            WriteSpec spec,
            TableCommit commit,
            BaseSnapshot base,
            LosslessCheck check,
            Workers workers,
            Cancellation cancellation) {
        this.check = check;
        this.spec = spec;
        this.commit = commit;
        this.base = base;
        this.workers = workers;
        this.cancellation = cancellation;
        table = spec.table();
        styles = new FileStyles(spec, base.metadata());
        onRequest = spec.upkeep().compacts() == Upkeep.Compacts.ALL;
    }

    /**
     * @param format writes the new rows
     * @param growing the values of the partitions that get rows
     * @param rewritten the partitions whose files are all written anew
     * @param losesRows whether the write takes rows out of a file
     */
    public UpkeepPlan plan(
            FileFormat format, Set<List<String>> growing, List<Partition> rewritten, Predicate<DataFile> losesRows)
            throws IOException {
        formats.put(spec.format(), format);
        Set<Partition> whole = Set.copyOf(rewritten);
        List<Partition> partitions = !compacts()
                ? List.of()
                : base.underStaticValues().stream()
                        .filter(partition ->
                                (onRequest || growing.contains(partition.values())) && !whole.contains(partition))
                        .toList();
        List<Bucket> crowded = crowded(partitions, losesRows);
        UnfitFiles unfit = new UnfitFiles(
                table,
                base.metadata(),
                crowded.stream().map(Bucket::partition).distinct().toList());
        Map<RowChanges.Compaction, UpkeepPlan.Output> compactions =
                crowded.isEmpty() ? Map.of() : compactions(crowded, unfit);
        List<Partition> expired = expired();
        return new UpkeepPlan(
                styles.own().extension(table, format),
                compactions,
                expired,
                notices,
                styles.notes().and(unfit.notes()));
    }

    private boolean compacts() {
        return spec.upkeep().compacts() != Upkeep.Compacts.NEVER
                && spec.mode() != WriteMode.REPLACE
                && spec.mode() != WriteMode.REPLACE_PARTITIONS;
    }

    private List<Partition> expired() {
        Map<Partition, String> obstacles = commit.obstacles(base.expired());
        obstacles.forEach((partition, reason) ->
                notices.add(table.nameOf(partition) + " has expired, but was left as it is. " + reason));
        return base.expired().stream()
                .filter(partition -> !obstacles.containsKey(partition))
                .toList();
    }

    /** All buckets of the partitions that have one to compact, as far as sizes tell. */
    private List<Bucket> crowded(List<Partition> partitions, Predicate<DataFile> losesRows) {
        List<Bucket> crowded = new ArrayList<>();
        for (Partition partition : partitions) {
            cancellation.check();
            List<Bucket> buckets = commit.compactable(partition, onRequest).entrySet().stream()
                    .map(bucket -> new Bucket(
                            partition,
                            bucket.getKey(),
                            bucket.getValue().stream()
                                    .filter(losesRows.negate())
                                    .toList()))
                    .toList();
            if (buckets.stream().anyMatch(bucket -> !choose(bucket.files()).isEmpty())) {
                crowded.addAll(buckets);
            }
        }
        return crowded;
    }

    private List<List<DataFile>> choose(List<DataFile> files) {
        if (!onRequest) {
            return SizeTiers.due(files);
        }
        List<List<DataFile>> groups = new ArrayList<>(SizeTiers.all(files));
        Set<DataFile> taken = groups.stream().flatMap(List::stream).collect(Collectors.toSet());
        files.stream()
                .filter(file -> file.hasDeletes() && !taken.contains(file))
                .forEach(file -> groups.add(List.of(file)));
        return groups;
    }

    private Map<RowChanges.Compaction, UpkeepPlan.Output> compactions(List<Bucket> crowded, UnfitFiles unfit)
            throws IOException {
        Set<String> pinned = base.metadata().pinnedFiles();
        List<Bucket> chosen = new ArrayList<>();
        for (Bucket bucket : crowded) {
            choose(bucket.files().stream()
                            .filter(file ->
                                    !pinned.contains(file.location().qualified()) && (onRequest || !unfit.has(file)))
                            .toList())
                    .forEach(files -> chosen.add(new Bucket(bucket.partition(), bucket.number(), files)));
        }
        Map<Partition, String> obstacles = commit.obstacles(
                chosen.stream().map(Bucket::partition).distinct().toList());
        chosen.removeIf(bucket -> obstacles.containsKey(bucket.partition()));

        List<DataFile> refused = refused(chosen);
        refused.forEach(unfit::add);
        if (onRequest) {
            obstacles.values().forEach(reason -> notices.add("Some files were left as they are. " + reason));
        }
        if (!refused.isEmpty()) {
            notices.add(refused.get(0).location()
                    + (refused.size() > 1 ? " and " + (refused.size() - 1) + " more files were" : " was")
                    + " not compacted, since a copy might not hold all that is there.");
        }

        Set<DataFile> left = Set.copyOf(refused);
        Map<RowChanges.Compaction, UpkeepPlan.Output> compactions = new LinkedHashMap<>();
        for (Bucket bucket : chosen) {
            List<DataFile> files =
                    bucket.files().stream().filter(file -> !left.contains(file)).toList();
            FileStyles.Style style = styles.of(bucket.partition(), bucket.files());
            if (files.size() > 1 || files.stream().anyMatch(DataFile::hasDeletes)) {
                compactions.put(
                        new RowChanges.Compaction(
                                bucket.partition(), bucket.number(), files, style.extension(table, format(style))),
                        new UpkeepPlan.Output(format(style), style.sortBy(), check.hasPassedUnread()));
            }
        }
        return compactions;
    }

    private List<DataFile> refused(List<Bucket> chosen) throws IOException {
        record Trial(DataFile file, FileFormat format, boolean loaded) {}
        Map<Partition, Boolean> loaded = new HashMap<>();
        List<Trial> trials = new ArrayList<>();
        for (Bucket bucket : chosen) {
            FileFormat format = format(styles.of(bucket.partition(), bucket.files()));
            boolean own = loaded.computeIfAbsent(bucket.partition(), partition -> Ownership.isLoaded(base, partition));
            bucket.files().forEach(file -> trials.add(new Trial(file, format, own)));
        }
        Set<DataFile> allowed = ConcurrentHashMap.newKeySet();
        workers.forEach(trials, trial -> {
            if (check.allows(trial.file(), trial.format(), trial.loaded())) {
                allowed.add(trial.file());
            }
        });
        return trials.stream()
                .map(Trial::file)
                .filter(file -> !allowed.contains(file))
                .toList();
    }

    private FileFormat format(FileStyles.Style style) {
        return formats.computeIfAbsent(
                style.options(), options -> FileFormats.of(spec.storage(), table, table.storage(), options));
    }
}
