package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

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
}
