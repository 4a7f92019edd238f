package forager.warehouse.write;

import forager.core.Cancellation;
import forager.core.batch.Batch;
import forager.core.batch.Vector;
import forager.core.commit.DataFile;
import forager.core.table.Location;
import forager.core.type.Column;
import forager.core.value.BadValue;
import forager.formats.FileFormat;
import forager.formats.LiveRows;
import forager.warehouse.Workers;
import forager.warehouse.WriteSpec;
import forager.warehouse.match.MergeMatcher;
import forager.warehouse.staging.RowOrder;
import forager.warehouse.staging.SortingWriter;
import forager.warehouse.staging.StagingSink;
import forager.warehouse.staging.StagingTable;
import forager.warehouse.upkeep.LosslessCheck;
import forager.warehouse.upkeep.UpkeepPlan;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes files from staged and stored rows. Each thread writes one file at a time, whatever their number. */
public final class ClusteredFileWriter {
    /**
     * What stays of old files, followed by staged rows. It may have neither.
     *
     * @param target the staged rows' target, which {@code staged} is a piece of
     * @param output how to write the file, if not as the write's others
     */
    public record Content(
            Location path,
            List<DataFile> old,
            int target,
            StagingTable.@Nullable Piece staged,
            UpkeepPlan.@Nullable Output output) {
        public Content(Location path, List<DataFile> old, int target, StagingTable.@Nullable Piece staged) {
            this(path, old, target, staged, null);
        }
    }

    private final WriteSpec spec;
    private final StagingSink sink;
    private final MergeMatcher matcher;
    private final Workers workers;
    private final Cancellation cancellation;
    private final UpkeepPlan.Output usual;
    private final AtomicInteger planned = new AtomicInteger();
    private final AtomicInteger written = new AtomicInteger();

    public ClusteredFileWriter(
            WriteSpec spec, StagingSink sink, MergeMatcher matcher, Workers workers, Cancellation cancellation) {
        this.spec = spec;
        this.sink = sink;
        this.matcher = matcher;
        this.workers = workers;
        this.cancellation = cancellation;
        usual = new UpkeepPlan.Output(sink.format, spec.sortBy(), /* checksValues= */ false);
        // Refuses a column that cannot be sorted by, before any row is read.
        new RowOrder(spec.table().columns(), spec.sortBy());
    }

    /** @param erased columns that become NULL in the rows of old files */
    public void write(List<Content> files, Set<String> erased) throws IOException {
        planned.addAndGet(files.size());
        // The largest first, so that no thread is left alone with one at the end.
        List<Content> queue = files.stream()
                .sorted(Comparator.comparingLong(file -> -sink.staging.bytes(file.target())))
                .toList();
        workers.forEachThenWait(queue, file -> {
            Closeable forcing = write(file, erased, file.path());
            written.incrementAndGet();
            return forcing;
        });
    }

    int filesPlanned() {
        return planned.get();
    }

    int filesWritten() {
        return written.get();
    }

    /** Returns what is left to close: see {@link FileFormat.Writer#seal}. */
    private Closeable write(Content file, Set<String> erased, Location to) throws IOException {
        long memory = spec.resources().memoryPerThread() / 2;
        UpkeepPlan.Output output = Objects.requireNonNullElse(file.output(), usual);
        FileFormat.Writer out = output.format().create(to, memory);
        if (!output.sortBy().isEmpty()) {
            List<Column> columns = spec.table().columns();
            out = new SortingWriter(
                    out,
                    columns,
                    new RowOrder(columns, output.sortBy()),
                    memory,
                    spec.resources().scratch());
        }
        try {
            copy(file, erased, out);
            return out.seal();
        } catch (IOException | RuntimeException | Error e) {
            try (Closeable unused = out) {
                throw e;
            }
        }
    }

    private void copy(Content file, Set<String> erased, FileFormat.Writer out) throws IOException {
        cancellation.check();
        for (DataFile old : file.old()) {
            int[] columns = IntStream.range(0, spec.table().columns().size()).toArray();
            copy(
                    LiveRows.open(sink.format, spec.table(), old, columns, null),
                    matcher.outdatedIn(old),
                    0,
                    batch -> out.write(checked(without(erased, batch), file)));
        }
        StagingTable.Piece staged = file.staged();
        if (staged != null) {
            copy(sink.staging.read(staged), matcher.unchanged.of(file.target()), staged.firstRow(), out::write);
        }
    }

    private static Batch checked(Batch batch, Content file) throws IOException {
        UpkeepPlan.Output output = file.output();
        try {
            if (output != null && output.checksValues()) {
                LosslessCheck.checkValues(batch, output.format());
            }
            return batch;
        } catch (BadValue e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private Batch without(Set<String> erased, Batch batch) {
        if (erased.isEmpty()) {
            return batch;
        }
        List<Vector> vectors = new ArrayList<>();
        for (Column column : spec.table().columns()) {
            Vector vector = erased.contains(column.name()) ? Vector.of(column.type()) : batch.vector(vectors.size());
            while (vector.size() < batch.size()) {
                vector.addNull();
            }
            vectors.add(vector);
        }
        return new Batch(vectors);
    }

    private void copy(FileFormat.Reader in, BitSet leftOut, long firstRow, Workers.Task<Batch> out) throws IOException {
        try (in) {
            Batch kept = Batch.of(spec.table().columns());
            for (Batch batch = in.next(); batch != null; firstRow += batch.size(), batch = in.next()) {
                cancellation.check();
                if (leftOut.isEmpty()) {
                    out.run(batch);
                    continue;
                }
                int first = Math.toIntExact(firstRow);
                int[] rows = IntStream.range(0, batch.size())
                        .filter(row -> !leftOut.get(first + row))
                        .toArray();
                kept.clear();
                kept.gather(batch, rows, 0, rows.length);
                if (rows.length > 0) {
                    out.run(kept);
                }
            }
        }
    }
}
