package forager.connectors.jdbc.database;

import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.source.Consistency;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connections to one server that see one moment of it. A lost one cannot rejoin. Scans use them through a {@link
 * SnapshotView}. Safe for many threads.
 *
 * <p>The moment is that of the first connection. After a table lock, the others agree with it only on the locked tables.
 */
public final class Snapshot implements AutoCloseable {
    public enum Method {
        NO_LOCK("one snapshot, without a lock"),
        TABLE_LOCK("one snapshot, through a brief table lock"),
        ONE_CONNECTION("one snapshot, on one connection"),
        ONE_STATEMENT("one statement for each table, whose engine has no snapshots"),
        NONE("no shared snapshot");

        public final String description;

        Method(String description) {
            this.description = description;
        }
    }

    /**
     * @param connections the most that would be useful
     * @param lockable the tables of each job that may be locked, as SQL, with the job that gains most first
     * @param scope {@link Consistency#SNAPSHOT} if the snapshot must outlive a scan and its failure
     * @param captured the tables that need the snapshot's place in the log
     */
    public record Request(
            int connections,
            List<Set<String>> lockable,
            Consistency scope,
            Peers peers,
            List<CapturedTable> captured) {}

    /** @param locked after a {@link Method#TABLE_LOCK}: the tables on which all connections agree */
    public record Proof(Method method, Set<String> locked, CaptureSupport.@Nullable LogPlace place) {
        public Proof(Method method, Set<String> locked) {
            this(method, locked, null);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Snapshot.class);

    private static final Duration POLL = Duration.ofMillis(50);

    final JdbcServer server;
    final Request request;
    final String clock;
    final Proof proof;
    final Connection first;
    final AtomicInteger openViews = new AtomicInteger();

    private final List<Connection> connections = new CopyOnWriteArrayList<>();
    private final Deque<Connection> idle = new ArrayDeque<>();

    /** For each connection, the scan whose tables it still holds against DDL. */
    private final Map<Connection, SnapshotView> holders = new ConcurrentHashMap<>();

    /** Takes the snapshot. Where several connections cannot be proved to share it, one is left to read. */
    public Snapshot(JdbcServer server, Request request, Cancellation waiter) throws SQLException {
        this.server = server;
        this.request = request;
        try {
            connect(waiter);
            first = connections.get(0);
            clock = request.peers().fromLeader(server.dialect().clock(first));
            // So that NOW() in a condition means the same in every table, split and count.
            connections.forEach(connection -> server.dialect().freezeClock(connection, clock));
            waiter.check();
            proof = begin();
        } catch (SQLException | RuntimeException e) {
            close();
            throw e;
        }
        connections.forEach(this::giveBack);
        LOG.debug("Reading {} with {} connections: {}", server.login(), connections.size(), proof.method().description);
    }

    /** Takes as many of the connections as the server allows, but leaves one for the lock and for work outside. */
    private void connect(Cancellation waiter) throws SQLException {
        synchronized (server.snapshots) {
            int taken = server.snapshots.stream().mapToInt(Snapshot::size).sum();
            boolean several =
                    request.scope() == Consistency.NONE || server.dialect().sharesSnapshots();
            int count = several ? Math.max(1, Math.min(request.connections(), server.mostReaders - taken)) : 1;
            while (connections.isEmpty()) {
                connections.add(server.borrow(waiter));
                boolean othersWillEnd = server.snapshots.stream().anyMatch(other -> !other.isShared());
                while ((count > 1 || othersWillEnd)
                        && size() <= count
                        && server.tryBorrow().map(connections::add).isPresent()) {
                    waiter.check();
                }
                if (size() > 1) {
                    connections.remove(1).close();
                } else if (othersWillEnd) {
                    // This is the last connection, and one of those tables may need it to finish.
                    connections.remove(0).close();
                    waiter.sleep(POLL);
                }
            }
            server.snapshots.add(this);
        }
    }

    private Proof begin() throws SQLException {
        boolean together = request.scope() != Consistency.NONE;
        Optional<Proof> proved = request.captured().isEmpty()
                ? Optional.empty()
                : server.capture().begin(connections, request);
        if (proved.isEmpty() && together && size() * request.peers().count() > 1) {
            proved = server.dialect().beginTogether(server, connections, request.lockable(), request.peers());
        }
        boolean alone = proved.map(own -> own.method() == Method.ONE_CONNECTION).orElse(together);
        while (alone && size() > 1) {
            server.release(connections.remove(1));
        }
        for (Connection connection : connections) {
            if (!together) {
                server.dialect().beginWithoutSnapshot(connection);
            } else if (proved.isEmpty()) {
                server.dialect().begin(connection);
            }
            if (isShared()) {
                server.dialect().setSavepoint(connection);
            }
        }
        return proved.orElse(new Proof(together ? Method.ONE_CONNECTION : Method.NONE, Set.of()));
    }

    /** Empty if no table asked for it, or the server's log cannot be used. */
    public Optional<CaptureSupport.LogPlace> place() {
        return Optional.ofNullable(proof.place());
    }

    /**
     * Opens tables that may be read much later, before any scan has a connection. Each connection does, since one that came
     * later would queue behind DDL that waits for the others.
     *
     * @param swapsBefore the server's {@link JdbcServer#swaps} before this snapshot was taken
     */
    public void holdAgainstDdl(List<JdbcRelation> tables, long swapsBefore) throws SQLException {
        for (Connection connection : connections) {
            if (takeIdle(connection::equals).isPresent()) {
                server.dialect().holdTables(connection, tables);
                giveBack(connection);
            }
        }
        if (server.dialect().swaps(first) != swapsBefore) {
            throw ForagerException.transientFailure("A table was altered or renamed while the snapshot of "
                    + tables.get(0).name() + " began.");
        }
    }

    boolean isShared() {
        return request.scope() == Consistency.SNAPSHOT;
    }

    int size() {
        return connections.size();
    }

    boolean has(Connection connection) {
        return connections.contains(connection);
    }

    public static ForagerException lost(String action) {
        return new ForagerException(
                        ForagerException.Kind.TRANSIENT,
                        "Cannot " + action + ": the pipeline's snapshot was lost.",
                        null)
                .withSummary("The pipeline's snapshot was lost.");
    }

    /** Waits for one of the usable connections. {@code check} throws to end the wait. */
    synchronized Connection take(String action, Predicate<Connection> usable, Runnable check) {
        try {
            for (check.run(); connections.stream().anyMatch(usable); check.run()) {
                Optional<Connection> free = takeIdle(usable);
                if (free.isPresent()) {
                    return free.get();
                }
                wait(POLL.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Cancellation.stopped();
        }
        throw lost(action);
    }

    synchronized Optional<Connection> takeIdle(Predicate<Connection> usable) {
        return idle.stream().filter(usable).findFirst().filter(idle::remove);
    }

    Optional<Connection> lend() {
        return takeIdle(connection -> isShared());
    }

    /** The first connection is handed out last, since some scans can use no other. */
    synchronized void giveBack(Connection connection) {
        if (has(connection) && connection.equals(first)) {
            idle.addLast(connection);
        } else if (has(connection)) {
            idle.addFirst(connection);
        }
        notifyAll();
    }

    /** The next statement may take hours, so the connection first lets go of another scan's tables. */
    void handTo(SnapshotView view, Connection connection) throws SQLException {
        SnapshotView before = holders.put(connection, view);
        if (isShared() && before != null && !before.equals(view)) {
            server.dialect().releaseTables(connection);
        }
    }

    /** Makes the idle connections let go of a scan that has ended. */
    void recoverFrom(SnapshotView view) {
        for (Connection connection : connections) {
            takeIdle(free -> free.equals(connection) && view.equals(holders.get(free)))
                    .ifPresent(this::recover);
        }
    }

    /**
     * Gives a connection back after it has let go of the tables that it read, so that DDL on them need not wait for the
     * pipeline. That fails if an error has ended its transaction, after which it would see a later moment.
     */
    void recover(Connection connection) {
        try {
            server.dialect().releaseTables(connection);
            holders.remove(connection);
            giveBack(connection);
        } catch (SQLException e) {
            drop(connection);
        }
    }

    void drop(Connection connection) {
        if (connections.remove(connection)) {
            server.discard(connection);
        }
    }

    /** Says whether it had a connection that it can do without. */
    boolean dropSpare() {
        Optional<Connection> spare =
                takeIdle(connection -> !connection.equals(first)).filter(connections::remove);
        spare.ifPresent(server::release);
        return spare.isPresent();
    }

    boolean closeIfUnused() {
        boolean unused = isShared() && openViews.get() == 0;
        if (unused) {
            close();
        }
        return unused;
    }

    @Override
    public void close() {
        server.snapshots.remove(this);
        for (Connection connection : List.copyOf(connections)) {
            if (takeIdle(connection::equals).isPresent() && connections.remove(connection)) {
                server.release(connection);
            }
            drop(connection);
        }
    }
}
