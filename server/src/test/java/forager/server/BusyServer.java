package forager.server;

import forager.catalog.TableChange;
import forager.catalog.state.ScheduleMark;
import forager.catalog.state.StateStores;
import forager.catalog.state.TableRun;
import forager.config.Pipeline;
import forager.config.parse.PipelineFile;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.pipelines.PipelineRunner;
import forager.pipelines.report.RunListener;
import forager.pipelines.run.Jobs;
import forager.testing.TestDatabase;
import forager.warehouse.Warehouse;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** One server for all tests of the page and the run API: 30 pipelines in every state, and 1,000 tables. Each test changes only a pipeline of its own. */
final class BusyServer implements AutoCloseable {
    static final String LONG_NAME =
            "customer_order_line_item_adjustments_by_fulfilment_centre_and_carrier_with_history_archive";

    private static final int BULK_PIPELINES = 17;
    private static final int BULK_TABLES = 997;

    /** Gives a test's parameter the one instance, which is closed after the last test. */
    static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == BusyServer.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).computeIfAbsent(BusyServer.class);
        }
    }

    final TestDatabase db = TestDatabase.create();
    final Path folder = Files.createTempDirectory("forager-page");
    final Served served;
    final String signInUrl;

    private final Map<String, String> env =
            Map.of("PASSWORD", db.login().password().reveal());

    BusyServer() throws Exception {
        db.execute(
                "CREATE TABLE orders (id BIGINT PRIMARY KEY, city VARCHAR(20), note VARCHAR(20) COMMENT 'what the <u>buyer</u> wrote')",
                "INSERT INTO orders VALUES (9007199254740993, 'Bonn', '<i>x</i>'), (2, 'Köln', '=1+1'), (-3, 'Köln', NULL)",
                "CREATE TABLE few (id INT PRIMARY KEY, v VARCHAR(9))",
                "INSERT INTO few VALUES (1, '1'), (2, 'two')",
                "CREATE TABLE many (id INT PRIMARY KEY)",
                "INSERT INTO many WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) SELECT a.i * 1000 + b.i FROM n a, n b",
                "ANALYZE TABLE many");

        String ods = "path: w, database: ods";
        String down = "127.0.0.1:" + Served.closedPort();
        write(
                "shop",
                "",
                ods,
                "{from: orders, partition-by: city, checks: {not-null: [id]}}, {from: '<b>gone</b>', to: " + LONG_NAME
                        + "}");
        write("report", "needs: [shop]", ods, "{from: few, to: report}");
        write("rejects", "", ods, "{from: few, types: {v: int}, max-bad-rows: 1}");
        write("mend", "", ods, "{from: late}");
        write("killed", "", ods, "{from: few, to: dead}");
        write("slow", "", ods, "{from: many, to: slow, max-rows-per-second: 1000}");
        write("by_hand", "", ods, "{from: many, to: by_hand, max-rows-per-second: 1000}");
        write("api", "", ods, "{from: few, to: api_a}, {from: few, to: api_b}");
        write("endless", "", ods, "{from: many, to: endless, max-rows-per-second: 1000}");
        write("metastore", "", "path: m, metastore: 'thrift://" + down + "'", "{from: few}");
        write(
                "hdfs",
                "",
                "path: 'hdfs://" + down + "/w', state: {path: state}, hadoop: {ipc.client.connect.max.retries: '0'}",
                "{from: few}");
        write("lost_store", "", "path: l, state: {url: 'jdbc:mysql://" + down + "/state'}", "{from: few}");
        Files.writeString(folder.resolve("draft.yaml"), "tables: [{form: a}]");

        // The history of a warehouse whose file system went down later.
        StateStores.open(Jobs.storeOf(pipeline("hdfs"))).close();
        owe("report");
        for (String name : List.of("shop", "shop", "rejects", "mend")) {
            try (PipelineRunner runner = runner(name)) {
                runner.run(List.of(), false);
            }
        }
        addBulk();
        served = new Served(folder, null, null, env, true, true);
        signInUrl = served.server.signInUrl().orElseThrow();
    }

    /** Gives a pipeline a schedule by which a run is long due. */
    void owe(String name) throws IOException {
        try (Warehouse warehouse = Warehouse.open(Jobs.storeOf(pipeline(name)).withoutMetastore())) {
            warehouse.state().saveScheduleMark(name, new ScheduleMark("@yearly in UTC", Instant.EPOCH));
        }
        Files.writeString(
                folder.resolve(name + ".yaml"), "schedule: '@yearly'\ntimezone: UTC\n", StandardOpenOption.APPEND);
    }

    /** Defines tables up to 1,000, each with three loads that are newer than every failure. */
    private void addBulk() throws IOException {
        Served.write(folder, "CREATE DATABASE bulk", Served.TABLES[0]);
        try (Warehouse warehouse = Warehouse.open(Served.warehouse(folder))) {
            Table model = warehouse
                    .catalog()
                    .table(new TableName("default", "numbers"))
                    .orElseThrow();
            List<TableRun> lines = new ArrayList<>(List.of(line("dead-1", "killed", "ods.dead", null)));
            // Writes that queue up share one commit.
            ExecutorService writers = Executors.newFixedThreadPool(32);
            CompletableFuture.allOf(IntStream.range(0, BULK_TABLES)
                            .mapToObj(i -> new Table(
                                    new TableName("bulk", "t" + i),
                                    model.kind(),
                                    model.columns(),
                                    List.of(),
                                    warehouse.path().resolve("bulk.db/t" + i),
                                    model.storage(),
                                    null,
                                    Map.of(),
                                    null))
                            .map(table -> CompletableFuture.runAsync(
                                    () -> warehouse.catalog().apply(TableChange.define(table)), writers))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
            writers.shutdown();
            for (int run = 0; run < 3; run++) {
                for (int i = 0; i < BULK_TABLES; i++) {
                    String pipeline = "bulk" + i % BULK_PIPELINES;
                    lines.add(line(pipeline + "x" + run + "-" + i, pipeline, "bulk.t" + i, Duration.ofSeconds(1)));
                }
            }
            warehouse.state().record(lines);
        }
        for (int i = 0; i < BULK_PIPELINES; i++) {
            write("bulk" + i, "", "path: w, database: bulk", "{match: 't*'}");
        }
    }

    private static TableRun line(String id, String pipeline, String table, @Nullable Duration took) {
        Instant now = Instant.now();
        return new TableRun(
                id,
                pipeline,
                table,
                LocalDate.EPOCH,
                now,
                took == null ? null : now.plus(took),
                took == null ? TableRun.Status.RUNNING : TableRun.Status.SUCCEEDED,
                Map.of("rows-read", 0L),
                null,
                false,
                List.of(),
                null,
                null);
    }

    private void write(String name, String top, String warehouse, String tables) throws IOException {
        Files.writeString(folder.resolve(name + ".yaml"), """
    %s
    memory: 64MB
    source: {url: "%s", user: "%s", password: "${PASSWORD}"}
    warehouse: {%s}
    tables: [%s]
    """.formatted(
                        top, db.login().url(), db.login().user(), warehouse, tables));
    }

    private Pipeline pipeline(String name) {
        return PipelineFile.load(folder.resolve(name + ".yaml"), Map.of(), env, null);
    }

    /** As the command line makes one. It shares nothing with the server but the state store. */
    PipelineRunner runner(String name) {
        return new PipelineRunner(pipeline(name), RunListener.NONE);
    }

    HttpRequest.Builder signed(String path) {
        return served.request(path).header("Authorization", "Bearer " + signInUrl.replaceFirst(".*=", ""));
    }

    HttpRequest.Builder start(String pipeline, String body) {
        return signed("/api/pipelines/" + pipeline + "/runs")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body));
    }

    @Override
    public void close() throws IOException {
        try (db) {
            served.close();
        }
        FileUtils.deleteDirectory(folder.toFile());
    }
}
