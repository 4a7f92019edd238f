package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class ExportTargetsTest extends WithExports {
    @Test
    void anInvisibleColumnIsFilledOnlyIfItIsNamed() throws IOException {
        assumeFalse(rows("SELECT VERSION()").get(0).startsWith("5."), "MySQL 5.7 has no invisible columns");
        db.execute(
                "CREATE TABLE b (row_id INT AUTO_INCREMENT INVISIBLE PRIMARY KEY, a INT, note INT DEFAULT 9 INVISIBLE, z INT)",
                "CREATE TABLE plain (x INT, y INT)",
                "INSERT INTO plain VALUES (3, 4)");
        export(text("1|2") + "to: b, mode: append");
        export("from-mysql: {from: plain}, to: b, mode: append, by-position: true");
        export(text("5|6|7") + "to: b, mode: append, columns: [a, note, z]");
        export("from-mysql: {query: SELECT 8 AS note}, to: b, mode: append");

        assertThat(rows("SELECT a, note, z FROM b ORDER BY row_id"))
                .containsExactly("1|9|2", "3|9|4", "5|6|7", "null|8|null");
    }

    @Test
    void aPercentageOfBadRowsIsCheckedBeforeTheCommit() throws IOException {
        db.execute("CREATE TABLE b (id INT)");
        String entry = text("x", "1", "2", "3") + "to: b, mode: append, max-bad-rows: ";

        assertThat(fail(entry + "24.9%")).hasMessageContaining("1 of the 4 rows are bad, which is more than 24.9%");
        assertThat(rows("SELECT * FROM b")).isEmpty();
        assertThat(export(entry + "25%").rejected()).isEqualTo(1);
        assertThat(rows("SELECT * FROM b")).hasSize(3);
    }
}
