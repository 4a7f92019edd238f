package forager.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import forager.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** H2 is not on this module's class path, so only its jar can serve. Its databases live as long as that jar stays loaded. */
class JdbcDriverTest {
    private static final String PASSWORD = "hunter2";
    /** This module's build copies it there. */
    private static final Path H2 = Project.path("cli/target/test-drivers/h2.jar");

    @TempDir
    Path folder;

    private final String url = "jdbc:h2:mem:shop" + UUID.randomUUID().toString().substring(0, 8)
            + ";DB_CLOSE_DELAY=-1;USER=sa;PASSWORD=" + PASSWORD;

    @BeforeEach
    void makeTables() {
        eval("""
      CREATE TABLE orders (id INT PRIMARY KEY, "Name" VARCHAR(9), amount DECFLOAT, paid BOOLEAN, made TIMESTAMP);
      INSERT INTO orders VALUES (1, 'Zoë', 1.25, TRUE, '2024-03-31 02:30:00'), (2, NULL, NULL, NULL, NULL);
      CREATE SCHEMA sales;
      CREATE TABLE sales.orders AS SELECT 7 AS id, TIMESTAMP WITH TIME ZONE '2024-01-01 08:00:00+08:00' AS seen
      """);
    }

    private Outcome forager(Object... arguments) {
        Outcome outcome = Outcome.of(
                Map.of(
                        "JDBC_PASSWORD",
                        PASSWORD,
                        "FORAGER_WAREHOUSE",
                        folder.resolve("warehouse").toString()),
                arguments);
        assertThat(outcome.out() + outcome.err()).doesNotContain(PASSWORD);
        return outcome;
    }

    private Outcome sqoop(String tool, Object... flags) {
        return forager(Stream.concat(
                        Stream.of("sqoop", tool, "-libjars", H2, "--connect", url, "--driver", "org.h2.Driver"),
                        Stream.of(flags))
                .toArray());
    }

    private void eval(String sql) {
        sqoop("eval", "--query", sql).succeeded();
    }

    private Path pipeline(String entry) throws IOException {
        return Files.writeString(
                folder.resolve("shop.yaml"),
                "source: {url: '" + url + "'}\nwarehouse: {path: warehouse}\njars: ['" + H2 + "']\ntables:\n- "
                        + entry);
    }

    private List<String> rows(Path pipeline, String query) {
        return forager("sql", "--config", pipeline, "--format", "csv", "--no-header", "-e", query)
                .succeeded()
                .out()
                .lines()
                .toList();
    }

    private List<String> lines(String name) throws IOException {
        return linesIn(folder.resolve(name));
    }

    static List<String> linesIn(Path folder) throws IOException {
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                lines.addAll(Files.readAllLines(file));
            }
        }
        return lines;
    }

    @Test
    void initGivesAPipelineThatPlansRunsAndVerifies() throws IOException {
        forager("init", "--url", url).failedWith(2, "jdbc:h2:", "driver's jar");
        eval("CREATE TABLE \"odd\" (\"No.\" INT PRIMARY KEY) AS SELECT 3");
        String text = forager("init", "--url", url, "--jars", H2).succeeded().out();
        assertThat(text).contains("PASSWORD=${JDBC_PASSWORD}", "amount: string  # DECFLOAT");
        Path file = Files.writeString(folder.resolve("shop.yaml"), text);

        forager("plan", file).succeeded();
        forager("run", file).succeeded();
        assertThat(rows(file, "SELECT o.*, odd.no FROM orders o CROSS JOIN odd WHERE id = 1"))
                .containsExactly("1,Zoë,1.25,true,2024-03-31 02:30:00,3");
        forager("verify", file).succeeded();
        eval("UPDATE orders SET amount = 2");
        assertThat(forager("verify", file).exitCode()).isEqualTo(3);
    }

    /** Its driver is on the class path, and its columns hold whatever they are given. */
    @Test
    void sqliteKeepsItsValuesOrStops() throws IOException {
        String sqlite = "jdbc:sqlite:" + folder.resolve("shop.db");
        Consumer<String> eval = sql ->
                forager("sqoop", "eval", "--connect", sqlite, "--query", sql).succeeded();
        eval.accept("CREATE TABLE t (id INTEGER PRIMARY KEY, n INT, r REAL, d DATE, made TIMESTAMP, paid BOOLEAN)");
        eval.accept(
                "INSERT INTO t VALUES (1, 5000000000, 0.1234567890123, '2024-01-02', '2024-03-31 02:30:00.123456', 1)");
        Path file = Files.writeString(
                folder.resolve("shop.yaml"),
                forager("init", "--url", sqlite).succeeded().out());
        forager("run", file).succeeded();
        assertThat(rows(file, "SELECT * FROM t"))
                .containsExactly("1,5000000000,0.1234567890123,2024-01-02,2024-03-31 02:30:00.123456,true");
        eval.accept("UPDATE t SET n = 'many'");
        forager("run", file).failedWith(2, "many", "id=1");
    }

    @Test
    void whatCannotBeExactStopsThePlan() throws IOException {
        forager("plan", pipeline("{from: orders}"))
                .failedWith(2, "PUBLIC.ORDERS.amount is DECFLOAT with no fixed scale", "`types`");
        forager("plan", pipeline("{from: orders, drop-columns: [amount]}")).succeeded();
        forager("plan", pipeline("{from: orders, columns: [id], mode: append, cursor: id}"))
                .failedWith(2, "`cursor`", "still open");
        forager("run", pipeline("{from: orders, types: {amount: int}}")).failedWith(2, "amount", "1.25", "id=1");
    }

    @Test
    void mergeFollowsItsSourceAndNoPasswordIsStored() throws IOException {
        Path file = pipeline("{from: orders, mode: merge, apply-deletes: true, types: {amount: 'decimal(5,2)'}}");
        forager("run", file).succeeded();
        eval(
                "DELETE FROM orders WHERE id = 1; UPDATE orders SET amount = 2; INSERT INTO orders (id, amount) VALUES (3, 0.5)");
        forager("run", file).succeeded();
        assertThat(rows(file, "SELECT id, amount FROM orders ORDER BY id")).containsExactly("2,2.00", "3,0.50");

        Files.writeString(file, Files.readString(file).replace("jdbc:h2:mem:", "jdbc:h2:"));
        forager("run", file).failedWith(2, "Cannot connect to jdbc:h2:shop");
        try (Stream<Path> stored = Files.walk(folder.resolve("warehouse"))) {
            for (Path path : stored.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(path, ISO_8859_1)).doesNotContain(PASSWORD);
            }
        }
    }

    @Test
    void sqoopImportsThroughTheDriverAndPrintsAPipelineThatDoesTheSame() throws IOException {
        sqoop(
                        "import",
                        "--table",
                        "orders",
                        "--target-dir",
                        folder.resolve("a"),
                        "--split-by",
                        "id",
                        "--boundary-query",
                        "SELECT 1, 1")
                .succeeded();
        assertThat(lines("a")).containsExactly("1,Zoë,1.25,true,2024-03-31 02:30:00.0");

        sqoop("import", "--table", "orders", "--target-dir", folder.resolve("b"), "--", "--schema", "sales")
                .failedWith(2, "seen", "--map-column-java");
        String yaml = sqoop(
                        "import",
                        "--table",
                        "orders",
                        "--target-dir",
                        folder.resolve("b"),
                        "--map-column-java",
                        "seen=String",
                        "--to-yaml",
                        "--",
                        "--schema",
                        "sales")
                .succeeded()
                .out();
        assertThat(yaml).contains("consistency: none");
        forager("run", Files.writeString(folder.resolve("b.yaml"), yaml)).succeeded();
        assertThat(lines("b")).containsExactly("7,2024-01-01 08:00:00+08:00");

        assertThat(sqoop("list-tables").succeeded().out().lines()).containsExactly("ORDERS");
        sqoop("import", "--table", "orders", "--incremental", "append", "--check-column", "id")
                .failedWith(2, "--incremental", "--where");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    column: ['id', '\\"Name\\"', 'amount', 'paid'], splitPk: 'id', where: 'id = 1' | table: ['public.orders']           | 1,Zoë,1.25,true
    column: ['id', 'id', 'id + 1'], where: 'id = 2'                                | table: ['orders']                  | 2,2,3
    fetchSize: 9 | querySql: ['SELECT a.id, b.id FROM orders a, sales.orders b ORDER BY a.id DESC FETCH FIRST 1 ROW ONLY;'] | 2,7
    """)
    void dataxReadsThroughTheDriver(String keys, String connection, String expected) throws IOException {
        Path job = Files.writeString(
                folder.resolve("job.json"), """
      {job: {content: [{reader: {name: 'rdbmsreader', parameter: {username: 'sa', %s, connection: [{jdbcUrl: ['%s'], %s}]}},
        writer: {name: 'txtfilewriter', parameter: {path: '%s', fileName: 'f', writeMode: 'truncate'}}}]}}
      """.formatted(keys, url, connection, folder.resolve("out")));
        forager("datax", job, "--jars", H2).succeeded();
        assertThat(lines("out")).containsExactly(expected);
    }
}
