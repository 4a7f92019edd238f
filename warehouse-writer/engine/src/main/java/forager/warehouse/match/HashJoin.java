package forager.warehouse.match;

import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.formats.FileFormat;
import forager.warehouse.staging.StagingTable;
import forager.warehouse.staging.StagingWriter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks stored rows up among source rows, by fingerprint. Add all source rows, then probe with the stored ones, then
 * finish. If the source does not fit in memory, both sides are spilled in shares that do. Safe for many threads.
 */
public final class HashJoin implements Closeable {
    public static final long NO_MATCH = -1;

    /** With 5% more than the mean, over 40 standard deviations of a share's size. */
    private static final int SLACK = 10_000;

    private static final int ROWS_PREFETCHED = 256;

    /** Called by one thread at a time. */
    public interface Outcome {
        /** Called once for each stored row. {@code source} may be {@link #NO_MATCH}. */
        void probed(long stored, long source);

        /** Called for a source row whose fingerprint came before. */
        default void repeated(long source) {}

        /** In place of that, for {@link Pairing#LATEST}. */
        default void superseded(long earlier, long later) {}
    }

    public enum Pairing {
        /** A source row matches one stored row at most, so that equal rows are counted. */
        ONE_TO_ONE,
        ANY,
        /** Of the source rows with one fingerprint, the one that was added last matches. */
        LATEST
    }

    private final Pairing pairing;
    private final Outcome outcome;
    private final int shares;
    private final long mostPerShare;
    private final @Nullable StagingTable spill;
    private final @Nullable StagingWriter spiller;
    private FingerprintTable table;

    public HashJoin(long sourceRows, Pairing pairing, long memory, Path scratch, Outcome outcome) throws IOException {
        this.pairing = pairing;
        this.outcome = outcome;
        shares = Math.toIntExact(sourceRows * FingerprintTable.BYTES_PER_ROW / memory + 1);
        // A frequent value puts all its rows into one share, but distinct ones spread evenly. Only those need room,
        // unless rows are counted.
        mostPerShare = pairing != Pairing.ONE_TO_ONE ? sourceRows / shares * 21 / 20 + SLACK : Long.MAX_VALUE;
        spill = shares == 1 ? null : new StagingTable(scratch, Fingerprints.COLUMNS);
        spiller = spill == null ? null : new StagingWriter(spill);
        table = new FingerprintTable(shares == 1 ? sourceRows : 0);
    }

    public synchronized void add(Batch fingerprints) throws IOException {
        if (spiller == null) {
            addNow(fingerprints);
        } else {
            spiller.write(fingerprints, sharesOf(fingerprints, 0));
        }
    }

    public synchronized void probe(Batch fingerprints) throws IOException {
        if (spiller == null) {
            probeNow(fingerprints);
        } else {
            spiller.write(fingerprints, sharesOf(fingerprints, shares));
        }
    }

    public synchronized void finish() throws IOException {
        for (int share = 0; spill != null && share < shares; share++) {
            table = new FingerprintTable(Math.min(spill.rows(share), mostPerShare));
            try (FileFormat.Reader source = spill.read(share);
                    FileFormat.Reader stored = spill.read(shares + share)) {
                for (Batch batch = source.next(); batch != null; batch = source.next()) {
                    addNow(batch);
                }
                for (Batch batch = stored.next(); batch != null; batch = stored.next()) {
                    probeNow(batch);
                }
            }
        }
    }

    private int[] sharesOf(Batch fingerprints, int first) {
        long[] highs = column(fingerprints, 0);
        return IntStream.range(0, fingerprints.size())
                .map(row -> first + Math.floorMod(highs[row], shares))
                .toArray();
    }

    private void addNow(Batch fingerprints) {
        long[] highs = column(fingerprints, 0);
        long[] lows = column(fingerprints, 1);
        long[] places = column(fingerprints, 2);
        for (int row = 0; row < fingerprints.size(); row++) {
            prefetch(lows, row, fingerprints.size());
            if (pairing == Pairing.LATEST) {
                long earlier = table.replace(highs[row], lows[row], places[row]);
                if (earlier != NO_MATCH) {
                    outcome.superseded(earlier, places[row]);
                }
            } else if (!table.add(highs[row], lows[row], places[row], pairing == Pairing.ONE_TO_ONE)) {
                outcome.repeated(places[row]);
            }
        }
    }

    private void probeNow(Batch fingerprints) {
        long[] highs = column(fingerprints, 0);
        long[] lows = column(fingerprints, 1);
        long[] places = column(fingerprints, 2);
        for (int row = 0; row < fingerprints.size(); row++) {
            prefetch(lows, row, fingerprints.size());
            outcome.probed(places[row], table.find(highs[row], lows[row], pairing == Pairing.ONE_TO_ONE));
        }
    }

    private void prefetch(long[] lows, int row, int rows) {
        if (row % ROWS_PREFETCHED == 0) {
            table.prefetch(lows, row, Math.min(rows, row + ROWS_PREFETCHED));
        }
    }

    private static long[] column(Batch fingerprints, int index) {
        return ((LongVector) fingerprints.vector(index)).values();
    }

    @Override
    public void close() throws IOException {
        if (spill != null) {
            spill.close();
        }
    }

    /** An outcome for those who care only about the rows that match. */
    public static Outcome onMatch(Outcome action) {
        return (stored, source) -> {
            if (source != NO_MATCH) {
                action.probed(stored, source);
            }
        };
    }
}
