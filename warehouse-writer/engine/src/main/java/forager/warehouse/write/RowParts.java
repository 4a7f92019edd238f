package forager.warehouse.write;

import static java.util.Objects.requireNonNull;

import forager.core.Lists;
import forager.core.commit.DataFile;
import forager.core.commit.FilePlan;
import forager.core.commit.PartitionPlan;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.warehouse.shuffle.ShuffledFile;
import forager.warehouse.staging.StagingSink;
import forager.warehouse.staging.StagingTable;
import forager.warehouse.upkeep.LosslessCheck;
import forager.warehouse.upkeep.UpkeepPlan;
import forager.warehouse.upkeep.UpkeepPlanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A write's new rows, cut into the parts that each go into one file. */
public final class RowParts {
    /** Staged bytes for each file of a large unbucketed partition. Columnar files end up at about half of it. */
    public static final long BYTES_PER_FILE = 384L << 20;

    private final BatchWriter writer;
    private final StagingSink sink;
    private final int buckets;

    /** The number of each partition that has new rows. */
    private final Map<List<String>, Integer> numbers = new LinkedHashMap<>();

    /** By target. */
    private final Map<Integer, List<StagingTable.Piece>> pieces = new HashMap<>();

    RowParts(BatchWriter writer) throws IOException {
        this.writer = writer;
        sink = writer.sink;
        buckets = sink.targets.buckets();
        List<List<String>> partitions = sink.targets.partitions();
        List<Integer> staged = sink.staging.targets().stream()
                .filter(target -> !sink.targets.isExpired(target))
                .filter(target -> sink.staging.rows(target)
                        > writer.matcher.unchanged.of(target).cardinality())
                .toList();
        Stream.concat(staged.stream(), sink.delivered.keySet().stream())
                .forEach(target -> numbers.put(partitions.get(target / buckets), target / buckets));
        for (int target : staged) {
            pieces.put(
                    target,
                    sink.staging.pieces(
                            target,
                            writer.spec.table().bucketing() != null
                                            && !writer.spec.table().hidesPartitions()
                                    ? 1
                                    : fileCount(target)));
        }
    }

    /** Enough files to keep each at a sensible size, and then a number that the threads can share evenly. */
    private int fileCount(int target) {
        long bytes = sink.staging.bytes(target);
        int threads = writer.spec.resources().parallelism();
        int bySize = (int) (bytes / BYTES_PER_FILE + 1);
        if (numbers.size() >= threads) {
            return bySize;
        }
        int even = (bySize + threads - 1) / threads * threads;
        return (int) Math.max(bySize, Math.min(even, bytes / (BYTES_PER_FILE / 8)));
    }

    /** For {@link RowChanges#parts}. */
    Map<List<String>, List<Integer>> counts() {
        Map<List<String>, List<Integer>> counts = new LinkedHashMap<>();
        numbers.forEach((values, number) -> counts.put(
                values,
                IntStream.range(number * buckets, (number + 1) * buckets)
                        .mapToObj(target -> pieces.getOrDefault(target, List.of())
                                        .size()
                                + sink.delivered.getOrDefault(target, List.of()).size())
                        .toList()));
        return counts;
    }

    /** @param rewritten the partitions whose files are all written anew */
    UpkeepPlan upkeep(List<Partition> rewritten, LosslessCheck check) throws IOException {
        return new UpkeepPlanner(
                        writer.spec, writer.commit, writer.base, check, writer.scanner.workers(), writer.cancellation)
                .plan(
                        sink.format,
                        numbers.keySet(),
                        rewritten,
                        file -> !writer.matcher.outdatedIn(file).isEmpty());
    }

    /** Writes the planned files that no other process has delivered. Gives where each lies, by its final location. */
    Map<Location, Location> write(FilePlan plan, UpkeepPlan upkeep, Set<String> erased) throws IOException {
        Map<List<DataFile>, UpkeepPlan.Output> compacted = new HashMap<>();
        upkeep.compactions().forEach((compaction, output) -> compacted.put(compaction.files(), output));
        Map<Location, Location> paths = new HashMap<>();
        List<ClusteredFileWriter.Content> contents = new ArrayList<>();
        for (PartitionPlan.NewFile file : plan.newFiles()) {
            Integer number = numbers.get(file.partition());
            int target = number == null ? -1 : number * buckets + file.bucket();
            List<ShuffledFile> delivered = sink.delivered.getOrDefault(target, List.of());
            if (file.isCompaction()) {
                UpkeepPlan.Output output = requireNonNull(compacted.get(file.old()));
                Location path = writer.commit.stagingPath(file, output.format().extension());
                paths.put(file.location(), path);
                contents.add(new ClusteredFileWriter.Content(path, file.old(), -1, null, output));
            } else if (file.part() < delivered.size()) {
                paths.put(file.location(), delivered.get(file.part()).location());
            } else {
                Location path = writer.commit.stagingPath(file, sink.format.extension());
                List<StagingTable.Piece> staged = pieces.getOrDefault(target, List.of());
                paths.put(file.location(), path);
                contents.add(new ClusteredFileWriter.Content(
                        path, file.old(), target, file.part() < staged.size() ? staged.get(file.part()) : null));
            }
        }
        writer.fileWriter.write(contents, erased);
        // A compaction shows no row to more people than could read it before.
        writer.scanner
                .workers()
                .forEach(
                        contents.stream().filter(file -> file.output() != null).toList(),
                        file -> writer.spec
                                .storage()
                                .restrictLike(file.path(), Lists.map(file.old(), DataFile::location)));
        return paths;
    }
}
