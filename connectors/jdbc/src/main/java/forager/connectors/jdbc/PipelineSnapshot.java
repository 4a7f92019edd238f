package forager.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import forager.connectors.jdbc.database.CapturedTable;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.JdbcServer;
import forager.connectors.jdbc.database.Peers;
import forager.connectors.jdbc.database.Snapshot;
import forager.connectors.jdbc.database.SnapshotView;
import forager.connectors.jdbc.database.Splitter;
import forager.core.ForagerException;
import forager.core.source.Consistency;
import forager.core.source.Input;
import forager.core.source.SavedProgress;
import forager.core.source.SourceContext;
import forager.core.source.SourceSnapshot;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One {@link Snapshot} on each server for all the tables of a pipeline. It is taken when the first is scanned. */
final class PipelineSnapshot implements SourceSnapshot {
    private static final Logger LOG = LoggerFactory.getLogger(PipelineSnapshot.class);

    private final JdbcSession<?> session;
    private final SourceContext context;
    private final List<SourceSpec> specs;

    /** The tables as they were before the snapshot of their server. */
    private final Map<Input.Shard, JdbcRelation> tables = new ConcurrentHashMap<>();

    private final Map<JdbcServer, Snapshot> snapshots = new HashMap<>();
    private final Map<JdbcServer, Long> swapsBefore = new ConcurrentHashMap<>();
    private boolean closed;

    PipelineSnapshot(JdbcSession<?> session, SourceContext context, List<SourceSpec> specs) {
        this.session = session;
        this.context = context;
        this.specs = specs;
        specs.stream()
                .flatMap(spec -> JdbcSession.shardsOf(spec).stream())
                .distinct()
                .collect(Collectors.groupingBy(shard -> Optional.ofNullable(shard.login())))
                .forEach((login, shards) -> {
                    try {
                        tables.putAll(session.get(login.orElse(null)).lookUpAll(shards));
                    } catch (ForagerException e) {
                        LOG.debug("Cannot look up {} tables together. Each will try by itself.", shards.size());
                    }
                });
    }

    @Override
    public SourceTable describe(SourceSpec spec, SavedProgress saved) {
        return new JdbcTable(
                spec,
                session.relationsOf(
                        spec, shard -> Optional.ofNullable(tables.get(shard)).orElseGet(() -> admit(shard))),
                this);
    }

    /** A table that was not found at first. The look-up usually fails, and says why. */
    private JdbcRelation admit(Input.Shard shard) {
        JdbcRelation relation = session.get(shard.login()).lookUp(shard);
        synchronized (this) {
            if (snapshots.containsKey(relation.server())) {
                throw changed(relation);
            }
            tables.put(shard, relation);
        }
        return relation;
    }

    /**
     * A table that was filled under another name and then renamed shows what it held at the snapshot, which may be half
     * of its rows, and the server gives no error.
     */
    void refuseReplaced(Input.Shard shard, JdbcRelation relation, SnapshotView view) {
        BooleanSupplier looksEmpty = () ->
                !view.with("read " + relation.name(), connection -> relation.hasMoreThan(0, connection, List.of()));
        if (relation.server().wasReplaced(shard, relation, swapsBefore(relation), looksEmpty)) {
            throw changed(relation);
        }
    }

    /** The same for a view or a query, whose tables are not known. A swap of any table may have been one of them. */
    void refuseAnySwap(JdbcRelation relation) {
        if (relation.server().swaps() != swapsBefore(relation)) {
            throw ForagerException.transientFailure("A table that " + relation.name()
                    + " may read was altered, truncated or renamed after the pipeline's snapshot began.");
        }
    }

    private long swapsBefore(JdbcRelation relation) {
        return requireNonNull(swapsBefore.get(relation.server()));
    }

    private static ForagerException changed(JdbcRelation table) {
        return ForagerException.transientFailure(
                table.name() + " was created, altered, truncated or replaced after the pipeline's snapshot began.");
    }

    synchronized Snapshot on(JdbcServer server) throws SQLException {
        if (closed) {
            throw Snapshot.lost("read from " + server.login());
        }
        Snapshot snapshot = snapshots.get(server);
        if (snapshot == null) {
            swapsBefore.put(server, server.swaps());
            snapshot = new Snapshot(server, request(server), context.cancellation());
            snapshots.put(server, snapshot);
        }
        return snapshot;
    }

    /** Small tables alone need no lock, and a few of them not even a second connection. */
    private Snapshot.Request request(JdbcServer server) {
        record Gain(double connections, long rows, Set<String> lockable) {}
        List<Gain> gains = new ArrayList<>();
        for (SourceSpec spec : specs) {
            List<JdbcRelation> own = JdbcSession.shardsOf(spec).stream()
                    .map(tables::get)
                    .filter(Objects::nonNull)
                    .filter(table -> table.server().equals(server))
                    .toList();
            boolean queries = spec.input().isQuery()
                    && context.source() != null
                    && context.source().login().equals(server.login());
            gains.add(new Gain(
                    queries
                            ? (spec.splitBy() == null ? 1 : context.parallelism())
                            : own.stream()
                                    .mapToDouble(table -> usefulConnections(table, spec))
                                    .sum(),
                    own.stream().mapToLong(JdbcRelation::estimatedRows).sum(),
                    own.stream()
                            .filter(table -> table.isLockable(spec.where()))
                            .map(JdbcRelation::sql)
                            .collect(Collectors.toSet())));
        }
        gains.sort(Comparator.comparingDouble(Gain::connections)
                .thenComparingLong(Gain::rows)
                .reversed());
        List<Set<String>> lockable = gains.get(0).connections() < 1
                ? List.of()
                : gains.stream()
                        .map(Gain::lockable)
                        .filter(own -> !own.isEmpty())
                        .distinct()
                        .toList();
        double useful = gains.stream().mapToDouble(Gain::connections).sum();
        return new Snapshot.Request(
                (int) Math.ceil(Math.min(useful, context.parallelism())),
                lockable,
                Consistency.SNAPSHOT,
                Peers.ALONE,
                capturedOn(server));
    }

    private List<CapturedTable> capturedOn(JdbcServer server) {
        List<CapturedTable> captured = new ArrayList<>();
        for (SourceSpec spec : specs) {
            for (Input.Shard shard : spec.isCaptured() ? JdbcSession.shardsOf(spec) : List.<Input.Shard>of()) {
                JdbcRelation table = tables.get(shard);
                if (table != null && table.server().equals(server)) {
                    captured.add(new CapturedTable(spec, shard, table));
                }
            }
        }
        return captured;
    }

    /** A part of one for a small table, and a whole one for a table that may be slow. */
    private double usefulConnections(JdbcRelation table, SourceSpec spec) {
        double size = (table.estimatedRows() + 1.0) / Splitter.FEWEST_ROWS_TO_SPLIT;
        if (spec.splitBy() != null
                || (size > 1
                        && (!table.key().isEmpty()
                                || table.server().splitter(table, spec).isPresent()))) {
            return context.parallelism();
        }
        return table.kind() == JdbcRelation.Kind.DERIVED || spec.where() != null || spec.maxRowsPerSecond() > 0
                ? 1
                : Math.min(1, size);
    }

    @Override
    public synchronized void close() {
        closed = true;
        snapshots.values().forEach(Snapshot::close);
    }
}
