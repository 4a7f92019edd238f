package forager.connectors.mysql;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.result.Field;
import forager.core.ForagerException;
import forager.core.Spelling;
import forager.core.type.Column;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table, view or query on one server.
 *
 * @param name for messages
 * @param sql what follows FROM
 * @param key the primary key, else a unique one with no NULLs, else none
 */
record Relation(MySqlServer server, String name, String sql, Kind kind, List<MySqlColumn> columns, List<String> key) {
    enum Kind {
        TRANSACTIONAL_TABLE,
        /** Such as MyISAM: only a single statement sees one state of it. */
        PLAIN_TABLE,
        /** A view or a query, which may read any tables and be costly to run twice. */
        DERIVED
    }

    private static final int NO_SUCH_TABLE = 1146;

    static Relation ofTable(MySqlServer server, @Nullable String statedDatabase, String table, String serverPrefix) {
        return server.with("read the table " + table, connection -> {
            String database = statedDatabase != null ? statedDatabase : server.database(connection);
            String name = serverPrefix + database + "." + table;
            String sql = Sql.name(database) + "." + Sql.name(table);
            Map<String, String> comments = new LinkedHashMap<>();
            try {
                // Unlike SELECT *, this lists invisible columns too.
                Sql.query(
                                connection,
                                "SHOW FULL COLUMNS FROM " + sql,
                                row -> Map.entry(row.getString("Field"), row.getString("Comment")))
                        .forEach(column -> comments.put(column.getKey(), column.getValue()));
            } catch (SQLException e) {
                if (e.getErrorCode() != NO_SUCH_TABLE) {
                    throw e;
                }
                throw ForagerException.invalid("The source has no table " + name + "."
                        + Spelling.hint(table, MySqlServer.tables(connection, database)));
            }
            String list = comments.keySet().stream().map(Sql::name).collect(joining(", "));
            Kind kind = kindOf(connection, database, table);
            List<MySqlColumn> columns = columnsOf(connection, list, sql, comments);
            return new Relation(
                    server, name, sql, kind, columns, kind == Kind.DERIVED ? List.of() : keyOf(connection, sql));
        });
    }

    static Relation ofQuery(MySqlServer server, String query) {
        String sql = "(" + query + "\n) AS `query`";
        return server.with(
                "run the query",
                connection -> new Relation(
                        server, "query", sql, Kind.DERIVED, columnsOf(connection, "*", sql, Map.of()), List.of()));
    }

    private static Kind kindOf(Connection connection, String database, String table) throws SQLException {
        Optional<String> engine = Sql.value(
                connection,
                "SELECT ENGINE FROM information_schema.TABLES WHERE TABLE_SCHEMA = " + Sql.text(database)
                        + " AND TABLE_NAME = " + Sql.text(table));
        return engine.map(name -> name.equalsIgnoreCase("InnoDB") ? Kind.TRANSACTIONAL_TABLE : Kind.PLAIN_TABLE)
                .orElse(Kind.DERIVED);
    }

    private static List<MySqlColumn> columnsOf(
            Connection connection, String list, String from, Map<String, String> comments) throws SQLException {
        // Only with this does the driver tell TINYINT(1) from other widths.
        RuntimeProperty<Boolean> marksFlags =
                connection.unwrap(JdbcConnection.class).getPropertySet().getBooleanProperty(PropertyKey.tinyInt1isBit);
        marksFlags.setValue(true);
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            try (ResultSet empty = statement.executeQuery("SELECT " + list + " FROM " + from + " LIMIT 0")) {
                var metadata = empty.getMetaData().unwrap(com.mysql.cj.jdbc.result.ResultSetMetaData.class);
                List<MySqlColumn> columns = new ArrayList<>();
                for (Field field : metadata.getFields()) {
                    String comment = comments.getOrDefault(field.getName(), "");
                    columns.add(MySqlColumn.of(
                            field, metadata.getPrecision(columns.size() + 1), comment.isEmpty() ? null : comment));
                }
                return columns;
            }
        } finally {
            marksFlags.setValue(false);
        }
    }

    private static List<String> keyOf(Connection connection, String table) throws SQLException {
        record Part(String index, String column, boolean identifies) {}
        Map<String, List<Part>> indexes = Sql.query(connection, "SHOW INDEX FROM " + table, row -> {
                    String column = Objects.requireNonNullElse(row.getString("Column_name"), "");
                    boolean identifies =
                            !row.getBoolean("Non_unique") && !column.isEmpty() && !"YES".equals(row.getString("Null"));
                    return new Part(row.getString("Key_name"), column.toLowerCase(Locale.ROOT), identifies);
                })
                .stream()
                .collect(Collectors.groupingBy(Part::index, LinkedHashMap::new, Collectors.toList()));
        // The server lists the primary key first.
        return indexes.values().stream()
                .filter(parts -> parts.stream().allMatch(Part::identifies))
                .map(parts -> parts.stream().map(Part::column).toList())
                .findFirst()
                .orElse(List.of());
    }

    List<Column> hiveColumns() {
        return columns.stream().map(MySqlColumn::column).toList();
    }

    MySqlColumn column(String wanted) {
        int index = Column.indexOf(hiveColumns(), wanted);
        if (index < 0) {
            throw ForagerException.invalid(
                    name + " has no column `" + wanted + "`." + Spelling.hint(wanted, Column.names(hiveColumns())));
        }
        return columns.get(index);
    }

    String select(String list, List<String> conditions) {
        return "SELECT " + list + " FROM " + sql + Sql.where(conditions);
    }
}
