package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.Secret;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.source.Connector;
import forager.core.source.Input;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceConfig;
import forager.core.source.SourceContext;
import forager.core.source.SourceScan;
import forager.core.source.SourceSession;
import forager.core.source.SourceSnapshot;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.pipelines.report.TableReport;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which rows of PostgreSQL a load reads, and at which moment. */
class PostgresSnapshotTest extends WithPostgres {
    @BeforeEach
    void readInParallel() {
        onlySelect();
        rig.top = "parallelism: 3";
    }

    @Test
    void transfersNeverChangeTheTotal() throws Exception {
        db.execute(
                "CREATE TABLE here (id int, cents bigint) PARTITION BY RANGE (id)",
                "CREATE TABLE few PARTITION OF here FOR VALUES FROM (0) TO (4000)",
                "CREATE TABLE most PARTITION OF here DEFAULT",
                "INSERT INTO here SELECT n, 100 FROM generate_series(1, 30000) n",
                "CREATE INDEX ON here (id)",
                "CREATE TABLE there AS TABLE here",
                "CREATE INDEX ON there (id)",
                "REVOKE ALL ON few, most FROM " + rig.login.user());
        AtomicBoolean done = new AtomicBoolean();
        FutureTask<Integer> transfers = new FutureTask<>(() -> {
            Random random = new Random(1);
            int count = 0;
            try (Connection connection = open()) {
                for (; !done.get(); count++) {
                    send(connection, "UPDATE here SET cents = cents - 7 WHERE id = " + (1 + random.nextInt(30_000)));
                    send(connection, "UPDATE there SET cents = cents + 7 WHERE id = " + (1 + random.nextInt(30_000)));
                    connection.commit();
                }
            }
            return count;
        });
        new Thread(transfers).start();
        Set<Long> totalsHere = new HashSet<>();
        try {
            for (int round = 0; round < 3; round++) {
                assertThat(Rig.succeeded(rig.run("from: here", "from: there")).consistency())
                        .contains("without a lock");
                assertThat(total("here") + total("there")).isEqualTo(6_000_000);
                totalsHere.add(total("here"));
            }
        } finally {
            done.set(true);
        }
        assertThat(transfers.get()).isPositive();
        assertThat(totalsHere).hasSize(3);
        try (SourceSession session = session()) {
            for (String name : List.of("here", "there")) {
                SourceTable table = session.describe(spec(name), SavedProgress.NONE);
                assertThat(table.describe(request(table))).hasSize(12).allMatch(range -> range.contains("ctid"));
            }
        }
    }

    private long total(String table) {
        return rig.rows(table).stream()
                .mapToLong(row -> Long.parseLong(row.substring(row.indexOf('|') + 1)))
                .sum();
    }

    private SourceSession session() {
        return Connector.choose(
                        ServiceLoader.load(Connector.class).stream()
                                .map(ServiceLoader.Provider::get)
                                .toList(),
                        rig.login.url())
                .open(new SourceContext(new SourceConfig(rig.login, null), 3, new Cancellation(), notice -> {}));
    }

    private static SourceSpec spec(String table) {
        return SourceSpec.of(Input.table(null, table));
    }

    private static ScanRequest request(SourceTable table) {
        return ScanRequest.ofAll(table.columns(), 3);
    }

    private static long count(SourceSnapshot snapshot, String name) {
        return count(snapshot, spec(name));
    }

    private static long count(SourceSnapshot snapshot, SourceSpec spec) {
        SourceTable table = snapshot.describe(spec, SavedProgress.NONE);
        RowSink nowhere = new RowSink() {
            @Override
            public long batchBytes() {
                return 1 << 20;
            }

            @Override
            public void accept(Batch batch, Origin origin) {}

            @Override
            public void reject(BadRow row) {
                throw new AssertionError(row);
            }
        };
        try (SourceScan scan = table.open(request(table))) {
            scan.splits().forEach(split -> split.read(nowhere));
            return scan.countedRows();
        }
    }

    @Test
    void changesThatTheSnapshotDoesNotHideAreRetried() {
        Map<String, String> changes = Map.of(
                "emptied", "TRUNCATE emptied; INSERT INTO emptied VALUES (2)",
                "shown", "TRUNCATE hidden.behind",
                "rewritten", "ALTER TABLE rewritten ADD r float8 DEFAULT random()",
                "retyped", "ALTER TABLE retyped ALTER id TYPE real",
                "swapped", "ALTER TABLE swapped RENAME TO old; ALTER TABLE spare RENAME TO swapped",
                "recreated", "DROP TABLE recreated; CREATE TABLE recreated AS SELECT 2 AS id",
                "parted", "DROP TABLE part",
                "refreshed", "REFRESH MATERIALIZED VIEW refreshed");
        db.execute("CREATE SCHEMA hidden");
        Stream.of("first", "calm", "emptied", "hidden.behind", "rewritten", "retyped", "swapped", "spare", "recreated")
                .forEach(table -> db.execute("CREATE TABLE " + table + " AS SELECT 1 AS id"));
        db.execute(
                "CREATE VIEW shown AS TABLE hidden.behind",
                "CREATE MATERIALIZED VIEW refreshed AS TABLE first",
                "CREATE TABLE parted (id int) PARTITION BY LIST (id)",
                "CREATE TABLE part PARTITION OF parted DEFAULT",
                "INSERT INTO parted VALUES (1)");
        List<SourceSpec> specs = Stream.concat(Stream.of("first", "calm"), changes.keySet().stream())
                .map(PostgresSnapshotTest::spec)
                .toList();

        try (SourceSession session = session();
                SourceSnapshot snapshot = session.snapshot(specs)) {
            specs.forEach(
                    spec -> assertThat(count(snapshot, spec.input().tableName().orElseThrow()))
                            .isEqualTo(1));
            changes.forEach((table, change) -> {
                db.execute("SET lock_timeout = '10s'", change);
                assertThatThrownBy(() -> count(snapshot, table), table)
                        .isInstanceOfSatisfying(
                                ForagerException.class,
                                failure -> assertThat(failure.kind())
                                        .as(failure.getMessage())
                                        .isEqualTo(ForagerException.Kind.TRANSIENT));
            });
            db.execute("BEGIN", "ALTER TABLE calm DROP id", "ROLLBACK");
            db.execute("INSERT INTO calm VALUES (2)", "CREATE INDEX ON calm (id)", "ALTER TABLE calm ADD more int");
            assertThat(count(snapshot, "calm")).isEqualTo(1);
        }
    }

    @Test
    void rowSecurityIsAnErrorUnlessItIsAskedFor() {
        db.execute(
                "CREATE TABLE t AS SELECT generate_series(1, 4) AS id",
                "CREATE VIEW v WITH (security_invoker) AS TABLE t",
                "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
                "CREATE POLICY own ON t USING (id < 3)");
        for (TableReport report :
                rig.run("from: t", "from: v", "query: TABLE t, to: q").tables()) {
            assertThat(report.failure()).hasMessageContainingAll("row-level security", "BYPASSRLS");
            assertThat(report.failure().kind()).isEqualTo(ForagerException.Kind.INVALID);
        }
        rig.login =
                new Login(rig.login.url() + "?options=-c%20row_security=on", rig.login.user(), rig.login.password());
        rig.load("from: t");
        assertThat(rig.rows("t")).containsExactly("1", "2");
    }

    @Test
    void schemasViewsQueriesAndShards() {
        String user = rig.login.user();
        db.execute(
                "CREATE TABLE \"Odd \"\"name\" (\"Id\" int PRIMARY KEY, phone text, doc jsonb, twice int GENERATED ALWAYS AS (\"Id\" * 2) STORED)",
                "INSERT INTO \"Odd \"\"name\" VALUES (1, '5551234', '{\"a\": \"x\"}'), (2, NULL, '{}')",
                "COMMENT ON COLUMN \"Odd \"\"name\".phone IS 'at home'",
                "CREATE SCHEMA s1 CREATE TABLE log (id int, secret text)",
                "CREATE SCHEMA s2 CREATE TABLE log (id int)",
                "GRANT USAGE ON SCHEMA s1, s2 TO " + user,
                "INSERT INTO s1.log SELECT generate_series(1, 25000)",
                "INSERT INTO s2.log VALUES (1)",
                "REVOKE ALL ON s1.log FROM " + user,
                "GRANT SELECT (id) ON s1.log TO " + user,
                "CREATE VIEW v AS SELECT n, n % 2 = 0 AS even FROM generate_series(1, 100) n");

        Rig.succeeded(rig.run(
                "from: 'Odd \"name', to: odd, mask: {phone: {keep-last: 2}}, rename: {twice: double_id}, compute: {next: id + 1}, where: \"doc #>> '{a}' = 'x' AND doc ? 'a' AND now() > '2020-01-01'\"",
                "from: s*.log, to: logs, shard-column: origin",
                "from: V, split-by: n",
                "query: 'SELECT max(n) AS top FROM v', to: top"));

        assertThat(rig.rows("odd")).containsExactly("1|*****34|{\"a\": \"x\"}|2|2");
        assertThat(rig.table("odd").columns().get(1).comment()).isEqualTo("at home");
        assertThat(rig.rows("logs")).hasSize(25_001).contains("25000|s1.log", "1|s2.log");
        assertThat(rig.rows("v")).hasSize(100).contains("100|true");
        assertThat(rig.rows("top")).containsExactly("100");
        assertThat(rig.fail("from: log")).hasMessageContaining("SCHEMA.TABLE");
        assertThat(rig.fail("query: 'SELECT 1 AS a, 2 AS \"A\"', to: q")).hasMessageContaining("two columns");
    }

    @Test
    void aFailedTableLeavesTheSnapshotToTheOthers() {
        db.execute(
                "CREATE TABLE bad AS SELECT n, 'infinity'::date AS d FROM generate_series(1, 400000) n",
                "CREATE TABLE good AS SELECT 1 AS id");
        rig.top = "parallelism: 1";
        List<TableReport> reports = rig.run("from: bad", "from: good").tables();
        assertThat(reports.get(0).failure()).hasMessageContaining("no such date");
        assertThat(reports.get(1).failure()).isNull();
        assertThat(reports.get(1).attempts()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TRUNCATE t; INSERT INTO t SELECT generate_series(1, 7)",
                "WITH gone AS (DELETE FROM t WHERE id > 7) SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'COPY%'"
            })
    void aLoadThatIsDisturbedBetweenItsRowsStartsAgain(String disturbance) throws Exception {
        db.execute("CREATE TABLE t AS SELECT generate_series(1, 60000) AS id", "ANALYZE t");
        // Each reader waits within its first range, with the table locked and its COPY under way.
        String entry =
                "from: t, where: \"CASE WHEN id % 1000 = 0 THEN pg_advisory_xact_lock_shared(1)::text = '' ELSE TRUE END\"";
        FutureTask<TableReport> load = new FutureTask<>(() -> rig.load(entry));
        FutureTask<Void> other = new FutureTask<>(() -> db.execute(disturbance), null);
        try (Connection gate = open("SELECT pg_advisory_xact_lock(1)")) {
            awaitWaiter("advisory", load);
            awaitWaiter("relation", other);
            gate.commit();
        }
        other.get();
        assertThat(load.get().attempts()).isEqualTo(2);
        assertThat(rig.rows("t")).hasSize(7);
    }

    @Test
    void aWrongLoginIsExplainedAndTwoConnectionsAreEnough() {
        db.execute(
                "CREATE TABLE t AS SELECT generate_series(1, 30000) AS id",
                "ANALYZE t",
                "ALTER USER " + rig.login.user() + " CONNECTION LIMIT 2");
        rig.load("from: t, mode: append, cursor: id");
        assertThat(rig.rows("t")).hasSize(30_000);

        Login good = rig.login;
        Map.of(
                        new Login(good.url(), good.user(), new Secret("hunter2")),
                        "Check `user` and `password`",
                        new Login(good.url(), good.user(), Secret.NONE),
                        "Check `password`",
                        new Login(good.url() + "/x?password=hunter2", good.user(), Secret.NONE),
                        "must look like")
                .forEach((login, advice) -> {
                    rig.login = login;
                    try (SourceSession session = session()) {
                        assertThatThrownBy(session::connect)
                                .hasMessageContaining(advice)
                                .hasMessageNotContaining("hunter2")
                                .isInstanceOfSatisfying(
                                        ForagerException.class,
                                        failure -> assertThat(failure.kind()).isEqualTo(ForagerException.Kind.INVALID));
                    }
                });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE base SET next = 2; ALTER TABLE base DROP v; ALTER TABLE base RENAME next TO v",
                "INSERT INTO spare VALUES (2); CREATE OR REPLACE VIEW shown AS SELECT v FROM spare",
                "ALTER TABLE child NO INHERIT base",
                "ALTER TABLE outsider INHERIT base"
            })
    void aDefinitionThatIsNewerThanTheSnapshotIsRetried(String change) {
        db.execute(
                "CREATE TABLE base AS SELECT 1 AS v, NULL::int AS next",
                "CREATE TABLE child () INHERITS (base)",
                "INSERT INTO child TABLE base",
                "CREATE TABLE outsider AS TABLE base",
                "CREATE TABLE spare (v int)",
                "CREATE VIEW shown AS SELECT count(*)::int AS v FROM base");
        SourceSpec spec =
                change.contains("VIEW") ? spec("shown") : SourceSpec.of(new Input.Query("SELECT v FROM base"));
        try (SourceSession session = session();
                SourceSnapshot snapshot = session.snapshot(List.of(spec))) {
            count(snapshot, spec);
            db.execute(change);
            assertThatThrownBy(() -> count(snapshot, spec)).hasMessageContaining("after the snapshot began");
        }
        try (SourceSession session = session();
                SourceSnapshot snapshot = session.snapshot(List.of(spec))) {
            assertThat(count(snapshot, spec)).isPositive();
        }
    }
}
