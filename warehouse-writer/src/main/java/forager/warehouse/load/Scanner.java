package forager.warehouse.load;

import static java.util.stream.Collectors.joining;

import forager.core.Cancellation;
import forager.core.batch.Batch;
import forager.core.batch.Vector;
import forager.core.table.PartitionNames;
import forager.core.type.Column;
import forager.core.value.BadValue;
import forager.core.value.Values;
import forager.formats.FileFormat;
import forager.warehouse.match.Fingerprints;
import forager.warehouse.match.Join;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** Reads segments as whole rows, with their partition values as cells. Columns count as in {@link Table#allColumns}. */
final class Scanner {
    @FunctionalInterface
    interface Rows {
        void accept(Batch batch, long firstPlace) throws IOException;
    }

    @FunctionalInterface
    interface Prints {
        void accept(Batch fingerprints) throws IOException;
    }

    private final LoadSpec spec;
    private final Cancellation cancellation;

    Scanner(LoadSpec spec, Cancellation cancellation) {
        this.spec = spec;
        this.cancellation = cancellation;
    }

    int[] allColumns() {
        return IntStream.range(0, spec.table().allColumns().size()).toArray();
    }

    Join newJoin(long sourceRows, Join.Pairing pairing, Join.Outcome outcome) throws IOException {
        return new Join(
                sourceRows,
                pairing,
                spec.resources().memory() / 2,
                spec.resources().scratch(),
                outcome);
    }

    /** Fingerprints the rows whose place passes the filter, on several threads. */
    void fingerprint(List<Segment> segments, int[] columns, LongPredicate filter, Prints out) throws IOException {
        Workers.forEach(segments, spec.resources().parallelism(), segment -> {
            Fingerprints fingerprints = new Fingerprints();
            scan(segment, columns, (batch, firstPlace) -> out.accept(fingerprints.of(batch, firstPlace, filter)));
        });
    }

    void scan(Segment segment, int[] columns, Rows out) throws IOException {
        int dataWidth = spec.table().columns().size();
        int[] wanted =
                Arrays.stream(columns).filter(column -> column < dataWidth).toArray();
        Batch constants = Batch.of(spec.table().partitionColumns());
        long place = Fingerprints.place(segment.id(), 0);
        try (FileFormat.Reader reader = segment.opener().open(wanted.length > 0 ? wanted : new int[] {0})) {
            for (Batch data = reader.next(); data != null; data = reader.next()) {
                cancellation.check();
                List<Vector> vectors = new ArrayList<>();
                int next = 0;
                for (int column : columns) {
                    vectors.add(
                            column < dataWidth
                                    ? data.vector(next++)
                                    : constant(segment, column - dataWidth, constants, data.size()));
                }
                out.accept(new Batch(vectors), place);
                place += data.size();
            }
        }
    }

    /** Spells one row's cells, as in {@code id=7, line=2}. */
    String describe(Batch batch, int[] columns, int row) {
        List<Column> all = spec.table().allColumns();
        return IntStream.range(0, columns.length)
                .mapToObj(i -> all.get(columns[i]).name() + "="
                        + Values.describe(all.get(columns[i]).type(), batch.vector(i), row))
                .collect(joining(", "));
    }

    private Vector constant(Segment segment, int level, Batch constants, int rows) {
        Vector vector = constants.vector(level);
        if (vector.size() == 0) {
            try {
                PartitionNames.addCell(
                        spec.table().partitionColumns().get(level).type(),
                        segment.partition().get(level),
                        vector);
            } catch (BadValue e) {
                // As Hive reads a folder name that does not fit the column.
                vector.addNull();
            }
        }
        vector.truncate(rows);
        while (vector.size() < rows) {
            vector.add(vector, 0);
        }
        return vector;
    }
}
