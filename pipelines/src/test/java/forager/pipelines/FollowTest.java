package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.catalog.state.DateOutcome;
import forager.catalog.state.TableRun;
import forager.config.Pipeline;
import forager.core.ForagerException;
import forager.core.Login;
import forager.pipelines.follow.FollowListener;
import forager.pipelines.follow.Follower;
import forager.pipelines.report.RunReport;
import forager.pipelines.report.TableReport;
import forager.testing.FlakyProxy;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Following the log for ever. */
class FollowTest extends WithCapture {
    private final List<String> told = new CopyOnWriteArrayList<>();
    private Follower follower;
    private Thread thread;

    @BeforeEach
    void makeTable() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20))", "INSERT INTO t VALUES (1, 'a')");
    }

    private void follow(String... entries) {
        rig.top = "follow: 1s";
        Pipeline pipeline = rig.pipeline(entries);
        rig.top = "";
        follower = new Follower(() -> pipeline, List.of(), new FollowListener() {
            @Override
            public void notice(Level level, String name, String message) {
                told.add(message);
            }

            @Override
            public void finished(Pipeline own, RunReport report) {
                report.tables()
                        .forEach(table -> told.add(table.target()
                                + (table.failure() == null
                                        ? " loaded " + table.notices()
                                        : " failed: " + table.failure().getMessage())));
            }

            @Override
            public void failed(Pipeline own, ForagerException failure) {
                told.add("failed: " + failure.getMessage());
            }

            @Override
            public void roundFailed(Pipeline own, ForagerException failure) {
                told.add("round failed: " + failure.getMessage());
            }

            @Override
            public void committed(Pipeline own, TableReport report) {
                told.add(report.target() + " committed");
            }
        });
        thread = new Thread(follower::follow);
        thread.start();
    }

    @AfterEach
    void stop() throws InterruptedException {
        if (follower != null) {
            follower.stop();
            thread.join();
        }
    }

    private void await(String start, int times) throws InterruptedException {
        for (Instant giveUp = Instant.now().plusSeconds(90);
                told.stream().filter(line -> line.startsWith(start)).count() < times;
                Thread.sleep(20)) {
            assertThat(Instant.now())
                    .as("waiting for `%s` among %s", start, told)
                    .isBefore(giveUp);
        }
    }

    @Test
    void othersGoOnWhileANewTableGetsItsSnapshot() throws Exception {
        db.execute("CREATE TABLE slow LIKE t");
        rig.fill("slow", 1000, "n, 'v'");
        rig.load("from: t, capture: binlog");
        follow("from: t, capture: binlog", "from: slow, capture: binlog, max-rows-per-second: 5");

        for (int commits = 1; commits <= 2; commits++) {
            db.execute("UPDATE t SET v = '" + commits + "'");
            await("default.t committed", commits);
        }
        stop();

        assertThat(told).containsOnly("default.t committed");
        assertThat(rig.rows("t")).containsExactly("1|2");
        TableRun line = rig.inWarehouse(open -> open.state().history("test", "default.t", 1))
                .get(0);
        assertThat(line.status()).isEqualTo(TableRun.Status.SUCCEEDED);
        assertThat(line.counts()).containsEntry("updates", 2L).containsKey("lag-ms");
        assertThat(line.counts()).containsEntry("table-bytes", rig.bytesIn("t"));
    }

    @Test
    void othersGoOnWhileAServerHangs() throws Exception {
        db.execute("CREATE TABLE far LIKE t");
        Login login = db.login();
        try (FlakyProxy proxy = new FlakyProxy(db.port())) {
            String far =
                    "to: far, capture: binlog, from: [{table: far, url: '%s?connectTimeout=600000', user: %s, password: '%s'}]"
                            .formatted(
                                    login.url().replaceFirst(":\\d+/", ":" + proxy.port() + "/"),
                                    login.user(),
                                    login.password().reveal());
            rig.load("from: t, capture: binlog");
            rig.load(far);
            Runnable greet = proxy.holdAnswers();
            try {
                follow("from: t, capture: binlog", far);
                db.execute("UPDATE t SET v = '1'");
                await("default.t committed", 1);
                proxy.refuse();
                proxy.dropAll();
            } finally {
                greet.run();
            }
            await("round failed: ", 1);
            Runnable answer = proxy.holdAnswers();
            try {
                proxy.reset();
                db.execute("INSERT INTO far VALUES (1, 'late')");
                db.execute("UPDATE t SET v = '2'");
                await("default.t committed", 2);
            } finally {
                answer.run();
            }
            await("default.far committed", 1);
            await("follows the log again", 1);
            stop();
        }
        assertThat(told).filteredOn(line -> line.contains("failed")).hasSize(1);
        assertThat(rig.rows("far")).containsExactly("1|late");
    }

    @Test
    void findsNewTablesPassesOverABadNameAndMendsGaps() throws Exception {
        follow("match: '*', capture: binlog, table-format: iceberg");
        await("default.t loaded", 1);

        db.execute("CREATE TABLE `t-old` LIKE t", "TRUNCATE t", "CREATE TABLE u LIKE t");
        await("default.t loaded [Read every row again", 1);
        await("default.u loaded", 1);
        db.execute("INSERT INTO t VALUES (2, 'b')");
        await("default.t committed", 1);

        assertThat(rig.rows("t")).containsExactly("2|b");
        assertThat(told)
                .filteredOn(line -> line.contains("failed"))
                .singleElement()
                .asString()
                .contains("Hive cannot name a table `t-old`");
    }

    @Test
    void othersGoOnWhileTwoTablesHaveOneTarget() throws Exception {
        db.execute("CREATE TABLE u LIKE t");
        follow("match: t, to: 'x_{table}', capture: binlog", "match: '*', capture: binlog");
        await("default.u loaded", 1);

        db.execute("CREATE TABLE x_t LIKE t");
        await("failed: ", 1);
        db.execute("UPDATE t SET v = 'b'", "INSERT INTO u VALUES (1, 'u')");
        await("default.u committed", 1);

        assertThat(rig.rows("x_t")).containsExactly("1|a");
        List<DateOutcome> outcomes =
                rig.inWarehouse(open -> open.state().outcomes("test", LocalDate.EPOCH, DateOutcome.LAST_DATE));
        assertThat(outcomes).anySatisfy(outcome -> assertThat(outcome.missing()).contains("default.x_t"));
        assertThatThrownBy(follower::check).hasMessageContaining("`x_t` is also loaded by");

        db.execute("DROP TABLE x_t");
        await("default.x_t committed", 1);
        assertThat(rig.rows("x_t")).containsExactly("1|b");
        assertThat(told)
                .filteredOn(line -> line.contains("failed"))
                .singleElement()
                .asString()
                .contains("from both t and x_t");
    }

    @Test
    void tellsOfAFailureOnceAndGoesOnWhenItIsMended() throws Exception {
        follow("from: t, capture: binlog, checks: {not-null: [v]}");
        await("default.t loaded", 1);

        db.execute("UPDATE t SET v = NULL");
        await("default.t failed", 1);
        db.execute("UPDATE t SET v = 'mended'");
        await("default.t loaded", 2);

        assertThat(told).filteredOn(line -> line.contains("failed")).hasSize(1);
        assertThat(rig.rows("t")).containsExactly("1|mended");
    }

    @Test
    void needsCaptureOnEveryTableAndNoSchedule() {
        rig.top = "follow: 1s";
        assertThatThrownBy(() -> rig.pipeline("from: t")).hasMessageContaining("each table needs `capture: binlog`");
        rig.top += "\nschedule: '@daily'\ntimezone: UTC";
        assertThatThrownBy(() -> rig.pipeline("from: t, capture: binlog"))
                .hasMessageContaining("`schedule` cannot stand beside `follow`");
    }
}
