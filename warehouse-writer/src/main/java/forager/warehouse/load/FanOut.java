package forager.warehouse.load;

import forager.core.Cancellation;
import forager.core.batch.Batch;
import forager.core.table.Location;
import forager.formats.FileFormat;
import forager.formats.storage.Storage;
import forager.warehouse.layout.DataFile;
import forager.warehouse.staging.RowOrder;
import forager.warehouse.staging.SortingWriter;
import forager.warehouse.staging.StagingTable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Writes a load's files into the work folder. Each thread writes one file at a time, whatever their number. */
final class FanOut {
    /** A finished file in the work folder. */
    record Written(Location location, long size) {}

    private final LoadSpec spec;
    private final Intake intake;
    private final Delta delta;
    private final Cancellation cancellation;
    private final RowOrder order;
    private final Map<Location, Written> written = new ConcurrentHashMap<>();
    /** The rows of delivered files, which were counted where they were written. */
    private final Map<Location, Long> counted = new ConcurrentHashMap<>();

    private final AtomicInteger started = new AtomicInteger();

    FanOut(LoadSpec spec, Intake intake, Delta delta, Cancellation cancellation) {
        this.spec = spec;
        this.intake = intake;
        this.delta = delta;
        this.cancellation = cancellation;
        order = new RowOrder(spec.table().columns(), spec.sortBy());
    }

    void write(List<PartitionPlan.NewFile> files, Location workFolder) throws IOException {
        // The largest first, so that no thread is left alone with one at the end.
        List<PartitionPlan.NewFile> queue = files.stream()
                .sorted(Comparator.comparingLong(file -> -intake.staging.bytes(file.target())))
                .toList();
        Workers.forEach(queue, spec.resources().parallelism(), file -> {
            LotFile delivered = file.delivered();
            if (delivered != null) {
                written.put(file.location(), new Written(delivered.location(), delivered.size()));
                counted.put(delivered.location(), delivered.rows());
                return;
            }
            Location hidden = workFolder.resolve("new-" + started.getAndIncrement() + intake.format.extension());
            write(file, hidden);
            long size = Storage.of(hidden)
                    .entry(hidden)
                    .orElseThrow(() -> new NoSuchFileException(hidden.toString()))
                    .size();
            written.put(file.location(), new Written(hidden, size));
        });
    }

    /** Counts from the finished files' own bytes, as Hive would. */
    long countRows() throws IOException {
        LongAdder rows = new LongAdder();
        Workers.forEach(List.copyOf(written.values()), spec.resources().parallelism(), file -> {
            cancellation.check();
            Long known = counted.get(file.location());
            rows.add(known != null ? known : intake.format.countRows(file.location()));
        });
        return rows.sum();
    }

    /** The finished files so far, by the location that each is to get. */
    Map<Location, Written> written() {
        return written;
    }

    private void write(PartitionPlan.NewFile file, Location to) throws IOException {
        long memory = spec.resources().memoryPerThread() / 2;
        if (spec.sortBy().isEmpty()) {
            try (FileFormat.Writer out = intake.format.create(to, memory)) {
                copy(file, out);
            }
        } else {
            try (SortingWriter out = new SortingWriter(
                    intake.format.create(to, memory),
                    spec.table().columns(),
                    order,
                    memory,
                    spec.resources().scratch())) {
                copy(file, out);
                out.finish();
            }
        }
    }

    private void copy(PartitionPlan.NewFile file, FileFormat.Writer out) throws IOException {
        cancellation.check();
        DataFile old = file.old();
        if (old != null) {
            int[] columns = IntStream.range(0, spec.table().columns().size()).toArray();
            copy(intake.format.open(old.location(), columns, null), delta.outdatedIn(old), 0, out);
        }
        StagingTable.Piece staged = file.staged();
        if (staged != null) {
            copy(intake.staging.read(staged), delta.unchanged.of(file.target()), staged.firstRow(), out);
        }
    }

    private void copy(FileFormat.Reader in, BitSet leftOut, long firstRow, FileFormat.Writer out) throws IOException {
        try (in) {
            Batch kept = Batch.of(spec.table().columns());
            for (Batch batch = in.next(); batch != null; firstRow += batch.size(), batch = in.next()) {
                cancellation.check();
                if (leftOut.isEmpty()) {
                    out.write(batch);
                    continue;
                }
                int first = Math.toIntExact(firstRow);
                int[] rows = IntStream.range(0, batch.size())
                        .filter(row -> !leftOut.get(first + row))
                        .toArray();
                kept.clear();
                kept.gather(batch, rows, 0, rows.length);
                if (rows.length > 0) {
                    out.write(kept);
                }
            }
        }
    }
}
