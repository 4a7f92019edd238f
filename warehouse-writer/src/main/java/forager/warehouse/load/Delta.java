package forager.warehouse.load;

import static java.util.Objects.requireNonNull;

import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.core.table.Location;
import forager.formats.FileFormat;
import forager.warehouse.layout.DataFile;
import forager.warehouse.match.Fingerprints;
import forager.warehouse.match.Join;
import forager.warehouse.match.Marks;
import forager.warehouse.staging.StagingTable;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the staged rows relate to the stored ones: which are there already, and which stored rows must go. */
final class Delta {
    /** Staged rows that the table has already. */
    final Marks unchanged = new Marks();
    /** Stored rows that are updated or deleted. */
    final Marks outdated = new Marks();

    private final LoadSpec spec;
    private final Scanner scanner;
    private final Intake intake;
    private final Map<Location, Segment> stored = new HashMap<>();
    private long[] storedRows = new long[0];
    private long deleted;

    Delta(LoadSpec spec, Scanner scanner, Intake intake) {
        this.spec = spec;
        this.scanner = scanner;
        this.intake = intake;
    }

    /** For an append that read some rows again: pairs each stored row with one equal staged row. */
    void findRepeats(List<DataFile> files, List<String> identity, FileFormat.@Nullable Floor floor) throws IOException {
        if (files.isEmpty() || intake.staging.rows() == 0) {
            return;
        }
        int[] columns = spec.positionsOf(identity);
        try (Join join = scanner.newJoin(intake.staging.rows(), Join.Pairing.ONE_TO_ONE, (old, staged) -> {
            if (staged != Join.NO_MATCH) {
                unchanged.add(staged);
            }
        })) {
            scanner.fingerprint(Segment.staged(intake), columns, place -> true, join::add);
            scanner.fingerprint(Segment.stored(spec.table(), files, floor), columns, place -> true, join::probe);
            join.finish();
        }
    }

    /** For a merge. With {@code sourceKeys}, the rows whose key is gone from the source are outdated too. */
    void findChanges(List<DataFile> files, @Nullable SourceKeys sourceKeys) throws IOException {
        List<Segment> segments = Segment.stored(spec.table(), files, null);
        segments.forEach(segment -> stored.put(files.get(segment.id()).location(), segment));
        storedRows = new long[files.size()];
        if (intake.rows() > 0 || spec.placement().onto() != null) {
            markSameKeys(intake.delivered.isEmpty() ? Segment.staged(intake) : Segment.delivered(intake), segments);
            keepEqualRows(segments.stream()
                    .filter(segment -> !outdated.of(segment.id()).isEmpty())
                    .toList());
        }
        if (sourceKeys != null && !files.isEmpty()) {
            markDeleted(segments, sourceKeys.fingerprints);
        }
    }

    long deleted() {
        return deleted;
    }

    /** The rows of a stored file that must go. */
    BitSet outdatedIn(DataFile file) {
        Segment segment = stored.get(file.location());
        return outdated.of(segment == null ? -1 : segment.id());
    }

    /** The rows of a stored file that stay. Known for every file once any row is outdated. */
    long rowsLeftIn(DataFile file) {
        return storedRows[requireNonNull(stored.get(file.location())).id()]
                - outdatedIn(file).cardinality();
    }

    private void markSameKeys(List<Segment> incoming, List<Segment> segments) throws IOException {
        int[] key = spec.positionsOf(spec.key());
        Join.Outcome outcome = new Join.Outcome() {
            @Override
            public void probed(long old, long staged) {
                count(old);
                if (staged != Join.NO_MATCH) {
                    outdated.add(old);
                }
            }

            @Override
            public void repeated(long staged) {
                throw ForagerException.invalid(
                        "Two source rows for " + spec.table().name() + " have " + keyAt(incoming, staged, key)
                                + ", so a merge cannot tell which one counts. Set `key` to columns that identify a row.");
            }
        };
        try (Join join = scanner.newJoin(intake.rows(), Join.Pairing.ANY, outcome)) {
            scanner.fingerprint(incoming, key, place -> true, join::add);
            scanner.fingerprint(segments, key, place -> true, join::probe);
            join.finish();
        }
    }

    /** A row that was read again but has not changed is no reason to rewrite its file. */
    private void keepEqualRows(List<Segment> touched) throws IOException {
        if (touched.isEmpty()) {
            return;
        }
        Marks equal = new Marks();
        try (Join join = scanner.newJoin(intake.staging.rows(), Join.Pairing.ONE_TO_ONE, (old, staged) -> {
            if (staged != Join.NO_MATCH) {
                equal.add(old);
                unchanged.add(staged);
            }
        })) {
            scanner.fingerprint(Segment.staged(intake), scanner.allColumns(), place -> true, join::add);
            scanner.fingerprint(touched, scanner.allColumns(), outdated::contains, join::probe);
            join.finish();
        }
        outdated.removeAll(equal);
    }

    private void markDeleted(List<Segment> segments, StagingTable keys) throws IOException {
        try (Join join = scanner.newJoin(keys.rows(), Join.Pairing.ANY, (old, source) -> {
                    count(old);
                    if (source == Join.NO_MATCH) {
                        outdated.add(old);
                        deleted++;
                    }
                });
                FileFormat.Reader reader = keys.read(0)) {
            for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                join.add(batch);
            }
            scanner.fingerprint(segments, spec.positionsOf(spec.key()), place -> true, join::probe);
            join.finish();
        }
    }

    private void count(long place) {
        int file = Fingerprints.owner(place);
        storedRows[file] = Math.max(storedRows[file], Fingerprints.row(place) + 1L);
    }

    private String keyAt(List<Segment> incoming, long place, int[] key) {
        Segment segment = incoming.stream()
                .filter(target -> target.id() == Fingerprints.owner(place))
                .findFirst()
                .orElseThrow();
        StringBuilder text = new StringBuilder();
        try {
            scanner.scan(segment, key, (batch, first) -> {
                if (place >= first && place < first + batch.size()) {
                    text.append(scanner.describe(batch, key, (int) (place - first)));
                }
            });
        } catch (IOException e) {
            throw intake.stagingFailure(e);
        }
        return text.toString();
    }
}
