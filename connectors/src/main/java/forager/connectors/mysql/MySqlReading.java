package forager.connectors.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import forager.config.Increment;
import forager.config.TableJob;
import forager.connectors.ReadRequest;
import forager.connectors.Reading;
import forager.core.Cancellation;
import forager.core.batch.Batch;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One pass over one or more shards, with one snapshot for each server. */
final class MySqlReading implements Reading {
    private static final Pattern SUBQUERY = Pattern.compile("(?i)\\b(select|table)\\b");

    private final TableJob job;
    private final ReadRequest request;
    private final List<ShardScan> shards;
    private final Map<String, String> definition;
    private final Cancellation closed = new Cancellation();
    private final Map<MySqlServer, Snapshot> snapshots = new LinkedHashMap<>();
    private final LongAdder zeroDates = new LongAdder();
    private final Pacer pacer;
    private final OldToolValues oldTool;
    private @Nullable List<Split> splits;

    MySqlReading(
            TableJob job, ReadRequest request, List<ShardScan> shards, Map<String, String> definition, Peers peers) {
        this.job = job;
        this.request = request;
        this.shards = shards;
        this.definition = definition;
        oldTool =
                new OldToolValues(job, shards.get(0).relation().server().login().url());
        pacer = new Pacer(job.maxRowsPerSecond(), closed);
        shards.forEach(shard ->
                snapshots.computeIfAbsent(shard.relation().server(), server -> new Snapshot(server, peers, closed)));
    }

    /** Takes the snapshots on first use, so that {@link #close} can already cut that short. */
    @Override
    public List<Split> splits() {
        if (splits == null) {
            snapshots.forEach(this::start);
            Queue<Batch> batches = new ConcurrentLinkedQueue<>();
            Map<MySqlServer, Deque<Split>> byServer = new LinkedHashMap<>();
            for (ShardScan shard : shards) {
                RowReader reader = new RowReader(
                        shard.relation(),
                        request.columns(),
                        request.key(),
                        job.shardColumn(),
                        pacer,
                        zeroDates,
                        oldTool,
                        batches);
                byServer.computeIfAbsent(shard.relation().server(), server -> new ArrayDeque<>())
                        .addAll(shard.splits(snapshotOf(shard), reader, watched(shard.relation())));
            }
            splits = takingTurns(byServer.values());
        }
        return splits;
    }

    private void start(MySqlServer server, Snapshot snapshot) {
        List<ShardScan> own = shards.stream()
                .filter(shard -> shard.relation().server().equals(server))
                .toList();
        List<Relation> relations = own.stream().map(ShardScan::relation).toList();
        int most = (request.parallelism() + snapshots.size() - 1) / snapshots.size();
        int wanted = Math.min(
                most,
                own.stream().mapToInt(shard -> shard.usefulConnections(most)).sum());
        boolean alone = relations.stream().noneMatch(relation -> relation.kind() == Relation.Kind.DERIVED)
                && !SUBQUERY.matcher(Objects.toString(job.where(), "")).find();
        try {
            snapshot.start(
                    relations,
                    wanted,
                    job.consistency(),
                    alone ? Snapshot.Reach.THESE_TABLES : Snapshot.Reach.ANY_TABLE);
        } catch (SQLException e) {
            closed.check();
            throw server.explain("take a snapshot of " + relations.get(0).name(), e);
        }
    }

    /** A merge must notice any change to a row. An append cares only about rows that it takes for new. */
    private List<MySqlColumn> watched(Relation relation) {
        Increment increment = job.increment();
        List<String> names = job.mode() == WriteMode.MERGE || request.key().isEmpty() || increment == null
                ? Column.names(request.columns())
                : Sql.and(request.key(), increment.cursor());
        return names.stream()
                .filter(name -> !name.equalsIgnoreCase(job.shardColumn()))
                .map(relation::column)
                .toList();
    }

    /** So that readers spread over the servers. */
    private static List<Split> takingTurns(Collection<Deque<Split>> queues) {
        List<Split> mixed = new ArrayList<>();
        while (queues.stream().anyMatch(queue -> !queue.isEmpty())) {
            queues.stream().filter(queue -> !queue.isEmpty()).forEach(queue -> mixed.add(queue.remove()));
        }
        return mixed;
    }

    @Override
    public List<Split> keySplits() {
        List<Column> key = request.key().stream()
                .map(name -> request.columns().get(Column.indexOf(request.columns(), name)))
                .toList();
        Queue<Batch> batches = new ConcurrentLinkedQueue<>();
        return shards.stream()
                .map(shard -> shard.keySplit(
                        snapshotOf(shard),
                        new RowReader(
                                shard.relation(),
                                key,
                                request.key(),
                                job.shardColumn(),
                                pacer,
                                new LongAdder(),
                                oldTool,
                                batches)))
                .toList();
    }

    private Snapshot snapshotOf(ShardScan shard) {
        return requireNonNull(snapshots.get(shard.relation().server()));
    }

    @Override
    public Optional<Overlap> overlap() {
        Increment increment = job.increment();
        if (increment == null
                || request.progress() == null
                || (increment.window() != null && shards.get(0).mark() == null)) {
            return Optional.empty();
        }
        Column cursor = request.columns().get(Column.indexOf(request.columns(), increment.cursor()));
        Optional<ShardScan> furthestBack = shards.stream()
                .min(Comparator.comparing(ShardScan::mark, Comparator.nullsFirst(Comparator.naturalOrder())));
        return Optional.of(new Overlap(furthestBack.orElseThrow().lowestRead(cursor.type())));
    }

    @Override
    public long estimatedRows() {
        return shards.stream().mapToLong(ShardScan::estimatedRows).sum();
    }

    @Override
    public String consistency() {
        return snapshots.values().stream()
                        .map(snapshot -> snapshot.method().description)
                        .distinct()
                        .collect(joining("; "))
                + (snapshots.size() > 1 ? " (for each of " + snapshots.size() + " servers)" : "");
    }

    @Override
    public long countedRows() {
        return shards.stream().mapToLong(ShardScan::countedRows).sum();
    }

    @Override
    public Map<String, String> progress() {
        Map<String, String> progress = new HashMap<>(definition);
        shards.forEach(shard -> progress.putAll(shard.progress()));
        return progress;
    }

    @Override
    public List<String> notices() {
        List<String> notices = new ArrayList<>(shards.get(0).notices());
        if (oldTool.cleanedValues.sum() > 0) {
            notices.add("Values in which line breaks or U+0001 were replaced, as asked: " + oldTool.cleanedValues.sum()
                    + ".");
        }
        return notices;
    }

    @Override
    public long zeroDates() {
        return zeroDates.sum();
    }

    @Override
    public void close() {
        closed.request();
        snapshots.values().forEach(Snapshot::close);
    }
}
