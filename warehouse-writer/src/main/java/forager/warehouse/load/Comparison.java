package forager.warehouse.load;

import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.batch.RowSink;
import forager.core.table.Partition;
import forager.core.table.PartitionNames;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.warehouse.layout.DataFile;
import forager.warehouse.match.Fingerprints;
import forager.warehouse.match.Join;
import forager.warehouse.match.Marks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compares a source with a table, by order-independent checksums. Feed {@link #sink}, then call {@link #compare}. */
public final class Comparison implements AutoCloseable {
    private static final int KEYS_SHOWN = 5;
    /** Keys are looked up in this many of the partitions that differ. */
    private static final int PARTITIONS_EXAMINED = 20;

    /** One side of one partition: its rows, a sum for each column, and last a sum over whole rows. */
    private final class Checksum {
        private final long[] sums = new long[columns.length + 1];
        private long rows;

        /** Adds nothing of a segment that cannot be read to its end. */
        void add(Segment segment) throws IOException {
            Checksum part = new Checksum();
            Fingerprints fingerprints = new Fingerprints();
            scanner.scan(segment, columns, (batch, place) -> {
                for (int i = 0; i < sums.length; i++) {
                    Batch cells = i < columns.length ? batch.select(new int[] {i}) : batch;
                    LongVector hashes = (LongVector)
                            fingerprints.of(cells, place, any -> true).vector(0);
                    part.sums[i] +=
                            Arrays.stream(hashes.values(), 0, batch.size()).sum();
                }
                part.rows += batch.size();
            });
            Arrays.setAll(sums, i -> sums[i] + part.sums[i]);
            rows += part.rows;
        }
    }

    private final LoadSpec spec;
    private final Intake intake;
    private final Scanner scanner;
    private final int[] columns;

    /** Only the columns that the source still has are compared. */
    public Comparison(LoadSpec spec, Cancellation cancellation) {
        this.spec = spec;
        intake = new Intake(spec, cancellation);
        scanner = new Scanner(spec, cancellation);
        List<Column> data = spec.table().columns();
        columns = IntStream.range(0, data.size())
                .filter(i -> Column.indexOf(spec.input(), data.get(i).name()) >= 0)
                .toArray();
    }

    public RowSink sink() {
        return intake;
    }

    public long rowsRead() {
        return intake.rowsRead();
    }

    public long badRows() {
        return intake.rejects.count();
    }

    /** @param acrossRunDates whether the source's rows are spread over the partitions of all run dates */
    public List<Difference> compare(List<Partition> partitions, boolean acrossRunDates) {
        try {
            Map<List<String>, List<Segment>> source =
                    Segment.staged(intake).stream().collect(Collectors.groupingBy(Segment::partition));
            Map<List<String>, List<DataFile>> stored = new HashMap<>();
            source.keySet().forEach(values -> stored.put(values, new ArrayList<>()));
            for (Partition partition : partitions) {
                List<String> values =
                        acrossRunDates ? intake.targets.onRunDate(partition.values()) : partition.values();
                if (intake.targets.covers(values)
                        && (spec.mode() != WriteMode.REPLACE_PARTITIONS || source.containsKey(values))) {
                    stored.computeIfAbsent(values, key -> new ArrayList<>()).addAll(spec.filesOf(partition));
                }
            }
            Queue<Difference> found = new ConcurrentLinkedQueue<>();
            Workers.forEach(
                    List.copyOf(stored.entrySet()),
                    spec.resources().parallelism(),
                    entry -> compare(
                                    entry.getKey(),
                                    source.getOrDefault(entry.getKey(), List.of()),
                                    entry.getValue(),
                                    found.size() < PARTITIONS_EXAMINED)
                            .ifPresent(found::add));
            return found.stream()
                    .sorted(Comparator.comparing(Difference::partition))
                    .toList();
        } catch (IOException e) {
            throw ForagerException.io("compare " + spec.table().name(), e);
        }
    }

    private Optional<Difference> compare(
            List<String> partition, List<Segment> source, List<DataFile> files, boolean withKeys) throws IOException {
        Checksum expected = new Checksum();
        for (Segment segment : source) {
            expected.add(segment);
        }
        Checksum actual = new Checksum();
        List<Segment> readable = new ArrayList<>();
        List<String> damaged = new ArrayList<>();
        for (Segment segment : Segment.stored(spec.table(), files, null)) {
            try {
                actual.add(segment);
                readable.add(segment);
            } catch (IOException e) {
                String file = files.get(segment.id()).location().toString();
                String reason = String.valueOf(e.getMessage());
                damaged.add(reason.contains(file) ? reason : file + ": " + reason);
            }
        }
        if (expected.rows == actual.rows && Arrays.equals(expected.sums, actual.sums) && damaged.isEmpty()) {
            return Optional.empty();
        }
        List<String> differing = new ArrayList<>();
        for (int i = 0; i < columns.length && expected.rows == actual.rows; i++) {
            if (expected.sums[i] != actual.sums[i]) {
                differing.add(spec.table().columns().get(columns[i]).name());
            }
        }
        List<String> changed = new ArrayList<>();
        List<String> missing = new ArrayList<>();
        List<String> extra = new ArrayList<>();
        if (withKeys) {
            findKeys(source, expected.rows, readable, changed, missing, extra);
        }
        String name = PartitionNames.path(spec.table().partitionColumns(), partition);
        return Optional.of(
                new Difference(name, expected.rows, actual.rows, differing, changed, missing, extra, damaged));
    }

    /** Pairs equal rows, then pairs what is left by key. One partition at a time, since a join may fill the memory. */
    private synchronized void findKeys(
            List<Segment> source,
            long sourceRows,
            List<Segment> stored,
            List<String> changed,
            List<String> missing,
            List<String> extra)
            throws IOException {
        Marks sourcePaired = new Marks();
        Marks storedPaired = new Marks();
        pair(source, sourceRows, stored, columns, sourcePaired, storedPaired, new Marks());
        Marks sameKey = new Marks();
        int[] key = spec.key().isEmpty() ? columns : spec.positionsOf(spec.key());
        pair(source, sourceRows, stored, key, sourcePaired, storedPaired, sameKey);
        collectKeys(source, key, sameKey::contains, changed);
        collectKeys(source, key, place -> !sourcePaired.contains(place), missing);
        collectKeys(stored, key, place -> !storedPaired.contains(place), extra);
    }

    private void pair(
            List<Segment> source,
            long sourceRows,
            List<Segment> stored,
            int[] by,
            Marks sourcePaired,
            Marks storedPaired,
            Marks newlyPaired)
            throws IOException {
        Marks newlyStored = new Marks();
        try (Join join = scanner.newJoin(sourceRows, Join.Pairing.ONE_TO_ONE, (old, staged) -> {
            if (staged != Join.NO_MATCH) {
                newlyStored.add(old);
                newlyPaired.add(staged);
            }
        })) {
            scanner.fingerprint(source, by, place -> !sourcePaired.contains(place), join::add);
            scanner.fingerprint(stored, by, place -> !storedPaired.contains(place), join::probe);
            join.finish();
        }
        sourcePaired.addAll(newlyPaired);
        storedPaired.addAll(newlyStored);
    }

    private void collectKeys(List<Segment> segments, int[] key, LongPredicate wanted, List<String> keys)
            throws IOException {
        for (int i = 0; i < segments.size() && keys.size() < KEYS_SHOWN; i++) {
            scanner.scan(segments.get(i), key, (batch, first) -> {
                for (int row = 0; row < batch.size() && keys.size() < KEYS_SHOWN; row++) {
                    if (wanted.test(first + row)) {
                        keys.add(scanner.describe(batch, key, row));
                    }
                }
            });
        }
    }

    @Override
    public void close() {
        try {
            intake.close();
        } catch (IOException e) {
            throw intake.stagingFailure(e);
        }
    }
}
