package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.Login;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cursor speaks for the files that it was saved with. */
class LostFilesTest extends WithRig {
    /** With no recheck and no lookback, only the files can show that rows are missing. */
    private static final String MERGE =
            "from: t, mode: merge, cursor: v, lookback: 0, recheck: never, partition-by: [p]";

    private static final String APPEND = "from: t, mode: append, cursor: id, lookback: 0";

    @BeforeEach
    void createSource() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, p INT, v INT)");
        rig.fill("t", 300, "n, n % 3, n");
    }

    private Path path(String below) {
        return rig.warehouse.resolve(below).toPath();
    }

    @ParameterizedTest
    @ValueSource(strings = {"folder", "file", "emptied", "copied", "older", "dropped", "truncated", "inserted"})
    void mergeReadsEverythingAgain(String damage) throws IOException {
        rig.load(MERGE);
        Path file = path("t/p=1/000000_0");
        byte[] older = Files.readAllBytes(file);
        db.execute("UPDATE t SET v = v + 1000 WHERE id < 3");
        assertThat(rig.load(MERGE).result().read()).isEqualTo(3);
        switch (damage) {
            case "folder" -> rig.delete("t/p=1");
            case "file" -> Files.delete(file);
            case "emptied" -> Files.write(file, new byte[0]);
            case "copied" -> Files.copy(file, file.resolveSibling("copy"));
            case "older" -> Files.write(file, older);
            case "dropped" -> rig.sql("ALTER TABLE t DROP PARTITION (p = 1) PURGE");
            case "truncated" -> rig.sql("TRUNCATE TABLE t PARTITION (p = 1) FORCE");
            default -> rig.sql("INSERT INTO t PARTITION (p = 1) VALUES (4, 0)");
        }
        assertThat(rig.load(MERGE).notices()).singleElement().asString().contains("files are not those");
        rig.assertEqualToSource(MERGE);
        assertThat(rig.load(MERGE).result().read()).isEqualTo(1);
    }

    @Test
    void mergeKeepsDeletedRowsWhenItReadsAgain() {
        rig.load(MERGE);
        db.execute("DELETE FROM t WHERE id = 2");
        rig.delete("t/p=1");
        rig.load(MERGE);
        assertThat(rig.rows("t")).hasSize(300).contains("2|2|2");
    }

    @Test
    void twoPipelinesThatMergeIntoOneTableKeepTheirCursors() {
        for (int round = 0; round < 4; round++) {
            for (String half : List.of("id <= 150", "id > 150")) {
                db.execute("UPDATE t SET v = v + 1000 WHERE " + half + " ORDER BY v DESC LIMIT 1");
                rig.name = half.contains("<") ? "low" : "high";
                assertThat(rig.load(MERGE + ", where: " + half).result().read()).isEqualTo(round == 0 ? 150 : 1);
            }
        }
        assertThat(rig.fail(MERGE + ", where: id > 150, apply-deletes: true"))
                .hasMessageContaining("would delete its rows");
        rig.assertEqualToSource(MERGE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "text"})
    void appendStopsUntilTheFileIsBack(String format) throws IOException {
        String entry = APPEND + ", format: " + format;
        rig.load(entry);
        db.execute("INSERT INTO t VALUES (301, 0, 0), (302, 0, 0)");
        rig.load(entry);
        Path away = Files.move(path("t/000000_0_copy_1"), rig.folder.resolve("away"));
        db.execute("INSERT INTO t VALUES (303, 0, 0)");
        for (int run = 0; run < 2; run++) {
            assertThat(rig.fail(entry)).hasMessageContainingAll("holds 300 rows", "left 302", "Put the files back");
        }
        try (PipelineRunner runner = rig.runner(entry)) {
            assertThatThrownBy(() -> runner.preview(List.of())).hasMessageContaining("holds 300 rows");
        }
        // A copy has another time, and here another name too.
        Files.copy(away, path("t/restored"));
        assertThat(rig.load(entry).result().written()).isEqualTo(1);
        rig.assertEqualToSource(entry);
    }

    @Test
    void damagedFileIsALossWithAWayOn() throws IOException {
        rig.load(APPEND + ", to: h");
        rig.load(MERGE);
        for (Path file : List.of(path("h/000000_0"), path("t/p=1/000000_0"))) {
            Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));
        }
        assertThat(rig.fail(APPEND + ", to: h")).hasMessageContainingAll("holds 0 rows", "--full");
        rig.loadFull(APPEND + ", to: h");
        rig.assertEqualToSource(APPEND + ", to: h");
        assertThat(rig.fail(MERGE)).hasMessageContainingAll("p=1/000000_0", "delete it");
    }

    @Test
    void twoSourcesWithTheSameIdsAreBothAppended() {
        db.execute("CREATE TABLE u LIKE t", "INSERT INTO u SELECT id, p, -v FROM t");
        for (int round = 1; round <= 2; round++) {
            for (String source : List.of("t", "u")) {
                db.execute(
                        "INSERT INTO " + source + " VALUES (" + (300 + round) + ", 0, ASCII('" + source + "'))",
                        "UPDATE " + source + " SET p = p + 1");
                rig.name = source;
                rig.load("from: " + source + ", to: t, mode: append, cursor: id");
            }
        }
        assertThat(rig.rows("t")).hasSize(604);
    }

    @Test
    void adviceOfTheErrorKeepsTheHistoryAndFillsTheGap() {
        rig.load(APPEND);
        db.execute("DELETE FROM t WHERE id = 1", "INSERT INTO t VALUES (301, 0, 0), (302, 0, 0)");
        rig.load(APPEND);
        rig.delete("t/000000_0_copy_1");
        rig.sql(rig.fail(APPEND).getMessage().replaceFirst("(?s).*-e '(.*?)'.*", "$1"));
        rig.load(APPEND);
        assertThat(rig.rows("t")).hasSize(302).doesNotHaveDuplicates();
    }

    @Test
    void appendWithNoFilesLeftStartsAnewOnlyOnRequest() {
        rig.load(APPEND);
        rig.delete("t");
        db.execute("DELETE FROM t WHERE id BETWEEN 100 AND 199");
        assertThat(rig.fail(APPEND)).hasMessageContaining("holds 0 rows");
        rig.sql("TRUNCATE TABLE t FORCE");
        assertThat(rig.load(APPEND).result().written()).isEqualTo(200);
    }

    @Test
    void appendNoticesAWarehouseFromAnOlderCopy() throws IOException {
        try (TestDatabase state = TestDatabase.create()) {
            Login login = state.login();
            rig.warehouseKeys =
                    ", state: {url: '" + login.url() + "', user: '" + login.user() + "', password: '${PASSWORD}'}";
            String entry = APPEND + ", partition-by: [p]";
            rig.load(entry);
            List<String> backedUp = rig.tree("t");
            db.execute("INSERT INTO t VALUES (301, 0, 0), (302, 7, 0)");
            rig.load(entry);
            for (String file : rig.tree("t")) {
                if (!backedUp.contains(file)) {
                    Files.delete(path("t/" + file));
                }
            }
            assertThat(rig.fail(entry)).hasMessageContainingAll("p=0 holds 100 rows", "1 more of the partitions");
        }
    }

    @Test
    void appendGoesOnAfterStatementsThatRemoveRowsOnPurpose() {
        String entry = "from: t, mode: append, cursor: id, partition-by: [p]";
        rig.load(entry);
        rig.sql("""
                ALTER TABLE t DROP PARTITION (p = 0) PURGE;
                TRUNCATE TABLE t PARTITION (p = 1) FORCE;
                INSERT OVERWRITE TABLE t PARTITION (p = 2) SELECT id, v FROM t WHERE p = 2 AND id = 2""");
        for (int id = 301; id <= 303; id++) {
            db.execute("INSERT INTO t VALUES (" + id + ", " + id % 3 + ", 0)");
            rig.load(entry);
        }
        assertThat(rig.rows("t")).containsExactlyInAnyOrder("2|2|2", "301|0|1", "302|0|2", "303|0|0");
    }

    @Test
    void appendOfFilesStopsToo() throws IOException {
        String entry = "files: '*.csv', to: f, mode: append";
        for (String name : List.of("a", "b")) {
            Files.writeString(rig.folder.resolve(name + ".csv"), "name\n" + name + "\n");
            rig.load(entry);
        }
        rig.delete("f/000000_0");
        assertThat(rig.fail(entry)).hasMessageContaining("holds 1 rows");
        rig.loadFull(entry);
        rig.load(entry);
        assertThat(rig.rows("f")).containsExactlyInAnyOrder("a", "b");
    }
}
