package forager.connectors.generic;

import com.zaxxer.hikari.HikariConfig;
import forager.connectors.jdbc.database.ConnectionSource;
import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.JdbcServer;
import forager.connectors.jdbc.database.RowReader;
import forager.connectors.jdbc.database.Splitter;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.batch.BytesVector;
import forager.core.source.ClockColumns;
import forager.core.source.Consistency;
import forager.core.source.Input;
import forager.core.source.SourceConfig;
import forager.core.source.SourceContext;
import forager.core.source.SourceSpec;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One database behind a JDBC driver. */
final class GenericServer extends JdbcServer {
    /** A query is sent as it is, so it must at least look like one. */
    private static final Pattern QUERY =
            Pattern.compile("(?is)(?:[\\s(]++|--[^\\n]*+|/\\*.*?\\*/)*+(?:select|with|values)\\b");

    final Isolation isolation;
    private final ZoneId zone;

    private GenericServer(DriverSource source, Isolation isolation, SourceContext context) {
        super(source.login(), new GenericDialect(isolation), poolOf(source), context);
        this.isolation = isolation;
        zone = Optional.ofNullable(context.source())
                .map(SourceConfig::sessionTimezone)
                .orElse(ZoneId.of("UTC"));
    }

    static GenericServer connect(Login login, SourceContext context) {
        String className = context.source() == null ? null : context.source().driver();
        Driver driver = Drivers.find(login.url(), className, context.storage().classLoader());
        DriverSource source = new DriverSource(ConnectionSource.of(driver, login, new Properties()), login);
        // This connection stays open until the pool has one, so that an embedded database is not opened twice.
        try (Connection connection = source.getConnection()) {
            connection.getSchema();
            return new GenericServer(source, Isolation.probe(connection), context);
        } catch (SQLException e) {
            throw GenericErrors.explain("connect to " + login.address(), login, e);
        } catch (AbstractMethodError e) {
            throw ForagerException.invalid(
                    driver.getClass().getName() + " is older than JDBC 4.1. Put a newer driver in `jars`.", e);
        }
    }

    private static HikariConfig poolOf(DriverSource source) {
        HikariConfig config = new HikariConfig();
        config.setDataSource(source);
        return config;
    }

    @Override
    public boolean gives(Consistency consistency) {
        return isolation.gives(consistency);
    }

    @Override
    public void checkGuarantees(JdbcRelation relation, SourceSpec spec) {
        isolation.require(spec.consistency());
    }

    @Override
    public List<String> tables() {
        return tablesIn(null);
    }

    @Override
    public List<String> tables(String database) {
        return tablesIn(database);
    }

    private List<String> tablesIn(@Nullable String schema) {
        return with(
                "list the tables of " + login().address(),
                connection -> new SchemaLookup(this, connection, schema).tables());
    }

    @Override
    public List<String> databases() {
        return with("list the schemas of " + login().address(), SchemaLookup::schemas);
    }

    @Override
    public Map<String, List<String>> columnNames() {
        return with(
                "list the columns of " + login().address(),
                connection -> new SchemaLookup(this, connection, null).columnNames());
    }

    @Override
    public JdbcRelation lookUp(Input.Shard table) {
        return with(
                "read the table " + table.table(),
                connection -> new SchemaLookup(this, connection, table.database()).table(table));
    }

    @Override
    public Map<Input.Shard, JdbcRelation> lookUpAll(Collection<Input.Shard> tables) {
        Map<Input.Shard, JdbcRelation> found = new HashMap<>();
        for (Input.Shard table : tables) {
            try {
                found.put(table, lookUp(table));
            } catch (ForagerException e) {
                // The job of this table looks it up again, and reports why that fails.
            }
        }
        return found;
    }

    @Override
    public JdbcRelation lookUpQuery(String query, SourceSpec spec) {
        if (!QUERY.matcher(query).lookingAt()) {
            throw ForagerException.invalid("A `query` must begin with SELECT or WITH.");
        }
        List<GenericColumn> columns = with("run the query", connection -> GenericColumn.allOf(connection, query));
        List<JdbcColumn> named =
                GenericColumn.distinct("The query", columns, spec.has(SourceSpec.Option.NAMES_MAY_REPEAT));
        // Oracle takes no AS before a table's alias.
        return new JdbcRelation(
                this, "query", "(" + query + "\n) q", JdbcRelation.Kind.DERIVED, named, List.of(), "", "", 0);
    }

    @Override
    public boolean wasReplaced(Input.Shard shard, JdbcRelation table, long swapsBefore, BooleanSupplier looksEmpty) {
        return !lookUp(shard).created().equals(table.created());
    }

    @Override
    public RowReader reader(JdbcRelation relation, RowReader.Context context) {
        return new GenericRowReader(relation, zone, context);
    }

    @Override
    public Optional<Splitter> splitter(JdbcRelation relation, SourceSpec spec) {
        return Optional.of(new NumberSplitter(relation, spec));
    }

    /** JDBC does not show collations, so keys are equal only if their text is. */
    @Override
    public UnaryOperator<BytesVector> collation(JdbcRelation relation, JdbcColumn column) {
        return UnaryOperator.identity();
    }

    @Override
    public ClockColumns clockColumns(JdbcRelation derived, SourceSpec spec, List<String> anchor) {
        return ClockColumns.NONE;
    }

    @Override
    public Optional<String> zoneName() {
        return Optional.of(zone.getId());
    }

    @Override
    public int connectionLimit() {
        return Integer.MAX_VALUE;
    }

    @Override
    protected void prepare(Connection connection) {}
}
