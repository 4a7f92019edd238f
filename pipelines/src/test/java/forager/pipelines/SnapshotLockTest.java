package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.testing.PrivateMySql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table lock counts only if no writer can commit in spite of it. */
class SnapshotLockTest extends WithRig {
    private static final String ENTRY = "from: child, split-by: id";

    @BeforeEach
    void createTables() {
        createTables(rig);
    }

    private static void createTables(Rig rig) {
        rig.top = "parallelism: 2";
        rig.db.execute(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON UPDATE CASCADE)",
                "INSERT INTO parent VALUES (1)",
                "INSERT INTO child VALUES (1, 1), (2, 1)");
    }

    @Test
    void cascadeThatCouldCommitUnderTheLockMakesItGiveUp() throws SQLException {
        assertThat(rig.load(ENTRY).consistency()).doesNotContain("one connection");
        try (Connection writer = db.connect();
                Statement statement = writer.createStatement()) {
            writer.setAutoCommit(false);
            statement.execute("UPDATE parent SET id = 2");
            assertThat(rig.load(ENTRY).consistency()).doesNotContain("table lock");
            assertThat(rig.rows("child")).containsExactlyInAnyOrder("1|1", "2|1");
        }
    }

    @Test
    void preparedTransactionMakesTheLockGiveUpAndIsNotMissedByTheCursor() {
        String entry = ENTRY + ", mode: append, cursor: id, lookback: 0";
        String xid = "'" + db.name() + "'";
        db.execute("XA START " + xid, "INSERT INTO child VALUES (0, 1)", "XA END " + xid, "XA PREPARE " + xid);
        try {
            assertThat(rig.load(entry).consistency()).doesNotContain("table lock");
        } finally {
            db.execute("XA COMMIT " + xid);
        }
        rig.load(entry);
        assertThat(rig.rows("child")).containsExactlyInAnyOrder("0|1", "1|1", "2|1");
    }

    @Test
    void readOnlyServerIsReadByOneConnection() {
        try (PrivateMySql server = PrivateMySql.start()) {
            // Closing the rig would drop its database, which this server refuses.
            Rig reader = new Rig(rig.folder, server.newDatabase());
            createTables(reader);
            server.restartWith("--innodb-read-only");
            assertThat(reader.load(ENTRY).consistency()).contains("one connection");
            assertThat(reader.rows("child")).hasSize(2);
        }
    }
}
