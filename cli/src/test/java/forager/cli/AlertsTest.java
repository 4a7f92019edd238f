package forager.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import forager.cli.console.Log;
import forager.cli.console.Terminal;
import forager.cli.run.FollowRun;
import forager.cli.run.Run;
import forager.cli.run.ServeLog;
import forager.config.Pipeline;
import forager.config.parse.PipelineFile;
import forager.core.ForagerException;
import forager.pipelines.schedule.Scheduler;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Webhooks and logs, with a stand-in for the chat services on loopback. */
class AlertsTest {
    private static final String TABLES = """
            warehouse: {path: w}
            memory: 32m
            tables: [{files: t.csv, to: t, format: text, types: {id: int}}]
            """;

    private record Request(String query, JsonNode body) {}

    @TempDir
    Path folder;

    private final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
    private final Queue<String> replies = new ConcurrentLinkedQueue<>();
    private final Map<String, String> env = new HashMap<>();
    private HttpServer chat;

    @BeforeEach
    void start() throws IOException {
        chat = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        chat.createContext("/", exchange -> {
            requests.add(new Request(
                    exchange.getRequestURI().getQuery(), new ObjectMapper().readTree(exchange.getRequestBody())));
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody()
                    .write(Objects.requireNonNullElse(replies.poll(), "{\"errcode\":0,\"code\":0}")
                            .getBytes(StandardCharsets.UTF_8));
            exchange.close();
        });
        chat.start();
        env.put("HOOK", "http://127.0.0.1:" + chat.getAddress().getPort() + "/?token=hunter2");
        Files.writeString(folder.resolve("t.csv"), "id\n1\n2\n");
    }

    @AfterEach
    void stop() {
        chat.stop(0);
    }

    private Path write(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("draft"), text);
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(5)));
        return Files.move(file, folder.resolve("shop.yaml"), StandardCopyOption.ATOMIC_MOVE);
    }

    @Test
    void eachResultGoesToItsOwnWebhookWithoutValuesOrSecrets() throws IOException {
        Path file = write(TABLES + """
                on-success: {url: "${HOOK}", format: feishu, secret: hunter3}
                on-failure: {url: "${HOOK}", format: dingtalk, secret: hunter3}
                """);
        replies.add("{\"code\":11232}");
        assertThat(Outcome.of(env, "run", file, "--date=2025-01-31").succeeded().err())
                .doesNotContain("webhook");
        assertThat(requests).as("a rate limit is tried again").hasSize(2).allSatisfy(request -> {
            assertThat(request.body().at("/content/text").asText())
                    .startsWith("Forager: shop succeeded for 2025-01-31.\n2 rows written");
            assertThat(request.body().get("timestamp").asLong())
                    .isCloseTo(Instant.now().getEpochSecond(), Offset.offset(3600L));
        });

        requests.clear();
        replies.add("{\"errcode\":310000,\"errmsg\":\"token hunter2\"}");
        Files.writeString(folder.resolve("t.csv"), "id\nprivate\n");
        Outcome failed = Outcome.of(env, "run", file)
                .failedWith(
                        2, "warning: shop: The `on-failure` webhook at 127.0.0.1 answered with the error code 310000.");
        assertThat(failed.err()).contains("private").doesNotContain("hunter");
        assertThat(requests).singleElement().satisfies(request -> {
            assertThat(request.query()).matches("token=hunter2&timestamp=\\d{13}&sign=.{44}");
            assertThat(request.body().toString())
                    .contains("shop failed for", "default.t: ")
                    .doesNotContain("private", "hunter");
        });
    }

    @Test
    void aPipelineThatCannotBeReadOrRunAlerts() throws IOException {
        Outcome.of(env, "plan", write("on-failure: ${HOOK}\nsource: {password: hunter3"))
                .failedWith(2, "not valid YAML");
        assertThat(requests).isEmpty();
        Outcome.of(env, "run", folder.resolve("shop.yaml")).failedWith(2, "not valid YAML");
        Outcome.of(env, "run", folder).failedWith(2, "not valid YAML");
        write(TABLES + "on-failure: ${HOOK}\nneeds: gone");
        Outcome.of(env, "run", folder).failedWith(2, "`gone`");

        assertThat(requests).hasSize(3).allSatisfy(request -> {
            assertThat(request.body().get("pipeline").asText()).isEqualTo("shop");
            assertThat(request.body().get("error").asText())
                    .contains("shop.yaml:")
                    .doesNotContain("hunter");
        });
    }

    private List<String> errorsSent() {
        return requests.stream()
                .map(request -> request.body().get("error").asText())
                .toList();
    }

    private Terminal quietTerminal() {
        return new Terminal(new PrintWriter(new StringWriter()), new PrintWriter(new StringWriter()), 0, env);
    }

    @Test
    void aFollowerThatCannotStartAlerts() throws IOException {
        String pipeline = """
                on-failure: ${HOOK}
                source: {url: "jdbc:mysql://127.0.0.1:1/shop"}
                warehouse: {path: w}
                tables: [{from: t, capture: binlog}]
                """;
        Outcome.of(env, "run", write(pipeline + "follow: often"), "--follow").failedWith(2, "`often`");
        Outcome.of(env, "run", write(pipeline + "follow: 1s"), "--follow", "--table=typo")
                .failedWith(2, "`typo`");

        assertThat(errorsSent())
                .satisfiesExactly(
                        error -> assertThat(error).contains("`often`"),
                        error -> assertThat(error).contains("`typo`"));
    }

    @Test
    void aFollowersFailedRoundAlertsWithoutValues() throws IOException {
        Pipeline pipeline = PipelineFile.load(write(TABLES + "on-failure: ${HOOK}"), Map.of(), env, null);
        new FollowRun(quietTerminal())
                .roundFailed(pipeline, ForagerException.failed("The partition name=private of t was changed."));

        assertThat(errorsSent()).singleElement().asString().contains("history").doesNotContain("private");
    }

    @Test
    void aSparkDriverThatDiesAlerts() throws IOException {
        Path home = folder.resolve("spark");
        Files.createFile(Files.createDirectories(home.resolve("jars")).resolve("spark-core_2.13-4.2.0.jar"));
        Path submit = Files.createDirectories(home.resolve("bin")).resolve("spark-submit");
        assertThat(Files.writeString(submit, "#!/bin/sh\nexit 137\n").toFile().setExecutable(true))
                .isTrue();
        env.put("SPARK_HOME", home.toString());

        Outcome.of(env, "run", write(TABLES + "on-failure: ${HOOK}"), "--spark-master=local");

        assertThat(errorsSent()).singleElement().asString().contains("exit code 137");
    }

    @Test
    void aRunThatEndsUnexpectedlyAlerts() throws IOException {
        Pipeline pipeline = PipelineFile.load(write(TABLES + "on-failure: ${HOOK}"), Map.of(), env, null);
        List<String> tables = new ArrayList<>() {
            @Override
            public boolean isEmpty() {
                throw new IllegalStateException("private");
            }
        };
        Run run = new Run(pipeline, tables, false, false, false, null, false);

        assertThatThrownBy(() -> run.execute(quietTerminal(), null)).hasMessage("private");
        assertThat(errorsSent())
                .singleElement()
                .asString()
                .contains("IllegalStateException")
                .doesNotContain("private");
    }

    @Test
    void aServerAlertsWhenAFileBreaksEvenIfThatLosesItsWebhook() throws Exception {
        write(TABLES + "on-failure: {url: '${HOOK}', format: wecom}");
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(new PrintWriter(new StringWriter()), new PrintWriter(err), 0, env);
        terminal.log().use(Log.Format.JSON);
        try (Scheduler scheduler = new Scheduler(folder, env, new ServeLog(terminal))) {
            scheduler.start(true);
            write("");
            assertThat(requests.poll(1, TimeUnit.MINUTES)
                            .body()
                            .at("/text/content")
                            .asText())
                    .startsWith("Forager: shop cannot run.")
                    .contains("is empty");
        }
        assertThat(jsonLines(err.toString()))
                .map(line ->
                        line.get("level").asText() + " " + line.get("pipeline").asText())
                .containsExactly("info shop", "error shop");
    }

    private static List<JsonNode> jsonLines(String log) throws IOException {
        List<JsonNode> lines = new ArrayList<>();
        for (String line : log.lines().toList()) {
            lines.add(new ObjectMapper().readTree(line));
        }
        return lines;
    }

    @Test
    void logLinesHaveATimeAndALevel() throws IOException {
        Path file = write(TABLES);
        assertThat(Outcome.of(env, "run", file).succeeded().err().lines())
                .isNotEmpty()
                .allMatch(line -> line.matches("\\d{4}-\\S+\\.\\d{3}Z info: default\\.t: .*"));
        assertThat(Outcome.of(env, "run", file, "--log-format=plain")
                        .succeeded()
                        .err())
                .startsWith("default.t: started");
        Outcome.of(env, "run", file, "--log-format=xml").failedWith(2, "plain, text or json");

        Files.writeString(folder.resolve("t.csv"), "id\n\"two\nlines\"\n");
        env.put("FORAGER_DEBUG", "1");
        for (Outcome outcome : List.of(
                Outcome.of(env, "--log-format", "json", "run", file),
                Outcome.of(env, "run", file, "--log-format", "json"))) {
            List<JsonNode> lines = jsonLines(outcome.err());
            assertThat(lines).map(line -> line.get("level").asText()).containsExactly("info", "error", "debug");
            assertThat(Instant.parse(lines.get(1).get("time").asText())).isBeforeOrEqualTo(Instant.now());
            assertThat(lines.get(1).get("message").asText()).startsWith("default.t: ");
        }
    }
}
