package forager.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import forager.core.Lists;
import forager.core.Secret;
import forager.server.access.Access;
import forager.testing.Project;
import java.io.IOException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Uses Hive's own driver, in a class loader that sees nothing of the server. */
class HiveJdbcTest {
    @TempDir
    static Path folder;

    private static Served served;
    private static URLClassLoader loader;
    private static Driver driver;

    @BeforeAll
    static void start() throws Exception {
        Served.write(folder, Served.TABLES);
        served = new Served(folder, Served.TOKEN, null, Map.of());
        loader = new URLClassLoader(
                new URL[] {
                    Project.path("server/target/dependency/hive-jdbc.jar")
                            .toUri()
                            .toURL()
                },
                ClassLoader.getPlatformClassLoader());
        driver = loader.loadClass("org.apache.hive.jdbc.HiveDriver")
                .asSubclass(Driver.class)
                .getConstructor()
                .newInstance();
    }

    @AfterAll
    static void stop() throws IOException {
        served.close();
        loader.close();
    }

    private static Connection connect(String url, String password) throws SQLException {
        Properties login = new Properties();
        login.putAll(Map.of("user", "anyone", "password", password));
        return driver.connect(url, login);
    }

    private static Connection connect(String rest) throws SQLException {
        return connect(served.server.hiveUrl().orElseThrow() + rest, Served.TOKEN);
    }

    private static List<String> rows(ResultSet result, String... columns) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
            StringJoiner row = new StringJoiner(" ");
            for (String column : columns) {
                row.add(result.getString(column));
            }
            rows.add(row.toString());
        }
        result.close();
        return rows;
    }

    private static String value(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return String.join(",", rows(statement.executeQuery(sql), "v"));
        }
    }

    @Test
    void readsEveryType() throws SQLException {
        try (Connection connection = connect("ods");
                ResultSet rows = connection
                        .createStatement()
                        .executeQuery(
                                "SELECT *, NULL, interval '1-2' year to month, dt - dt FROM every_type ORDER BY p")) {
            ResultSetMetaData columns = rows.getMetaData();
            List<String> types = new ArrayList<>();
            List<Object> values = new ArrayList<>();
            assertThat(rows.next()).isTrue();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                types.add(columns.getColumnTypeName(i));
                values.add(i <= 19 ? rows.getObject(i) : rows.getString(i));
            }
            assertThat(String.join(" ", types))
                    .isEqualTo(
                            "boolean tinyint smallint int bigint float double decimal string varchar char binary date timestamp"
                                    + " array map struct string void interval_year_month interval_day_time");
            assertThat(values)
                    .containsExactly(
                            true,
                            (byte) -128,
                            (short) 32767,
                            -2147483647,
                            Long.MAX_VALUE,
                            0.1,
                            1e-300,
                            new BigDecimal("1234567890123456789012345678901234.5670"),
                            "<b>杭,\"州\"</b>",
                            "",
                            "c  ",
                            new byte[] {0, -1},
                            Date.valueOf("2024-02-29"),
                            Timestamp.valueOf("2024-03-31 02:30:00.000001"),
                            "[1,null]",
                            "{1:\"a\"}",
                            "{\"x\":1,\"y\":\"z\"}",
                            "full",
                            null,
                            "1-2",
                            "0 00:00:00.000000000");
            assertThat(List.of(columns.getPrecision(8), columns.getScale(8), columns.getPrecision(10)))
                    .containsExactly(38, 4, 5);
            assertThat(rows.next()).isTrue();
            for (int i = 1; i <= 17; i++) {
                assertThat(rows.getObject(i)).isNull();
            }
            assertThat(rows.next()).isFalse();
        }
    }

    private static HttpResponse<String> post(String sql, String format) {
        return Served.send(
                served.query(Map.of("sql", sql, "format", format)).header("Authorization", "Bearer " + Served.TOKEN));
    }

    @Test
    void randomTextsComeWholeByEveryWay() throws Exception {
        Random random = new Random(1);
        String[] pieces = {
            "a", "abcdefg", " ", ",", "\"", "\\", "\n", "\r", "\t", "\0", "\177", "é", "杭", "😀", "\u2028", "null"
        };
        List<String> texts = new ArrayList<>(Arrays.asList(null, "", "é\"".repeat(5_000)));
        while (texts.size() < 97) {
            texts.add(random.ints(random.nextInt(6), 0, pieces.length)
                    .mapToObj(piece -> pieces[piece])
                    .collect(Collectors.joining()));
        }
        String hex = texts.stream()
                .map(text -> text == null ? "x" : HexFormat.of().formatHex(text.getBytes(UTF_8)))
                .collect(Collectors.joining(" "));
        Served.write(
                folder,
                "CREATE TABLE texts STORED AS PARQUET AS SELECT n, CAST(unhex(h) AS string) s FROM numbers JOIN (SELECT posexplode(split('"
                        + hex + "', ' ')) AS (i, h)) t ON n % 97 = i WHERE n < 9000");
        List<String> expected = Lists.generate(9000, n -> texts.get(n % 97));
        String sql = "SELECT s, n FROM texts ORDER BY n";
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            statement.setFetchSize(999);
            List<String> fetched = new ArrayList<>();
            for (ResultSet rows = statement.executeQuery(sql); rows.next(); ) {
                fetched.add(rows.getString(1));
            }
            assertThat(fetched).isEqualTo(expected);
            assertThat(Served.JSON.readTree(post(sql, "json").body()).get("rows"))
                    .extracting(row -> row.get(0).textValue())
                    .isEqualTo(expected);
            StringBuilder csv = new StringBuilder("s,n\r\n");
            for (int n = 0; n < expected.size(); n++) {
                String text = expected.get(n);
                boolean quoted = text != null && text.matches("(?s)|.*[,\"\r\n].*");
                csv.append(quoted ? '"' + text.replace("\"", "\"\"") + '"' : Objects.toString(text, ""));
                csv.append(',').append(n).append("\r\n");
            }
            assertThat(post(sql, "csv").body()).isEqualTo(csv.toString());
        } finally {
            Served.write(folder, "DROP TABLE texts");
        }
    }

    /** The rows are too wide to fit into the server's buffer. */
    @Test
    void aFailureOrACancelAmidTheRowsIsNotTakenForTheirEnd() throws Exception {
        String failing = "SELECT space(1000 + n % 2), assert_true(n < 24000) FROM numbers";
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            assertThatThrownBy(() -> rows(statement.executeQuery(failing))).hasStackTraceContaining("ASSERT_TRUE");
            ResultSet cancelled = statement.executeQuery("SELECT space(1000 + n % 2) FROM numbers");
            assertThat(cancelled.next()).isTrue();
            statement.cancel();
            assertThatThrownBy(() -> rows(cancelled)).hasStackTraceContaining("cancelled");
        }
        assertThat(Served.JSON
                        .readTree(post(failing, "json").body())
                        .get("error")
                        .asText())
                .contains("ASSERT_TRUE");
    }

    @Test
    void servesAnIcebergTableAndItsPast() throws Exception {
        Served.write(
                folder,
                "CREATE DATABASE lake",
                "SET hive.local.time.zone=UTC",
                "CREATE TABLE lake.t (id int, seen timestamp with local time zone) PARTITIONED BY SPEC (day(seen)) STORED BY ICEBERG",
                "INSERT INTO lake.t VALUES (1, '2024-01-31 16:00:00'), (2, NULL)",
                "DELETE FROM lake.t WHERE id = 2");
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            assertThat(rows(connection.getMetaData().getColumns(null, "lake", "t", "%"), "COLUMN_NAME", "TYPE_NAME"))
                    .containsExactly("id INT", "seen TIMESTAMP");
            statement.execute("SET hive.local.time.zone=Asia/Shanghai");
            assertThat(rows(statement.executeQuery("SELECT id, CAST(seen AS string) s FROM lake.t"), "id", "s"))
                    .containsExactly("1 2024-02-01 00:00:00");
            String before = rows(
                            statement.executeQuery(
                                    "SELECT parent_id FROM lake.t.snapshots WHERE summary['forager.operation'] = 'DELETE'"),
                            "parent_id")
                    .get(0);
            assertThat(rows(statement.executeQuery("SELECT id FROM lake.t FOR SYSTEM_VERSION AS OF " + before), "id"))
                    .containsExactlyInAnyOrder("1", "2");
            assertThatThrownBy(() -> statement.execute("DELETE FROM lake.t")).hasMessageContaining("read-only");
            assertThat(Served.json(served.request("/api/tables").header("Authorization", "Bearer " + Served.TOKEN))
                            .toString())
                    .contains(
                            "\"table\":\"lake.t\",\"format\":\"iceberg\"",
                            "[{\"name\":\"seen_day=2024-01-31\",\"files\":1,");
        } finally {
            Served.write(folder, "DROP DATABASE lake CASCADE");
        }
    }

    @Test
    void fillsASchemaBrowser() throws SQLException {
        try (Connection connection = connect("")) {
            DatabaseMetaData about = connection.getMetaData();
            assertThat(about.getDatabaseProductName() + " " + about.getDatabaseMajorVersion())
                    .isEqualTo("Apache Hive 4");
            assertThat(rows(about.getSchemas(), "TABLE_SCHEM")).containsExactly("default", "ods");
            assertThat(rows(about.getTables(null, null, "%", null), "TABLE_SCHEM", "TABLE_NAME", "TABLE_TYPE"))
                    .containsExactly("default numbers TABLE", "ods every_type TABLE", "ods few VIEW");
            assertThat(rows(about.getTables(null, "OD_", null, new String[] {"VIEW"}), "TABLE_NAME"))
                    .containsExactly("few");
            assertThat(rows(
                            about.getColumns(null, "ods", "every\\_type", "%"),
                            "ORDINAL_POSITION",
                            "COLUMN_NAME",
                            "DATA_TYPE",
                            "TYPE_NAME",
                            "COLUMN_SIZE",
                            "REMARKS"))
                    .hasSize(18)
                    .contains(
                            "8 de 3 DECIMAL(38,4) 38 null",
                            "9 s 12 STRING 2147483647 free text",
                            "15 a 2003 array<int> null null");
            assertThat(rows(about.getTypeInfo(), "TYPE_NAME", "DATA_TYPE")).contains("BIGINT -5");
            assertThat(rows(about.getTableTypes(), "TABLE_TYPE")).containsExactly("TABLE", "VIEW");
            assertThat(rows(about.getFunctions(null, null, "concat%"), "FUNCTION_NAME"))
                    .contains("concat_ws");
            assertThat(rows(about.getCatalogs())).isEmpty();
            assertThat(rows(about.getPrimaryKeys(null, "ods", "few"))).isEmpty();
            assertThat(rows(about.getCrossReference(null, "ods", "few", null, "ods", "few")))
                    .isEmpty();
            assertThat(connection.isValid(5)).isTrue();
        }
    }

    @Test
    void resultsOverlapAndAConnectionKeepsItsSettings() throws SQLException {
        try (Connection connection = connect("#a=1");
                Statement first = connection.createStatement();
                Statement second = connection.createStatement()) {
            first.setFetchSize(20_000);
            ResultSet open = first.executeQuery("SELECT n FROM numbers ORDER BY n");
            assertThat(second.execute("USE ods")).isFalse();
            second.execute("SET hivevar:b=2");
            assertThat(value(connection, "SELECT concat(current_database(), ${a}, ${b}) AS v"))
                    .isEqualTo("ods12");
            assertThat(rows(open, "n"))
                    .isEqualTo(IntStream.range(0, 25_000)
                            .mapToObj(Integer::toString)
                            .toList());
            assertThatThrownBy(() -> second.execute("DROP VIEW few"))
                    .isInstanceOf(SQLException.class)
                    .hasMessageContaining("read-only");
            assertThatThrownBy(() -> value(connection, "SELECT assert_true(p = 'x') AS v FROM few"))
                    .isInstanceOf(SQLException.class)
                    .hasMessageContaining("ASSERT_TRUE");
        }
    }

    @Test
    void noSettingReadsTheServersEnvironment() throws SQLException {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            statement.execute("SET hive.variable.substitute=false");
            assertThatThrownBy(() -> statement.execute("SET hive.local.time.zone=${env.PATH}"))
                    .hasMessageContaining("cannot hold ${");
            assertThat(String.join("", rows(statement.executeQuery("SET env:PATH"), "set")))
                    .endsWith("is undefined");
        }
    }

    @Test
    void cancelsAndTimesOut() throws Exception {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            Future<Throwable> running =
                    CompletableFuture.supplyAsync(() -> catchThrowable(() -> statement.execute(Served.ENDLESS)));
            Method queryId = statement.getClass().getMethod("getQueryId");
            Served.await(() -> queryId.invoke(statement) != null);
            statement.cancel();
            assertThat(running.get()).hasMessageContaining("cancelled");
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.execute(Served.ENDLESS)).isInstanceOf(SQLTimeoutException.class);
            assertThat(value(connection, "SELECT 1 AS v")).isEqualTo("1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ";auth=noSasl"})
    void thePasswordIsTheToken(String mode) throws SQLException {
        assertThatThrownBy(() -> connect(served.server.hiveUrl().orElseThrow() + mode, "wrong"))
                .hasMessageContaining("server's token");
        assertThatThrownBy(() -> connect("none" + mode)).hasMessageContaining("no database none");
        try (Connection connection = connect(mode)) {
            assertThat(value(connection, "SELECT 1 AS v")).isEqualTo("1");
        }
    }

    @Test
    void bothPortsSpeakTls() throws Exception {
        Path keystore = folder.resolve("keys.p12");
        assertThat(new ProcessBuilder(
                                System.getProperty("java.home") + "/bin/keytool",
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=forager",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-keystore",
                                keystore.toString(),
                                "-storepass",
                                "secret")
                        .start()
                        .waitFor())
                .isZero();
        assertThatThrownBy(() -> Access.tlsFrom(keystore, new Secret("wrong")))
                .hasMessageContaining("FORAGER_KEYSTORE_PASSWORD");
        try (Served secure =
                        new Served(folder, Served.TOKEN, Access.tlsFrom(keystore, new Secret("secret")), Map.of());
                Connection connection = connect(
                        secure.server.hiveUrl().orElseThrow() + ";sslTrustStore=" + keystore
                                + ";trustStorePassword=secret",
                        Served.TOKEN)) {
            assertThat(value(connection, "SELECT 1 AS v")).isEqualTo("1");
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(KeyStore.getInstance(keystore.toFile(), "secret".toCharArray()));
            SSLContext client = SSLContext.getInstance("TLS");
            client.init(null, trust.getTrustManagers(), null);
            HttpsURLConnection probe = (HttpsURLConnection)
                    secure.server.url().resolve("/healthz").toURL().openConnection();
            probe.setSSLSocketFactory(client.getSocketFactory());
            assertThat(probe.getInputStream()).hasContent("ok\n");
        }
    }

    @Test
    void twentyClientsSeeTheOldTableOrTheNewOneDuringPublishes() throws Exception {
        IntFunction<String> version = v ->
                "INSERT OVERWRITE TABLE changing PARTITION (p) SELECT " + v + ", n % 20 FROM numbers WHERE n < 1000";
        Served.write(
                folder, "CREATE TABLE changing (v int) PARTITIONED BY (p int) STORED AS PARQUET", version.apply(1));
        ExecutorService threads = Executors.newCachedThreadPool();
        Set<String> seen = ConcurrentHashMap.newKeySet();
        CountDownLatch querying = new CountDownLatch(20);
        try {
            Callable<Object> client = () -> {
                try (Connection connection = connect("")) {
                    querying.countDown();
                    for (String answer = ""; !answer.startsWith("3"); seen.add(answer)) {
                        answer = value(connection, "SELECT concat(v, ':', count(*)) AS v FROM changing GROUP BY v");
                    }
                }
                return seen;
            };
            List<Future<Object>> clients =
                    Stream.generate(() -> threads.submit(client)).limit(20).toList();
            assertThat(querying.await(1, TimeUnit.MINUTES)).isTrue();
            for (int v = 1; v < 3; v++) {
                String current = v + ":1000";
                Served.await(() -> seen.contains(current));
                Served.write(folder, version.apply(v + 1));
            }
            for (Future<Object> each : clients) {
                each.get();
            }
        } finally {
            threads.shutdownNow();
            Served.write(folder, "DROP TABLE changing");
        }
        assertThat(seen).containsExactlyInAnyOrder("1:1000", "2:1000", "3:1000");
    }
}
