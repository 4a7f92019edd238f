package forager.connectors.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import forager.connectors.jdbc.cursor.Cursor;
import forager.connectors.jdbc.cursor.CursorTracker;
import forager.connectors.jdbc.database.CapturedTable;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.JdbcServer;
import forager.connectors.jdbc.database.Peers;
import forager.connectors.jdbc.database.RateLimiter;
import forager.connectors.jdbc.database.RowReader;
import forager.connectors.jdbc.database.Snapshot;
import forager.connectors.jdbc.database.SnapshotView;
import forager.core.Cancellation;
import forager.core.batch.Batch;
import forager.core.source.Consistency;
import forager.core.source.Increment;
import forager.core.source.ScanRequest;
import forager.core.source.SourceScan;
import forager.core.source.SourceSpec;
import forager.core.source.Watermarks;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One pass over one or more shards, with one snapshot for each server. */
final class JdbcScan implements SourceScan {
    private final JdbcTable table;
    private final SourceSpec spec;
    private final ScanRequest request;
    private final List<ShardScan> shards;
    private final Map<String, String> scope;
    private final Peers peers;
    private final Cancellation closed = new Cancellation();
    private final RowReader.Context rows;
    private final Map<JdbcServer, SnapshotView> views = new ConcurrentHashMap<>();
    private final Map<String, String> logProgress = new HashMap<>();
    private final Set<String> captureNotices = new LinkedHashSet<>();
    private @Nullable List<Split> splits;

    /** @param scope the entries of a {@link CursorScope}, to save with the cursors */
    JdbcScan(JdbcTable table, ScanRequest request, List<ShardScan> shards, Map<String, String> scope, Peers peers) {
        this.table = table;
        this.request = request;
        this.shards = shards;
        this.scope = scope;
        this.peers = peers;
        spec = table.spec;
        RateLimiter limiter = new RateLimiter(spec.maxRowsPerSecond(), closed);
        rows = new RowReader.Context(
                spec, request.columns(), request.key(), limiter, new LongAdder(), new ConcurrentLinkedQueue<>());
    }

    /** Takes the snapshots on first use, so that {@link #close} can already cut that short. */
    @Override
    public List<Split> splits() {
        if (splits == null) {
            // This may need a connection, so it comes before the snapshots take them all.
            CursorTracker.Cells cells = CursorTracker.Cells.of(spec, request, table, shards.get(0).relation);
            // All scans take their servers in one order, so that no two wait for each other's connections.
            Map<JdbcServer, List<ShardScan>> byServer = shards.stream()
                    .sorted(Comparator.comparing(shard -> shard.server.login().url()))
                    .collect(Collectors.groupingBy(shard -> shard.server, LinkedHashMap::new, Collectors.toList()));
            int readers = (request.parallelism() + byServer.size() - 1) / byServer.size();
            for (JdbcServer server : byServer.keySet()) {
                if (!capturedOn(server).isEmpty()) {
                    captureNotices.addAll(server.capture().check(capturedOn(server)));
                }
            }
            byServer.forEach((server, own) -> start(server, own, readers));
            views.forEach(
                    (server, view) -> capturedOn(server).forEach(own -> logProgress.putAll(view.logProgress(own))));
            splits = takingTurns(byServer.values().stream()
                    .map(own -> splitsOf(own, rows, (shard, reader) -> shard.splits(viewOf(shard), reader, cells)))
                    .toList());
        }
        return splits;
    }

    private void start(JdbcServer server, List<ShardScan> own, int readers) {
        List<JdbcRelation> relations = own.stream().map(shard -> shard.relation).toList();
        List<Set<String>> lockable = relations.stream().allMatch(relation -> relation.isLockable(spec.where()))
                ? List.of(relations.stream().map(JdbcRelation::sql).collect(Collectors.toSet()))
                : List.of();
        int useful = own.stream().allMatch(ShardScan::allowsSeveralReaders)
                ? Math.min(
                        readers,
                        own.stream()
                                .mapToInt(shard -> shard.usefulConnections(readers))
                                .sum())
                : 1;
        List<CapturedTable> captured = capturedOn(server);
        Consistency scope = spec.consistency() == Consistency.NONE ? Consistency.NONE : Consistency.TABLE;
        boolean holds = table.shared == null && scope != Consistency.NONE && shards.size() > 1;
        long swapsBefore = holds ? server.swaps() : 0;
        try {
            Snapshot snapshot = table.shared != null
                    ? table.shared.on(server)
                    : new Snapshot(server, new Snapshot.Request(useful, lockable, scope, peers, captured), closed);
            views.put(server, new SnapshotView(snapshot, relations, spec));
            if (holds) {
                snapshot.holdAgainstDdl(relations, swapsBefore);
            }
        } catch (SQLException e) {
            closed.check();
            throw server.explain("take a snapshot of " + relations.get(0).name(), e);
        }
        if (closed.isRequested()) {
            close();
            throw Cancellation.stopped();
        }
    }

    private List<CapturedTable> capturedOn(JdbcServer server) {
        return request.progress() == null
                ? List.of()
                : table.captured().stream()
                        .filter(own -> own.relation().server().equals(server))
                        .toList();
    }

    private SnapshotView viewOf(ShardScan shard) {
        return requireNonNull(views.get(shard.server));
    }

    private List<Split> splitsOf(
            List<ShardScan> some, RowReader.Context context, BiFunction<ShardScan, RowReader, List<Split>> plan) {
        List<Split> all = new ArrayList<>();
        for (ShardScan shard : some) {
            List<Split> own = plan.apply(shard, shard.server.reader(shard.relation, context));
            AtomicInteger left = new AtomicInteger(own.size());
            for (Split split : own) {
                all.add(sink -> {
                    split.read(sink);
                    if (left.decrementAndGet() == 0) {
                        table.refuseReplaced(shard.relation, viewOf(shard));
                    }
                });
            }
        }
        return all;
    }

    /** So that readers spread over the servers. */
    private static List<Split> takingTurns(List<List<Split>> byServer) {
        int longest = byServer.stream().mapToInt(List::size).max().orElse(0);
        return IntStream.range(0, longest)
                .boxed()
                .flatMap(turn ->
                        byServer.stream().filter(own -> turn < own.size()).map(own -> own.get(turn)))
                .toList();
    }

    @Override
    public List<Split> keySplits() {
        RowReader.Context keys = uncounted(request.keyColumns(), new ConcurrentLinkedQueue<>());
        return splitsOf(shards, keys, (shard, reader) -> shard.keySplits(viewOf(shard), reader));
    }

    @Override
    public List<Split> recheckSplits() {
        RowReader.Context old = uncounted(request.columns(), rows.idleBatches());
        return splitsOf(shards, old, (shard, reader) -> shard.recheckSplits(viewOf(shard), reader));
    }

    /** For rows whose zero dates the report leaves out. */
    private RowReader.Context uncounted(List<Column> columns, Queue<Batch> batches) {
        return new RowReader.Context(spec, columns, request.key(), rows.limiter(), new LongAdder(), batches);
    }

    @Override
    public Optional<String> missed() {
        return shards.stream().flatMap(shard -> shard.tracker.missed().stream()).findFirst();
    }

    @Override
    public Optional<Overlap> overlap() {
        return shards.get(0).tracker.mayRepeatRows()
                ? Optional.of(overlapFrom(shard -> shard.tracker.lowWatermark()))
                : Optional.empty();
    }

    @Override
    public Optional<Overlap> overlapFrom(Watermarks watermarks) {
        return Optional.of(overlapFrom(shard -> watermarks.low().get(shard.relation.name())));
    }

    private Overlap overlapFrom(Function<ShardScan, @Nullable BigInteger> watermark) {
        Increment increment = requireNonNull(spec.increment());
        int cursor = Column.indexOf(request.columns(), increment.cursor());
        ShardScan furthestBack = Collections.min(
                shards, Comparator.comparing(watermark, Comparator.nullsFirst(Comparator.naturalOrder())));
        BigInteger low = watermark.apply(furthestBack);
        HiveType stored = request.columns().get(cursor).type();
        return new Overlap(
                cursor, low == null ? null : new Cursor(furthestBack.relation, increment).lowestStored(low, stored));
    }

    @Override
    public long estimatedRows() {
        return shards.stream().mapToLong(ShardScan::estimatedRows).sum();
    }

    @Override
    public String consistency() {
        return views.values().stream()
                        .map(view -> view.method().description)
                        .distinct()
                        .sorted()
                        .collect(joining("; "))
                + (views.size() > 1 ? " (for each of " + views.size() + " servers)" : "");
    }

    @Override
    public long countedRows() {
        return shards.stream().mapToLong(ShardScan::countedRows).sum();
    }

    @Override
    public Map<String, String> progress() {
        Map<String, String> progress = new HashMap<>(scope);
        progress.putAll(logProgress);
        shards.forEach(shard -> progress.putAll(shard.tracker.progress()));
        return progress;
    }

    @Override
    public List<String> notices() {
        List<String> notices = new ArrayList<>(shards.get(0).tracker.notices());
        notices.addAll(captureNotices);
        if (table.shared != null
                && views.values().stream().anyMatch(view -> view.method() == Snapshot.Method.ONE_STATEMENT)) {
            notices.add(
                    "Its engine has no snapshots, so it may be from a later moment than the pipeline's other tables.");
        }
        return notices;
    }

    @Override
    public long zeroDates() {
        return rows.zeroDates().sum();
    }

    @Override
    public void close() {
        closed.request();
        views.values().forEach(SnapshotView::close);
    }
}
