package forager.connectors.mysql.binlog;

import forager.connectors.mysql.MySqlServer;
import forager.connectors.mysql.binlog.events.LogConnection;
import forager.connectors.mysql.binlog.position.LogFiles;
import forager.connectors.mysql.binlog.position.LogPosition;
import forager.connectors.mysql.binlog.position.ServerLog;
import forager.connectors.mysql.binlog.spool.Spool;
import forager.connectors.mysql.binlog.start.LogSettings;
import forager.connectors.mysql.binlog.statements.LoggedName;
import forager.core.Cancellation;
import forager.core.Lists;
import forager.core.source.Input;
import forager.core.source.SourceSpec;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one server's log again and again, and keeps the connection from one read to the next. Safe for many threads. */
final class ServerReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServerReader.class);

    /** The results are in the order of the requests, and last until the spool is closed. */
    record Read(List<Subscription.Result> results, Spool spool) {}

    /** A job that met a gap before any change, and will do so until it has another position. */
    private record Stuck(Subscription.Request request, Subscription.Result result) {}

    private final MySqlServer server;
    private final Cancellation stop;
    private final LogConnections connections;
    private final AtomicReference<@Nullable LogStream> kept = new AtomicReference<>();
    private final Map<SourceSpec, Stuck> stuck = new ConcurrentHashMap<>();
    private volatile @Nullable String database;

    ServerReader(MySqlServer server, Cancellation stop) {
        this.server = server;
        this.stop = stop;
        connections = new LogConnections(server);
    }

    LoggedName tableOf(Input.Shard shard) {
        String own = shard.database() != null ? shard.database() : database;
        if (own == null) {
            own = server.with("connect to " + server.login().address(), server::database);
            database = own;
        }
        return new LoggedName(own, shard.table());
    }

    /** @param until where to end, if not at the end of the log */
    Read read(List<Subscription.Request> requests, @Nullable LogPosition until, Supplier<Spool> spools) {
        // Their old positions would have every read go over the same part of the log.
        List<Optional<Stuck>> known = Lists.map(
                requests,
                request -> Optional.ofNullable(stuck.get(request.start().spec()))
                        .filter(own -> own.request().equals(request)));
        List<Subscription.Request> open = IntStream.range(0, requests.size())
                .filter(i -> known.get(i).isEmpty())
                .mapToObj(requests::get)
                .toList();
        Read read = open.isEmpty()
                ? new Read(List.of(), spools.get())
                : readKept(open, until, spools).orElseGet(() -> readAnew(open, until, spools));
        Iterator<Subscription.Result> fresh = read.results().iterator();
        return new Read(
                Lists.generate(
                        requests.size(),
                        i -> known.get(i).map(Stuck::result).orElseGet(() -> remember(requests.get(i), fresh.next()))),
                read.spool());
    }

    private Subscription.Result remember(Subscription.Request request, Subscription.Result result) {
        // A server that lacks the position may yet catch up.
        if (result.gap() != null
                && result.gap().sameSource()
                && result.changes().isEmpty()
                && !request.start().acrossGaps()) {
            stuck.put(request.start().spec(), new Stuck(request, result));
        }
        return result;
    }

    /** Empty if the kept connection stands elsewhere, or has died. */
    private Optional<Read> readKept(
            List<Subscription.Request> requests, @Nullable LogPosition until, Supplier<Spool> spools) {
        LogStream stream = kept.getAndSet(null);
        if (stream == null) {
            return Optional.empty();
        }
        Spool spool = spools.get();
        Read read = null;
        try {
            if (requests.stream()
                    .flatMap(request -> request.shards().values().stream())
                    .anyMatch(shard -> stream.isAt(shard.saved().position()))) {
                LogFiles files = server.with(
                        "find the end of the binary log",
                        connection -> new LogFiles(ServerLog.of(server, connection), connection));
                LogPass pass = stream.canReach(files.log()) ? new LogPass(files, requests, until, spool, stream) : null;
                if (pass != null && pass.begin().equals(Optional.of(stream.place(files)))) {
                    read = finish(pass, stream, stream.place(files), spool);
                }
            }
        } catch (IOException | SQLException | RuntimeException e) {
            // A lasting fault shows again on the new connection.
            LOG.debug(
                    "The kept connection to {} has failed, and is replaced.",
                    server.login().address());
        } finally {
            if (read == null) {
                stream.close();
                spool.close();
            }
        }
        return Optional.ofNullable(read);
    }

    /** It asks the new connection itself for the files, since the pool's may still lead to the server from before a failover. */
    private Read readAnew(List<Subscription.Request> requests, @Nullable LogPosition until, Supplier<Spool> spools) {
        stop.check();
        Spool spool = spools.get();
        LogConnection connection = null;
        LogStream stream = null;
        Read read = null;
        try {
            connection = connections.connect();
            // A restart or a failover may have brought settings that keep changes out of the log.
            LogSettings.check(server, connection.sql());
            LogFiles files = new LogFiles(ServerLog.of(server, connection.sql()), connection.sql());
            LogPass pass = new LogPass(files, requests, until, spool, null);
            LogFiles.Place begin = pass.begin().orElse(null);
            if (begin == null) {
                read = new Read(pass.results(), spool);
            } else {
                stream = new LogStream(connections, connection, files, begin);
                read = finish(pass, stream, begin, spool);
                connection = null;
            }
            return read;
        } catch (IOException | SQLException e) {
            connections.check();
            throw LogConnection.explain(server, e);
        } catch (RuntimeException e) {
            // Cutting a connection takes the driver's stream away, which a read that is under way may then find null.
            connections.check();
            throw e;
        } finally {
            if (connection != null) {
                connection.close();
            }
            if (read == null) {
                if (stream != null) {
                    stream.close();
                }
                spool.close();
            }
        }
    }

    /** Keeps the stream only if it got to the end. One that waits further back would keep the server from purging its file. */
    private Read finish(LogPass pass, LogStream stream, LogFiles.Place begin, Spool spool)
            throws IOException, SQLException {
        boolean ended = pass.read(stream, begin, connections, stop);
        Read read = new Read(pass.results(), spool);
        LogStream spare = ended ? kept.getAndSet(stream) : stream;
        if (spare != null) {
            spare.close();
        }
        return read;
    }

    @Override
    public void close() {
        connections.close();
    }
}
