package forager.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScheduledRunsTest {
    @TempDir
    Path folder;

    private final TestDatabase db = TestDatabase.create();
    private final Map<String, String> env =
            new HashMap<>(Map.of("PASSWORD", db.login().password().reveal()));

    @BeforeEach
    void fill() {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, day DATE)",
                "INSERT INTO t VALUES (1, '2025-01-01'), (2, '2025-01-02'), (3, '2025-01-04')");
    }

    @AfterEach
    void drop() {
        db.close();
    }

    private Path pipeline(String top, String tables) throws IOException {
        return Files.writeString(folder.resolve("p.yaml"), """
                %s
                source: {url: "%s", user: "%s", password: "${PASSWORD}"}
                warehouse: {path: w}
                defaults: {format: text}
                tables: [%s]
                """.formatted(
                        top, db.login().url(), db.login().user(), tables));
    }

    @Test
    void backfillLoadsEachDateAndMovesNoCursorBack() throws IOException {
        Path file = pipeline("", """
                {from: t, where: "day = '${run.date}'", partition-by: [{name: dt, value: "${run.date}"}]},
                {from: t, to: log, mode: append, cursor: id, lookback: 0, partition-by: [{name: dt, value: "${run.date}"}]}""".replace("\n", " "));
        Outcome.of(env, "run", file, "--date=2025-01-04").succeeded();
        Outcome.of(env, "run", file, "--from=2025-01-01", "--to=2025-01-02").failedWith(2, "gone on to 2025-01-04");
        Outcome.of(env, "run", file, "--from=2025-01-01", "--to=2025-01-02", "--table=t")
                .succeeded();
        Outcome.of(env, "run", file, "--date=2025-01-01").succeeded();
        assertThat(folder.resolve("w/t/dt=2025-01-01/000000_0")).hasContent("1\u00012025-01-01");
        assertThat(folder.resolve("w/t/dt=2025-01-02/000000_0")).hasContent("2\u00012025-01-02");

        JsonNode again = new ObjectMapper()
                .readTree(Outcome.of(env, "run", file, "--date=2025-01-04", "--table=log", "--json")
                        .succeeded()
                        .out());
        assertThat(again.at("/tables/0/counts/rows-read").asInt())
                .as("the row at the mark")
                .isEqualTo(1);
        assertThat(folder.resolve("w/log").toFile().list()).hasSize(1);
    }

    @Test
    void planShowsTheNextTimes() throws IOException {
        String plan = Outcome.of(env, "plan", pipeline("schedule: 30 2 * * 1\ntimezone: Asia/Shanghai", "{from: t}"))
                .succeeded()
                .out();
        assertThat(plan.lines())
                .filteredOn(line -> line.matches("  Mon \\S+ 02:30:00 \\+08:00"))
                .hasSize(5);
        Outcome.of(env, "plan", pipeline("schedule: 30 25 * * *\ntimezone: UTC", "{from: t}"))
                .failedWith(2, "p.yaml:1", "is no hour");
    }

    @Test
    void onlyAFailedRunTellsTheWebhook() throws IOException {
        List<JsonNode> posts = new CopyOnWriteArrayList<>();
        HttpServer hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/hunter2", exchange -> {
            posts.add(new ObjectMapper().readTree(exchange.getRequestBody()));
            exchange.sendResponseHeaders(List.of(503, 204, 404).get(posts.size() - 1), -1);
            exchange.close();
        });
        hook.start();
        try {
            env.put("HOOK", "http://127.0.0.1:" + hook.getAddress().getPort() + "/hunter2");
            Outcome.of(env, "run", pipeline("on-failure: ${HOOK}", "{from: t}")).succeeded();
            assertThat(posts).isEmpty();

            Outcome.of(env, "run", pipeline("on-failure: ${HOOK}", "{from: gone}"))
                    .failedWith(2, "gone");
            assertThat(posts)
                    .hasSize(2)
                    .allSatisfy(post ->
                            assertThat(post.at("/tables/0/error").asText()).contains("gone"));

            env.put("PASSWORD", "hunter2");
            Outcome refused =
                    Outcome.of(env, "run", folder.resolve("p.yaml")).failedWith(2, "answered with status 404");
            assertThat(posts.get(2).get("pipeline").asText()).isEqualTo("p");
            assertThat(posts + refused.err()).doesNotContain("hunter2");
        } finally {
            hook.stop(0);
        }
    }
}
