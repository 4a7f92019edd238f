package forager.pipelines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import forager.pipelines.report.ExportReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Many rows go to MySQL through LOAD DATA, which must do just what INSERT does. */
class ExportBulkTest extends WithExports {
    private static final List<String> PIECES = List.of(
            "'", "''", "\\", "\\N", "NULL", ",", "',", "'\n", "\n", "\r", "\0", "\u001a", "\"", " ", "é", "😀",
            "\ufeff", "a", "123456");

    private final Random random = new Random(3);

    private String pick(String... choices) {
        return random.nextInt(10) == 0 ? "NULL" : choices[random.nextInt(choices.length)];
    }

    private String text() {
        String value = Stream.generate(() -> PIECES.get(random.nextInt(PIECES.size())))
                .limit(random.nextInt(4))
                .collect(joining());
        return pick("X'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'");
    }

    private String row(int id) {
        return String.join(
                ",",
                text(),
                Integer.toString(id),
                pick("0", "18446744073709551615"),
                pick("-0.00001", "9".repeat(60)),
                pick(Float.toString(random.nextFloat()), "3.4028234663852886E38", "1.17549435E-38"),
                pick(Double.toString(random.nextGaussian()), "4.9E-324", "-1.7976931348623157E308"),
                pick("'2'", "'1'", "'b''c'", "''", "'NULL'"),
                pick("'p,q'", "''"),
                pick("'ÿ'", "'NULL'"),
                pick("'{\"a\": [1, 2]}'", "'null'"),
                pick("'1000-01-01'", "'9999-12-31'"),
                pick("'2024-03-10 02:30:00.123456'"),
                pick("'1971-01-01 00:00:01.5'"),
                pick("'-838:59:59'", "'00:00:01.5'"),
                text());
    }

    @Test
    void everyValueArrivesAsItIs() {
        db.execute(
                """
                CREATE TABLE a (s VARCHAR(20), id INT AUTO_INCREMENT PRIMARY KEY, u BIGINT UNSIGNED, w DECIMAL(65,5), f FLOAT, d DOUBLE,
                  e ENUM('2','1','b''c','','NULL'), st SET('p','q'), l CHAR(4) CHARSET latin1, j JSON, day DATE, dt DATETIME(6),
                  ts TIMESTAMP(6) NULL, tm TIME(6), t TEXT) CHARSET utf8mb4""",
                "CREATE TABLE b LIKE a",
                "CREATE TABLE inserts (n INT)",
                "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO,STRICT_ALL_TABLES'",
                IntStream.range(0, 1500).mapToObj(this::row).collect(joining("),(", "INSERT INTO a VALUES (", ")")));
        rig.load("from: a");

        // Only MariaDB has these counters in a table.
        String countInserts =
                "INSERT INTO inserts SELECT 0 /*M! + VARIABLE_VALUE FROM information_schema.SESSION_STATUS"
                        + " WHERE VARIABLE_NAME = 'Com_insert' */";
        export("from: a, to: b, mode: append, post-sql: [\"" + countInserts + "\"]");

        String cells =
                "SELECT HEX(s), id, u, w, f * 1e0, d, e + 0, st + 0, HEX(l), j, day, dt, ts, CONCAT(tm), HEX(t) FROM %s ORDER BY id";
        assertThat(rows(cells.formatted("b"))).hasSize(1500).isEqualTo(rows(cells.formatted("a")));
        assertThat(rows("SELECT n FROM inserts")).containsExactly("0");
    }

    @Test
    void rowsThatALoadWouldCutOrPassOverAreBadRows() throws IOException {
        db.execute(
                "CREATE TABLE b (id INT PRIMARY KEY, s VARCHAR(3) CHARSET latin1, n TINYINT UNSIGNED CHECK (n <> 13))");
        String[] lines =
                IntStream.range(0, 12_000).mapToObj(id -> id + "|abc|1").toArray(String[]::new);
        lines[10] = "9|dup|1";
        // This one is refused before it is sent, which must not shift the numbers of the others.
        lines[2990] = "x|abc|1";
        lines[2995] = "null|abc|1";
        lines[3000] = "3000|中|1";
        lines[6000] = "6000|abc|256";
        // MySQL 5.7 ignores a CHECK.
        lines[11_999] = rows("SELECT VERSION()").get(0).startsWith("5.") ? "11999|abc|-1" : "11999|abc|13";

        assertThat(fail(text(lines) + "to: b, mode: append, max-bad-rows: 5")).hasMessageContaining("line 12000");
        assertThat(rows("SELECT count(*) FROM b")).containsExactly("0");
        ExportReport report = export(text(lines) + "to: b, mode: append, max-bad-rows: 6");

        assertThat(report.written()).isEqualTo(11_994);
        assertThat(Files.readAllLines(report.rejectFile().toPath()))
                .map(line -> line.replaceFirst(".*\"line (\\d+).*", "$1"))
                .containsExactlyInAnyOrder("11", "2991", "2996", "3001", "6001", "12000");
        assertThat(rows("SELECT count(*), sum(n), sum(s = 'abc') FROM b")).containsExactly("11994|11994|11994");
    }

    @ParameterizedTest
    @CsvSource({
        "INT UNSIGNED, 4294967296",
        "MEDIUMINT, 8388608",
        "BIGINT UNSIGNED, 18446744073709551616",
        "INT, 2147483647.5"
    })
    void anIdOutOfRangeDoesNotUseUpTheTablesIds(String type, String id) throws IOException {
        db.execute("CREATE TABLE b (id " + type + " AUTO_INCREMENT PRIMARY KEY)");
        String[] lines =
                IntStream.rangeClosed(1, 100).mapToObj(Integer::toString).toArray(String[]::new);
        lines[70] = id;

        assertThat(export(text(lines) + "to: b, mode: append, round: true, max-bad-rows: 1")
                        .written())
                .isEqualTo(99);

        db.execute("INSERT INTO b VALUES (NULL)");
        assertThat(rows("SELECT count(*), max(id) < 1000 FROM b")).containsExactly("100|1");
    }

    @Test
    void theDriverSendsNoLocalFile() throws IOException {
        db.execute("CREATE TABLE b (id INT)");
        Path file = Files.writeString(rig.folder.resolve("local.txt"), "2\n");

        fail(text("1") + "to: b, mode: append, post-sql: [\"LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE b\"]");

        assertThat(rows("SELECT id FROM b")).containsExactly("1");
    }
}
