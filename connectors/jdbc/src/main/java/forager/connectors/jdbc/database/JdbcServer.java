package forager.connectors.jdbc.database;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.SqlFailure;
import forager.core.batch.BytesVector;
import forager.core.source.Capability;
import forager.core.source.ClockColumns;
import forager.core.source.Consistency;
import forager.core.source.Input;
import forager.core.source.SourceContext;
import forager.core.source.SourceSpec;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * One server, with a pool of connections to it. A connector's subclass reads its catalog and its rows.
 *
 * <p>The server may allow fewer connections than the run could use. Work then waits for as long as other work goes on,
 * and snapshots give up the connections that they can spare, so that no two tables wait for each other.
 */
public abstract class JdbcServer implements AutoCloseable {
    private static final Duration CONNECTION_PATIENCE = Duration.ofSeconds(10);

    /** Long enough for the server to free the place of a connection that was just closed. */
    private static final Duration REFUSAL_PATIENCE = Duration.ofMillis(300);

    @FunctionalInterface
    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    final List<Snapshot> snapshots = new CopyOnWriteArrayList<>();

    /** The threads that are running a scan's statement, and so will free a connection. */
    final Set<Thread> working = ConcurrentHashMap.newKeySet();

    /** For all snapshots together, beyond the first of each. */
    final int mostReaders;

    private final Login login;
    private final Dialect dialect;
    private final Cancellation stop;
    private final HikariDataSource pool;

    /** @param config with a {@link ConnectionSource} */
    protected JdbcServer(Login login, Dialect dialect, HikariConfig config, SourceContext context) {
        this.login = login;
        this.dialect = dialect;
        stop = context.cancellation();
        mostReaders = 2 * context.parallelism();
        // Each running table may add a first reader and some work outside its snapshot. None is made before it is
        // needed.
        config.setMaximumPoolSize(mostReaders + 2 * context.parallelism() + 2);
        config.setMinimumIdle(0);
        config.setConnectionTimeout(CONNECTION_PATIENCE.toMillis());
        try {
            pool = new HikariDataSource(config);
        } catch (RuntimeException e) {
            throw explain("connect to " + login.address(), e);
        }
    }

    /** The tables of the database in the URL, without its views. */
    public abstract List<String> tables();

    /** The same for another database. */
    public abstract List<String> tables(String database);

    /** The databases that hold users' tables. */
    public abstract List<String> databases();

    /** Where the database in the URL has schemas: those that {@link #tables()} does not look in. */
    public List<String> otherSchemas() {
        return List.of();
    }

    /** For each table of the database in the URL, its columns' names. */
    public abstract Map<String, List<String>> columnNames();

    public abstract JdbcRelation lookUp(Input.Shard table);

    /** Looks many tables up with few statements. It leaves out those that it cannot read. */
    public abstract Map<Input.Shard, JdbcRelation> lookUpAll(Collection<Input.Shard> tables);

    public abstract JdbcRelation lookUpQuery(String query, SourceSpec spec);

    /** {@link Dialect#swaps}, on a spare connection. A server that has no such count opens none. */
    public long swaps() {
        return 0;
    }

    /**
     * Whether the table's name may no longer stand for what was looked up, by {@link JdbcRelation#created}.
     *
     * @param swapsBefore the {@link #swaps} at the snapshot, for changes that leave that time as it is
     * @param looksEmpty asks whether the snapshot sees no row of the table
     */
    public abstract boolean wasReplaced(
            Input.Shard shard, JdbcRelation table, long swapsBefore, BooleanSupplier looksEmpty);

    public abstract RowReader reader(JdbcRelation relation, RowReader.Context context);

    /** See {@link SourceTable#collation}. */
    public abstract UnaryOperator<BytesVector> collation(JdbcRelation relation, JdbcColumn column);

    /** See {@link SourceTable#clockColumns}. */
    public abstract ClockColumns clockColumns(JdbcRelation derived, SourceSpec spec, List<String> anchor);

    /** The zone in which instants are read. Empty if the user chose none and the server's has daylight saving. */
    public abstract Optional<String> zoneName();

    /** How many connections this user may have at once, for readers in other processes, which cannot just try. */
    public abstract int connectionLimit();

    /** Sets up a connection that is about to be used. */
    protected abstract void prepare(Connection connection) throws SQLException;

    /** The server's own way to cut a relation. Without one, it is cut by stepping through its key. */
    public Optional<Splitter> splitter(JdbcRelation relation, SourceSpec spec) {
        return Optional.empty();
    }

    /** Whether {@link #checkGuarantees} allows it. */
    public boolean gives(Consistency consistency) {
        return true;
    }

    /** Throws if the server cannot keep a promise of the job, before any row is read. */
    public void checkGuarantees(JdbcRelation relation, SourceSpec spec) {}

    public CaptureSupport capture() {
        throw Capability.CAPTURE.missing();
    }

    public Login login() {
        return login;
    }

    public Dialect dialect() {
        return dialect;
    }

    public ForagerException explain(String action, Exception failure) {
        return dialect.explain(action, login, failure);
    }

    /**
     * Runs a look-up, which must leave the session as it is: at the server's limit, it gets a snapshot's connection.
     *
     * @param action completes "Cannot …"
     */
    public <T> T with(String action, Work<T> work) {
        try {
            Connection connection = await(
                    stop,
                    () -> snapshots.stream()
                            .flatMap(snapshot -> snapshot.lend().stream())
                            .findFirst());
            Optional<Snapshot> lender = snapshots.stream()
                    .filter(snapshot -> snapshot.has(connection))
                    .findFirst();
            try {
                return work.run(connection);
            } finally {
                if (lender.isPresent()) {
                    lender.get().recover(connection);
                } else {
                    connection.close();
                }
            }
        } catch (SQLException e) {
            throw explain(action, e);
        }
    }

    /** Runs a look-up that gives one row, and returns its cells. */
    public List<String> row(String action, String sql) {
        return with(action, connection -> Statements.firstRow(connection, sql, ResultSet::getString));
    }

    /** A connection that has not been through {@link #prepare}, for a subclass's constructor. */
    protected Connection unprepared() throws SQLException {
        return pool.getConnection();
    }

    public Connection borrow() throws SQLException {
        return borrow(stop);
    }

    Connection borrow(Cancellation waiter) throws SQLException {
        return await(waiter, Optional::empty);
    }

    /** Empty if the server, or this user's limit, allows no more connections. */
    public Optional<Connection> tryBorrow() throws SQLException {
        try {
            return Optional.of(connect());
        } catch (SQLTransientConnectionException e) {
            if (!dialect.isConnectionLimit(SqlFailure.of(e))) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Connection await(Cancellation waiter, Supplier<Optional<Connection>> substitute) throws SQLException {
        // A thread that waits frees nothing, so nobody may wait for it, and it must not wait for itself.
        boolean wasWorking = working.remove(Thread.currentThread());
        try {
            for (Instant giveUp = Instant.now().plus(CONNECTION_PATIENCE);
                    Instant.now().isBefore(giveUp); ) {
                stop.check();
                waiter.check();
                Optional<Connection> free = tryBorrow().or(substitute);
                if (free.isPresent()) {
                    return free.get();
                }
                if (snapshots.stream().anyMatch(Snapshot::dropSpare) || !working.isEmpty()) {
                    giveUp = Instant.now().plus(CONNECTION_PATIENCE);
                }
            }
            // A shared snapshot may be waiting for tables that cannot start before this one ends. They will be retried.
            if (snapshots.stream().anyMatch(Snapshot::closeIfUnused)) {
                return await(waiter, substitute);
            }
            return connect();
        } finally {
            if (wasWorking) {
                working.add(Thread.currentThread());
            }
        }
    }

    private Connection connect() throws SQLException {
        // The pool answers a refusal by trying again, and tells of it only when the wait is over.
        HikariPool connections = (HikariPool) pool.getHikariPoolMXBean();
        for (Instant giveUp = Instant.now().plus(CONNECTION_PATIENCE); ; ) {
            Connection connection;
            try {
                connection = connections.getConnection(REFUSAL_PATIENCE.toMillis());
            } catch (SQLTransientConnectionException e) {
                if (dialect.isConnectionLimit(SqlFailure.of(e)) || Instant.now().isAfter(giveUp)) {
                    throw e;
                }
                continue;
            }
            try {
                prepare(connection);
                return connection;
            } catch (SQLException e) {
                discard(connection);
                throw e;
            }
        }
    }

    /** Returns a connection to the pool, without its transaction and its frozen clock. */
    public void release(Connection connection) {
        try {
            dialect.end(connection);
            connection.close();
        } catch (SQLException e) {
            discard(connection);
        }
    }

    /** Cuts a connection at once. Closing it would first read every row that is still on its way. */
    public void discard(Connection connection) {
        abort(connection);
        retire(connection);
    }

    /** Cuts it, and leaves it to its holder to {@link #discard} it. */
    public void abort(Connection connection) {
        try {
            connection.unwrap(Connection.class).abort(Runnable::run);
        } catch (SQLException e) {
            // It is gone already.
        }
    }

    /** Closes a connection whose session is no longer as the pool set it up. */
    public void retire(Connection connection) {
        pool.evictConnection(connection);
    }

    @Override
    public void close() {
        snapshots.forEach(Snapshot::close);
        pool.close();
    }
}
