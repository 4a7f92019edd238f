package forager.connectors.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.connectors.jdbc.database.Statements;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.ForagerException.Kind;
import forager.core.Login;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.batch.RowSink;
import forager.core.change.Capture;
import forager.core.source.Consistency;
import forager.core.source.Increment;
import forager.core.source.Input;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceConfig;
import forager.core.source.SourceContext;
import forager.core.source.SourceScan;
import forager.core.source.SourceSession;
import forager.core.source.SourceSnapshot;
import forager.core.source.SourceSpec;
import forager.core.source.Watermarks;
import forager.core.source.Window;
import forager.core.source.WindowProgress;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.testing.TestDatabase;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens between the moment of a shared snapshot and the scan of each table, step by step. */
class PipelineSnapshotTest {
    private static final List<Column> ID = List.of(new Column("id", HiveType.BIGINT));

    private final TestDatabase db = TestDatabase.create();
    private final Login login = db.user("reader", "SELECT, LOCK TABLES");
    private final SourceSession session = new MySqlConnector()
            .open(new SourceContext(new SourceConfig(login, null), 4, new Cancellation(), notice -> {}));

    @BeforeEach
    void createTables() {
        db.execute(
                "CREATE TABLE a (id INT PRIMARY KEY, note TEXT)",
                "CREATE TABLE b LIKE a",
                "INSERT INTO a (id) VALUES (1), (2)",
                "INSERT INTO b SELECT * FROM a");
    }

    @AfterEach
    void close() {
        session.close();
        db.close();
    }

    private static SourceSpec table(String name) {
        return SourceSpec.of(Input.table(null, name));
    }

    private static SourceSpec query(String sql) {
        return SourceSpec.of(new Input.Query(sql));
    }

    private static SourceSpec withCursor(SourceSpec spec, Increment increment) {
        return new SourceSpec(
                spec.input(),
                false,
                List.of(),
                null,
                List.of(),
                null,
                null,
                Consistency.SNAPSHOT,
                0,
                increment,
                Capture.NONE,
                Set.of(),
                SourceSpec.Purpose.UNSTATED);
    }

    private static SourceScan open(SourceSnapshot snapshot, SourceSpec spec) {
        return snapshot.describe(spec, SavedProgress.NONE)
                .open(new ScanRequest(ID, List.of(), 4, Map.of(), ScanRequest.Extent.OPEN, Set.of()));
    }

    private static void read(SourceScan scan, LongConsumer ids) {
        RowSink sink = new RowSink() {
            @Override
            public long batchBytes() {
                return 1024;
            }

            @Override
            public void accept(Batch batch, Origin origin) {
                Arrays.stream(((LongVector) batch.vector(0)).values(), 0, batch.size())
                        .forEach(ids);
            }

            @Override
            public void reject(BadRow row) {
                throw ForagerException.invalid(row.reason());
            }
        };
        scan.splits().forEach(split -> split.read(sink));
    }

    private record Result(List<Long> ids, String consistency, List<String> notices, Map<String, String> progress) {}

    private static Result read(SourceSnapshot snapshot, SourceSpec spec) {
        try (SourceScan scan = open(snapshot, spec)) {
            List<Long> ids = new ArrayList<>();
            read(scan, ids::add);
            return new Result(ids, scan.consistency(), scan.notices(), scan.progress());
        }
    }

    private static void assertFails(Kind kind, String message, SourceSnapshot snapshot, SourceSpec spec) {
        assertThatThrownBy(() -> read(snapshot, spec))
                .isInstanceOfSatisfying(
                        ForagerException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(kind))
                .hasMessageContaining(message);
    }

    private List<String> sessions(String condition) {
        return db
                .rows("SELECT ID FROM information_schema.PROCESSLIST WHERE USER = '" + login.user() + "' AND "
                        + condition)
                .stream()
                .map(row -> row.get(0))
                .toList();
    }

    @Test
    void viewsQueriesAndUnreadableTablesSpoilNeitherTheLockNorTheMoment() {
        db.execute(
                "CREATE VIEW v AS SELECT id FROM b",
                "CREATE TABLE m (id INT) ENGINE = MyISAM",
                "CREATE TABLE unlisted LIKE a");
        SourceSpec forbidden = SourceSpec.of(Input.table("mysql", "db"));
        SourceSpec query = query("SELECT id FROM b UNION ALL SELECT id FROM unlisted");
        try (SourceSnapshot snapshot = session.snapshot(
                List.of(table("a"), table("absent"), forbidden, table("v"), query, table("m"), table("b")))) {
            assertThat(read(snapshot, table("a")).consistency()).containsAnyOf("table lock", "without a lock");
            db.execute("INSERT INTO b (id) VALUES (3)", "INSERT INTO unlisted (id) VALUES (4)");
            assertFails(Kind.INVALID, "has no table", snapshot, table("absent"));
            assertFails(Kind.INVALID, "has SELECT on it", snapshot, forbidden);
            for (SourceSpec spec : List.of(table("b"), table("v"), query)) {
                assertThat(read(snapshot, spec).ids()).containsExactly(1L, 2L);
            }
            assertThat(read(snapshot, table("m")).notices())
                    .singleElement()
                    .asString()
                    .contains("no snapshots");
        }
    }

    @Test
    void aTransactionThatWritesTwoLockedTablesIsNotRolledBack() throws SQLException {
        // The view makes several connections useful. The server takes locks in the order of the tables' names.
        db.execute("CREATE VIEW v AS SELECT id FROM b");
        try (SourceSnapshot snapshot = session.snapshot(List.of(table("a"), table("b"), table("v")));
                Connection application = db.connect();
                Statement statement = application.createStatement()) {
            application.setAutoCommit(false);
            statement.execute("INSERT INTO b (id) VALUES (3)");
            CompletableFuture<Result> first =
                    CompletableFuture.supplyAsync(() -> read(snapshot, table("a")), task -> new Thread(task).start());
            while (!first.isDone()
                    && sessions("INFO LIKE 'LOCK TABLES%' AND STATE LIKE 'Waiting%'")
                            .isEmpty()) {
                Thread.onSpinWait();
            }
            statement.execute("INSERT INTO a (id) VALUES (3)");
            application.commit();

            assertThat(first.join().ids()).isEqualTo(read(snapshot, table("b")).ids());
            assertThat(db.rows("SELECT id FROM a JOIN b USING (id)")).hasSize(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"v", "p", "query", "subquery"})
    void rowsThatAreSwappedInOutOfSightAreNotTakenForTheSnapshots(String reader) {
        db.execute(
                "CREATE VIEW v AS SELECT id FROM b",
                "CREATE TABLE staged LIKE a",
                "CREATE TABLE p LIKE a",
                "ALTER TABLE p PARTITION BY HASH (id) PARTITIONS 1");
        SourceSpec spec = reader.endsWith("query")
                ? query(reader.equals("query") ? "SELECT id FROM b" : "SELECT id FROM a WHERE id IN (SELECT id FROM b)")
                : table(reader);
        try (SourceSnapshot snapshot = session.snapshot(List.of(table("a"), spec))) {
            read(snapshot, table("a"));
            db.execute(
                    "INSERT INTO staged SELECT * FROM a",
                    reader.equals("p")
                            ? "ALTER TABLE p EXCHANGE PARTITION p0 WITH TABLE staged"
                            : "RENAME TABLE b TO old, staged TO b");
            assertFails(Kind.TRANSIENT, "", snapshot, spec);
        }
    }

    @Test
    void aFinishedTableIsFreeForDdlWhileAnotherIsRead() {
        SourceSpec sleeping = query("SELECT SLEEP(600) AS id FROM b");
        try (SourceSnapshot snapshot = session.snapshot(List.of(sleeping, query("SELECT id FROM a")));
                SourceScan slow = open(snapshot, sleeping)) {
            SourceScan finished = open(snapshot, query("SELECT id FROM a"));
            read(finished, id -> {});
            CompletableFuture<Void> reading =
                    CompletableFuture.runAsync(() -> read(slow, id -> {}), task -> new Thread(task).start());
            while (!reading.isDone() && sessions("STATE = 'User sleep'").isEmpty()) {
                new Cancellation().sleep(Duration.ofMillis(5));
            }
            finished.close();
            db.execute("SET lock_wait_timeout = 5", "ALTER TABLE a ADD COLUMN added INT");
            assertThat(reading).isNotDone();
        }
    }

    /** As on a retry, which reads without the pipeline's snapshot. */
    @ParameterizedTest
    @ValueSource(strings = {"RENAME TABLE b TO old, staged TO b", "TRUNCATE b"})
    void aShardCannotBeSwappedWhileItWaitsForItsTurnInAnOwnSnapshot(String swap) {
        db.execute(
                "CREATE TABLE staged LIKE b",
                "INSERT INTO a (id) SELECT x.id * 1000 + y.id FROM " + numbers(200) + " x, " + numbers(200) + " y",
                "ANALYZE TABLE a");
        SourceSpec shards = SourceSpec.of(
                new Input.Tables(List.of(new Input.Shard(null, null, "a"), new Input.Shard(null, null, "b"))));
        CompletableFuture<Void> swapping;
        try (SourceScan scan = session.describe(shards, SavedProgress.NONE)
                .open(new ScanRequest(ID, List.of(), 4, Map.of(), ScanRequest.Extent.OPEN, Set.of()))) {
            assertThat(scan.splits()).hasSizeGreaterThan(2);
            swapping = CompletableFuture.runAsync(
                    () -> db.execute("SET lock_wait_timeout = 10", swap), task -> new Thread(task).start());
            String waiting =
                    "SELECT 1 FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND STATE LIKE '%metadata lock'";
            while (!swapping.isDone() && db.rows(waiting).isEmpty()) {
                new Cancellation().sleep(Duration.ofMillis(5));
            }
            LongAdder rows = new LongAdder();
            read(scan, id -> rows.increment());
            assertThat(rows.sum()).isEqualTo(40_004);
            assertThat(swapping).isNotDone();
        }
        swapping.join();
    }

    @Test
    void aShardThatIsSwappedBeforeItIsHeldIsRefused() throws SQLException {
        db.execute("CREATE TABLE staged LIKE b");
        SourceSpec shards = SourceSpec.of(
                new Input.Tables(List.of(new Input.Shard(null, null, "a"), new Input.Shard(null, null, "b"))));
        try (SourceScan scan = session.describe(shards, SavedProgress.NONE)
                        .open(new ScanRequest(ID, List.of(), 1, Map.of(), ScanRequest.Extent.OPEN, Set.of()));
                Connection other = db.connect()) {
            Statements.execute(other, "LOCK TABLES a WRITE");
            CompletableFuture<Void> reading =
                    CompletableFuture.runAsync(() -> read(scan, id -> {}), task -> new Thread(task).start());
            while (!reading.isDone() && sessions("STATE LIKE '%metadata lock'").isEmpty()) {
                new Cancellation().sleep(Duration.ofMillis(5));
            }
            db.execute("INSERT INTO staged SELECT * FROM b", "RENAME TABLE b TO old, staged TO b");
            Statements.execute(other, "UNLOCK TABLES");
            assertThatThrownBy(reading::join)
                    .cause()
                    .hasFieldOrPropertyWithValue("kind", Kind.TRANSIENT)
                    .hasMessageContaining("while the snapshot of");
        }
    }

    @Test
    void aReaderThatQueuesBehindDdlGivesUpAfterAMinute() {
        SourceSpec patience = query("SELECT CAST(@@lock_wait_timeout AS SIGNED) AS id");
        try (SourceSnapshot snapshot = session.snapshot(List.of(patience))) {
            assertThat(read(snapshot, patience).ids()).containsExactly(60L);
        }
    }

    private static String numbers(int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(id -> "SELECT " + id + " AS id")
                .collect(joining(" UNION ALL ", "(", ")"));
    }

    @Test
    void clockStandsStillForAllTables() {
        SourceSpec now = query("SELECT CAST(UNIX_TIMESTAMP(NOW(6)) * 1000000 AS SIGNED) AS id");
        try (SourceSnapshot snapshot = session.snapshot(List.of(now, table("a")))) {
            assertThat(read(snapshot, now).ids())
                    .hasSize(1)
                    .isEqualTo(read(snapshot, now).ids());
        }
    }

    /** With a limit of one, there is no connection through which to cancel a statement. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void failedTablesLeaveTheSnapshotToTheOthers(int connectionLimit) {
        db.execute("ALTER USER " + login.user() + " WITH MAX_USER_CONNECTIONS " + connectionLimit);
        String many = IntStream.range(0, 14).mapToObj(i -> "a AS a" + i).collect(joining(", "));
        SourceSpec badRow = query("SELECT REPEAT('x', 1000) AS id FROM " + many);
        SourceSpec badSql = query("SELECT (SELECT id FROM b WHERE b.id <= a.id) AS id FROM a");
        try (SourceSnapshot snapshot = session.snapshot(List.of(badRow, badSql, query("SELECT id FROM b")))) {
            assertFails(Kind.INVALID, "", snapshot, badRow);
            db.execute("INSERT INTO b (id) VALUES (3)");
            assertFails(Kind.INVALID, "more than 1 row", snapshot, badSql);
            assertThat(read(snapshot, query("SELECT id FROM b")).ids()).containsExactly(1L, 2L);
        }
    }

    @Test
    void sleepingQueryHoldsUpNoTableAndCanBeStoppedAlone() {
        SourceSpec sleeping = query("SELECT SLEEP(600) AS id FROM a");
        try (SourceSnapshot snapshot = session.snapshot(List.of(sleeping, table("b")))) {
            SourceScan scan = open(snapshot, sleeping);
            CompletableFuture<Void> reading =
                    CompletableFuture.runAsync(() -> read(scan, id -> {}), task -> new Thread(task).start());
            while (!reading.isDone() && sessions("STATE = 'User sleep'").isEmpty()) {
                new Cancellation().sleep(Duration.ofMillis(5));
            }
            db.execute("INSERT INTO b (id) VALUES (3)");
            assertThat(read(snapshot, table("b")).ids()).containsExactly(1L, 2L);
            scan.close();
            assertThatThrownBy(reading::join).hasMessageContaining("Stopped");
            assertThat(read(snapshot, query("SELECT id FROM b")).ids()).containsExactly(1L, 2L);
        }
    }

    @Test
    void lostSnapshotIsNeverReplacedByALaterOne() {
        try (SourceSnapshot snapshot = session.snapshot(List.of(table("a"), table("b")))) {
            assertThat(read(snapshot, table("a")).consistency()).contains("one connection");
            sessions("TRUE").forEach(id -> db.execute("KILL " + id));
            assertFails(Kind.TRANSIENT, "Cannot read", snapshot, table("b"));
            assertFails(Kind.TRANSIENT, "snapshot was lost", snapshot, table("b"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TRUNCATE b",
                "ALTER TABLE b MODIFY id BIGINT",
                "ALTER TABLE b CHANGE id other INT",
                "DROP TABLE b"
            })
    void ddlAfterTheSnapshotIsTransientAndNotHeldUp(String ddl) {
        try (SourceSnapshot snapshot = session.snapshot(List.of(table("a"), table("b")))) {
            read(snapshot, table("b"));
            db.execute("SET lock_wait_timeout = 5", ddl);
            assertFails(Kind.TRANSIENT, ".b", snapshot, table("b"));
            assertThat(read(snapshot, table("a")).ids()).containsExactly(1L, 2L);
        }
    }

    @Test
    void truncateIsNoticedBehindAQueryAndAfterARefillButSparesOtherTables() {
        try (SourceSnapshot snapshot = session.snapshot(List.of(table("a"), table("b"), query("SELECT id FROM b")))) {
            read(snapshot, table("a"));
            db.execute("TRUNCATE b", "INSERT INTO b SELECT * FROM a");
            assertFails(Kind.TRANSIENT, ".b", snapshot, table("b"));
            assertFails(Kind.TRANSIENT, "query", snapshot, query("SELECT id FROM b"));
            assertThat(read(snapshot, table("a")).ids()).containsExactly(1L, 2L);
        }
    }

    @Test
    void tableThatWasHalfFilledAtTheSnapshotAndSwappedInLaterIsRefused() {
        // The server tells two tables apart by the second in which they were made.
        db.execute("DO SLEEP(1)", "CREATE TABLE staged LIKE b");
        try (SourceSnapshot snapshot = session.snapshot(List.of(table("a"), table("b"), table("renamed")))) {
            read(snapshot, table("a"));
            db.execute("INSERT INTO staged SELECT * FROM b", "RENAME TABLE b TO renamed, staged TO b");
            assertFails(Kind.TRANSIENT, "replaced after", snapshot, table("b"));
            assertFails(Kind.TRANSIENT, "replaced after", snapshot, table("renamed"));
        }
    }

    @Test
    void watermarkStaysBelowRowsThatTheSnapshotMissedButNotBelowRowsThatMovedOn() throws SQLException {
        db.execute("INSERT INTO b (id) VALUES (50), (100000)");
        SourceSpec spec = withCursor(table("b"), new Increment("id", null, 0L, null, null));
        try (SourceSnapshot snapshot = session.snapshot(List.of(table("a"), spec));
                Connection open = db.connect()) {
            read(snapshot, table("a"));
            db.execute("UPDATE b SET id = 200000 WHERE id = 2", "INSERT INTO b (id) VALUES (70)");
            assertThat(Watermarks.in(read(snapshot, spec).progress()).low().values())
                    .containsExactly(BigInteger.valueOf(70));
            open.setAutoCommit(false);
            Statements.execute(open, "INSERT INTO b (id) VALUES (60)");
            Result result = read(snapshot, spec);
            assertThat(result.ids()).containsExactly(1L, 2L, 50L, 100000L);
            assertThat(Watermarks.in(result.progress()).low().values()).containsExactly(BigInteger.valueOf(60));
        }
    }

    @Test
    void timeCursorsStopAtTheSnapshotsClock() {
        db.execute("CREATE TABLE t (id INT, at TIMESTAMP NULL)", "INSERT INTO t VALUES (1, NOW() + INTERVAL 1 DAY)");
        SourceSpec now = query("SELECT UNIX_TIMESTAMP() AS id");
        SourceSpec cursor = withCursor(table("t"), new Increment("at", null, null, null, null));
        SourceSpec window =
                withCursor(table("t"), new Increment("at", null, null, null, new Window(Window.Until.NOW, null, true)));
        try (SourceSnapshot snapshot = session.snapshot(List.of(now, cursor, window))) {
            BigInteger moment = BigInteger.valueOf(read(snapshot, now).ids().get(0));
            db.execute("DO SLEEP(1)");
            assertThat(Watermarks.in(read(snapshot, cursor).progress()).high().values())
                    .containsExactly(moment);
            assertThat(WindowProgress.in(read(snapshot, window).progress())
                            .orElseThrow()
                            .high())
                    .isEqualTo(moment);
        }
    }
}
