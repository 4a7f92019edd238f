package forager.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import forager.connectors.jdbc.cursor.Cursor;
import forager.connectors.jdbc.cursor.CursorScope;
import forager.connectors.jdbc.cursor.CursorText;
import forager.connectors.jdbc.cursor.CursorTracker;
import forager.connectors.jdbc.database.CapturedTable;
import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.JdbcServer;
import forager.connectors.jdbc.database.Peers;
import forager.connectors.jdbc.database.SnapshotView;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.batch.BytesVector;
import forager.core.source.ClockColumns;
import forager.core.source.Increment;
import forager.core.source.Input;
import forager.core.source.ScanRequest;
import forager.core.source.SourceColumn;
import forager.core.source.SourceScan;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.source.Watermarks;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table, a list of shards, or a query. */
public final class JdbcTable implements SourceTable {
    /** The table property that names the zone of the values that were TIMESTAMP. */
    public static final String ZONE_PROPERTY = "forager.session-timezone";

    final SourceSpec spec;

    /** Null if each scan takes a snapshot of its own. */
    final @Nullable PipelineSnapshot shared;

    private final List<JdbcRelation> relations;
    private final JdbcRelation first;
    private @Nullable ClockColumns clockColumns;

    JdbcTable(SourceSpec spec, List<JdbcRelation> relations, @Nullable PipelineSnapshot shared) {
        this.spec = spec;
        this.relations = relations;
        this.shared = shared;
        first = relations.get(0);
        refuseUnlikeShards();
    }

    private void refuseUnlikeShards() {
        Set<String> names = new HashSet<>();
        for (JdbcRelation shard : relations) {
            if (!names.add(shard.name())) {
                throw ForagerException.invalid(shard.name() + " is listed twice, so its rows would be too.");
            }
            Set<String> onlyHere = shapeOf(shard);
            Set<String> onlyFirst = shapeOf(first);
            onlyHere.removeAll(shapeOf(first));
            onlyFirst.removeAll(shapeOf(shard));
            if (!onlyHere.isEmpty() || !onlyFirst.isEmpty()) {
                throw ForagerException.invalid("Shards must have the same columns, but only " + first.name() + " has "
                        + onlyFirst + " and only " + shard.name() + " has " + onlyHere
                        + ". Alter them alike, or list the shared ones in `columns`.");
            }
        }
        if (Column.indexOf(first.hiveColumns(), Objects.toString(spec.shardColumn(), "")) >= 0) {
            throw ForagerException.invalid(first.name() + " has a column `" + spec.shardColumn()
                    + "` already. Choose another `shard-column`.");
        }
        // A pattern that has one shard today must not stop when it gets its second.
        boolean sharded = spec.input() instanceof Input.Tables tables && tables.isSharded();
        if (sharded && hasWindow()) {
            throw ForagerException.invalid(
                    "One last value cannot serve several shards. Load them into a table, with a `cursor` and no `window`.");
        }
        if (sharded
                && spec.shardColumn() == null
                && spec.key().isEmpty()
                && (spec.increment() != null || spec.purpose().mode() == WriteMode.MERGE)) {
            throw ForagerException.invalid(
                    "Two shards may use the same primary key for different rows. Set `shard-column` to tell them apart, or `key` if it is unique across all shards.");
        }
    }

    private Set<String> shapeOf(JdbcRelation shard) {
        return shard.hiveColumns().stream()
                .filter(column ->
                        spec.columns().isEmpty() || spec.columns().stream().anyMatch(column.name()::equalsIgnoreCase))
                .map(column -> column.name() + " " + column.type())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** That of the first shard. */
    public JdbcServer server() {
        return first.server();
    }

    @Override
    public String name() {
        return first.name() + (relations.size() > 1 ? " and " + (relations.size() - 1) + " more" : "");
    }

    @Override
    public List<Column> columns() {
        return Stream.concat(first.hiveColumns().stream(), shardColumn().map(name -> new Column(name, HiveType.STRING)))
                .toList();
    }

    @Override
    public Optional<String> comment() {
        return Optional.of(first.comment()).filter(comment -> !comment.isEmpty());
    }

    @Override
    public SourceColumn column(String name) {
        return name.equalsIgnoreCase(spec.shardColumn())
                ? SourceTable.super.column(name)
                : new SourceColumn(
                        first.column(name).sqlName(), first.column(name).traits());
    }

    @Override
    public Optional<String> unmappedType(String column) {
        int index = Column.indexOf(first.hiveColumns(), column);
        return index < 0 ? Optional.empty() : first.columns().get(index).unmappedType();
    }

    @Override
    public List<String> key() {
        return first.key().isEmpty() || !Column.names(columns()).containsAll(first.key())
                ? List.of()
                : Stream.concat(shardColumn(), first.key().stream()).toList();
    }

    private Stream<String> shardColumn() {
        return Stream.ofNullable(spec.shardColumn()).map(name -> name.toLowerCase(Locale.ROOT));
    }

    @Override
    public Map<String, String> properties(List<Column> read) {
        Optional<JdbcColumn> instant = first.columns().stream()
                .filter(column -> column.holdsInstants()
                        && read.stream()
                                .anyMatch(wanted -> wanted.name().equalsIgnoreCase(column.sqlName())
                                        && !wanted.type().holds(HiveType.INSTANT)))
                .findFirst();
        if (instant.isEmpty()) {
            return Map.of();
        }
        Optional<String> zone = first.server().zoneName();
        for (JdbcRelation shard : relations) {
            Optional<String> own = shard.server().zoneName();
            if (own.isEmpty() || !own.equals(zone)) {
                String reason = own.isEmpty()
                        ? "the server's zone has daylight saving, so two instants could look alike"
                        : "the shards' servers are in different zones";
                throw ForagerException.invalid(
                        shard.name() + "." + instant.get().sqlName() + " is a TIMESTAMP, and " + reason
                                + ". Set `session-timezone` under `source`: UTC keeps every instant apart.");
            }
        }
        return Map.of(ZONE_PROPERTY, zone.orElseThrow());
    }

    @Override
    public Optional<UnaryOperator<BytesVector>> collation(String column) {
        return column.equalsIgnoreCase(spec.shardColumn())
                        || first.column(column).family() != JdbcColumn.Family.TEXT
                ? Optional.empty()
                : Optional.of(first.server().collation(first, first.column(column)));
    }

    @Override
    public synchronized ClockColumns clockColumns(List<String> anchor) {
        if (clockColumns == null) {
            List<String> own = anchor.stream()
                    .filter(name -> !name.equalsIgnoreCase(spec.shardColumn()))
                    .toList();
            clockColumns = first.kind() == JdbcRelation.Kind.DERIVED
                    ? first.server().clockColumns(first, spec, own)
                    : ClockColumns.NONE;
        }
        return clockColumns;
    }

    @Override
    public boolean continues(Map<String, String> progress) {
        return scope().matches(progress);
    }

    @Override
    public List<String> describe(ScanRequest request) {
        refuseOtherDefinition(request);
        List<String> lines = new ArrayList<>();
        for (ShardScan shard : scans(request)) {
            for (List<String> range : shard.ranges(request.parallelism(), shard.server::with)) {
                List<String> parts = Lists.map(range, part -> part.contains(" OR ") ? "(" + part + ")" : part);
                lines.add(shard.relation.name() + ": " + (parts.isEmpty() ? "all rows" : String.join(" AND ", parts)));
            }
        }
        return lines;
    }

    @Override
    public SourceScan open(ScanRequest request) {
        Function<ScanRequest, SourceScan> changes = request.extent().changes();
        if (changes != null) {
            captured().forEach(own -> own.relation().server().capture().checkKey(own));
            return changes.apply(request);
        }
        refuseOtherDefinition(request);
        return new JdbcScan(this, request, scans(request), scope().entries(), Peers.ALONE);
    }

    /**
     * Opens a part of a scan that another process has opened as a whole: some of its shards, or a share of its only
     * one. The leader's progress holds the cursors of these shards, and nothing else.
     */
    public SourceScan openPart(ScanRequest request, Peers peers) {
        return new JdbcScan(this, request, scans(request), Map.of(), peers);
    }

    /** See {@link SourceSession#moveCursor}. */
    Map<String, String> moveCursor(Map<String, String> progress, @Nullable String shard, String value) {
        scope().refuseOther(progress);
        Map<String, BigInteger> low = new HashMap<>();
        for (JdbcRelation relation : relations) {
            if (shard == null || shard.equals(relation.name())) {
                low.put(
                        relation.name(),
                        CursorText.parse(new Cursor(relation, requireNonNull(spec.increment())), value));
            }
        }
        if (low.isEmpty()) {
            throw ForagerException.invalid(
                    "The table has no shard `" + shard + "`. Its first is " + first.name() + ".");
        }
        Map<String, String> changes = new Watermarks(low, Map.of()).into(Map.of());
        changes.putAll(scope().entries());
        return changes;
    }

    /** The connections that could be kept busy with ranges of the first shard. */
    public int usefulConnections(ScanRequest request) {
        // One connection stays with this process, and the leader needs another for the lock.
        int most = Math.min(request.parallelism(), Math.max(1, first.server().connectionLimit() - 2));
        return scans(request).get(0).usefulConnections(most);
    }

    private List<ShardScan> scans(ScanRequest request) {
        relations.forEach(shard -> shard.server().checkGuarantees(shard, spec));
        CursorScope scope = scope();
        return Lists.map(relations, shard -> new ShardScan(shard, spec, CursorTracker.of(shard, spec, request, scope)));
    }

    /**
     * Call it after some of the shard's rows were read. Only the pipeline's snapshot needs the check: a table's own holds
     * all its shards from the start.
     */
    void refuseReplaced(JdbcRelation shard, SnapshotView view) {
        if (shared != null && !shard.isLockable(spec.where()) && shard.kind() != JdbcRelation.Kind.PLAIN_TABLE) {
            shared.refuseAnySwap(shard);
        }
        if (shared != null && shard.kind() != JdbcRelation.Kind.DERIVED) {
            shared.refuseReplaced(JdbcSession.shardsOf(spec).get(relations.indexOf(shard)), shard, view);
        }
    }

    /** None unless the job has {@code capture}. */
    List<CapturedTable> captured() {
        List<Input.Shard> shards = spec.isCaptured() ? JdbcSession.shardsOf(spec) : List.of();
        return Lists.generate(shards.size(), i -> new CapturedTable(spec, shards.get(i), relations.get(i)));
    }

    private boolean hasWindow() {
        Increment increment = spec.increment();
        return increment != null && increment.window() != null;
    }

    private void refuseOtherDefinition(ScanRequest request) {
        Map<String, String> saved = request.progress();
        if (saved != null && !hasWindow()) {
            scope().refuseOther(saved);
        }
    }

    private CursorScope scope() {
        return new CursorScope(spec, relations);
    }
}
