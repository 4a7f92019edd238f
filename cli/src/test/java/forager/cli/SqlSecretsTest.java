package forager.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A variable's value in SQL, and a row's values, reach only the places that they are meant for. */
class SqlSecretsTest {
    private static final String SALT = "Zq9'Xk7\\Vw3 Jy5-" + "Qz8Wx".repeat(30) + "Kv4Yj";

    @TempDir
    Path folder;

    private final TestDatabase db = TestDatabase.create();
    private final Map<String, String> env =
            new HashMap<>(Map.of("PASSWORD", db.login().password().reveal(), "SALT", SALT, "FORAGER_DEBUG", "1"));
    private final List<String> posts = new CopyOnWriteArrayList<>();
    private HttpServer hook;

    @BeforeEach
    void start() throws IOException {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, phone VARCHAR(20))",
                "INSERT INTO t VALUES (48121, 'tel-5550100'), (48122, 'tel-5550100')",
                "CREATE TABLE uniq (id INT, phone VARCHAR(20) UNIQUE)");
        hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/", exchange -> {
            posts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        hook.start();
    }

    @AfterEach
    void stop() {
        hook.stop(0);
        db.close();
    }

    private Path pipeline(String tables, String rest) throws IOException {
        return Files.writeString(folder.resolve("p.yaml"), """
                on-failure: http://127.0.0.1:%d/
                source: {url: "%s", user: "%s", password: "${PASSWORD}"}
                warehouse: {path: w}
                tables: [%s]
                %s
                """.formatted(
                hook.getAddress().getPort(), db.login().url(), db.login().user(), tables, Objects.toString(rest, "")));
    }

    private void assertNoSaltAnywhere(Outcome... outcomes) throws IOException {
        StringBuilder all = new StringBuilder(Arrays.toString(outcomes) + posts);
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                all.append(new String(Files.readAllBytes(file), UTF_8));
            }
        }
        assertThat(all.toString().toLowerCase(Locale.ROOT)).doesNotContain("zq9", "xk7", "vw3", "jy5", "qz8w", "kv4yj");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {to: q, query: "SELECT id,, concat('${SALT}', phone) AS h FROM t"} | | ${SALT}
            {to: q, query: "SELECT id, concat('${SALT}') FROM t"}              | | a name with AS
            {from: t, where: "phone = `${SALT}`"}                              | | ${SALT}
            {from: t, where: "phone = = '${SALT}'"}                            | | ${SALT}
            {from: t} | after: "SELECT concat('${SALT}', phone) FROM FROM t"      | ${SALT}
            {from: t} | after: "SELECT concat('${SALT}', fone) FROM t"            | fone
            {from: t} | after: "CREATE VIEW v AS SELECT md5(concat('${SALT}', phone)) h FROM t" | A view keeps its text
            {from: t} | exports: [{query: "SELECT fone, '${SALT}' FROM t", to: uniq, mode: append}] | fone
            {from: t} | exports: [{from: t, to: uniq, mode: append, pre-sql: "DO DO '${SALT}'"}]    | ${SALT}
            {from: t} | exports: [{from: t, to: uniq, mode: append, pre-sql: "DROP TABLE `${SALT}`"}] | ${SALT}
            """)
    void anErrorDoesNotQuoteAVariable(String table, String rest, String words) throws IOException {
        Path file = pipeline(table, rest);
        Outcome before = Outcome.of(env, "plan", file);
        Outcome run = Outcome.of(env, "run", file, "--json");
        Outcome after = Outcome.of(env, "plan", file);

        assertThat(run.exitCode()).as(run.toString()).isNotZero();
        assertThat(run.out()).contains(words);
        assertThat(posts).hasSize(1);
        assertNoSaltAnywhere(before, run, after, Outcome.of(env, "verify", file));
    }

    @Test
    void aGoodRunKeepsNoVariable() throws IOException {
        Path file = pipeline(
                "{to: q, query: \"SELECT id, sha2(concat('${SALT}', phone), 256) AS h FROM t\"}, {from: t, where: \"phone != '${SALT}'\"}",
                "after: \"CREATE TABLE h AS SELECT md5(concat('${SALT}', phone)) FROM t; CREATE VIEW v_${N} AS SELECT '${run.date}' d\"");
        env.put("N", "7");

        assertNoSaltAnywhere(
                Outcome.of(env, "plan", file).succeeded(),
                Outcome.of(env, "run", file, "--json").succeeded(),
                Outcome.of(env, "verify", file).succeeded());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {from: t, types: {phone: int}} |
            {from: t, mode: merge, key: phone} |
            {from: t} | exports: [{from: t, to: uniq, mode: append}]
            {from: t} | after: "SELECT java_method('java.lang.Integer', 'parseInt', phone), regexp_replace('a', concat('(', phone), '') FROM t"
            """)
    void aWebhookGetsNoCell(String table, String rest) throws IOException {
        Outcome run = Outcome.of(env, "run", pipeline(table, rest));

        assertThat(run.err()).contains("5550100");
        assertThat(posts)
                .singleElement()
                .asString()
                .contains("forager history")
                .doesNotContain("5550100", "48121", "48122");
    }
}
