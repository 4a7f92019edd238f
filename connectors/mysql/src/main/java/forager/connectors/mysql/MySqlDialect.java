package forager.connectors.mysql;

import com.mysql.cj.jdbc.JdbcConnection;
import forager.connectors.jdbc.database.CursorDialect;
import forager.connectors.jdbc.database.Dialect;
import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.JdbcServer;
import forager.connectors.jdbc.database.Peers;
import forager.connectors.jdbc.database.Snapshot;
import forager.connectors.jdbc.database.Statements;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The transactions and the SQL of MySQL and MariaDB. */
final class MySqlDialect implements Dialect {
    /** To an older snapshot, a table that MySQL 5.7 has truncated looks empty. Other servers give an error. */
    static final String HIDES_TRUNCATE = "VERSION() LIKE '5.%'";

    private static final int EXPLAIN_NOT_ALLOWED = 1345;

    private final CursorDialect cursors = new MySqlCursorDialect();

    @Override
    public ForagerException explain(String action, Login login, Exception failure) {
        return MySqlErrors.explain(action, login, failure);
    }

    @Override
    public boolean isConnectionLimit(SqlFailure failure) {
        return MySqlErrors.TOO_MANY_CONNECTIONS.contains(failure.code());
    }

    @Override
    public String clock(Connection connection) throws SQLException {
        return Statements.value(connection, "SELECT CAST(@@timestamp AS DECIMAL(20, 6))")
                .orElseThrow();
    }

    @Override
    public void holdTables(Connection connection, List<JdbcRelation> tables) throws SQLException {
        for (JdbcRelation table : tables) {
            if (table.kind() != JdbcRelation.Kind.DERIVED) {
                Statements.hasRows(connection, table.select("1", List.of("1 = 0")));
            }
        }
    }

    @Override
    public long swaps(Connection connection) throws SQLException {
        String sql = "SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_rename_table', 'Com_alter_table')"
                + " OR Variable_name = 'Com_truncate' AND " + HIDES_TRUNCATE;
        return Statements.query(connection, sql, row -> row.getLong(2)).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** MariaDB's secure_timestamp forbids it. A moving clock then shows as a count that does not agree. */
    @Override
    public boolean freezeClock(Connection connection, String clock) {
        try {
            Statements.execute(connection, "SET timestamp = " + clock);
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    @Override
    public void begin(Connection connection) throws SQLException {
        Statements.execute(connection, "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT");
    }

    @Override
    public Optional<Snapshot.Proof> beginTogether(
            JdbcServer server, List<Connection> connections, List<Set<String>> lockable, Peers peers)
            throws SQLException {
        SnapshotStarter starter = new SnapshotStarter(server, connections, peers);
        if (starter.tryWithoutLock(starter::startEach)) {
            return Optional.of(new Snapshot.Proof(Snapshot.Method.NO_LOCK, Set.of()));
        }
        Set<String> locked = lockable.isEmpty() ? Set.of() : starter.tryWithLocks(lockable, starter::startEach);
        return locked.isEmpty()
                ? Optional.empty()
                : Optional.of(new Snapshot.Proof(Snapshot.Method.TABLE_LOCK, locked));
    }

    @Override
    public void end(Connection connection) throws SQLException {
        Statements.execute(connection, "ROLLBACK");
        freezeClock(connection, "DEFAULT");
    }

    @Override
    public void cancel(Connection running, Connection through) throws SQLException {
        Statements.execute(
                through, "KILL QUERY " + running.unwrap(JdbcConnection.class).getId());
    }

    @Override
    public long rowsSent(Connection connection) throws SQLException {
        return Statements.number(connection, "SELECT FOUND_ROWS()");
    }

    @Override
    public long estimate(Connection connection, String query) throws SQLException {
        try {
            // From MySQL 9.5 on, the default format is a tree with no `rows` column.
            String sql = "EXPLAIN FORMAT=TRADITIONAL " + query;
            return Statements.query(connection, sql, row -> row.getLong("rows")).get(0);
        } catch (SQLException e) {
            if (e.getErrorCode() == EXPLAIN_NOT_ALLOWED) {
                return 0;
            }
            throw e;
        }
    }

    /** IS NULL can also match a zero date. */
    @Override
    public String isNull(JdbcColumn column) {
        return column.quoted() + " <=> NULL";
    }

    @Override
    public CursorDialect cursors() {
        return cursors;
    }
}
