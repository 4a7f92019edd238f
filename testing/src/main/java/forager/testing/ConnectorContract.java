package forager.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.source.Connector;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceConfig;
import forager.core.source.SourceContext;
import forager.core.source.SourceScan;
import forager.core.source.SourceSession;
import forager.core.source.SourceSnapshot;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What the engine relies on in every {@link Connector}. A connector's own test extends this class. */
public abstract class ConnectorContract {
    /** A row of a test's table, whose columns have these names. */
    public record Row(long id, @Nullable String name) {}

    public enum Capability {
        /** {@link SourceSession#tables}. */
        LISTS_TABLES,
        /** {@link SourceSession#snapshot} gives one moment. */
        SHARED_SNAPSHOT,
        /** The source has no moments, so {@link SourceSession#snapshot} only looks each table up. */
        NO_MOMENT
    }

    /** Enough for a source to read them in several splits and several batches. */
    private static final int MANY = 150_000;

    private static final List<Column> COLUMNS =
            List.of(new Column("id", HiveType.BIGINT), new Column("name", HiveType.STRING));

    protected abstract Connector connector();

    /** An address that the connector serves. */
    protected abstract String url();

    /** The pipeline's {@code source}, if the connector needs one. */
    protected abstract @Nullable SourceConfig source();

    protected abstract Set<Capability> capabilities();

    /** Names a table, which need not exist. */
    protected abstract SourceSpec spec(String table);

    /** Adds rows to a table, and first makes it if need be. Many rows should be stored so that they can be split. */
    protected abstract void add(String table, List<Row> rows);

    private SourceSession open() {
        return connector().open(new SourceContext(source(), 2, new Cancellation(), notice -> {}));
    }

    private static List<Row> rows(int count) {
        return LongStream.rangeClosed(1, count)
                .mapToObj(id -> new Row(id, "row " + id))
                .toList();
    }

    private static SourceScan scan(SourceTable table, List<Column> columns) {
        return table.open(ScanRequest.ofAll(columns, 2));
    }

    private SourceTable describe(SourceSession session, String table) {
        return session.describe(spec(table), SavedProgress.NONE);
    }

    /** Keeps each row as its cells with a bar between them. */
    private static class Collected implements RowSink {
        final List<String> rows = Collections.synchronizedList(new ArrayList<>());
        final List<BadRow> bad = Collections.synchronizedList(new ArrayList<>());
        private final List<Column> columns;

        Collected(List<Column> columns) {
            this.columns = columns;
        }

        @Override
        public long batchBytes() {
            return 1 << 16;
        }

        @Override
        public void accept(Batch batch, Origin origin) {
            assertEquals(columns.size(), batch.width());
            for (int row = 0; row < batch.size(); row++) {
                StringJoiner cells = new StringJoiner("|");
                for (int i = 0; i < columns.size(); i++) {
                    cells.add(Values.describe(columns.get(i).type(), batch.vector(i), row));
                }
                rows.add(cells.toString());
            }
        }

        @Override
        public void reject(BadRow row) {
            bad.add(row);
        }
    }

    private static CompletableFuture<Void> start(SourceScan.Split split, RowSink sink) {
        return CompletableFuture.runAsync(() -> split.read(sink), task -> new Thread(task).start());
    }

    /** Reads all splits at once, and holds the rows against the source's own count. */
    private static Collected read(SourceTable table, List<Column> columns) {
        Collected sink = new Collected(columns);
        try (SourceScan scan = scan(table, columns)) {
            List<CompletableFuture<Void>> running =
                    scan.splits().stream().map(split -> start(split, sink)).toList();
            running.forEach(CompletableFuture::join);
            assertEquals(sink.rows.size() + sink.bad.size(), scan.countedRows());
            assertFalse(scan.consistency().isBlank());
        }
        Collections.sort(sink.rows);
        return sink;
    }

    @Test
    void acceptsOnlyItsOwnAddresses() {
        assertTrue(connector().accepts(url()));
        assertFalse(connector().accepts("other://host/shop"));
    }

    @Test
    void givesTheColumnsThatAreAskedForInTheirOrderAndTypes() {
        add("people", List.of(new Row(1, "Zoë 王"), new Row(2, null)));
        try (SourceSession session = open()) {
            SourceTable table = describe(session, "people");
            assertEquals(List.of("id", "name"), Column.names(table.columns()));
            assertEquals(List.of("1|Zoë 王", "2|NULL"), read(table, table.columns()).rows);
            List<Column> turned = List.of(COLUMNS.get(1), new Column("id", HiveType.decimal(5, 2)));
            assertEquals(List.of("NULL|2.00", "Zoë 王|1.00"), read(table, turned).rows);
            assertEquals(List.of("1", "2"), read(table, COLUMNS.subList(0, 1)).rows);
        }
    }

    @Test
    void splitsHoldEachRowOnce() {
        add("many", rows(MANY));
        try (SourceSession session = open()) {
            SourceTable table = describe(session, "many");
            try (SourceScan scan = scan(table, COLUMNS)) {
                assertTrue(scan.splits().size() > 1);
            }
            List<String> expected = rows(MANY).stream()
                    .map(row -> row.id() + "|" + row.name())
                    .sorted()
                    .toList();
            assertTrue(expected.equals(read(table, COLUMNS).rows));
        }
    }

    @Test
    void valueThatDoesNotFitItsTypeIsABadRow() {
        add("mixed", List.of(new Row(1, "7"), new Row(2, "seven"), new Row(3, "9")));
        try (SourceSession session = open()) {
            Collected read =
                    read(describe(session, "mixed"), List.of(COLUMNS.get(0), new Column("name", HiveType.INT)));
            assertEquals(List.of("1|7", "3|9"), read.rows);
            assertEquals(
                    List.of("name=seven"),
                    read.bad.stream()
                            .map(row -> row.column() + "=" + row.value())
                            .toList());
        }
    }

    @Test
    void closingFromAnotherThreadFailsTheRunningSplit() {
        add("many", rows(MANY));
        try (SourceSession session = open();
                SourceScan scan = scan(describe(session, "many"), COLUMNS)) {
            Collected sink = new Collected(COLUMNS) {
                @Override
                public void accept(Batch batch, Origin origin) {
                    super.accept(batch, origin);
                    CompletableFuture.runAsync(scan::close, task -> new Thread(task).start())
                            .join();
                }
            };
            CompletionException failure = assertThrows(
                    CompletionException.class,
                    () -> scan.splits().forEach(split -> start(split, sink).join()));
            assertInstanceOf(ForagerException.class, failure.getCause());
            assertTrue(sink.rows.size() < MANY);
        }
    }

    @Test
    void missingTableIsNamedAndNotRetried() {
        try (SourceSession session = open()) {
            ForagerException failure = assertThrows(ForagerException.class, () -> describe(session, "absent"));
            assertEquals(ForagerException.Kind.INVALID, failure.kind());
            assertTrue(failure.getMessage().contains("absent"), failure.getMessage());
        }
    }

    @Test
    void listsItsTablesOrSaysThatItCannot() {
        add("listed", rows(1));
        try (SourceSession session = open()) {
            if (capabilities().contains(Capability.LISTS_TABLES)) {
                assertEquals(List.of("listed"), session.tables());
                assertEquals(Map.of("listed", List.of("id", "name")), session.columnNames());
            } else {
                assertThrows(ForagerException.class, session::tables);
            }
        }
    }

    @Test
    void tablesShareOneMomentOrItSaysThatTheyCannot() {
        add("early", rows(1));
        add("late", rows(1));
        List<SourceSpec> specs = List.of(spec("early"), spec("absent"), spec("late"));
        try (SourceSession session = open()) {
            if (Collections.disjoint(capabilities(), Set.of(Capability.SHARED_SNAPSHOT, Capability.NO_MOMENT))) {
                assertThrows(ForagerException.class, () -> session.snapshot(specs));
                return;
            }
            SourceTable late;
            try (SourceSnapshot snapshot = session.snapshot(specs)) {
                assertThrows(ForagerException.class, () -> snapshot.describe(spec("absent"), SavedProgress.NONE));
                assertEquals(
                        1,
                        read(snapshot.describe(spec("early"), SavedProgress.NONE), COLUMNS)
                                .rows
                                .size());
                if (capabilities().contains(Capability.NO_MOMENT)) {
                    return;
                }
                add("late", List.of(new Row(2, "too late")));
                late = snapshot.describe(spec("late"), SavedProgress.NONE);
                assertEquals(List.of("1|row 1"), read(late, COLUMNS).rows);
                assertEquals(List.of("1|row 1"), read(late, COLUMNS).rows, "a second scan");
                assertEquals(2, read(describe(session, "late"), COLUMNS).rows.size(), "a snapshot of its own");
            }
            assertEquals(
                    ForagerException.Kind.TRANSIENT,
                    assertThrows(ForagerException.class, () -> read(late, COLUMNS))
                            .kind());
        }
    }
}
