package forager.connectors.mysql;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.result.Field;
import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.JdbcRelation.Kind;
import forager.connectors.jdbc.database.Statements;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.Suggestions;
import forager.core.source.SourceColumn.Trait;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definitions of some tables of one database. It takes three statements for all of them, and one for each. */
final class TableLookup {
    private static final int NO_SUCH_TABLE = 1146;

    record Index(List<String> columns, boolean identifies) {}

    private record Status(Kind kind, String comment, String created, long rows) {
        static final Status DERIVED = new Status(Kind.DERIVED, "", "", 0);
    }

    /** What a result's metadata does not tell of a column. */
    private record Declaration(
            String name,
            String comment,
            boolean invisible,
            @Nullable String characterSet) {}

    private final MySqlServer server;
    private final Connection connection;
    private final String database;
    private final List<String> tables;
    private final Map<String, List<Status>> statuses;
    private final Map<String, List<Declaration>> declarations;
    private final Map<String, List<String>> primaryKeys;

    TableLookup(MySqlServer server, Connection connection, String database, List<String> tables) throws SQLException {
        this.server = server;
        this.connection = connection;
        this.database = database;
        this.tables = tables;
        String these = " WHERE TABLE_SCHEMA = " + Sql.text(database) + " AND TABLE_NAME"
                + (tables.size() == 1
                        ? " = " + Sql.text(tables.get(0))
                        : tables.stream().map(Sql::text).collect(joining(", ", " IN (", ")")));
        String ofTables =
                "SELECT TABLE_NAME, ENGINE, TABLE_COMMENT, UNIX_TIMESTAMP(CREATE_TIME), TABLE_ROWS FROM information_schema.TABLES"
                        + these + " AND ENGINE IS NOT NULL";
        statuses = Statements.grouped(
                connection,
                ofTables,
                "TABLE_NAME",
                row -> new Status(
                        row.getString(2).equalsIgnoreCase("InnoDB") ? Kind.TRANSACTIONAL_TABLE : Kind.PLAIN_TABLE,
                        Objects.toString(row.getString(3), ""),
                        Objects.toString(row.getString(4), ""),
                        row.getLong(5)));
        // Unlike SELECT *, this lists invisible columns too.
        String ofColumns =
                "SELECT TABLE_NAME, COLUMN_NAME, COLUMN_COMMENT, EXTRA, CHARACTER_SET_NAME FROM information_schema.COLUMNS"
                        + these + " ORDER BY ORDINAL_POSITION";
        declarations = Statements.grouped(
                connection,
                ofColumns,
                "TABLE_NAME",
                row -> new Declaration(
                        row.getString(2), row.getString(3), row.getString(4).contains("INVISIBLE"), row.getString(5)));
        String ofKeys = "SELECT TABLE_NAME, COLUMN_NAME FROM information_schema.STATISTICS" + these
                + " AND INDEX_NAME = 'PRIMARY' ORDER BY SEQ_IN_INDEX";
        primaryKeys = Statements.grouped(
                connection, ofKeys, "TABLE_NAME", row -> row.getString(2).toLowerCase(Locale.ROOT));
    }

    /** @param serverPrefix for its name, if it is not on the pipeline's source */
    JdbcRelation table(String table, String serverPrefix) throws SQLException {
        // A server that ignores the case of names answers in its own spelling.
        String stored =
                tables.size() == 1 ? declarations.keySet().stream().findFirst().orElse(table) : table;
        String name = serverPrefix + database + "." + table;
        String sql = Sql.name(database) + "." + Sql.name(table);
        if (!declarations.containsKey(stored)) {
            return tables.size() == 1
                    ? refuse(table, name, sql)
                    : new TableLookup(server, connection, database, List.of(table)).table(table, serverPrefix);
        }
        Status status = statuses.getOrDefault(stored, List.of(Status.DERIVED)).get(0);
        boolean view = status.kind() == Kind.DERIVED;
        List<String> key = primaryKeys.getOrDefault(stored, List.of());
        if (key.isEmpty() && !view) {
            key = indexes(connection, sql)
                    .filter(Index::identifies)
                    .map(Index::columns)
                    .findFirst()
                    .orElse(List.of());
        }
        List<JdbcColumn> columns = columns(connection, sql, declarations.get(stored), view);
        return new JdbcRelation(
                server, name, sql, status.kind(), columns, key, status.comment(), status.created(), status.rows());
    }

    /** The catalog does not say why it leaves a table out, so this asks for the table itself. */
    private JdbcRelation refuse(String table, String name, String sql) throws SQLException {
        try {
            Statements.execute(connection, "SHOW COLUMNS FROM " + sql);
        } catch (SQLException e) {
            if (e.getErrorCode() != NO_SUCH_TABLE) {
                throw e;
            }
        }
        throw ForagerException.invalid("The source has no table " + name + "."
                + Suggestions.hint(table, MySqlServer.tables(connection, database)));
    }

    static JdbcRelation query(MySqlServer server, Connection connection, String query) throws SQLException {
        return derived(server, connection, "(" + query + "\n) AS `query`");
    }

    /** @param sql what follows FROM */
    static JdbcRelation derived(MySqlServer server, Connection connection, String sql) throws SQLException {
        List<JdbcColumn> columns = columns(connection, sql, List.of(), /* derived= */ true);
        return new JdbcRelation(server, "query", sql, Kind.DERIVED, columns, List.of(), "", "", 0);
    }

    private static List<JdbcColumn> columns(
            Connection connection, String from, List<Declaration> declared, boolean derived) throws SQLException {
        String list = declared.isEmpty()
                ? "*"
                : declared.stream().map(column -> Sql.name(column.name())).collect(joining(", "));
        List<MySqlColumn> columns = new ArrayList<>();
        boolean characterSetsKnown = !derived;
        // Only with this does the driver tell TINYINT(1) from other widths.
        RuntimeProperty<Boolean> marksFlags =
                connection.unwrap(JdbcConnection.class).getPropertySet().getBooleanProperty(PropertyKey.tinyInt1isBit);
        marksFlags.setValue(true);
        try (Statement statement = Statements.verbatim(connection);
                ResultSet empty = statement.executeQuery("SELECT " + list + " FROM " + from + " LIMIT 0")) {
            var metadata = empty.getMetaData().unwrap(com.mysql.cj.jdbc.result.ResultSetMetaData.class);
            for (Field field : metadata.getFields()) {
                Declaration own =
                        declared.isEmpty() ? new Declaration("", "", false, null) : declared.get(columns.size());
                MySqlColumn column = MySqlColumn.of(
                        field, metadata.getPrecision(columns.size() + 1), own.comment(), own.invisible());
                characterSetsKnown &= own.characterSet() != null || !column.is(Trait.TEXT);
                columns.add(own.characterSet() == null ? column : column.storedIn(own.characterSet()));
            }
        } finally {
            marksFlags.setValue(false);
        }
        if (characterSetsKnown) {
            return List.copyOf(columns);
        }
        // An aggregate gives one row although none is read.
        String sets = columns.stream()
                .map(column -> "CHARSET(MAX(" + (column.is(Trait.TEXT) ? column.quoted() : "0") + "))")
                .collect(joining(", "));
        List<String> names = Statements.firstRow(
                connection, "SELECT " + sets + " FROM " + from + " WHERE FALSE", ResultSet::getString);
        return Lists.generate(columns.size(), i -> columns.get(i).storedIn(names.get(i)));
    }

    /** In the server's order, which information_schema does not keep. */
    static Stream<Index> indexes(Connection connection, String table) throws SQLException {
        Map<String, Index> indexes = new LinkedHashMap<>();
        Statements.query(connection, "SHOW INDEX FROM " + table, row -> {
            String column = Objects.toString(row.getString("Column_name"), "").toLowerCase(Locale.ROOT);
            boolean identifies =
                    !row.getBoolean("Non_unique") && !column.isEmpty() && !"YES".equals(row.getString("Null"));
            return indexes.merge(
                    row.getString("Key_name"),
                    new Index(List.of(column), identifies),
                    (start, part) ->
                            new Index(Statements.and(start.columns(), column), start.identifies() && identifies));
        });
        return indexes.values().stream();
    }
}
