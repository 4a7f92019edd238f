package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.change.ChangeCounts;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.TableReport;
import forager.pipelines.report.Verification;
import forager.testing.FlakyProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Mirrors that follow the binary log. */
class CaptureTest extends WithCapture {
    private static final String MIRROR = "from: t, capture: binlog";

    @BeforeEach
    void makeTable() {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), day DATE)",
                "INSERT INTO t VALUES (1, 'a', '2025-01-01'), (2, 'b', '2025-01-01'), (3, 'c', '2025-02-01')");
    }

    private void assertMirrored() {
        assertThat(rig.rows("t")).containsExactlyInAnyOrderElementsOf(sourceRows("SELECT * FROM t"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "partition-by: [day]",
                "table-format: iceberg, partition-by: [day]",
                "table-format: iceberg, merge-style: copy-on-write"
            })
    void oneLineKeepsATableEqualToItsSource(String layout) {
        String entry = MIRROR + ", " + layout;
        assertThat(rig.load(entry).capture()).isNull();
        db.execute(
                "INSERT INTO t VALUES (4, 'd', NULL), (5, 'gone', NULL)",
                "UPDATE t SET v = 'x' WHERE id = 1",
                "UPDATE t SET v = 'y', day = '2025-03-01' WHERE id = 1",
                "UPDATE t SET id = 20 WHERE id = 2",
                "DELETE FROM t WHERE id IN (3, 5)");

        TableReport second = rig.load(entry);

        assertThat(second.capture().changes()).isEqualTo(new ChangeCounts(2, 3, 2));
        assertThat(second.counts())
                .containsEntry("rows-written", 3L)
                .containsEntry("rows-deleted", 2L)
                .containsEntry("updates", 3L)
                .containsKey("lag-ms");
        assertThat(second.notices()).isEmpty();
        rig.assertEqualToSource(entry);
        assertThat(rig.rows("t")).hasSize(3);
        assertThat(rig.load(entry).counts()).containsEntry("files", 0L).containsEntry("inserts", 0L);

        db.execute("DELETE FROM t");
        rig.load(entry);
        assertThat(rig.rows("t")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TRUNCATE t",
                "ALTER TABLE t ADD n INT NOT NULL DEFAULT 7",
                "CREATE TABLE _t_gho LIKE t; INSERT INTO _t_gho VALUES (9, 'new', NULL); RENAME TABLE t TO _t_del, _t_gho TO t",
                "SET binlog_format = STATEMENT; UPDATE t SET v = 'said'",
                "SET binlog_row_image = MINIMAL; UPDATE t SET v = 'part'"
            })
    void readsTheTableAgainWhereTheLogDoesNotTellAll(String statements) {
        rig.load(MIRROR);
        db.execute(statements.split("; ", -1));

        assertThat(rig.load(MIRROR).notices()).anyMatch(notice -> notice.startsWith("Read every row again, since "));
        assertMirrored();

        db.execute("INSERT INTO t (id, v) VALUES (50, 'after')");
        assertThat(rig.load(MIRROR).capture().changes().inserts()).isEqualTo(1);
        assertMirrored();
    }

    @Test
    void readsTheTableAgainAfterALostFileOrANewColumn() {
        rig.load(MIRROR + ", columns: [id, v]");
        assertThat(rig.load(MIRROR).notices()).contains("Read every row again, since the columns have changed.");
        assertMirrored();

        rig.delete("t/" + rig.tree("t").get(0));
        assertThat(rig.load(MIRROR).notices()).anyMatch(notice -> notice.contains("files are not those"));
        assertMirrored();
    }

    @Test
    void undoPutsThePositionBack() {
        rig.load(MIRROR);
        db.execute("UPDATE t SET v = 'new' WHERE id = 2");
        rig.load(MIRROR);
        rig.undo("t");
        assertThat(rig.rows("t")).contains("2|b|2025-01-01");

        try (PipelineRunner runner = rig.runner(MIRROR)) {
            assertThat(runner.preview(List.of()).get(0).splits())
                    .singleElement()
                    .asString()
                    .startsWith("the binary log");
            assertThatThrownBy(() -> runner.setCursor(List.of("t"), null, "1"))
                    .hasMessageContaining("follows the binary log");
        }
        assertThat(rig.load(MIRROR).capture().changes().updates()).isEqualTo(1);
        assertMirrored();
    }

    @Test
    void aBadRowStopsTheTableOnlyUntilItIsCorrected() {
        rig.load(MIRROR);
        db.execute("SET sql_mode = ''", "UPDATE t SET day = '2025-00-15' WHERE id = 2");
        assertThat(rig.fail(MIRROR)).hasMessageContaining("id=2").hasMessageContaining("Nothing was published");

        db.execute("UPDATE t SET day = '2025-01-15' WHERE id = 2");
        assertThat(rig.load(MIRROR).capture().changes().updates()).isEqualTo(2);
        assertMirrored();
    }

    @Test
    void columnRulesAndChecksHoldForChanges() {
        String entry = MIRROR
                + ", mask: {id: {hmac: '${PASSWORD}'}}, drop-columns: [day], compute: {loud: 'upper(v)'}, checks: {max-deleted: 1}";
        rig.load(entry);
        db.execute("UPDATE t SET v = 'new' WHERE id = 1", "DELETE FROM t WHERE id = 2");
        rig.load(entry);
        assertThat(rig.rows("t"))
                .map(row -> row.replaceFirst("^[0-9a-f]{64}", ""))
                .containsExactlyInAnyOrder("|new|NEW", "|c|C");

        db.execute("DELETE FROM t");
        assertThat(rig.fail(entry)).hasMessageContaining("max-deleted");
        assertThat(rig.rows("t")).hasSize(2);
    }

    @Test
    void shardsKeepTheirRowsApart() {
        db.execute("CREATE TABLE t2 LIKE t", "INSERT INTO t2 VALUES (1, 'other', NULL)");
        String entry = "from: 't*', to: t, capture: binlog, shard-column: shard";
        rig.load(entry);
        db.execute("DELETE FROM t WHERE id = 1", "UPDATE t2 SET v = 'changed'");
        assertThat(rig.load(entry).capture().changes()).isEqualTo(new ChangeCounts(0, 1, 1));
        rig.assertEqualToSource(entry);

        db.execute("CREATE TABLE t3 LIKE t", "INSERT INTO t3 VALUES (1, 'third', NULL)");
        rig.load(entry);
        assertThat(rig.rows("t")).hasSize(4);
    }

    @Test
    void verifyLeavesOutOnlyTheRowsThatAreOnTheirWay() {
        rig.load(MIRROR);
        db.execute(
                "UPDATE t SET v = 'new' WHERE id = 1",
                "DELETE FROM t WHERE id = 2",
                "INSERT INTO t VALUES (4, 'd', NULL)");
        Verification pending = rig.verify(MIRROR);
        assertThat(pending.exitCode()).isZero();
        assertThat(pending.unsettled()).isEqualTo(2);

        db.execute("SET sql_log_bin = 0", "UPDATE t SET v = 'unlogged' WHERE id = 3");
        assertThat(rig.verify(MIRROR).differences())
                .singleElement()
                .satisfies(found -> assertThat(found.changed()).containsExactly("id=3"));
    }

    @Test
    void capturedAndOtherTablesShowOneMoment() throws Exception {
        db.execute(
                "CREATE TABLE a (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE b LIKE a",
                "CREATE TABLE c LIKE a",
                "INSERT INTO a VALUES (1, 0)",
                "INSERT INTO b VALUES (1, 0)",
                "INSERT INTO c VALUES (1, 0)");
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                db.execute("UPDATE a, b, c SET a.n = a.n + 1, b.n = b.n + 1, c.n = c.n + 1");
            }
        });
        try {
            for (int run = 0; run < 4; run++) {
                Rig.succeeded(rig.run(
                        "from: a, capture: binlog",
                        "from: b, capture: binlog",
                        run < 2 ? "from: c" : "from: c, capture: binlog"));
                assertThat(rig.rows("a")).isEqualTo(rig.rows("b")).isEqualTo(rig.rows("c"));
            }
            Rig.succeeded(rig.run("from: a, capture: binlog", "from: b, capture: binlog"));
            assertThat(rig.rows("a")).isEqualTo(rig.rows("b"));
        } finally {
            done.set(true);
            writer.get();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        from: t, where: id > 1                                   | `where` cannot filter a captured table
        from: t, cursor: id, mode: merge                         | takes the place of a `cursor`
        from: t, mode: replace                                   | needs `mode: merge`, `append` or `scd2`
        query: SELECT 1 id, to: t, key: id                       | the log tells only of whole tables
        from: t, partition-by: [{name: d, value: '${run.date}'}] | follow the run date
        """)
    void refusesWhatTheLogCannotGive(String entry, String message) {
        assertThatThrownBy(() -> rig.pipeline(entry + ", capture: binlog")).hasMessageContaining(message);
    }

    @Test
    void aRenamedPipelineGoesOnButASecondOneMayNotDeleteTheRowsOfTheFirst() {
        rig.load(MIRROR);
        rig.name = "renamed";
        db.execute("DELETE FROM t WHERE id = 1", "CREATE TABLE u LIKE t", "INSERT INTO u VALUES (9, 'u', NULL)");
        assertThat(rig.load(MIRROR).capture().changes().deletes()).isEqualTo(1);

        rig.name = "other";
        String other = "from: u, to: t, capture: binlog";
        assertThat(rig.fail(other)).hasMessageContaining("Another pipeline captures other rows");
        assertMirrored();
        rig.loadFull(other);
        rig.load(other);
        assertThat(rig.rows("t")).containsExactly("9|u|NULL");
    }

    @Test
    void twoKeysMayNotBecomeOne() {
        db.execute("ALTER TABLE t MODIFY id VARCHAR(9)");
        assertThat(rig.fail(MIRROR + ", types: {id: int}")).hasMessageContaining("the key `id` must stay text");
    }

    @Test
    void aRetryReadsTheLogAgain() {
        try (FlakyProxy proxy = new FlakyProxy(db.port())) {
            rig.login = db.loginThrough(proxy);
            rig.load(MIRROR);
            db.execute("UPDATE t SET v = CONCAT('pre', 'cious') WHERE id = 1");
            proxy.damage("precious");
            RunListener mending = new RunListener() {
                @Override
                public void notice(String message) {
                    proxy.reset();
                }
            };

            try (PipelineRunner runner = new PipelineRunner(rig.pipeline(MIRROR), mending)) {
                assertThat(Rig.succeeded(runner.run(List.of(), false)).attempts())
                        .isEqualTo(2);
            }
            assertMirrored();
        }
    }
}
