package forager.connectors.postgres;

import com.zaxxer.hikari.HikariConfig;
import forager.connectors.jdbc.database.ConnectionSource;
import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.JdbcServer;
import forager.connectors.jdbc.database.RowReader;
import forager.connectors.jdbc.database.Splitter;
import forager.connectors.postgres.catalog.RelationLookup;
import forager.connectors.postgres.catalog.Sequences;
import forager.connectors.postgres.catalog.SessionSettings;
import forager.connectors.postgres.rows.CopyReader;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.batch.BytesVector;
import forager.core.source.ClockColumns;
import forager.core.source.Consistency;
import forager.core.source.Increment;
import forager.core.source.Input;
import forager.core.source.SourceContext;
import forager.core.source.SourceSpec;
import forager.core.table.WriteMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.postgresql.PGConnection;

/** One database, whose sessions are set up to give every row, and values unchanged. */
final class PostgresServer extends JdbcServer {

    private static final int OLDEST_VERSION = 12;

    /** Before it, a range of pages is found by reading all of them. */
    private static final int RANGE_SCAN_VERSION = 14;

    /** The driver would print a URL that it cannot parse, with its password. */
    private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

    final RelationLookup lookup;
    final TimeZoneSetting zone;
    private final int version;
    private final Set<PGConnection> prepared =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    PostgresServer(Login login, SourceContext context) {
        super(login, new PostgresDialect(), configuration(login), context);
        lookup = new RelationLookup(this);
        try (Connection connection = unprepared()) {
            version = connection.getMetaData().getDatabaseMajorVersion();
            zone = TimeZoneSetting.of(
                    connection,
                    context.source() == null ? null : context.source().sessionTimezone());
        } catch (SQLException e) {
            close();
            throw explain("connect to " + login.address(), e);
        }
        if (version < OLDEST_VERSION) {
            close();
            throw ForagerException.invalid(
                    login.address() + " is PostgreSQL " + version + ". Forager needs " + OLDEST_VERSION + " or later.");
        }
    }

    private static HikariConfig configuration(Login login) {
        DRIVER_LOG.setLevel(Level.OFF);
        if (login.url().matches("[^?]*@.*") || org.postgresql.Driver.parseURL(login.url(), null) == null) {
            throw ForagerException.invalid(
                    "A PostgreSQL `url` must look like jdbc:postgresql://HOST:5432/DATABASE?option=value, with no user before the host.");
        }
        HikariConfig config = new HikariConfig();
        Properties settings = new Properties();

        // The URL wins over these.
        Map.of("ApplicationName", "forager", "connectTimeout", "10", "socketTimeout", "3600", "tcpKeepAlive", "true")
                .forEach(settings::put);
        // A server that accepts the connection and then says nothing would otherwise get the hour of a read.
        settings.put("loginTimeout", "60");
        config.setDataSource(ConnectionSource.of(new org.postgresql.Driver(), login, settings));
        return config;
    }

    @Override
    protected void prepare(Connection connection) throws SQLException {
        if (prepared.add(connection.unwrap(PGConnection.class))) {
            SessionSettings.apply(connection);
            zone.apply(connection);
        }
    }

    @Override
    public List<String> tables() {
        return with("list the tables of " + login().address(), connection -> RelationLookup.tables(connection, null));
    }

    @Override
    public List<String> tables(String schema) {
        return with("list the tables of " + schema, connection -> RelationLookup.tables(connection, schema));
    }

    /** A connection reaches one database only, so its schemas take the place of databases. */
    @Override
    public List<String> databases() {
        return schemas(/* onPath= */ true);
    }

    @Override
    public List<String> otherSchemas() {
        return schemas(/* onPath= */ false);
    }

    private List<String> schemas(boolean onPath) {
        return with(
                "list the schemas of " + login().address(), connection -> RelationLookup.schemas(connection, onPath));
    }

    @Override
    public Map<String, List<String>> columnNames() {
        return with("list the columns of " + login().address(), RelationLookup::columnNames);
    }

    @Override
    public JdbcRelation lookUp(Input.Shard shard) {
        return with("read the table " + shard.table(), connection -> lookup.find(connection, shard));
    }

    @Override
    public Map<Input.Shard, JdbcRelation> lookUpAll(Collection<Input.Shard> shards) {
        Map<Input.Shard, JdbcRelation> found = new HashMap<>();
        for (Input.Shard shard : shards) {
            try {
                found.put(shard, lookUp(shard));
            } catch (ForagerException e) {
                // The job of a table that cannot be read looks it up again, and reports why that fails.
                if (e.kind() != ForagerException.Kind.INVALID) {
                    throw e;
                }
            }
        }
        return found;
    }

    @Override
    public JdbcRelation lookUpQuery(String query, SourceSpec spec) {
        return with(
                "run the query",
                connection -> lookup.query(connection, query, spec.has(SourceSpec.Option.NAMES_MAY_REPEAT)));
    }

    /** {@link SnapshotGuard} notices a replaced table, also behind a view. */
    @Override
    public boolean wasReplaced(Input.Shard shard, JdbcRelation table, long swapsBefore, BooleanSupplier looksEmpty) {
        return false;
    }

    /** A merge has its recheck. An append would lose the rows for good. */
    @Override
    public void checkGuarantees(JdbcRelation relation, SourceSpec spec) {
        Increment increment = spec.increment();
        if (increment == null
                || increment.lookbackCount() != null
                || spec.purpose().mode() == WriteMode.MERGE
                || relation.kind() == JdbcRelation.Kind.DERIVED) {
            return;
        }
        String cursor = relation.column(increment.cursor()).sqlName();
        Optional<String> sequence = with(
                "read the cursor of " + relation.name(),
                connection -> Sequences.cached(connection, relation.sql(), cursor));
        if (sequence.isPresent()) {
            throw ForagerException.invalid(
                    "The cursor " + relation.name() + "." + cursor
                            + " comes from a sequence with a CACHE, so a session may write an old id at any time, and that row would be missed. Run ALTER SEQUENCE "
                            + sequence.get()
                            + " CACHE 1, use a time as the cursor, or state a `lookback` that spans the ids of the oldest session.");
        }
    }

    /** An update moves a row to another page, so ranges of pages need a shared snapshot. */
    @Override
    public Optional<Splitter> splitter(JdbcRelation relation, SourceSpec spec) {
        return version >= RANGE_SCAN_VERSION
                        && spec.splitBy() == null
                        && spec.consistency() != Consistency.NONE
                        && lookup.hasSystemColumns(relation)
                ? Optional.of(new PageSplitter(relation))
                : Optional.empty();
    }

    @Override
    public RowReader reader(JdbcRelation relation, RowReader.Context context) {
        return new CopyReader(relation, context, ((PostgresDialect) dialect()).rowsSent);
    }

    /** Unless a column asks for more, PostgreSQL takes two texts for equal only if their bytes are. */
    @Override
    public UnaryOperator<BytesVector> collation(JdbcRelation relation, JdbcColumn column) {
        return UnaryOperator.identity();
    }

    @Override
    public ClockColumns clockColumns(JdbcRelation derived, SourceSpec spec, List<String> anchor) {
        return ClockExpressions.find(derived, anchor);
    }

    @Override
    public Optional<String> zoneName() {
        return zone.unambiguous().map(TimeZoneSetting::spelled);
    }

    @Override
    public int connectionLimit() {
        String sql =
                "SELECT LEAST(NULLIF(rolconnlimit, -1), current_setting('max_connections')::int) FROM pg_roles WHERE rolname = session_user";
        return Integer.parseInt(
                row("read the limits of " + login().address(), sql).get(0));
    }
}
