package forager.connectors.jdbc.database;

import forager.core.ForagerException;
import forager.core.Login;
import forager.core.SqlFailure;
import forager.core.source.Capability;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What one kind of database does in its own way: errors, transactions and pieces of SQL. Its catalog and its row format
 * belong to its {@link JdbcServer}.
 */
public interface Dialect {
    /** @param action completes "Cannot …" */
    ForagerException explain(String action, Login login, Exception failure);

    boolean isConnectionLimit(SqlFailure failure);

    /** The server's clock, in seconds since 1970 with their fraction. */
    String clock(Connection connection) throws SQLException;

    /** Makes the session's "now" this reading of the {@link #clock}, until {@link #end}. Says whether the server allowed it. */
    boolean freezeClock(Connection connection, String clock);

    /** Whether {@link #freezeClock} can ever succeed. If not, "now" differs a little from one connection to the next. */
    default boolean freezesClock() {
        return true;
    }

    /** Starts a read-only transaction, and takes its snapshot at once. */
    void begin(Connection connection) throws SQLException;

    /**
     * Starts such transactions so that all see the same commits, and says how. Empty if that cannot be proved.
     *
     * @param lockable see {@link Snapshot.Request}
     */
    Optional<Snapshot.Proof> beginTogether(
            JdbcServer server, List<Connection> connections, List<Set<String>> lockable, Peers peers)
            throws SQLException;

    /** Whether {@link #beginTogether} can ever succeed. If not, a snapshot has one connection. */
    default boolean sharesSnapshots() {
        return true;
    }

    /** Starts a transaction for {@code consistency: none}, which needs no snapshot. */
    default void beginWithoutSnapshot(Connection connection) throws SQLException {
        begin(connection);
    }

    /** Marks the point to which {@link #releaseTables} goes back. */
    default void setSavepoint(Connection connection) throws SQLException {
        Statements.execute(connection, "SAVEPOINT forager");
    }

    /** Makes DDL wait for the transaction, where a snapshot would not notice that a table was swapped before its turn. */
    default void holdTables(Connection connection, List<JdbcRelation> tables) throws SQLException {}

    /**
     * A count that grows with every statement, by anyone, that may put other rows under a table's name. It stays 0 where
     * the server has no such count.
     */
    default long swaps(Connection connection) throws SQLException {
        return 0;
    }

    /** Lets go of the tables that were read, and keeps the snapshot. Throws if the transaction has ended. */
    default void releaseTables(Connection connection) throws SQLException {
        Statements.execute(connection, "ROLLBACK TO SAVEPOINT forager");
    }

    /** Follows each piece of work in a snapshot. Throws if that work may have seen another moment. */
    default void afterWork(Connection connection) throws SQLException {}

    /** Whether a connection is worth keeping in its snapshot after this error, if {@link #releaseTables} agrees. */
    default boolean maySurvive(SqlFailure failure) {
        return !failure.disconnected();
    }

    /** Has the server check a query, and read no rows. */
    default void check(Connection connection, String query) throws SQLException {
        Statements.execute(connection, query + " LIMIT 0");
    }

    /** Ends any transaction, and lets the clock run. */
    void end(Connection connection) throws SQLException;

    /** Stops the statement that one connection is running, through another. Its transaction must stay open. */
    void cancel(Connection running, Connection through) throws SQLException;

    /** How many rows the connection's last query sent, by the server's own count. */
    long rowsSent(Connection connection) throws SQLException;

    /** The optimizer's guess at a query's rows, or 0. */
    long estimate(Connection connection, String query) throws SQLException;

    /** SQL that is true for NULL and for nothing else. */
    String isNull(JdbcColumn column);

    /** A database that has none must leave {@link Capability#CURSOR} out of its session's capabilities. */
    default CursorDialect cursors() {
        throw Capability.CURSOR.missing();
    }
}
