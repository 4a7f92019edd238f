package forager.connectors.mysql.binlog.start;

import forager.connectors.jdbc.database.CapturedTable;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.mysql.MySqlServer;
import forager.connectors.mysql.binlog.cascades.CascadeLookup;
import forager.connectors.mysql.binlog.cascades.CascadeWatch;
import forager.connectors.mysql.binlog.rows.LoggedTable;
import forager.connectors.mysql.binlog.statements.LoggedName;
import forager.core.ForagerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The definitions of a snapshot's captured tables. The catalog has no snapshots, so they are looked up before it and again
 * after it. If both agree, they are those of its moment.
 */
final class SnapshotDefinitions {
    record Found(LoggedName name, LoggedTable table, CascadeWatch cascades) {
        static Found lookUp(Connection connection, LoggedName name, CascadeLookup cascades) throws SQLException {
            // This comes first, since it waits for DDL that is logged already and does not show yet.
            CascadeWatch watch = cascades.watchOf(name);
            return new Found(name, LoggedTable.lookUp(connection, name.database(), name.table()), watch);
        }
    }

    private final MySqlServer server;
    private final Map<String, Found> before = new HashMap<>();

    /** Before the snapshot. */
    SnapshotDefinitions(MySqlServer server, Connection connection, List<CapturedTable> tables) throws SQLException {
        this.server = server;
        CascadeLookup cascades = new CascadeLookup(connection);
        for (CapturedTable table : tables) {
            try {
                before.put(
                        table.relation().name(), Found.lookUp(connection, nameOf(server, connection, table), cascades));
            } catch (SQLException | ForagerException e) {
                // The others go on. This table is looked up again, and then reports why that fails.
            }
        }
    }

    static LoggedName nameOf(MySqlServer server, Connection connection, CapturedTable table) throws SQLException {
        String stated = table.shard().database();
        return new LoggedName(
                stated != null ? stated : server.database(connection),
                table.shard().table());
    }

    /** After the snapshot. The job's own look-up must hold too, or the log would not tell of the DDL that outdated it. */
    Found confirm(CapturedTable table, Connection connection) throws SQLException {
        JdbcRelation planned = table.relation();
        Found now = Found.lookUp(connection, nameOf(server, connection, table), new CascadeLookup(connection));
        JdbcRelation current = server.lookUp(connection, table.shard());
        if (!now.equals(before.get(planned.name()))
                || !current.columns().equals(planned.columns())
                || !current.key().equals(planned.key())
                || current.kind() != planned.kind()) {
            throw ForagerException.transientFailure(
                    planned.name() + ", or a table that cascades to it, was altered while its snapshot began.");
        }
        return now;
    }
}
