package forager.connectors.jdbc.export;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.type.Column;
import forager.core.value.BadValue;
import forager.core.value.Values;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends many rows at once, and spells the next while the server works on them. It finds the one row that the server refuses or
 * would change by halving them.
 */
public abstract class RowSender {
    /** @param column its place among the exported ones, or -1 if no one column is at fault */
    public record Refusal(int column, String reason) {}

    /** Writes some rows exactly, or none of them. Attempts run one at a time, but not all on one thread. */
    @FunctionalInterface
    public interface Attempt {
        @Nullable
        Refusal run() throws SQLException;
    }

    private final ExportedColumns<?> columns;
    private final List<Column> input;
    private final CellSpeller[] spellers;

    /** For each column, whether rows are found by it. */
    private final boolean[] findsRows;

    private final Consumer<BadRow> rejects;
    private final long[] rounded;
    private Chunk open;

    /** The chunk before, which takes the next rows once the server is done with it. */
    private Chunk previous;

    private @Nullable InFlight inFlight;

    /** @param delimiter what {@link SpelledRows#text} has between cells */
    protected RowSender(
            ExportedColumns<?> columns,
            List<Column> input,
            List<? extends CellSpeller> spellers,
            char delimiter,
            Consumer<BadRow> rejects) {
        this.columns = columns;
        this.input = input;
        this.spellers = spellers.toArray(CellSpeller[]::new);
        findsRows = new boolean[columns.size()];
        columns.key().forEach(column -> findsRows[column] = columns.changesRows());
        this.rejects = rejects;
        rounded = new long[columns.size()];
        open = new Chunk(input, delimiter);
        previous = new Chunk(input, delimiter);
    }

    /** Whether so many rows, of so many bytes, are enough to send. */
    protected abstract boolean isFull(int rows, long bytes);

    /** Runs beside the attempt before, so it must not use the connection. */
    protected abstract Attempt prepare(SpelledRows rows);

    /** The rows that were inserted or found by their key. */
    protected abstract long written();

    /** The values of a column that were rounded, in rows that were not set aside. */
    long rounded(int column) {
        return rounded[column];
    }

    /** For values that the server has rounded. */
    protected final void addRounded(int column, long count) {
        rounded[column] += count;
    }

    /** The rows may wait for later ones, until {@link #flush}. */
    void write(Batch batch, RowSink.Origin origin) throws SQLException {
        RowSink.Origin kept = origin.kept(batch.size());
        int from = 0;
        for (int row = 0; row < batch.size(); row++) {
            Refusal refusal = spell(batch, row);
            if (refusal != null) {
                open.keep(batch, from, row, kept);
                from = row + 1;
                // A bad row in the statement before comes first.
                settle();
                reject(batch, row, new Place(kept, row), refusal);
            } else if (isFull(open.rows.size(), open.rows.text().size())) {
                open.keep(batch, from, row + 1, kept);
                from = row + 1;
                dispatch();
            }
        }
        open.keep(batch, from, batch.size(), kept);
    }

    void flush() throws SQLException {
        dispatch();
        settle();
    }

    /** Whether the server has yet to answer, which takes long if the rows wait for a lock. */
    boolean isBusy() {
        return inFlight != null && !inFlight.outcome.isDone();
    }

    /** After the connection is cut: waits until no other thread uses it. */
    void abandon() {
        if (inFlight != null) {
            inFlight.outcome.exceptionally(ignored -> null).join();
        }
    }

    /** Adds the row's line to the open chunk, unless it is refused. */
    private @Nullable Refusal spell(Batch batch, int row) {
        SpelledRows rows = open.rows;
        int before = rows.size();
        for (int i = 0; i < spellers.length; i++) {
            try {
                if (findsRows[i] && batch.vector(i).isNull(row)) {
                    throw new BadValue("a NULL key finds no row");
                }
                spellers[i].spell(batch.vector(i), row, rows.text());
            } catch (BadValue e) {
                rows.truncate(before);
                open.roundedCells.clear(before * spellers.length, Integer.MAX_VALUE);
                return new Refusal(i, e.getMessage());
            }
            rows.endCell(i);
            if (spellers[i].wasRounded()) {
                open.roundedCells.set(before * spellers.length + i);
            }
        }
        return null;
    }

    private void dispatch() throws SQLException {
        if (open.rows.size() == 0) {
            return;
        }
        Attempt attempt = prepare(open.rows);
        settle();
        CompletableFuture<@Nullable Refusal> outcome = new CompletableFuture<>();
        new Thread(() -> run(attempt, outcome), "forager-export").start();
        inFlight = new InFlight(open, outcome);
        open = previous;
        open.clear();
        previous = inFlight.chunk;
    }

    private static void run(Attempt attempt, CompletableFuture<@Nullable Refusal> outcome) {
        try {
            outcome.complete(attempt.run());
        } catch (SQLException | RuntimeException | Error e) {
            outcome.completeExceptionally(e);
        }
    }

    /** Waits for the server's answer. A stop cuts the connection, and so ends the wait. */
    private void settle() throws SQLException {
        InFlight sent = inFlight;
        inFlight = null;
        if (sent == null) {
            return;
        }
        Refusal refusal;
        try {
            refusal = sent.outcome.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof SQLException failure) {
                throw failure;
            } else if (e.getCause() instanceof Error failure) {
                throw failure;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
        conclude(sent.chunk, 0, sent.chunk.rows.size(), refusal);
    }

    private void conclude(Chunk chunk, int from, int to, @Nullable Refusal refusal) throws SQLException {
        if (refusal == null) {
            chunk.roundedCells.get(from * rounded.length, to * rounded.length).stream()
                    .forEach(cell -> rounded[cell % rounded.length]++);
        } else if (to - from == 1) {
            reject(chunk.values, from, chunk.placeOf(from), refusal);
        } else {
            resend(chunk, from, (from + to) / 2);
            resend(chunk, (from + to) / 2, to);
        }
    }

    private void resend(Chunk chunk, int from, int to) throws SQLException {
        conclude(chunk, from, to, prepare(chunk.rows.slice(from, to)).run());
    }

    private void reject(Batch batch, int row, Place place, Refusal refusal) {
        IntFunction<String> cell = column -> Values.describe(input.get(column).type(), batch.vector(column), row);
        String key = columns.key().stream()
                .map(i -> columns.get(i).name() + "=" + BadRow.shortened(cell.apply(i)))
                .collect(joining(", "));
        String where = place.origin.key(place.row);
        int column = refusal.column();
        rejects.accept(new BadRow(
                place.origin.source(),
                key.isEmpty() || key.equalsIgnoreCase(where) ? where : where + " (" + key + ")",
                column < 0 ? "" : columns.get(column).name(),
                column < 0
                        ? IntStream.range(0, columns.size())
                                .mapToObj(cell)
                                .map(BadRow::shortened)
                                .collect(joining(", "))
                        : cell.apply(column),
                refusal.reason()));
    }

    /** Where a row is in the input. */
    private record Place(RowSink.Origin origin, int row) {}

    /** The rows of one statement. It outlives their batches, so it keeps what a message about a bad row needs. */
    private static final class Chunk {
        final SpelledRows rows;
        final Batch values;

        /** The places of the rows that begin a run of neighbours in one batch. */
        final TreeMap<Integer, Place> runs = new TreeMap<>();

        /** A bit for each cell, row by row. */
        final BitSet roundedCells = new BitSet();

        Chunk(List<Column> input, char delimiter) {
            rows = new SpelledRows(input.size(), delimiter);
            values = Batch.of(input);
        }

        void keep(Batch batch, int from, int to, RowSink.Origin origin) {
            runs.put(values.size(), new Place(origin, from));
            values.addRange(batch, from, to);
        }

        Place placeOf(int row) {
            Map.Entry<Integer, Place> run = requireNonNull(runs.floorEntry(row));
            return new Place(run.getValue().origin, run.getValue().row + row - run.getKey());
        }

        void clear() {
            rows.truncate(0);
            values.clear();
            runs.clear();
            roundedCells.clear();
        }
    }

    /** A chunk that the server is working on. */
    private record InFlight(Chunk chunk, CompletableFuture<@Nullable Refusal> outcome) {}
}
