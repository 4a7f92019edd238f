package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.pipelines.report.RunReport;
import forager.pipelines.report.TableReport;
import forager.testing.PrivatePostgres;
import forager.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Cursors on a server that has no dirty reads, for a user who has only SELECT. */
class PostgresCursorsTest extends WithPostgres {
    private static final String BY_ID = "from: t, mode: append, cursor: id, lookback: 0";

    @BeforeEach
    void makeTable() {
        onlySelect();
        db.execute("CREATE TABLE t (id int PRIMARY KEY, at timestamptz DEFAULT now())");
    }

    private static String insert(int id) {
        return "INSERT INTO t VALUES (" + id + ", '2024-01-01Z'::timestamptz + interval '" + id + " days')";
    }

    private List<Integer> ids(String table) {
        return rig.rows(table).stream()
                .map(row -> Integer.parseInt(row.replaceFirst("\\|.*", "")))
                .sorted()
                .toList();
    }

    @Test
    void aRowWhoseTransactionOutlastsRunsArrivesOnce() throws SQLException {
        db.execute("CREATE VIEW v AS SELECT *, now() AS loaded FROM t");
        String[] entries = {
            BY_ID,
            "from: t, to: timed, mode: append, cursor: at",
            "from: t, to: merged, mode: merge, cursor: at, recheck: never",
            "from: v, mode: append, cursor: at",
            "from: t, to: windowed, mode: append, cursor: at, window: {until: highest, resume: true}"
        };
        try (Connection first = open("SAVEPOINT inner_part", insert(1))) {
            db.execute(insert(2), insert(3));
            assertThat(Rig.succeeded(rig.run(entries)).notices()).anyMatch(notice -> notice.contains("still open"));
            db.execute(insert(4));
            Rig.succeeded(rig.run(entries));
            assertThat(ids("t")).containsExactly(2, 3, 4);
            first.commit();
        }
        Rig.succeeded(rig.run(entries));
        db.execute(insert(5));
        RunReport last = rig.run(entries);
        for (TableReport report : last.tables()) {
            assertThat(report.result().read())
                    .as("the rows that %s reads once it has caught up", report.table())
                    .isEqualTo(2);
        }
        for (String table : List.of("t", "timed", "merged", "v", "windowed")) {
            assertThat(ids(table)).as(table).containsExactly(1, 2, 3, 4, 5);
        }
    }

    @Test
    void theWatermarkMovesOnAlthoughEveryRunMeetsAnOpenTransaction() throws SQLException {
        List<Long> read = new ArrayList<>();
        for (int id = 1; id < 9; id += 2) {
            try (Connection late = open(insert(id))) {
                db.execute(insert(id + 1));
                read.add(rig.load(BY_ID).result().read());
                late.commit();
            }
        }
        assertThat(read).containsExactly(1L, 3L, 4L, 4L);
        rig.load(BY_ID);
        assertThat(ids("t")).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
    }

    @Test
    void aPreparedTransactionIsOpenToo() {
        db.execute("BEGIN", insert(1), "PREPARE TRANSACTION '" + db.name() + "'", insert(2));
        try {
            rig.load(BY_ID);
        } finally {
            db.execute("COMMIT PREPARED '" + db.name() + "'");
        }
        rig.load(BY_ID);
        assertThat(ids("t")).containsExactly(1, 2);
    }

    @Test
    void nowIsTheStartOfATransactionThatWritesOnlyLater() throws SQLException {
        String entry = "from: t, mode: append, cursor: at, lookback: 0";
        try (Connection late = open("SELECT now()")) {
            db.execute("SELECT pg_sleep(1)", "INSERT INTO t VALUES (2)");
            rig.load(entry);
            send(late, "INSERT INTO t VALUES (1)");
            late.commit();
        }
        rig.load(entry);
        assertThat(ids("t")).containsExactly(1, 2);
    }

    @Test
    void aCommitBetweenTheSnapshotAndTheTablesTurnIsFound() throws Exception {
        // The first table holds the run up until the transaction has committed.
        db.execute("CREATE VIEW gate AS SELECT pg_advisory_xact_lock_shared(1)::text AS passed", insert(2));
        rig.top = "parallelism: 1";
        try (Connection late = open(insert(1), "SELECT pg_advisory_xact_lock(1)")) {
            FutureTask<RunReport> run = new FutureTask<>(() -> rig.run("from: gate", BY_ID));
            awaitWaiter("advisory", run);
            late.commit();
            Rig.succeeded(run.get());
        }
        assertThat(ids("t")).containsExactly(2);
        rig.load(BY_ID);
        assertThat(ids("t")).containsExactly(1, 2);
    }

    @Test
    void theRecheckFindsAChangeThatLeftTheCursorAlone() {
        db.execute(
                "CREATE TABLE u (id uuid PRIMARY KEY, v int, tags text[], at timestamp)",
                "INSERT INTO u SELECT md5(n::text)::uuid, 0, '{a}', '2024-01-01'::timestamp + n * interval '1 hour' FROM generate_series(1, 15000) n",
                "ANALYZE u");
        String[] entries = {
            "from: u, mode: merge, cursor: at, apply-deletes: true",
            "query: TABLE u, to: q, key: id, mode: merge, cursor: at"
        };
        Rig.succeeded(rig.run(entries));
        for (TableReport report : rig.run(entries).tables()) {
            assertThat(report.result().read()).isEqualTo(3);
            assertThat(report.result().rechecked()).isBetween(9000L, 11_000L);
        }
        db.execute("UPDATE u SET tags = '{a,b}' WHERE id = md5('7')::uuid");
        Rig.succeeded(rig.run(entries));
        Rig.succeeded(rig.run(entries));
        Stream.of(entries).forEach(rig::assertEqualToSource);
        assertThat(rig.rows("u")).filteredOn(row -> row.contains("[a, b]")).hasSize(1);
    }

    @Test
    void infinityDoesNotCarryTheWatermarkAway() {
        String entry = "from: t, mode: merge, cursor: at, recheck: never, types: {at: string}";
        db.execute("INSERT INTO t VALUES (1, 'infinity'), (2, '-infinity'), (3, NULL)");
        rig.load(entry);
        db.execute("INSERT INTO t VALUES (4, DEFAULT), (5, '-infinity')");
        rig.load(entry);
        assertThat(ids("t")).containsExactly(1, 2, 3, 4, 5);
    }

    @Test
    void columnsThatShowTheClockAreNoChange() {
        db.execute(
                insert(1),
                "CREATE VIEW v AS SELECT *, to_char(now(), 'HH24:MI:SS.US') AS stamp, now() - at AS age, 'now()' || id AS word FROM t");
        String entry = "from: v, mode: append, cursor: at";
        rig.load(entry);
        rig.load(entry);
        assertThat(ids("v")).containsExactly(1);
        rig.assertEqualToSource(entry);
        db.execute("UPDATE t SET id = 2");
        rig.load(entry);
        assertThat(ids("v")).containsExactly(1, 2);
    }

    @Test
    void aStandbyWaitsForThePrimarysOpenTransactions() {
        try (PrivatePostgres server = new PrivatePostgres()) {
            TestDatabase own = server.createDatabase();
            rig.login = own.login();
            String folder = own.rows("SHOW data_directory").get(0).get(0);
            own.execute("CREATE TABLE t (id int PRIMARY KEY, at timestamptz)");
            // The open transaction has the lower row and the higher transaction id, so no snapshot lists it.
            own.execute("BEGIN", insert(2), "PREPARE TRANSACTION 'early'");
            own.execute("BEGIN", insert(1), "PREPARE TRANSACTION 'late'", "COMMIT PREPARED 'early'");
            own.execute("COPY (SELECT) TO '" + folder + "/standby.signal'");
            server.restart();
            assertThat(rig.load(BY_ID).notices()).anyMatch(notice -> notice.contains("still open"));
            own.execute("SELECT pg_promote()", "COMMIT PREPARED 'late'");
            rig.load(BY_ID);
            assertThat(ids("t")).containsExactly(1, 2);
        }
    }

    @Test
    void anIdMayBeDrawnLongBeforeItsRowIsWritten() throws SQLException {
        db.execute("CREATE SEQUENCE ids", "CREATE TABLE other (id serial)");
        try (Connection late = open("SELECT nextval('ids')")) {
            db.execute("INSERT INTO t VALUES (nextval('ids'))");
            rig.load(BY_ID);
            send(late, insert(1));
            late.commit();
        }
        try (Connection unrelated = open("INSERT INTO other DEFAULT VALUES")) {
            assertThat(rig.load(BY_ID).notices()).noneMatch(notice -> notice.contains("still open"));
            unrelated.rollback();
        }
        assertThat(ids("t")).containsExactly(1, 2);
    }

    @Test
    void idsThatSessionsKeepInStoreCannotGuideAnAppend() {
        db.execute(
                "CREATE TABLE own (id int GENERATED ALWAYS AS IDENTITY (CACHE 20) PRIMARY KEY, at date)",
                "CREATE SEQUENCE ids CACHE 20",
                "CREATE TABLE shared (id int DEFAULT nextval('ids'))");
        for (String table : List.of("own", "shared")) {
            assertThat(rig.fail("mode: append, cursor: id, from: " + table))
                    .hasMessageContainingAll("CACHE", "`lookback`");
        }
        Rig.succeeded(rig.run(
                "from: own, mode: append, cursor: id, lookback: 50000",
                "from: own, to: merged, mode: merge, cursor: id",
                "from: own, to: timed, mode: append, cursor: at"));
    }

    @Test
    void aClockThatThePlanHidesIsNoChangeEither() {
        db.execute(
                insert(1),
                "CREATE FUNCTION utc() RETURNS timestamp LANGUAGE plpgsql AS $$ BEGIN RETURN now() AT TIME ZONE 'UTC'; END $$",
                "CREATE VIEW v AS WITH run AS MATERIALIZED (SELECT now() AS began) SELECT *, utc(), (SELECT now()) FROM t, run");
        rig.load("from: v, mode: append, cursor: at");
        rig.load("from: v, mode: append, cursor: at");
        assertThat(ids("v")).containsExactly(1);
    }

    @Test
    void aHiddenClockIsNoChangeInAnyType() {
        db.execute(
                insert(1),
                insert(2),
                "CREATE FUNCTION stamp() RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN now()::text; END $$",
                "CREATE FUNCTION \"Age\"(at timestamptz) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN STAMP()::timestamptz - at; END $$");
        List<String> queries = List.of(
                "SELECT *, stamp(), \"Age\"(at) FROM t",
                "SELECT *, (SELECT now()::text) AS a, (SELECT (now() - t.at)::text) AS b, ('now'::text::timestamp)::text AS c FROM t",
                "WITH run AS MATERIALIZED (SELECT extract(epoch FROM now())::float8 AS began) SELECT * FROM t, run",
                "WITH aged AS MATERIALIZED (SELECT *, (now() - at)::text AS age FROM t) SELECT * FROM aged",
                "WITH mixed AS MATERIALIZED (SELECT *, -id AS minus, now()::text AS began FROM t) SELECT * FROM mixed",
                "SELECT *, '' AS began FROM t WHERE id = 1 UNION ALL SELECT *, now()::text FROM t WHERE id = 2",
                "SELECT * FROM t, stamp()");
        String[] entries = new String[queries.size()];
        for (int i = 0; i < entries.length; i++) {
            db.execute("CREATE VIEW v" + i + " AS " + queries.get(i));
            entries[i] = "from: v" + i + ", mode: append, cursor: at, lookback: 7d";
        }
        Rig.succeeded(rig.run(entries));
        Rig.succeeded(rig.run(entries));
        assertThat(IntStream.range(0, entries.length).mapToObj(i -> ids("v" + i)))
                .containsOnly(List.of(1, 2));
    }

    @Test
    void aClockThatOnlyTheValuesShowIsNoChangeButAStoredValueIs() {
        db.execute(
                "ALTER TABLE t ADD note text DEFAULT 'a'",
                insert(1),
                insert(2),
                "CREATE FUNCTION declared() RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN CAST('now' AS time)::text; END $$",
                "CREATE FUNCTION sourceless() RETURNS text LANGUAGE internal AS 'timeofday'",
                "CREATE VIEW v AS SELECT t.*, s FROM t, (VALUES (now()::text), (NULL)) AS x(s) WHERE s > ''");
        String[] entries = Stream.of(
                        "to: q0, query: 'SELECT * FROM v'",
                        "to: q1, query: 'SELECT *, sourceless() FROM t'",
                        "to: q2, query: \"SELECT *, declared(), ('now'::timestamptz - at)::text AS age, 'now'::time::text AS s FROM t\"",
                        "to: q3, query: 'SELECT id, at, note, to_jsonb(x)::text AS doc FROM (SELECT *, now() FROM t OFFSET 0) x'")
                .map(entry -> entry + ", mode: append, cursor: at, lookback: 7d")
                .toArray(String[]::new);
        Rig.succeeded(rig.run(entries));
        db.execute("UPDATE t SET note = 'b' WHERE id = 2");
        Rig.succeeded(rig.run(entries));
        assertThat(IntStream.range(0, entries.length).mapToObj(i -> ids("q" + i)))
                .containsOnly(List.of(1, 2, 2));
    }

    @Test
    void aHiddenClockIsNoCursor() {
        db.execute(
                insert(1),
                "CREATE FUNCTION today() RETURNS date LANGUAGE plpgsql AS $$ BEGIN RETURN now()::date; END $$",
                "CREATE VIEW v AS SELECT id, today() AS a, (SELECT now()::date) AS b, 'now'::text::date AS c FROM t");
        for (String cursor : List.of("a", "b", "c")) {
            assertThat(rig.fail("from: v, mode: append, cursor: " + cursor))
                    .hasMessageContaining("shows the time of the reading");
        }
    }

    @Test
    void aStoredValueBesideAHiddenClockStillCounts() {
        db.execute(
                "ALTER TABLE t ADD note text DEFAULT 'a'",
                insert(1),
                "CREATE VIEW v AS WITH w AS MATERIALIZED (SELECT id, at, upper(note) AS big, now()::text AS began FROM t) SELECT * FROM w");
        rig.load("from: v, mode: append, cursor: at");
        db.execute("UPDATE t SET note = 'b'");
        rig.load("from: v, mode: append, cursor: at");
        assertThat(ids("v")).containsExactly(1, 1);
    }
}
