package forager.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ValueParser;
import forager.core.value.Values;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads queries on one relation into batches. Safe for many threads. */
final class RowReader {

    /** A row with no key is named by this many of its columns. */
    private static final int COLUMNS_FOR_NO_KEY = 3;

    private final Relation relation;
    private final List<Column> columns;
    private final int[] key;
    private final String list;
    private final ValueParser[] decoders;
    private final Pacer pacer;
    private final Queue<Batch> idleBatches;

    /** @param idleBatches shared by the readers of all shards, so that memory does not grow with them */
    RowReader(
            Relation relation,
            List<Column> columns,
            List<String> key,
            @Nullable String shardColumn,
            Pacer pacer,
            LongAdder zeroDates,
            OldToolValues oldTool,
            Queue<Batch> idleBatches) {
        this.relation = relation;
        this.columns = columns;
        this.pacer = pacer;
        this.idleBatches = idleBatches;
        this.key = key.isEmpty()
                ? IntStream.range(0, Math.min(COLUMNS_FOR_NO_KEY, columns.size()))
                        .toArray()
                : key.stream().mapToInt(name -> Column.indexOf(columns, name)).toArray();
        decoders = new ValueParser[columns.size()];
        StringJoiner selected = new StringJoiner(", ");
        for (int i = 0; i < decoders.length; i++) {
            Column column = columns.get(i);
            if (column.name().equalsIgnoreCase(shardColumn)) {
                selected.add(Sql.text(relation.name()));
                decoders[i] = ValueParser.of(column.type());
            } else {
                MySqlColumn source = relation.column(column.name());
                selected.add(source.selected());
                decoders[i] =
                        Decoders.of(source, column.type(), relation.server().zone(), zeroDates, oldTool);
            }
        }
        list = selected.toString();
    }

    void read(Connection connection, List<String> conditions, RowSink sink) throws SQLException {
        Batch batch = Objects.requireNonNullElseGet(idleBatches.poll(), () -> Batch.of(columns));
        RowStream rows = new RowStream(connection, relation.select(list, conditions));
        RowSink.Origin origin = new RowSink.Origin() {
            @Override
            public String source() {
                return relation.name();
            }

            @Override
            public String key(int row) {
                return describeKey(column -> Values.describe(columns.get(column).type(), batch.vector(column), row));
            }
        };
        for (boolean more = true; more; ) {
            more = fill(rows, batch, sink);
            if (batch.size() > 0) {
                sink.accept(batch, origin);
            }
            pacer.took(batch.size());
            batch.clear();
        }
        idleBatches.add(batch);
    }

    /** Says whether the stream may have more rows. */
    private boolean fill(RowStream rows, Batch batch, RowSink sink) throws SQLException {
        long room = sink.batchBytes();
        for (int left = pacer.step(); left > 0 && batch.bytes() < room; ) {
            int count = rows.next(left);
            if (count == 0) {
                return false;
            }
            decode(rows, count, batch, sink);
            left -= count;
        }
        return true;
    }

    /** A column at a time, so that one decoder's loop runs for many cells. */
    private void decode(RowStream rows, int count, Batch batch, RowSink sink) {
        int before = batch.size();
        Map<Integer, BadRow> bad = new TreeMap<>();
        for (int column = 0; column < decoders.length; column++) {
            Vector out = batch.vector(column);
            while (out.size() < before + count) {
                try {
                    decoders[column].parseAll(
                            rows.bytes(), rows.starts(column), rows.ends(column), out.size() - before, count, out);
                } catch (BadValue e) {
                    bad.putIfAbsent(out.size() - before, badRow(rows, column, out.size() - before, e));
                    out.addNull();
                }
            }
        }
        if (!bad.isEmpty()) {
            bad.values().forEach(sink::reject);
            Batch good = Batch.of(columns);
            IntStream.range(0, count)
                    .filter(row -> !bad.containsKey(row))
                    .forEach(row -> good.add(batch, before + row));
            batch.truncate(before);
            IntStream.range(0, good.size()).forEach(row -> batch.add(good, row));
        }
    }

    private BadRow badRow(RowStream rows, int column, int row, BadValue problem) {
        return new BadRow(
                relation.name(),
                describeKey(i -> text(rows, i, row)),
                columns.get(column).name(),
                text(rows, column, row),
                problem.getMessage());
    }

    private String describeKey(IntFunction<String> cell) {
        return Arrays.stream(key)
                .mapToObj(column -> columns.get(column).name() + "=" + BadRow.shortened(cell.apply(column)))
                .collect(joining(", "));
    }

    private String text(RowStream rows, int column, int row) {
        byte[] cell = rows.cell(column, row);
        if (cell == null) {
            return "NULL";
        }
        return columns.get(column).type().equals(HiveType.BINARY)
                ? "0x" + HexFormat.of().formatHex(cell)
                : new String(cell, UTF_8);
    }
}
