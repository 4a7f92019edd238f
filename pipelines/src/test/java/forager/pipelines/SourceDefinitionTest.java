package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import forager.config.TableJob;
import forager.connectors.jdbc.JdbcTable;
import forager.connectors.mysql.MySqlSession;
import forager.core.source.Input;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the definition of a source's table or user changes about a load. */
class SourceDefinitionTest extends WithRig {
    @ParameterizedTest
    @ValueSource(strings = {"sqoop", "datax"})
    void oldToolsLeaveOutAnInvisibleColumnUnlessItIsNamed(String tool) {
        assumeFalse(db.rows("SELECT VERSION()").get(0).get(0).startsWith("5."), "MySQL 5.7 has no invisible columns");
        db.execute(
                "CREATE TABLE t (row_id INT INVISIBLE AUTO_INCREMENT PRIMARY KEY, a INT, hidden INT INVISIBLE, b INT)",
                "INSERT INTO t (a, hidden, b) VALUES (2, 3, 4)");
        rig.load("from: t, to: all_columns, split-by: row_id, like: " + tool);
        rig.load("from: t, to: named, columns: [HIDDEN, a], like: " + tool);
        rig.load("from: t, to: own");
        assertThat(rig.rows("all_columns")).containsExactly("2|4");
        assertThat(rig.rows("named")).containsExactly("3|2");
        assertThat(rig.rows("own")).containsExactly("1|2|3|4");
    }

    @Test
    void tableKeepsItsComment() {
        db.execute("CREATE TABLE t (id INT) COMMENT '订单; it''s'", "CREATE VIEW v AS SELECT * FROM t");
        Rig.succeeded(rig.run("from: t", "from: v"));
        rig.load("from: t");
        assertThat(rig.table("t").properties()).containsEntry("comment", "订单; it's");
        assertThat(rig.table("v").properties()).doesNotContainKey("comment");
    }

    @Test
    void readersInOtherProcessesStayWithinTheUsersConnections() {
        db.execute("CREATE TABLE t (id INT)");
        rig.login = db.user("reader", "SELECT");
        db.execute("ALTER USER " + rig.login.user() + " WITH MAX_USER_CONNECTIONS 5");
        TableJob job =
                TableJob.builder("test", Input.table(null, "t")).splitBy("id").build();
        try (MySqlSession servers = new MySqlSession(new SourceConfig(rig.login, null), 8)) {
            JdbcTable source = servers.describe(job.source(), SavedProgress.NONE);
            assertThat(source.usefulConnections(ScanRequest.ofAll(source.columns(), 8)))
                    .isEqualTo(3);
        }
    }
}
