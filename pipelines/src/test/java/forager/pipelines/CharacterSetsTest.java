package forager.pipelines;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Text arrives with the characters that are stored, or its row is a bad row. */
class CharacterSetsTest extends WithRig {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            VARCHAR(9) CHARSET gbk     | cdf5fe50     |          | gbk bytes that MySQL cannot convert
            TEXT CHARSET gbk           | 3fcdf5fe51   |          | gbk bytes that MySQL cannot convert
            CHAR(9) CHARSET cp1250     | 4181         |          | cp1250 bytes that MySQL cannot convert
            VARCHAR(9) CHARSET big5    | a15a         |          | big5 bytes that MySQL cannot convert
            VARCHAR(9) CHARSET utf8mb3 | eda0bdedb880 | D83DDE00 | not UTF-8
            VARCHAR(9) CHARSET utf8mb4 | 0aeda0bd     | 000AD83D | not UTF-8
            """)
    void textThatIsNotUnicodeIsABadRow(String type, String stored, String viaUcs2, String reason) {
        db.execute(
                "SET sql_mode = ''",
                "CREATE TABLE t (id INT PRIMARY KEY, s " + type + ")",
                "INSERT INTO t VALUES (1, 'why?'), (2, X'" + stored + "'), (3, NULL), (4, '')",
                "CREATE TABLE halves (s VARCHAR(9) CHARSET ucs2)",
                "INSERT INTO halves VALUES (X'D83DDE00'), (X'000AD83D')",
                // MySQL 8 takes surrogates only from a column that holds them already.
                "UPDATE t, halves SET t.s = halves.s WHERE id = 2 AND HEX(halves.s) = '" + viaUcs2 + "'",
                "CREATE VIEW v AS SELECT * FROM t");
        for (String entry : List.of(
                "from: t",
                "from: v",
                "query: SELECT * FROM t, to: q",
                "from: t, types: {s: 'varchar(9)'}",
                "from: t, like: sqoop, replace-breaks: ' '")) {
            assertThat(rig.fail(entry)).as(entry).hasMessageContainingAll("0x" + stored, "id=2", reason);
        }

        assertThat(rig.load("from: t, max-bad-rows: 1").result().rejected()).isEqualTo(1);
        assertThat(rig.rows("t")).containsExactly("1|why?", "3|NULL", "4|");
        assertThat(rig.verify("from: t").failure()).hasMessageContaining(reason);

        rig.load("from: t, to: bytes, types: {s: binary}");
        assertThat(rig.rows("bytes")).containsExactly("1|0x7768793f", "2|0x" + stored, "3|NULL", "4|0x");
    }

    /** Each code of one byte, and a sample of those with two. The server's conversion of the code alone is the judge. */
    @Test
    void everyCharacterSetLoadsExactlyWhatTheServerCanConvert() {
        db.execute("CREATE TABLE codes (code VARBINARY(2) PRIMARY KEY)");
        rig.fill("codes", 1500, "IF(n <= 256, CHAR(n - 1), CHAR(33024 + (n - 256) * 26))");
        List<String> sets = db.rows("SHOW CHARACTER SET WHERE Charset <> 'binary'").stream()
                .map(row -> row.get(0))
                .toList();
        db.execute(sets.stream()
                .map(set -> "c_" + set + " VARCHAR(2) CHARSET " + set)
                .collect(joining(", ", "CREATE TABLE t (name VARCHAR(20), code VARBINARY(2), ", ")")));
        db.execute(sets.stream()
                .map(set ->
                        "INSERT IGNORE INTO t (name, code, c_" + set + ") SELECT '" + set + "', code, code FROM codes")
                .toArray(String[]::new));
        String text = sets.stream()
                .map(set -> "CONVERT(c_" + set + " USING utf8mb4)")
                .collect(joining(", ", "COALESCE(", ")"));
        String stored = sets.stream().map(set -> "HEX(c_" + set + ")").collect(joining(", ", "COALESCE(", ")"));
        Map<Boolean, List<String>> byFate =
                db
                        .rows("SELECT CONCAT(name, '|0x', LOWER(HEX(code))), " + stored + ", HEX(" + text + ") FROM t")
                        .stream()
                        .collect(Collectors.partitioningBy(
                                row -> isWhole(row.get(1), row.get(2)),
                                Collectors.mapping(row -> row.get(0), Collectors.toList())));

        assertThat(rig.load("from: t, max-bad-rows: 100000").result().rejected())
                .isGreaterThan(1000)
                .isEqualTo(byFate.get(false).size());
        assertThat(rig.rows("t").stream()
                        .map(row -> row.substring(0, row.indexOf('|', row.indexOf('|') + 1)))
                        .toList())
                .isEqualTo(byFate.get(true));
    }

    private static boolean isWhole(String storedHex, String utf8Hex) {
        // MySQL 8 converts a surrogate to NULL.
        return utf8Hex != null
                && count(utf8Hex, "3F") <= count(storedHex, "3F")
                && !utf8Hex.matches("(..)*ED[AB].*")
                && (!utf8Hex.contains("EFBFBD") || storedHex.matches(".*(FFFD|FDFF)"));
    }

    private static long count(String hex, String oneByte) {
        return List.of(hex.split("(?<=\\G..)")).stream().filter(oneByte::equals).count();
    }

    @Test
    void twoCodesOfOneCharacterBothLoad() {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9) CHARSET cp932)",
                "INSERT INTO t VALUES (1, X'81E03F'), (2, X'87903F')");
        rig.load("from: t");
        assertThat(rig.rows("t")).containsExactly("1|≒?", "2|≒?");
    }

    @Test
    void keysThatLoseACharacterDoNotSpoilTheRanges() {
        db.execute("CREATE TABLE t (k VARCHAR(9) CHARSET gbk COLLATE gbk_bin PRIMARY KEY)");
        rig.fill("t", 40, "UNHEX(CONCAT('CDF5', IF(n <= 20, HEX(CONCAT('A', n)), CONCAT('FE', HEX(60 + n)))))");
        rig.top = "parallelism: 2";
        assertThat(rig.load("from: t, split-by: k, max-bad-rows: 20").result().rejected())
                .isEqualTo(20);
        assertThat(rig.rows("t")).hasSize(20).doesNotHaveDuplicates();
    }
}
