package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A saved cursor speaks for certain stored rows, and for no others. */
class CursorScopeTest extends WithRig {
    @Test
    void firstDayOfYearOneIsAppendedOnce() {
        db.execute(
                "CREATE TABLE ev (id INT PRIMARY KEY, upd DATETIME)",
                "INSERT INTO ev VALUES (1,'0001-01-01'),(2,'2020-01-01')");
        String entry = "from: ev, mode: append, cursor: upd";
        rig.load(entry);
        db.execute("INSERT INTO ev VALUES (3,'2021-01-01')");
        rig.load(entry);
        rig.load(entry);
        assertThat(rig.rows("ev")).hasSize(3);
    }

    @Test
    void mergeFillsEachRunDatesPartition() {
        db.execute("CREATE TABLE ev (id INT PRIMARY KEY)", "INSERT INTO ev VALUES (1),(50000)");
        String entry =
                "from: ev, mode: merge, cursor: id, lookback: 100, partition-by: [{name: dt, value: '${run.date}'}]";
        rig.load(entry);
        rig.date = rig.date.plusDays(1);
        rig.load(entry);
        assertThat(rig.load(entry).result().read()).isEqualTo(1);
        assertThat(rig.rows("ev"))
                .containsExactly("1|2025-01-31", "50000|2025-01-31", "1|2025-02-01", "50000|2025-02-01");
    }

    @Test
    void replaceVoidsTheCursorsOfTheRowsThatItRemoves() {
        db.execute("CREATE TABLE ev (id INT PRIMARY KEY)", "INSERT INTO ev VALUES (1),(50000)");
        String entry = "from: ev, mode: append, cursor: id, lookback: 100, partition-by: [{name: p, value: '50000'}]";
        rig.load(entry);
        rig.load("from: ev, mode: replace, partition-by: [{name: p, value: other}]");
        assertThat(rig.load(entry).result().read()).as("its own rows stayed").isEqualTo(1);
        rig.load("query: 'SELECT id, id AS p FROM ev WHERE id > 1', to: ev, mode: replace, types: {p: string}");
        rig.load(entry);
        assertThat(rig.rows("ev")).containsExactlyInAnyOrder("1|50000", "50000|50000");
    }

    @Test
    void tableThatLostAllFilesIsLoadedFromTheStart() throws IOException {
        db.execute("CREATE TABLE ev (id INT PRIMARY KEY)", "INSERT INTO ev VALUES (1),(50000)");
        String entry = "from: ev, mode: merge, cursor: id";
        rig.load(entry);
        Files.delete(rig.warehouse.resolve("ev/000000_0").toPath());
        // With the old cursor, another `where` would be refused.
        try (PipelineRunner runner = rig.runner(entry + ", where: id > 0")) {
            assertThat(runner.preview(List.of())).hasSize(1);
        }
        rig.load(entry);
        assertThat(rig.rows("ev")).containsExactly("1", "50000");
    }

    @Test
    void fullDoesNotRepeatTheRowsOfOtherRunDates() {
        db.execute("CREATE TABLE ev (id INT PRIMARY KEY)", "INSERT INTO ev VALUES (50000)");
        String entry = "from: ev, mode: append, cursor: id, partition-by: [{name: dt, value: '${run.date}'}]";
        rig.load(entry);
        db.execute("INSERT INTO ev VALUES (1),(50001)");
        rig.date = rig.date.plusDays(1);
        rig.load(entry);
        rig.loadFull(entry);
        assertThat(rig.rows("ev")).containsExactly("50000|2025-01-31", "1|2025-02-01", "50001|2025-02-01");
    }

    @Test
    void yearIsACursor() {
        db.execute("CREATE TABLE ev (y YEAR PRIMARY KEY)", "INSERT INTO ev VALUES (2020)");
        rig.load("from: ev, mode: append, cursor: y");
        db.execute("INSERT INTO ev VALUES (2021)");
        rig.load("from: ev, mode: append, cursor: y");
        assertThat(rig.rows("ev")).containsExactly("2020", "2021");
    }

    @Test
    void rowsOutsideWhereDoNotMoveTheMark() {
        db.execute("CREATE TABLE ev (id INT PRIMARY KEY, shop INT)", "INSERT INTO ev VALUES (1,1),(900000,2)");
        String entry = "from: ev, columns: [id], where: shop = 1, mode: append, cursor: id";
        rig.load(entry);
        db.execute("INSERT INTO ev VALUES (2,1)");
        rig.load(entry);
        assertThat(rig.rows("ev")).containsExactly("1", "2");
    }
}
