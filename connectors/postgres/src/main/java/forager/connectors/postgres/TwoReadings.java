package forager.connectors.postgres;

import static java.util.stream.Collectors.joining;

import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.JdbcServer;
import forager.connectors.jdbc.database.Peers;
import forager.connectors.jdbc.database.Statements;
import forager.core.Lists;
import forager.core.source.ClockColumns;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds a clock that a plan does not show. Two transactions that share a snapshot see the same rows, and each has a "now" of its
 * own, so a cell that differs between them depends on it. A clock that shows only the day or the second stays unnoticed.
 */
final class TwoReadings {
    /** Otherwise the two would often begin at different rows. */
    private static final String ONE_ORDER =
            "SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0";

    private TwoReadings() {}

    /**
     * Finds none if the server has no two connections to spare.
     *
     * @param anchor the columns that show whether both readings have the same rows
     */
    static ClockColumns compare(JdbcRelation relation, List<String> anchor, int rows) {
        JdbcServer server = relation.server();
        String cells = relation.columns().stream()
                .map(column -> "coalesce(hashtextextended(" + column.quoted() + "::text, 0), 0)")
                .collect(joining(", "));
        String sample = relation.select(cells, List.of()) + " LIMIT " + rows;
        try (Connection one = server.tryBorrow().orElse(null);
                Connection other = one == null ? null : server.tryBorrow().orElse(null)) {
            List<List<List<String>>> readings =
                    one == null || other == null ? List.of() : read(server, List.of(one, other), sample);
            return readings.isEmpty()
                    ? ClockColumns.NONE
                    : differing(relation, anchor, readings.get(0), readings.get(1));
        } catch (SQLException e) {
            throw server.explain("read " + relation.name(), e);
        }
    }

    /** Each connection's rows, or nothing if they cannot share a snapshot. */
    private static List<List<List<String>>> read(JdbcServer server, List<Connection> connections, String sample)
            throws SQLException {
        List<List<List<String>>> readings = new ArrayList<>();
        try {
            if (server.dialect()
                    .beginTogether(server, connections, List.of(), Peers.ALONE)
                    .isPresent()) {
                for (Connection connection : connections) {
                    Statements.execute(connection, ONE_ORDER);
                    readings.add(Statements.rows(connection, sample, ResultSet::getString));
                }
            }
            return readings;
        } finally {
            connections.forEach(server::release);
        }
    }

    private static ClockColumns differing(
            JdbcRelation relation, List<String> anchor, List<List<String>> first, List<List<String>> second) {
        Set<String> varying = new HashSet<>();
        Set<String> stamps = new HashSet<>();
        List<JdbcColumn> columns = relation.columns();
        for (int i = 0; i < columns.size() && first.size() == second.size(); i++) {
            List<String> before = cellsAt(first, i);
            List<String> after = cellsAt(second, i);
            List<String> changed = IntStream.range(0, after.size())
                    .filter(row -> !before.get(row).equals(after.get(row)))
                    .mapToObj(after::get)
                    .toList();
            // A value that has only moved belongs to another row, and then no difference proves anything.
            if (!Collections.disjoint(changed, before)) {
                return ClockColumns.NONE;
            }
            String name = columns.get(i).column().name();
            if (!changed.isEmpty()) {
                varying.add(name);
            }
            if (changed.size() > 1 && new HashSet<>(after).size() == 1) {
                stamps.add(name);
            }
        }
        boolean otherRows = anchor.stream()
                .map(name -> relation.column(name).column().name())
                .anyMatch(name -> varying.contains(name) && !stamps.contains(name));
        return otherRows ? ClockColumns.NONE : new ClockColumns(varying, stamps);
    }

    private static List<String> cellsAt(List<List<String>> rows, int column) {
        return Lists.map(rows, row -> row.get(column));
    }
}
