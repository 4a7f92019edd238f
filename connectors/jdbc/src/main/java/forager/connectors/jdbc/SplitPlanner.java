package forager.connectors.jdbc;

import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.KeyOrder;
import forager.connectors.jdbc.database.Splitter;
import forager.connectors.jdbc.database.Statements;
import forager.core.ForagerException;
import forager.core.source.SourceSpec;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/**
 * Cuts a relation into ranges of about equal size. Whatever the cuts are, the server itself decides on which side of
 * each a row lies, so every row is in one range.
 */
final class SplitPlanner implements Splitter {

    /** Each reader's last range is cut into so many, or the others would be idle while the very last one is read. */
    private static final int PARTS_OF_LAST = 4;

    private final JdbcRelation relation;
    private final boolean stated;
    private final KeyOrder order;
    private final List<JdbcColumn> key;

    SplitPlanner(JdbcRelation relation, SourceSpec spec) {
        this.relation = relation;
        boolean usable = !spec.has(SourceSpec.Option.SPLIT_BY_IS_A_HINT)
                || relation.columns().stream()
                        .anyMatch(column -> column.sqlName().equalsIgnoreCase(spec.splitBy()) && column.canSplit());
        String splitBy = usable ? spec.splitBy() : null;
        stated = splitBy != null;
        order = KeyOrder.of(relation, splitBy != null ? List.of(splitBy) : relation.key());
        key = order.columns();
        if (stated && key.isEmpty()) {
            throw ForagerException.invalid(relation.name() + " cannot be split by `" + splitBy
                    + "`. Choose an integer, decimal, text, DATE or DATETIME column, or leave `split-by` out.");
        }
    }

    @Override
    public boolean worthSplitting(long estimatedRows) {
        return stated || (!key.isEmpty() && estimatedRows >= FEWEST_ROWS_TO_SPLIT);
    }

    @Override
    public List<List<String>> ranges(Connection connection, int readers) throws SQLException {
        long rows = relation.kind() == JdbcRelation.Kind.DERIVED
                ? relation.count(connection, List.of())
                : relation.estimate(connection, List.of());
        List<List<String>> cuts = evenSteps(connection, readers, rows);
        List<List<String>> ranges = between(cuts.isEmpty() ? walk(connection, readers, rows) : cuts);
        if (ranges.size() > 1 && key.get(0).nullable()) {
            ranges.add(List.of(relation.dialect().isNull(key.get(0))));
        }
        return ranges;
    }

    /** Cuts an integer's range evenly, which needs no scan, if the optimizer expects no part to be much too large. */
    private List<List<String>> evenSteps(Connection connection, int readers, long rows) throws SQLException {
        int wanted = readers * SPLITS_PER_READER;
        JdbcColumn first = key.get(0);
        if (stated || first.family() != JdbcColumn.Family.INTEGER) {
            return List.of();
        }
        String bounds = relation.select("MIN(" + first.quoted() + "), MAX(" + first.quoted() + ")", List.of());
        List<String> ends = Statements.firstRow(connection, bounds, ResultSet::getString);
        if (ends.contains(null)) {
            return List.of();
        }
        BigInteger low = new BigInteger(ends.get(0));
        BigInteger span = new BigInteger(ends.get(1)).subtract(low);
        int parts = wanted * PARTS_OF_LAST;
        Function<IntUnaryOperator, List<List<String>>> cutsOf = partsOfRange -> {
            List<List<String>> cuts = new ArrayList<>();
            for (int end = partsOfRange.applyAsInt(0); end < parts; end += partsOfRange.applyAsInt(cuts.size())) {
                BigInteger offset = span.multiply(BigInteger.valueOf(end)).divide(BigInteger.valueOf(parts));
                cuts.add(List.of(low.add(offset).toString()));
            }
            return cuts;
        };
        long smallest = Long.MAX_VALUE;
        long largest = 0;
        for (List<String> range : between(cutsOf.apply(unused -> PARTS_OF_LAST))) {
            long estimate = relation.estimate(connection, range);
            smallest = Math.min(smallest, estimate);
            largest = Math.max(largest, estimate);
        }
        return largest <= 3 * smallest && smallest > rows / wanted / 4
                ? cutsOf.apply(range -> partsOf(range, readers))
                : List.of();
    }

    /** Steps through the key in order, which suits any key and any spread of values. */
    private List<List<String>> walk(Connection connection, int readers, long rows) throws SQLException {
        int wanted = readers * SPLITS_PER_READER;
        long step = Math.max(1, (rows + wanted - 1) / wanted);
        List<List<String>> cuts = new ArrayList<>();
        String after = key.get(0).quoted() + " IS NOT NULL";
        // The estimate may be far too low.
        while (cuts.size() < wanted * 8) {
            long length = Math.max(1, step * partsOf(cuts.size(), readers) / PARTS_OF_LAST);
            List<String> cut = order.cutAt(order.step(connection, List.of(after), length));
            if (cut.isEmpty()) {
                break;
            }
            cuts.add(cut);
            after = order.above(cut);
        }
        return cuts;
    }

    /** The length of the range at this position, where a whole one has {@link #PARTS_OF_LAST}. */
    private static int partsOf(int range, int readers) {
        int ofLast = range - readers * (SPLITS_PER_READER - 1);
        return ofLast >= 0 && ofLast < readers * PARTS_OF_LAST ? 1 : PARTS_OF_LAST;
    }

    private List<List<String>> between(List<List<String>> cuts) {
        List<List<String>> ranges = new ArrayList<>();
        List<String> above = List.of();
        for (List<String> cut : cuts) {
            ranges.add(Statements.and(above, order.upTo(cut)));
            above = List.of(order.above(cut));
        }
        ranges.add(above);
        return ranges;
    }
}
