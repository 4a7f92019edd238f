package forager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import forager.catalog.state.ScheduleMark;
import forager.catalog.state.StateStore;
import forager.catalog.state.StateStores;
import forager.catalog.state.TableRun;
import forager.config.parse.PipelineFile;
import forager.core.Lists;
import forager.core.StoreSettings;
import forager.core.table.Location;
import forager.pipelines.PipelineRunner;
import forager.pipelines.report.RunListener;
import forager.testing.TestDatabase;
import forager.warehouse.PublishStep;
import forager.warehouse.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the API and the metrics say of runs that fail, in this process or in another. */
class FailedRunsTest {
    @TempDir
    Path folder;

    private final TestDatabase db = TestDatabase.create();
    private final Map<String, String> env =
            Map.of("PASSWORD", db.login().password().reveal());
    private Served served;

    @BeforeEach
    void start() throws IOException {
        db.execute("CREATE TABLE a (id INT PRIMARY KEY)", "CREATE TABLE b LIKE a");
        // A first run that fails leaves no warehouse behind, and so no history.
        Warehouse.open(Served.warehouse(folder)).close();
        write("", "", "{from: a}, {from: b}");
    }

    /** After the test has written its files, so that it need not wait for the server to read them again. */
    private void serve() {
        served = new Served(folder, null, null, env);
    }

    private static TableRun loaded(String id, String table, Instant started, Instant finished, boolean partial) {
        return new TableRun(
                id,
                "p",
                table,
                LocalDate.EPOCH,
                started,
                finished,
                TableRun.Status.SUCCEEDED,
                Map.of(),
                null,
                partial,
                List.of(),
                null,
                null);
    }

    private String attention() throws IOException {
        return Served.json(served.request("/api/pipelines")).at("/0/attention").toString();
    }

    @AfterEach
    void stop() {
        served.close();
        db.close();
    }

    private void write(String top, String warehouse, String tables) throws IOException {
        Files.writeString(folder.resolve("p.yaml"), """
                %s
                source: {url: "%s", user: "%s", password: "${PASSWORD}"}
                warehouse: {path: w%s}
                tables: [%s]
                """.formatted(
                        top, db.login().url(), db.login().user(), warehouse, tables));
    }

    private PipelineRunner runner(Consumer<PublishStep> observer) {
        return new PipelineRunner(
                PipelineFile.load(folder.resolve("p.yaml"), Map.of(), env, null), RunListener.NONE, observer);
    }

    private void run(String... only) {
        try (PipelineRunner runner = runner(step -> {})) {
            runner.run(List.of(only), false);
        }
    }

    private String state() {
        try {
            JsonNode last = Served.json(served.request("/api/pipelines")).at("/0/last-run");
            return last.path("status").asText() + " "
                    + last.path("failing").toString().replace("\"", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String metrics() {
        return Served.send(served.request("/metrics")).body();
    }

    @Test
    void aPipelineStaysFailedUntilTheFailedTableLoads() {
        serve();
        db.execute("RENAME TABLE b TO away");
        run();
        try (StateStore store = StateStores.open(Served.warehouse(folder))) {
            store.record(Lists.generate(
                    200, i -> loaded("few" + i + "-1", "default.a", Instant.now(), Instant.now(), true)));
        }
        run("a");
        assertThat(state()).isEqualTo("failed [default.b]");
        assertThat(metrics()).contains("forager_pipeline_failed{pipeline=\"p\"} 1");

        db.execute("RENAME TABLE away TO b");
        run("b");
        assertThat(state()).isEqualTo("succeeded []");
        assertThat(metrics()).contains("forager_pipeline_failed{pipeline=\"p\"} 0");
    }

    @Test
    void aTableThatLeftThePipelineAndAMistypedNameAreForgotten() throws IOException {
        serve();
        db.execute("DROP TABLE b");
        run();
        write("", "", "{from: a}");
        run();
        assertThatThrownBy(() -> run("typo")).hasMessageContaining("no table");
        assertThat(state()).isEqualTo("failed [default.*]");

        run("a");
        assertThat(state()).isEqualTo("succeeded []");
    }

    @Test
    void anUnusableMetastoreIsInTheHistory() throws IOException {
        serve();
        write(
                "parallelism: 1",
                ", metastore: 'thrift://127.0.0.1:" + Served.closedPort() + "'",
                "{from: a}, {from: b}");
        assertThatThrownBy(this::run).hasMessageContaining("metastore");

        assertThat(state()).isEqualTo("failed [default.*,default.a]");
        assertThat(metrics()).contains("forager_failures_total{pipeline=\"p\",table=\"default.a\"} 1");
        write("", "", "{from: a}, {from: b}");
        run("a");
        assertThat(state()).as("b was never begun").isEqualTo("failed [default.*]");
    }

    @Test
    void aScheduledRunThatGetsNoRunnerIsInTheHistory() throws Exception {
        write("schedule: '* * * * * ?'\ntimezone: UTC\nmemory: 900GB", "", "{from: a}");
        serve();
        Served.await(() -> state().equals("failed [default.*]"));

        assertThat(Served.json(served.request("/api/runs")).at("/0/error").asText())
                .contains("`memory`");
    }

    @Test
    void aRunIsUnfinishedUntilItsSlowestTableEnds() throws IOException {
        write("parallelism: 2", "", "{from: a}, {from: b}");
        serve();
        db.execute("INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (1)");
        AtomicBoolean first = new AtomicBoolean(true);
        List<String> meanwhile = new CopyOnWriteArrayList<>();
        try (PipelineRunner runner = runner(step -> {
            if (first.getAndSet(false)) {
                // Holds this table back until the other has ended.
                assertThatCode(() -> Served.await(() -> metrics().matches("(?s).*forager_runs_total\\S+ 1\n.*")))
                        .doesNotThrowAnyException();
                meanwhile.add(state());
            }
        })) {
            runner.run(List.of(), false);
        }
        assertThat(meanwhile).containsExactly("unfinished []");
        assertThat(state()).isEqualTo("succeeded []");
        assertThat(metrics())
                .contains(
                        "forager_runs_total{pipeline=\"p\",table=\"default.a\"} 1",
                        "forager_runs_total{pipeline=\"p\",table=\"default.b\"} 1");
    }

    @Test
    void aRunEndsWithItsSlowestTableAndEveryTableIsCounted() throws IOException {
        serve();
        Instant start = Instant.now().plusSeconds(1).truncatedTo(ChronoUnit.SECONDS);
        try (StateStore store = StateStores.open(Served.warehouse(folder))) {
            store.record(Lists.generate(
                    1001,
                    i -> loaded(
                            "side-" + i,
                            "default.t" + i,
                            start.plusMillis(i),
                            start.plusSeconds(i == 0 ? 60 : 2),
                            false)));
        }
        assertThat(Served.json(served.request("/api/pipelines"))
                        .at("/0/last-run/finished")
                        .asText())
                .isEqualTo(start.plusSeconds(60).toString());
        assertThat(metrics()).contains("forager_runs_total{pipeline=\"p\",table=\"default.t0\"} 1");
    }

    @Test
    void aLiveRunIsUnfinishedAndOneWithoutAProcessHasFailed() {
        serve();
        Set<String> duringPublish = ConcurrentHashMap.newKeySet();
        try (PipelineRunner runner = runner(step -> duringPublish.add(state()))) {
            db.execute("INSERT INTO a VALUES (1)");
            runner.run(List.of(), false);
        }
        assertThat(duringPublish).containsExactly("unfinished []");

        try (StateStore store = StateStores.open(new StoreSettings(Location.of(folder.resolve("w")), null, null))) {
            store.record(new TableRun(
                    "dead-1",
                    "p",
                    "default.b",
                    LocalDate.EPOCH,
                    Instant.now(),
                    null,
                    TableRun.Status.RUNNING,
                    Map.of(),
                    null,
                    false,
                    List.of(),
                    null,
                    null));
        }
        assertThat(state()).isEqualTo("failed [default.b]");
        assertThat(metrics()).contains("forager_failures_total{pipeline=\"p\",table=\"default.b\"} 1");
    }

    @Test
    void aStateStoreThatHangsHidesOnlyItsOwnPipeline() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Files.writeString(
                    folder.resolve("q.yaml"),
                    "warehouse: {path: other, state: {url: 'jdbc:mysql://127.0.0.1:%d/s'}}\nafter: [SELECT 1]"
                            .formatted(silent.getLocalPort()));
            try (StateStore store = StateStores.open(Served.warehouse(folder))) {
                store.record(loaded("one-1", "default.a", Instant.now(), Instant.now(), false));
            }
            serve();
            assertThat(Served.json(served.request("/api/pipelines"))
                            .at("/1/error")
                            .asText())
                    .contains("does not answer");
            assertThat(state()).isEqualTo("succeeded []");
            assertThat(Served.json(served.request("/api/runs"))).hasSize(1);
            assertThat(metrics())
                    .contains("forager_pipeline_up{file=\"p.yaml\"} 1", "forager_pipeline_up{file=\"q.yaml\"} 0");
        }
    }

    @Test
    void aCancelledScheduledRunIsNotTriedAgain() throws Exception {
        db.execute(
                "INSERT INTO a WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT i FROM n");
        try (StateStore store = StateStores.open(Served.warehouse(folder))) {
            store.saveScheduleMark("p", new ScheduleMark("@yearly in UTC", Instant.EPOCH));
            write("schedule: '@yearly'\ntimezone: UTC", "", "{from: a, max-rows-per-second: 1}");
            serve();
            Served.await(() -> Served.json(served.request("/api/pipelines"))
                    .at("/0/own-run/status")
                    .asText()
                    .equals("running"));
            String id = Served.json(served.request("/api/pipelines"))
                    .at("/0/own-run/id")
                    .asText();
            Served.send(served.request("/api/pipelines/p/runs/" + id)
                    .header(
                            "Authorization",
                            "Bearer " + served.server.signInUrl().orElseThrow().replaceFirst(".*=", ""))
                    .DELETE());
            Served.await(() -> store.scheduleMark("p").orElseThrow().time().isAfter(Instant.EPOCH));
        }
        assertThat(served.log).contains("p: the run was cancelled.").doesNotContain("finished p");
    }

    @Test
    void whatAnEarlierTryLoadedStillCountsAfterTheTryThatLeftItOut() throws IOException {
        db.execute(
                "ALTER TABLE a ADD v VARCHAR(9)",
                "INSERT INTO a VALUES (1, '1'), (2, 'two')",
                "RENAME TABLE b TO away");
        write("", "", "{from: a, to: c, types: {v: int}, max-bad-rows: 1}, {from: b}");
        serve();
        Instant time = Instant.now();
        for (int attempt = 0; attempt < 2; attempt++) {
            try (PipelineRunner runner = runner(step -> {})) {
                runner.runScheduled(List.of(), time);
            }
            db.execute("CREATE TABLE IF NOT EXISTS b LIKE away");
        }
        assertThat(state()).isEqualTo("succeeded []");
        assertThat(attention()).startsWith("[{\"kind\":\"rejected\",\"table\":\"default.c\"");
    }

    @Test
    void onlyARunForTheSameDateMendsAFailureOfAPipelineThatUsesTheRunDate() throws Exception {
        write("", "", "{from: late, partition-by: [{name: dt, value: '${run.date}'}]}");
        serve();
        List<String> attention = new ArrayList<>();
        List<Boolean> failed = new ArrayList<>();
        List<String> mended = new ArrayList<>();
        LocalDate first = LocalDate.now(ZoneOffset.UTC).minusDays(5);
        for (int day : new int[] {0, 1, 0}) {
            try (PipelineRunner runner = new PipelineRunner(
                    PipelineFile.load(folder.resolve("p.yaml"), Map.of(), env, first.plusDays(day)),
                    RunListener.NONE)) {
                runner.run(List.of(), false);
            }
            db.execute("CREATE TABLE IF NOT EXISTS late LIKE a");
            attention.add(attention());
            failed.add(metrics().contains("forager_pipeline_failed{pipeline=\"p\"} 1"));
            mended.add(Served.json(served.request("/api/pipelines/p"))
                    .get("runs")
                    .get(mended.size())
                    .get("mended")
                    .asText());
        }
        assertThat(mended).containsExactly("false", "false", "true");
        assertThat(failed).containsExactly(true, true, false);
        assertThat(attention.get(1)).contains("default.late", "not loaded for " + first, "The source has no table");
        assertThat(attention.get(2)).isEqualTo("[]");
    }

    @Test
    void aTableThatIsMendedAloneLeavesTheSkippedStepsOpen() throws IOException {
        db.execute("RENAME TABLE b TO away");
        write("after: [SELECT 1]", "", "{from: a}, {from: b}");
        serve();
        run();
        db.execute("RENAME TABLE away TO b");
        run("b");
        assertThat(attention()).contains("Run all tables").doesNotContain("default.b");
        assertThat(metrics()).contains("forager_pipeline_failed{pipeline=\"p\"} 1");
    }
}
