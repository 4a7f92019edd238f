package forager.connectors.mysql;

import com.mysql.cj.jdbc.JdbcConnection;
import com.zaxxer.hikari.HikariConfig;
import forager.connectors.jdbc.database.CaptureSupport;
import forager.connectors.jdbc.database.ConnectionSource;
import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.JdbcServer;
import forager.connectors.jdbc.database.RowReader;
import forager.connectors.jdbc.database.Statements;
import forager.connectors.mysql.binlog.rows.ServerSpelling;
import forager.connectors.mysql.binlog.start.MySqlCapture;
import forager.connectors.mysql.rows.MySqlRowReader;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.Login;
import forager.core.SqlFailure;
import forager.core.batch.BytesVector;
import forager.core.source.ClockColumns;
import forager.core.source.Input;
import forager.core.source.SourceContext;
import forager.core.source.SourceSpec;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One server, whose sessions are set up to give values unchanged. */
public final class MySqlServer extends JdbcServer {

    /**
     * Also lifts the limits that a server sets for short queries, since a read takes as long as its table needs. Only
     * MySQL runs what is in the first two comments, and only MariaDB what is in the others.
     *
     * <p>A reader may queue behind DDL that waits for another reader of its snapshot. The server sees no deadlock in that,
     * and by default would hold up both, and the table's writers, for a day or more.
     */
    private static final String SESSION = """
            SET character_set_results = utf8mb4, sql_select_limit = 18446744073709551615, net_write_timeout = 3600,
                wait_timeout = 86400, sql_auto_is_null = 0, sql_big_selects = 1,
                lock_wait_timeout = CAST(IF(@@lock_wait_timeout < 86400, @@lock_wait_timeout, 60) AS UNSIGNED),
                sql_mode = REPLACE(REPLACE(@@sql_mode, 'NO_BACKSLASH_ESCAPES', ''), 'PAD_CHAR_TO_FULL_LENGTH', '')
                /*!50708 , max_execution_time = 0 */ /*!80003 , information_schema_stats_expiry = 0 */
                /*M!100101 , max_statement_time = 0 */
                /*M!100300 , idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0 */""";

    private final SessionZone zone;
    private final ServerSpelling spelling = new ServerSpelling(this);
    private final Set<Connection> prepared =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    MySqlServer(Login login, SourceContext context) {
        super(login, new MySqlDialect(), configuration(login), context);
        ZoneId wanted = context.source() == null ? null : context.source().sessionTimezone();
        try (Connection connection = unprepared()) {
            zone = SessionZone.of(connection, wanted);
        } catch (SQLException e) {
            close();
            throw explain("connect to " + login.address(), e);
        }
    }

    private static HikariConfig configuration(Login login) {
        HikariConfig config = new HikariConfig();
        config.setConnectionInitSql(SESSION);
        Properties settings = new Properties();
        // These win over the URL. A silent reconnect would leave the snapshot, and RowStream reads plain packets.
        Stream.of(
                        "autoReconnect",
                        "useCompression",
                        "allowMultiQueries",
                        "allowLoadLocalInfile",
                        "tinyInt1isBit",
                        "yearIsDateType",
                        "useServerPrepStmts",
                        "forceConnectionTimeZoneToSession")
                .forEach(name -> settings.put(name, "false"));
        settings.put("characterEncoding", "UTF-8");
        settings.put("connectionTimeZone", "UTC");
        // The empty path lets the server accept an export's LOAD DATA LOCAL, while the driver refuses to send any file.
        Map.of("connectTimeout", "10000", "socketTimeout", "3600000", "allowLoadLocalInfileInPath", "")
                .forEach((name, value) -> {
                    if (!login.url().contains(name + "=")) {
                        settings.put(name, value);
                    }
                });
        try {
            config.setDataSource(ConnectionSource.of(new com.mysql.cj.jdbc.Driver(), login, settings));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return config;
    }

    @Override
    protected void prepare(Connection connection) throws SQLException {
        if (prepared.add(connection.unwrap(JdbcConnection.class))) {
            // Under any other level, each statement would take a snapshot of its own.
            Statements.execute(connection, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            zone.apply(connection);
        }
    }

    @Override
    public List<String> tables() {
        return with("list the tables of " + login().address(), connection -> tables(connection, database(connection)));
    }

    @Override
    public List<String> tables(String database) {
        return with("list the tables of " + database, connection -> tables(connection, database));
    }

    @Override
    public List<String> databases() {
        String sql =
                "SELECT SCHEMA_NAME FROM information_schema.SCHEMATA WHERE SCHEMA_NAME NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')";
        return with(
                "list the databases of " + login().address(),
                connection -> Statements.query(connection, sql, row -> row.getString(1)));
    }

    public static List<String> tables(Connection connection, String database) throws SQLException {
        String sql = "SHOW FULL TABLES FROM " + Sql.name(database)
                + " WHERE Table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')";
        return Statements.query(connection, sql, row -> row.getString(1)).stream()
                .sorted()
                .toList();
    }

    @Override
    public Map<String, List<String>> columnNames() {
        String sql = "SELECT TABLE_NAME, COLUMN_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE()";
        return with(
                "list the columns of " + login().address(),
                connection ->
                        new TreeMap<>(Statements.grouped(connection, sql, "TABLE_NAME", row -> row.getString(2))));
    }

    public String database(Connection connection) throws SQLException {
        return Statements.value(connection, "SELECT DATABASE()")
                .orElseThrow(() -> ForagerException.invalid(
                        login().address() + " names no database. Add it to `url`, as in jdbc:mysql://host:3306/shop."));
    }

    @Override
    public JdbcRelation lookUp(Input.Shard shard) {
        return with("read the table " + shard.table(), connection -> lookUp(connection, shard));
    }

    @Override
    public Map<Input.Shard, JdbcRelation> lookUpAll(Collection<Input.Shard> shards) {
        return with("read the tables of " + login().address(), connection -> {
            Map<Input.Shard, JdbcRelation> found = new HashMap<>();
            for (List<Input.Shard> own : shards.stream()
                    .collect(Collectors.groupingBy(shard -> Optional.ofNullable(shard.database())))
                    .values()) {
                TableLookup lookup = lookUp(connection, own);
                for (Input.Shard shard : own) {
                    try {
                        found.put(shard, lookup.table(shard.table(), prefixOf(shard)));
                    } catch (SQLException | ForagerException e) {
                        // The job of this table looks it up again, and reports why that fails.
                    }
                }
            }
            return found;
        });
    }

    public JdbcRelation lookUp(Connection connection, Input.Shard shard) throws SQLException {
        return lookUp(connection, List.of(shard)).table(shard.table(), prefixOf(shard));
    }

    /** The columns of each unique index that allows no NULL. */
    public List<List<String>> uniqueKeys(JdbcRelation table) {
        return with(
                "read the indexes of " + table.name(),
                connection -> TableLookup.indexes(connection, table.sql())
                        .filter(TableLookup.Index::identifies)
                        .map(TableLookup.Index::columns)
                        .toList());
    }

    private TableLookup lookUp(Connection connection, List<Input.Shard> ofOneDatabase) throws SQLException {
        String stated = ofOneDatabase.get(0).database();
        List<String> tables = Lists.map(ofOneDatabase, Input.Shard::table);
        return new TableLookup(this, connection, stated != null ? stated : database(connection), tables);
    }

    /** What stands before the database and the table in the name of a shard. */
    public static String prefixOf(Input.Shard shard) {
        return shard.serverName().isEmpty() ? "" : shard.serverName() + "/";
    }

    public List<MySqlColumn> columns(String database, String table) {
        return Lists.map(lookUp(new Input.Shard(null, database, table)).columns(), MySqlColumn.class::cast);
    }

    @Override
    public JdbcRelation lookUpQuery(String query, SourceSpec spec) {
        boolean renames = spec.has(SourceSpec.Option.NAMES_MAY_REPEAT);
        return with(
                "run the query",
                connection ->
                        TableLookup.query(this, connection, renames ? DistinctNames.of(connection, query) : query));
    }

    @Override
    public long swaps() {
        return with("read the server's status", dialect()::swaps);
    }

    @Override
    public boolean wasReplaced(Input.Shard shard, JdbcRelation table, long swapsBefore, BooleanSupplier looksEmpty) {
        record Found(String created, boolean partitioned, boolean hidesTruncate) {}
        String sql = "SELECT UNIX_TIMESTAMP(CREATE_TIME), CREATE_OPTIONS LIKE '%partitioned%', "
                + MySqlDialect.HIDES_TRUNCATE
                + " FROM information_schema.TABLES WHERE TABLE_SCHEMA = "
                + (shard.database() == null ? "DATABASE()" : Sql.text(shard.database())) + " AND TABLE_NAME = "
                + Sql.text(shard.table());
        Found now = with(
                        "read the table " + shard.table(),
                        connection -> Statements.query(
                                connection,
                                sql,
                                row -> new Found(
                                        Objects.toString(row.getString(1), ""), row.getBoolean(2), row.getBoolean(3))))
                .stream()
                .findFirst()
                .orElse(new Found("", false, false));
        // EXCHANGE PARTITION leaves no trace on the table itself.
        return !now.created().equals(table.created())
                || (now.partitioned() && swaps() != swapsBefore)
                || (now.hidesTruncate() && swaps() != swapsBefore && looksEmpty.getAsBoolean());
    }

    @Override
    public RowReader reader(JdbcRelation relation, RowReader.Context context) {
        return new MySqlRowReader(relation, zone, context);
    }

    @Override
    public UnaryOperator<BytesVector> collation(JdbcRelation relation, JdbcColumn column) {
        return new Collation(relation, column);
    }

    @Override
    public ClockColumns clockColumns(JdbcRelation derived, SourceSpec spec, List<String> anchor) {
        // A query may be costly, and only one with a cursor is run several times anyway.
        return spec.input().isQuery() && spec.increment() == null && !ClockProbe.mentionsClock(derived.sql())
                ? ClockColumns.NONE
                : ClockProbe.of(this, derived, anchor, spec.increment());
    }

    @Override
    public CaptureSupport capture() {
        return new MySqlCapture(this);
    }

    public ServerSpelling spelling() {
        return spelling;
    }

    public SessionZone zone() {
        return zone;
    }

    @Override
    public Optional<String> zoneName() {
        return Optional.of(zone.name()).filter(name -> !zone.isAmbiguous());
    }

    @Override
    public int connectionLimit() {
        String action = "read the limits of " + login().address();
        long limit = Long.parseLong(row(action, "SELECT @@max_user_connections").get(0));
        return limit > 0 ? (int) Math.min(limit, Integer.MAX_VALUE) : Integer.MAX_VALUE;
    }

    /** For statements that do not read a table, to which the usual advice does not apply. */
    public ForagerException explainOwn(String action, SQLException failure) {
        ForagerException usual = explain(action, failure);
        return SqlFailure.of(failure).isAboutStatement()
                ? ForagerException.invalid("Cannot " + action + ": " + failure.getMessage() + ".", usual)
                : usual;
    }

    /** A connection outside the pool, which logs in and is set up like those within it. */
    public Connection connectAlone() throws SQLException {
        Properties properties = configuration(login()).getDataSourceProperties();
        if (login().user() != null) {
            properties.setProperty("user", login().user());
        }
        if (!login().password().reveal().isEmpty()) {
            properties.setProperty("password", login().password().reveal());
        }
        Connection connection = new com.mysql.cj.jdbc.Driver().connect(login().url(), properties);
        try {
            Statements.execute(connection, SESSION);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }
}
