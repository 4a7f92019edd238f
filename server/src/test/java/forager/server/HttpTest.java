package forager.server;

import static forager.server.Served.json;
import static forager.server.Served.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import forager.core.Secret;
import forager.server.access.Access;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpTest {
    @TempDir
    static Path folder;

    private static Served served;

    @BeforeAll
    static void start() {
        Served.write(folder, Served.TABLES);
        served = new Served(folder, null, null, Map.of("HIDDEN", "hunter2"));
    }

    @AfterAll
    static void stop() {
        served.close();
    }

    private static void assertRefused(HttpRequest.Builder request, int status, String words) throws IOException {
        HttpResponse<String> response = send(request);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        assertThat(Served.JSON.readTree(response.body()).get("error").asText())
                .contains(words)
                .doesNotContain("hunter2");
    }

    @Test
    void everyTypeComesAsJsonAndAsCsv() {
        String sql = "SELECT * FROM every_type ORDER BY p";
        assertThat(send(served.query(Map.of("sql", sql, "database", "ods"))).body())
                .contains("{\"name\":\"de\",\"type\":\"decimal(38,4)\"}")
                .endsWith("""
                        "rows":[[true,-128,32767,-2147483647,9223372036854775807,0.1,1.0E-300,1234567890123456789012345678901234.5670,\
                        "<b>杭,\\"州\\"</b>","","c  ","AP8=","2024-02-29","2024-03-31 02:30:00.000001",[1,null],{"1":"a"},{"x":1,"y":"z"},"full"],\
                        [%s"null"]],"truncated":false}
                        """.formatted("null,".repeat(17)));
        assertThat(send(served.query(Map.of("sql", "SELECT s, vc, bin, a FROM ods.every_type ORDER BY s"))
                                .header("Accept", "text/csv"))
                        .body())
                .isEqualTo("s,vc,bin,a\r\n\"<b>杭,\"\"州\"\"</b>\",\"\",AP8=,\"[1,null]\"\r\n,,,\r\n");
    }

    @Test
    void aResultIsNeverCutShortUnasked() throws IOException {
        String sql = "SELECT a.n FROM numbers a, numbers b";
        JsonNode asked = json(served.query(Map.of("sql", sql, "limit", 3)));
        assertThat(asked.get("rows")).hasSize(3);
        assertThat(asked.get("truncated").asBoolean()).isTrue();
        assertThat(asked.has("error")).isFalse();
        assertThat(json(served.query(Map.of("sql", "SELECT 1", "limit", 1)))
                        .get("truncated")
                        .asBoolean())
                .isFalse();

        assertThat(json(served.query(Map.of("sql", sql))).get("error").asText())
                .contains("more than " + Served.MAX_ROWS + " rows");
        assertThatThrownBy(() -> send(served.query(Map.of("sql", sql, "format", "csv"))))
                .hasCauseInstanceOf(IOException.class);
    }

    @Test
    void aQueryEndsAtItsTimeLimitOrWhenCancelledAndFreesItsTable() throws Exception {
        assertRefused(served.query(Map.of("sql", Served.ENDLESS, "timeout", 1)), 504, "time limit of 1 s");
        CompletableFuture<HttpResponse<String>> running =
                Served.begin(served.query(Map.of("sql", Served.ENDLESS, "id", "mine")));
        Served.await(() -> send(served.request("/api/query/mine").DELETE()).statusCode() == 204);
        assertThat(running.join().body()).contains("cancelled");
        Served.write(folder, "INSERT OVERWRITE TABLE numbers SELECT n FROM numbers");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '§', textBlock = """
            DROP TABLE numbers                                      | read-only
            INSERT INTO numbers VALUES (1)                          | read-only
            INSERT OVERWRITE LOCAL DIRECTORY 'DIR/out' SELECT 1     | read-only
            CREATE TEMPORARY EXTERNAL TABLE f (s string) LOCATION 'DIR' | read-only
            LOAD DATA LOCAL INPATH 'DIR/x' INTO TABLE numbers       | read-only
            CREATE TEMPORARY FUNCTION f AS 'a.B'                    | read-only
            CREATE FUNCTION f AS 'a.B' USING JAR 'DIR/x.jar'        | read-only
            ADD JAR DIR/x.jar                                       | read-only
            dfs -ls DIR                                             | read-only
            SELECT TRANSFORM (1) USING 'cat' AS (x)                 | TRANSFORM
            SELECT reflect('java.lang.Math', 'abs', 1)              | reflect
            SELECT `JAVA_METHOD`('java.lang.Math', 'abs', 1)        | JAVA_METHOD
            SELECT reflect2('a', 'length')                          | reflect2
            SELECT in_file('a', 'DIR/x')                            | in_file
            SELECT xpath_string('<a/>', 'a')                        | xpath_string
            SELECT '${env:HIDDEN}'                                  | is not set
            SELECT '${system:user.home}'                            | is not set
            SELECT 1; SELECT 2                                      | one statement
            SELECT * FROM numbres                                   | no table default.numbres
            """)
    void servedSqlOnlyReadsTables(String sql, String words) throws IOException {
        assertRefused(served.query(Map.of("sql", sql.replaceAll("DIR\\b", folder.toString()))), 400, words);
    }

    @Test
    void badRequestsAreExplained() throws IOException {
        for (String body : List.of("", "[]", "{", "{\"sql\": 1}", "[".repeat(5000))) {
            assertRefused(served.query(Map.of()).POST(HttpRequest.BodyPublishers.ofString(body)), 400, "SELECT 1");
        }
        assertRefused(served.query(Map.of("sql", "SELECT 1", "limt", 1)), 400, "keys are");
        assertRefused(served.query(Map.of("sql", "SELECT 1", "limit", -1)), 400, "from 1 up");
        assertRefused(served.query(Map.of("sql", "SELECT 1", "database", "none")), 400, "no database none");
        assertRefused(served.query(Map.of("sql", " ".repeat((1 << 20) + 1))), 400, "at most");
        assertRefused(served.request("/api/query"), 405, "POST");
        assertRefused(served.request("/api/runs?limit=0"), 400, "limit");
        assertRefused(served.request("/HttpApi.class"), 404, "no such path");
        assertRefused(served.request("/page/..%2FHttpApi.class"), 404, "no such path");
        assertRefused(served.request("/api/tables/ods.none"), 404, "no table ods.none");
        assertRefused(served.query(Map.of("sql", "SELECT 1", "settings", Map.of("a", 1))), 400, "object of strings");
    }

    @Test
    void anotherSitesPageIsKeptOut() throws IOException {
        Map<String, String> body = Map.of("sql", "SELECT 1");
        for (String origin : List.of("http://127.0.0.1:1", "null", "http://site.invalid")) {
            assertRefused(served.query(body).header("Origin", origin), 403, "another origin");
        }
        assertRefused(served.request("/api/tables").header("Sec-Fetch-Site", "cross-site"), 403, "another origin");
        assertRefused(served.query(body).setHeader("Content-Type", "text/plain"), 415, "application/json");
        for (String host :
                List.of("site.invalid", "localhost.site.invalid", "127.0.0.1.site.invalid:80", "localhost:1")) {
            try (Socket socket = new Socket(
                    InetAddress.getLoopbackAddress(), served.server.url().getPort())) {
                socket.getOutputStream()
                        .write(("GET /api/runs HTTP/1.1\r\nHost: " + host + "\r\n\r\n").getBytes(UTF_8));
                assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                        .endsWith(host.contains("site") ? "403" : "200");
            }
        }
    }

    @Test
    void aTokenGuardsEverythingButThePageAndTheProbe() throws IOException {
        try (Served guarded = new Served(folder, Served.TOKEN, null, Map.of())) {
            for (String path : List.of(
                    "/metrics",
                    "/api/session",
                    "/api/catalog",
                    "/api/tables/ods.few",
                    "/api/pipelines/p",
                    "/api/pipelines/p/runs/r",
                    "/api/pipelines",
                    "/api/runs",
                    "/api/tables",
                    "/api/query",
                    "/api/query/x")) {
                assertRefused(guarded.request(path), 401, "token");
                assertRefused(
                        guarded.request(path).header("Authorization", "Bearer " + Served.TOKEN + "x"), 401, "token");
            }
            assertThat(json(guarded.request("/api/tables").header("Authorization", "bearer " + Served.TOKEN))
                            .findValuesAsText("table"))
                    .containsExactly("default.numbers", "ods.every_type", "ods.few");
            assertThat(send(guarded.request("/healthz")).body()).isEqualTo("ok\n");
            assertThat(send(guarded.request("/")).body()).contains("<title>Forager");
        }
    }

    @Test
    void anOpenAddressNeedsAGoodToken() {
        assertThatThrownBy(() -> new Access(Access.addressOf("::"), null, null)).hasMessageContaining("needs a token");
        assertThatThrownBy(() -> new Access(Access.addressOf("0.0.0.0"), new Secret(""), null))
                .hasMessageContaining("at least 16");
    }

    @Test
    void aSpreadsheetFindsNoFormula() {
        String sql =
                "SELECT '=A1' AS `=h`, '+1', '-1+1', '@x', ' \\t=x', '＝x', 'a\\073=b', 'a=b', -1.5, -1e-300, unhex('F8'), '', NULL";
        assertThat(send(served.query(Map.of("sql", sql, "format", "spreadsheet")))
                        .body())
                .startsWith("\uFEFF'=h,")
                .endsWith("\r\n'=A1,'+1,'-1+1,'@x,\"' \t=x\",'＝x,\"a;=b\",a=b,-1.5,-1.0E-300,'+A==,\"\",\r\n");
    }
}
