package forager.connectors.jdbc.database;

import static java.util.stream.Collectors.joining;

import forager.core.type.Column;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table, view or query on one server.
 *
 * @param name for messages, and for its entries in a saved progress
 * @param sql what follows FROM
 * @param key the primary key, else a unique one with no NULLs, else none
 * @param comment the table's own, or empty
 * @param created changes when another table takes the name, or this one is rebuilt; empty for a view or query
 * @param estimatedRows by the server's statistics; 0 for a view or query
 */
public record JdbcRelation(
        JdbcServer server,
        String name,
        String sql,
        Kind kind,
        List<JdbcColumn> columns,
        List<String> key,
        String comment,
        String created,
        long estimatedRows) {
    public enum Kind {
        TRANSACTIONAL_TABLE,
        /** A table that has no snapshots: only a single statement sees one state of it. */
        PLAIN_TABLE,
        /** A view or a query, which may read any tables and be costly to run twice. */
        DERIVED
    }

    private static final Pattern SUBQUERY = Pattern.compile("(?i)\\b(select|table)\\b");

    public Dialect dialect() {
        return server.dialect();
    }

    public List<Column> hiveColumns() {
        return columns.stream().map(JdbcColumn::column).toList();
    }

    public JdbcColumn column(String wanted) {
        return columns.get(Column.indexIn(name, hiveColumns(), wanted));
    }

    /** Whether a lock on this table alone keeps the rows that meet a condition from changing. */
    public boolean isLockable(@Nullable String where) {
        return kind == Kind.TRANSACTIONAL_TABLE
                && (where == null || !SUBQUERY.matcher(where).find());
    }

    /** Each condition ends its line, in case it ends in a comment. */
    public String select(String list, List<String> conditions) {
        return "SELECT " + list + " FROM " + sql
                + (conditions.isEmpty() ? "" : conditions.stream().collect(joining("\n) AND (", " WHERE (", "\n)")));
    }

    public long count(Connection connection, List<String> conditions) throws SQLException {
        return Statements.number(connection, select("COUNT(*)", conditions));
    }

    public boolean hasMoreThan(long rows, Connection connection, List<String> conditions) throws SQLException {
        return Statements.hasRows(connection, select("1", conditions) + " LIMIT 1 OFFSET " + rows);
    }

    /** A guess at the rows that meet the conditions. Asking also checks the conditions. */
    public long estimate(Connection connection, List<String> conditions) throws SQLException {
        if (kind == Kind.DERIVED) {
            dialect().check(connection, select("1", conditions));
            return 0;
        }
        return dialect().estimate(connection, select("1", conditions));
    }
}
