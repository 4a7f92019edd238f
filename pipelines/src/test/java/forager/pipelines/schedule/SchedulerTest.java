package forager.pipelines.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.catalog.state.ScheduleMark;
import forager.catalog.state.TableRun;
import forager.config.Pipeline;
import forager.config.parse.PipelineFile;
import forager.core.ForagerException;
import forager.core.Login;
import forager.pipelines.PipelineRunner;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.RunReport;
import forager.pipelines.report.TableReport;
import forager.pipelines.report.Verification;
import forager.testing.PrivateMySql;
import forager.testing.TestDatabase;
import forager.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchedulerTest {
    private static final String EVERY_SECOND = "* * * * * ?";

    @TempDir
    Path folder;

    private final List<String> notices = new CopyOnWriteArrayList<>();
    private final List<RunReport> reports = new CopyOnWriteArrayList<>();
    private final List<String> failures = new CopyOnWriteArrayList<>();

    private volatile boolean runsOutOfMemory;

    private Scheduler start() {
        Scheduler scheduler = new Scheduler(folder, Map.of(), new ScheduleListener() {
            @Override
            public void notice(String message) {
                notices.add(message);
                if (runsOutOfMemory && message.contains("starting the run")) {
                    throw new OutOfMemoryError();
                }
            }

            @Override
            public void finished(Pipeline pipeline, RunReport report) {
                reports.add(report);
                report.tables().stream()
                        .map(TableReport::failure)
                        .filter(Objects::nonNull)
                        .forEach(failure -> failed(pipeline, failure));
            }

            @Override
            public void failed(Pipeline pipeline, ForagerException failure) {
                failures.add(failure.getMessage());
            }
        });
        scheduler.start(true);
        return scheduler;
    }

    private Pipeline write(String name, String cron, Login source, boolean stateInMySql, String tables)
            throws IOException {
        String login = "{url: '%s', user: '%s', password: '%s'}"
                .formatted(source.url(), source.user(), source.password().reveal());
        Path file = Files.writeString(folder.resolve(name + ".yaml"), """
                schedule: "%s"
                timezone: UTC
                memory: 32m
                parallelism: 1
                source: %s
                warehouse: {path: w%s}
                tables: [%s]
                """.formatted(
                        cron, login, stateInMySql ? ", state: " + login : "", tables));
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(5)));
        return PipelineFile.load(file, Map.of(), Map.of(), null);
    }

    private static Warehouse open(Pipeline pipeline) {
        return Warehouse.open(pipeline.warehouse().store().withoutMetastore());
    }

    private void await(BooleanSupplier condition) throws InterruptedException {
        for (int i = 0; !condition.getAsBoolean(); i++) {
            assertThat(i).as("%s %s", notices, failures).isLessThan(1800);
            Thread.sleep(50);
        }
    }

    private long written() {
        return reports.stream()
                .flatMap(report -> report.tables().stream())
                .mapToLong(table -> table.counts().getOrDefault("rows-written", 0L))
                .sum();
    }

    @Test
    void aRunThatRunsOutOfMemoryIsToldAsAFailure() throws Exception {
        Files.writeString(folder.resolve("p.yaml"), """
                schedule: "%s"
                timezone: UTC
                warehouse: {path: w}
                tables: [{files: t.csv, to: t}]
                """.formatted(EVERY_SECOND));
        runsOutOfMemory = true;
        try (Scheduler unused = start()) {
            await(() -> !failures.isEmpty() || notices.toString().contains("OutOfMemoryError"));
        }
        assertThat(failures).first().asString().contains("ran out of memory");
    }

    @Test
    void twoServersLoseAndRepeatNothingAcrossRestartsOfMySqlAndOfThemselves() throws Exception {
        try (PrivateMySql server = PrivateMySql.start()) {
            TestDatabase db = server.newDatabase();
            db.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)", "INSERT INTO t VALUES (), ()");
            Pipeline pipeline = write("p", EVERY_SECOND, db.login(), true, "{from: t, mode: append, cursor: id}");
            try (Scheduler unused = start();
                    Scheduler unusedToo = start()) {
                await(() -> reports.size() >= 3);
                List<String> starts = notices.stream()
                        .filter(notice -> notice.contains("starting"))
                        .toList();
                assertThat(starts).doesNotHaveDuplicates();
                try (Warehouse warehouse = open(pipeline)) {
                    List<TableRun> runs = warehouse.state().history(null, null, 100);
                    for (int i = 1; i < runs.size(); i++) {
                        assertThat(runs.get(i).finished())
                                .isBefore(runs.get(i - 1).started());
                    }
                }
                assertThat(failures).isEmpty();

                server.stop();
                await(() -> !failures.isEmpty());
                server.restart();
                db.execute("INSERT INTO t VALUES (), (), ()");
                await(() -> written() >= 5);
            }
            db.execute("INSERT INTO t VALUES ()");
            try (Scheduler unused = start()) {
                await(() -> written() >= 6);
            }
            try (PipelineRunner runner = new PipelineRunner(pipeline, RunListener.NONE)) {
                Verification verification = runner.verify(List.of()).get(0);
                assertThat(verification.failure()).isNull();
                assertThat(verification.differences()).isEmpty();
            }
            assertThat(written()).isEqualTo(6);
        }
    }

    @Test
    void missedRunsAreMadeUpOnceWithTheirDatesAndWithoutTablesThatWereLoaded() throws Exception {
        try (TestDatabase db = TestDatabase.create()) {
            db.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
            Instant last = Instant.now().truncatedTo(ChronoUnit.HOURS).minus(Duration.ofHours(5));
            String cron = "0 " + last.atZone(ZoneOffset.UTC).getHour() + " * * *";
            Pipeline dated = write(
                    "dated",
                    cron,
                    db.login(),
                    false,
                    "{from: t, mode: append, partition-by: [{name: dt, value: '${run.date}'}]}");
            Pipeline plain = write(
                    "plain",
                    cron,
                    db.login(),
                    false,
                    "{from: t, to: done, mode: append}, {from: t, to: rest, mode: append}");
            write("fresh", cron, db.login(), false, "{from: t, to: fresh}");
            Pipeline moved =
                    write("moved", cron, db.login(), false, "{from: t, to: moved, where: \"'${run.date}' > ''\"}");
            try (Warehouse warehouse = open(dated);
                    PipelineRunner cronJob = new PipelineRunner(moved, RunListener.NONE);
                    PipelineRunner killed = new PipelineRunner(plain, RunListener.NONE)) {
                ScheduleMark mark = new ScheduleMark(dated.schedule().toString(), last.minus(Duration.ofDays(2)));
                warehouse.state().saveScheduleMark("dated", mark);
                warehouse.state().saveScheduleMark("plain", mark);
                warehouse.state().saveScheduleMark("moved", mark);
                killed.runScheduled(List.of("done"), last);
                cronJob.runScheduled(List.of(), last);
            }

            try (Scheduler unused = start();
                    Warehouse warehouse = open(dated)) {
                await(() -> Stream.of("dated", "plain", "moved")
                                .allMatch(name -> warehouse
                                        .state()
                                        .scheduleMark(name)
                                        .orElseThrow()
                                        .time()
                                        .equals(last))
                        && warehouse.state().scheduleMark("fresh").isPresent());
            }
            LocalDate date = dated.schedule().dateOf(last);
            assertThat(reports.stream()
                            .flatMap(run -> run.tables().stream()
                                    .map(table -> table.table().table() + " " + run.runDate())))
                    .containsExactlyInAnyOrder("t " + date.minusDays(1), "t " + date, "rest " + date);
            assertThat(failures).isEmpty();
        }
    }

    @Test
    void aSecondTryOfARunAddsNoRowTwice() throws IOException {
        try (TestDatabase db = TestDatabase.create()) {
            db.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
            write("p", "@daily", db.login(), false, "{from: t, mode: append}");
            // The slip in its syntax ends the first try where a kill might.
            Path file = Files.writeString(
                    folder.resolve("p.yaml"), "after: INSERT /* more */ INTO t\n", StandardOpenOption.APPEND);
            Pipeline pipeline = PipelineFile.load(file, Map.of(), Map.of(), null);
            try (PipelineRunner first = new PipelineRunner(pipeline, RunListener.NONE);
                    PipelineRunner meanwhile = new PipelineRunner(pipeline, RunListener.NONE)) {
                assertThat(first.runScheduled(List.of(), Instant.EPOCH).tables())
                        .hasSize(1);
                assertThatThrownBy(() -> meanwhile.runScheduled(List.of(), Instant.EPOCH))
                        .hasMessageContaining("is under way");
            }
            try (PipelineRunner second = new PipelineRunner(pipeline, RunListener.NONE)) {
                assertThatThrownBy(() -> second.runScheduled(List.of(), Instant.EPOCH))
                        .hasMessageContaining("could add them twice");
            }
            assertThat(folder.resolve("w/t").toFile().list()).hasSize(1);
        }
    }

    @Test
    void aRunThatLostItsLockLeavesTheRestToTheServerThatTookOver() throws IOException {
        try (TestDatabase db = TestDatabase.create()) {
            db.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
            Pipeline pipeline =
                    write("p", "@daily", db.login(), true, "{from: t, to: a, mode: append}, {from: t, mode: append}");
            RunListener cutOff = new RunListener() {
                @Override
                public void finished(TableReport report) {
                    if (reports.isEmpty()) {
                        db.rows(
                                        "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()")
                                .forEach(row -> killIfAlive(db, row.get(0)));
                        try (PipelineRunner other = new PipelineRunner(pipeline, RunListener.NONE)) {
                            reports.add(other.runScheduled(List.of(), Instant.EPOCH));
                        }
                    }
                }
            };
            try (PipelineRunner first = new PipelineRunner(pipeline, cutOff)) {
                assertThat(first.runScheduled(List.of(), Instant.EPOCH)
                                .tables()
                                .get(1)
                                .failure())
                        .hasMessageContaining("lost its lock");
            }
            assertThat(written()).isEqualTo(1);
            assertThat(folder.resolve("w/t").toFile().list()).hasSize(1);
        }
    }

    private static void killIfAlive(TestDatabase db, @Nullable String id) {
        try (Connection connection = db.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("KILL " + id);
        } catch (SQLException e) {
            assertThat(e.getMessage()).contains("Unknown thread");
        }
    }

    @Test
    void editsReloadAndABrokenFileStopsOnlyItself() throws Exception {
        try (TestDatabase db = TestDatabase.create()) {
            db.execute("CREATE TABLE t (id INT PRIMARY KEY)");
            write("a", "@yearly", db.login(), false, "{from: t}");
            Files.writeString(folder.resolve("b.yml"), "tabels: []");
            try (Scheduler scheduler = start()) {
                assertThat(scheduler.statuses().get(1).error()).contains("b.yml:1", "Did you mean `tables`?");
                write("a", EVERY_SECOND, db.login(), false, "{from: t, to: renamed}");
                await(() -> !reports.isEmpty());
                assertThat(reports.get(0).tables().get(0).table().table()).isEqualTo("renamed");

                Files.writeString(
                        folder.resolve("A copy.yaml"), "name: a\n" + Files.readString(folder.resolve("a.yaml")));
                Files.delete(folder.resolve("b.yml"));
                await(() -> notices.stream()
                                .filter(notice -> notice.matches(".*(is gone|same `name`).*"))
                                .count()
                        == 2);
                assertThat(scheduler.statuses())
                        .extracting(status -> status.pipeline() != null)
                        .containsExactly(false, true);
                assertThat(notices)
                        .filteredOn(notice -> notice.contains("tabels"))
                        .hasSize(1);
            }
        }
    }
}
