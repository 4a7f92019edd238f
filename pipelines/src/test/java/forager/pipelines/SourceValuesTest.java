package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.testing.PrivateMySql;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values that the server stores, shows or compares in a way of its own. */
class SourceValuesTest extends WithRig {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DOUBLE(10,2)          | 1.14      | types: {v: 'decimal(10,2)'} | 1.14
            DOUBLE(10,2)          | -1.14     | types: {v: string}          | -1.14
            DOUBLE(10,2) ZEROFILL | 1.14      | types: {v: string}          | 1.14
            DOUBLE(10,2)          | 1.14      | like: sqoop                 | 1.14
            DOUBLE(10,2)          | 1.14      | like: datax                 | 1.14
            DOUBLE(10,2)          | NULL      | like: datax                 | NULL
            DOUBLE(10,2)          | 1.1       | like: datax, types: {v: string} | 1.10
            DOUBLE(10,2)          | 1.1       | like: sqoop, types: {v: string} | 1.1
            DOUBLE(10,2)          | 1.14      | format: parquet             | 1.1400000000000001
            FLOAT(8,2)            | 1.14      | types: {v: 'decimal(8,2)'}  | 1.14
            FLOAT(8,2)            | 654321.25 | types: {v: 'decimal(8,2)'}  | 654321.25
            FLOAT(8,2)            | 1.14      | like: sqoop                 | 1.14
            FLOAT(8,2)            | 1.14      | like: datax, types: {v: double} | 1.14
            FLOAT                 | 1.14      | types: {v: 'decimal(8,2)'}  | 1.14
            """)
    void numberArrivesWithTheDigitsThatWereWritten(String type, String value, String keys, String expected) {
        db.execute("CREATE TABLE t (v " + type + ")", "INSERT INTO t VALUES (" + value + ")");
        rig.load("from: t, " + keys);
        rig.load("query: SELECT v FROM t, to: q, " + keys);
        assertThat(rig.rows("t")).containsExactly(expected).isEqualTo(rig.rows("q"));
    }

    @Test
    void decimalWithFewerPlacesIsStillRefused() {
        db.execute("CREATE TABLE t (d DOUBLE(10,3), f FLOAT)", "INSERT INTO t VALUES (1.145, 1.145)");
        assertThat(rig.fail("from: t, types: {d: 'decimal(10,2)'}")).hasMessageContainingAll("`1.145`", "would round");
        assertThat(rig.fail("from: t, types: {f: 'decimal(10,2)'}")).hasMessageContaining("would round");
    }

    @ParameterizedTest
    @CsvSource({"DATE, 0000-00-00", "DATETIME, 0000-00-00", "DATE, 2023-00-15", "DATETIME(3), 2023-02-31"})
    void dateThatDoesNotExistMayBeInTheSplitKey(String type, String odd) {
        db.execute(
                "SET sql_mode = 'ALLOW_INVALID_DATES'",
                "CREATE TABLE t (d " + type + ", id INT, PRIMARY KEY (d, id))",
                "INSERT INTO t VALUES ('" + odd + "', 1), ('" + odd + "', 2), ('" + odd
                        + "', 3), ('2020-01-01', 4), ('2024-01-01', 5), ('2025-01-01', 6)",
                "CREATE VIEW v AS SELECT t.* FROM (SELECT 1 AS one) AS o LEFT JOIN t ON t.id >= o.one");
        rig.top = "parallelism: 2";
        for (String table : List.of("t", "v")) {
            rig.load("from: " + table + ", split-by: d, types: {d: string}");
            assertThat(rig.rows(table)).hasSize(6).doesNotHaveDuplicates();
        }
    }

    @Test
    void rowPastTheLimitIsABadRow() {
        try (PrivateMySql server = PrivateMySql.start("--max-allowed-packet=128M");
                Rig big = new Rig(rig.folder, server.newDatabase())) {
            big.db.execute(
                    "CREATE TABLE sizes (id INT PRIMARY KEY, a INT, b INT)",
                    "INSERT INTO sizes VALUES (1, 1, 1), (2, 70000000, NULL), (3, 35000000, 35000000), (4, 2, 2)",
                    "CREATE VIEW t AS SELECT REPEAT('a', a) AS a, REPEAT('b', b) AS b, id FROM sizes");
            assertThat(big.fail("from: t, key: [id], mode: merge"))
                    .hasMessageContainingAll("`a` in", "id=2", "limit of 64 MB");
            assertThat(big.load("from: t, max-bad-rows: 2").result().rejected()).isEqualTo(2);
            assertThat(big.rows("t")).containsExactly("a|b|1", "aa|bb|4");
        }
    }
}
