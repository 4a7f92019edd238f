package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.api.Forager;
import forager.api.TableWriter;
import forager.api.Tables;
import forager.pipelines.report.TableReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Small files are combined, and nothing else about the table changes. */
class CompactionTest extends WithRig {
    private static final String APPEND = "from: t, mode: append, cursor: id, lookback: 2";

    private int rows;

    @BeforeEach
    void create() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20))");
    }

    private TableReport grow(String entry, int runs) {
        TableReport last = null;
        for (int run = 0; run < runs; run++) {
            rows += 2;
            db.execute("INSERT INTO t VALUES (" + (rows - 1) + ", 'a'), (" + rows + ", 'b')");
            last = rig.load(entry);
        }
        return last;
    }

    private List<Integer> ids() {
        return rig.rows("t").stream()
                .map(row -> Integer.parseInt(row.split("\\|", 2)[0]))
                .toList();
    }

    private List<Integer> allIds() {
        return IntStream.rangeClosed(1, rows).boxed().toList();
    }

    private Path file(String name) {
        return rig.warehouse.resolve("t/" + name).toPath();
    }

    @ParameterizedTest
    @ValueSource(strings = {"append, cursor: id, lookback: 2", "merge, cursor: id, lookback: 0"})
    void loadsKeepSmallFilesFew(String mode) {
        String entry = "from: t, bucket-by: {columns: [name], count: 2}, sort-by: [id desc], mode: " + mode;
        int compacted = 0;
        for (int run = 0; run < 18; run++) {
            TableReport report = grow(entry, 1);
            compacted += report.result().filesCompacted();
            assertThat(report.tableBytes()).hasValue(rig.bytesIn("t"));
            assertThat(report.notices()).isEmpty();
            assertThat(rig.tree("t")).hasSizeLessThanOrEqualTo(2 * 8);
        }
        assertThat(compacted).isPositive();
        assertThat(ids()).containsExactlyInAnyOrderElementsOf(allIds());

        rig.compact("t");
        assertThat(rig.tree("t")).containsExactly("000000_0", "000001_0");
        TableReport next = rig.load(entry);
        assertThat(next.notices()).isEmpty();
        assertThat(next.result().written()).isZero();
        assertThat(next.result().read()).isLessThan(5);

        // A fresh load has the same rows in the same buckets and order.
        rig.load("from: t, to: fresh, bucket-by: {columns: [name], count: 2}, sort-by: [id desc]");
        assertThat(rig.rows("t")).isEqualTo(rig.rows("fresh"));
    }

    @Test
    void appendStillNoticesALostFile() {
        grow(APPEND, 10);
        assertThat(rig.tree("t")).hasSize(3);
        rig.delete("t/000000_0_copy_8");
        assertThat(rig.compact("t").filesBefore()).isEqualTo(2);
        assertThat(rig.fail(APPEND)).hasMessageContaining("holds 18 rows, but the last run left 20");
    }

    @ParameterizedTest
    @CsvSource({
        "parquet, gzip, .parquet",
        "orc, snappy, .orc",
        "text, gzip, .txt.gz",
        "avro, zlib, .avro",
        "sequencefile, none, .seq",
        "rcfile, zlib, .rc"
    })
    void commandWritesAsThePipelineDoes(String format, String codec, String extension) throws IOException {
        db.execute(
                "ALTER TABLE t ADD c CHAR(5), ADD tiny TINYINT, ADD d DATE, ADD at DATETIME(3), ADD price DECIMAL(30,2), ADD f FLOAT, ADD b BLOB");
        String keys = ", format: " + format + ", compression: " + codec
                + ", sort-by: [id desc], file-extension: true, types: {c: char(5), name: varchar(20)}";
        for (int id = 1; id <= 3; id++) {
            db.execute("INSERT INTO t VALUES (" + id
                    + ", 'a\\nb', 'c', 1, '1600-01-01', '2024-03-31 02:30:00.123', 1.5, 0.1, x'00ff')");
            rig.load(APPEND + keys);
        }
        assertThat(rig.compact("t").notices()).isEmpty();
        assertThat(rig.tree("t")).containsExactly("000000_0" + extension);
        rig.load("from: t, to: u" + keys);
        assertThat(rig.rows("t")).isEqualTo(rig.rows("u"));
        assertThat(file("000000_0" + extension)).hasSize(Files.size(file("../u/000000_0" + extension)));
        assertThat(rig.compact("t").filesBefore()).isZero();
    }

    @Test
    void ownerAndPermissionsStay() throws IOException {
        grow(APPEND, 3);
        Files.setPosixFilePermissions(file("000000_0_copy_1"), PosixFilePermissions.fromString("rw-------"));
        rig.compact("t");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file("000000_0"))))
                .isEqualTo("rw-------");
        rig.load("from: t");
        assertThat(ids()).isEqualTo(allIds());
    }

    @Test
    void textThatACopyWouldChangeIsLeftAlone() throws IOException {
        rig.sql("CREATE TABLE t (id INT, name VARCHAR(3)) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','");
        Map<String, String> unfit = Map.of(
                "000001_0",
                "id,nam\n1,a\n",
                "000002_0",
                "2,b,more\n",
                "000003_0",
                "3,long\n",
                "000004_0",
                "004,d\n",
                "job__1",
                "5,e\n");
        for (Map.Entry<String, String> each : unfit.entrySet()) {
            Files.writeString(file(each.getKey()), each.getValue());
        }
        Files.writeString(file("upload.csv"), "6,f\n7");
        for (int id = 0; id < 10; id++) {
            rig.sql("INSERT INTO t VALUES (" + (10 + id) + ", 'x')");
        }
        assertThat(rig.tree("t")).hasSizeLessThan(6 + 8).contains("upload.csv");
        List<String> before = rig.rows("t");

        assertThat(rig.compact("t").notices())
                .singleElement()
                .asString()
                .contains("and 3 more files were not compacted");
        assertThat(rig.tree("t")).hasSize(6).doesNotContain("upload.csv");
        unfit.forEach((name, content) -> assertThat(file(name)).hasContent(content));
        assertThat(rig.rows("t")).hasSize(18).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void filesThatHoldMoreThanTheTableShowsAreLeftAlone() throws IOException {
        rig.sql("""
                CREATE TABLE t (id INT, name VARCHAR(3)) STORED AS PARQUET;
                INSERT INTO t VALUES (1, 'a');
                CREATE TABLE wide STORED AS PARQUET AS SELECT 2 id, 'b' name, 'hidden' secret;
                CREATE TABLE longer STORED AS PARQUET AS SELECT 3 id, 'long' name;
                CREATE TABLE other STORED AS ORC AS SELECT 4 id, 'd' name;
                CREATE TABLE narrow STORED AS PARQUET AS SELECT 5 id
                """);
        List<String> tables = List.of("wide", "longer", "other", "narrow");
        for (String table : tables) {
            Files.copy(file("../" + table + "/000000_0"), file(table));
        }
        Files.writeString(file("damaged"), "PAR1 and no more PAR1");
        assertThat(rig.compact("t").filesBefore()).isEqualTo(2);
        assertThat(rig.tree("t")).containsExactly("000000_0", "damaged", "longer", "other", "wide");
    }

    @Test
    void filesThatWereLeftAloneAreNotReadByEveryLoad() throws IOException {
        String entry = "from: t, mode: append";
        grow(entry, 1);
        for (int copy = 1; copy <= 8; copy++) {
            Files.writeString(file("000001_0_copy_" + copy), "no Parquet");
        }
        assertThat(rig.load(entry).notices()).singleElement().asString().contains("and 7 more files");
        assertThat(rig.load(entry).notices()).isEmpty();
        assertThat(rig.compact("t").notices()).hasSize(1);
        assertThat(rig.tree("t")).hasSize(9);
    }

    @Test
    void filesThatArePassedOnByNameStay() {
        grow("from: t, mode: append, to-folder: '" + rig.warehouse.parent().resolve("out") + "'", 10);
        assertThat(rig.folder.resolve("out").toFile().list()).hasSize(10);

        String window = APPEND + ", window: {until: highest}";
        grow(window, 10);
        assertThat(rig.tree("t")).hasSize(10);
        assertThat(rig.compact("t").filesBefore()).isBetween(2, 9);
        grow(window, 1);
        assertThat(ids()).containsExactlyInAnyOrderElementsOf(allIds());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void appendOfATablesFilesStopsOnceTheyAreCombined(boolean underNewName) throws IOException {
        String downstream = "files: '" + file("")
                + "/*', file-format: csv, header-line: 0, columns: [line], to: copy, mode: append";
        for (int run = 0; run < 3; run++) {
            grow(APPEND + ", format: text", 1);
            assertThat(rig.load(downstream).result().written()).isEqualTo(2);
        }
        rig.compact("t");
        if (underNewName) {
            Files.move(file("000000_0"), file("000000_0_copy_7"));
        }
        assertThat(rig.fail(downstream)).hasMessageContaining("when a table is compacted");
        rig.loadFull(downstream);
        assertThat(rig.rows("copy")).hasSize(6);
    }

    @Test
    void programsCompactToo() {
        try (Tables tables = Forager.warehouse(rig.warehouse.toString())) {
            rig.load("from: t, allow-empty: true, file-extension: true, sort-by: [id desc]");
            for (rows = 1; rows <= 9; rows++) {
                try (TableWriter writer = tables.append("t")) {
                    writer.write(Map.of("id", rows, "name", "x"));
                    writer.commit();
                }
            }
        }
        assertThat(rig.tree("t")).containsExactly("000000_0.parquet", "000000_0_copy_8.parquet");
        assertThat(ids()).containsExactly(8, 7, 6, 5, 4, 3, 2, 1, 9);
    }

    @Test
    void loadedFileWithADamagedPageStopsNoLoad() throws IOException {
        grow("from: t, mode: append", 8);
        byte[] damaged = Files.readAllBytes(file("000000_0"));
        Arrays.fill(damaged, 4, 24, (byte) 0xFF);
        Files.write(file("000000_0"), damaged);
        assertThat(grow("from: t, mode: append", 1).notices())
                .singleElement()
                .asString()
                .contains("000000_0 was not compacted");
        assertThat(rig.compact("t").notices()).hasSize(1);
        assertThat(rig.tree("t")).hasSize(2);
        assertThat(file("000000_0")).hasBinaryContent(damaged);
    }

    @Test
    void loadedFileKeepsADayThatAnOlderHiveLacks() {
        db.execute("CREATE TABLE d (day DATE)", "INSERT INTO d VALUES ('1582-10-10')");
        String entry = "from: d, mode: append";
        for (int run = 0; run < 8; run++) {
            rig.load(entry);
            db.execute("UPDATE d SET day = '2000-01-01'");
        }
        rig.warehouseKeys = ", hive-version: 2";
        assertThat(rig.load(entry).notices()).singleElement().asString().contains("000000_0 was not compacted");
        assertThat(rig.rows("d")).hasSize(9).containsOnlyOnce("1582-10-10");
    }

    @Test
    void loadedFilesKeepAColumnThatTheTableHasLost() {
        grow(APPEND, 2);
        rig.forgetNotes("t", "source-types", "progress");
        rig.sql("ALTER TABLE t REPLACE COLUMNS (id INT)");
        assertThat(rig.compact("t").notices()).singleElement().asString().contains("were not compacted");
    }
}
