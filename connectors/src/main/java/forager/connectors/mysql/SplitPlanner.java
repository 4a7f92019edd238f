package forager.connectors.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import forager.core.ForagerException;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a relation into ranges of about equal size. Whatever the cuts are, the server itself decides on which side of
 * each a row lies, so every row is in one range.
 */
final class SplitPlanner {
    /** Smaller tables are read faster than a shared snapshot is set up. */
    private static final long FEWEST_ROWS_TO_SPLIT = 20_000;
    /** Several for each reader, so that a slow range does not leave the others idle. */
    private static final int SPLITS_PER_READER = 4;

    private static final int EXPLAIN_NOT_ALLOWED = 1345;

    private final Relation relation;
    private final boolean stated;
    private final List<MySqlColumn> key;

    SplitPlanner(Relation relation, @Nullable String splitBy) {
        this.relation = relation;
        stated = splitBy != null;
        key = (splitBy != null ? List.of(splitBy) : relation.key())
                .stream().map(relation::column).takeWhile(MySqlColumn::canSplit).toList();
        if (stated && key.isEmpty()) {
            throw ForagerException.invalid(relation.name() + " cannot be split by `" + splitBy
                    + "`. Choose an integer, decimal, text, DATE or DATETIME column, or leave `split-by` out.");
        }
    }

    /** The optimizer's guess at the rows that meet the conditions. Asking also checks the conditions. */
    long estimate(Connection connection, List<String> conditions) throws SQLException {
        if (relation.kind() == Relation.Kind.DERIVED) {
            Sql.execute(connection, relation.select("1", conditions) + " LIMIT 0");
            return 0;
        }
        try {
            // From MySQL 9.5 on, the default format is a tree with no `rows` column.
            String explain = "EXPLAIN FORMAT=TRADITIONAL " + relation.select("1", conditions);
            return Sql.query(connection, explain, row -> row.getLong("rows")).get(0);
        } catch (SQLException e) {
            if (e.getErrorCode() == EXPLAIN_NOT_ALLOWED) {
                return 0;
            }
            throw e;
        }
    }

    boolean worthSplitting(long estimatedRows) {
        return stated || (!key.isEmpty() && estimatedRows >= FEWEST_ROWS_TO_SPLIT);
    }

    /** The conditions of each range. */
    List<List<String>> ranges(Connection connection, int readers) throws SQLException {
        int wanted = readers * SPLITS_PER_READER;
        long rows = relation.kind() == Relation.Kind.DERIVED
                ? Sql.number(connection, relation.select("COUNT(*)", List.of()))
                : estimate(connection, List.of());
        List<List<String>> cuts = evenSteps(connection, wanted, rows);
        List<List<String>> ranges = between(cuts.isEmpty() ? walk(connection, wanted, rows) : cuts);
        if (ranges.size() > 1 && key.get(0).nullable()) {
            // IS NULL can also match a zero date.
            ranges.add(List.of(key.get(0).quoted() + " <=> NULL"));
        }
        return ranges;
    }

    /** Cuts an integer's range evenly, which needs no scan, if the optimizer expects no part to be much too large. */
    private List<List<String>> evenSteps(Connection connection, int wanted, long rows) throws SQLException {
        MySqlColumn first = key.get(0);
        if (stated || first.family() != MySqlColumn.Family.INTEGER) {
            return List.of();
        }
        Optional<String> lowest = Sql.value(connection, relation.select("MIN(" + first.quoted() + ")", List.of()));
        Optional<String> highest = Sql.value(connection, relation.select("MAX(" + first.quoted() + ")", List.of()));
        if (lowest.isEmpty() || highest.isEmpty()) {
            return List.of();
        }
        BigInteger low = new BigInteger(lowest.get());
        BigInteger span = new BigInteger(highest.get()).subtract(low);
        List<List<String>> cuts = IntStream.range(1, wanted)
                .mapToObj(i ->
                        List.of(low.add(span.multiply(BigInteger.valueOf(i)).divide(BigInteger.valueOf(wanted)))
                                .toString()))
                .toList();
        long smallest = Long.MAX_VALUE;
        long largest = 0;
        for (List<String> range : between(cuts)) {
            long estimate = estimate(connection, range);
            smallest = Math.min(smallest, estimate);
            largest = Math.max(largest, estimate);
        }
        return largest <= 3 * smallest && smallest > rows / wanted / 4 ? cuts : List.of();
    }

    /** Steps through the key in order, which suits any key and any spread of values. */
    private List<List<String>> walk(Connection connection, int wanted, long rows) throws SQLException {
        long step = Math.max(1, (rows + wanted - 1) / wanted);
        String list = key.stream().map(MySqlColumn::quoted).collect(joining(", "));
        List<List<String>> cuts = new ArrayList<>();
        String after = key.get(0).quoted() + " IS NOT NULL";
        long distance = step;
        // The estimate may be far too low.
        for (int steps = 0; steps < wanted * 8; steps++) {
            RowStream found = new RowStream(
                    connection,
                    relation.select(list, List.of(after)) + " ORDER BY " + list + " LIMIT 1 OFFSET " + (distance - 1));
            List<byte @Nullable []> values = new ArrayList<>();
            while (found.next(1) > 0) {
                IntStream.range(0, key.size()).forEach(part -> values.add(found.cell(part, 0)));
            }
            if (values.isEmpty()) {
                break;
            }
            List<String> cut = cutAt(connection, values, after);
            if (cut.isEmpty()) {
                distance += step;
            } else {
                cuts.add(cut);
                after = compare(cut, 0, ">", ">");
                distance = step;
            }
        }
        return cuts;
    }

    /** The literals of a key, or none if they would not be sure to lie after the previous cut. */
    private List<String> cutAt(Connection connection, List<byte @Nullable []> values, String after)
            throws SQLException {
        List<String> cut = new ArrayList<>();
        List<String> sameKey = new ArrayList<>(List.of(after));
        for (MySqlColumn part : key) {
            byte[] value = requireNonNull(values.get(cut.size()));
            if (part.isTime() && !isRealDate(value)) {
                return List.of();
            }
            cut.add(part.literal(value));
            sameKey.add(part.quoted() + " = " + part.literal(value));
        }
        // Text that lost a character on its way here sorts elsewhere, and then ranges would overlap.
        boolean exact = key.stream().noneMatch(MySqlColumn::holdsText)
                || Sql.value(connection, relation.select("1", sameKey) + " LIMIT 1")
                        .isPresent();
        return exact ? cut : List.of();
    }

    /** MySQL 8 refuses to compare with a date such as 0000-00-00 or 2023-02-31, although a column may hold it. */
    private static boolean isRealDate(byte[] time) {
        try {
            return LocalDate.parse(new String(time, 0, "2000-01-01".length(), US_ASCII))
                            .getYear()
                    > 0;
        } catch (DateTimeParseException e) {
            return false;
        }
    }

    private List<List<String>> between(List<List<String>> cuts) {
        List<List<String>> ranges = new ArrayList<>();
        List<String> above = List.of();
        for (List<String> cut : cuts) {
            ranges.add(Sql.and(above, compare(cut, 0, "<", "<=")));
            above = List.of(compare(cut, 0, ">", ">"));
        }
        ranges.add(above);
        return ranges;
    }

    /** Spelled out column by column, since a comparison of rows does not always use the index. */
    private String compare(List<String> cut, int part, String strictly, String last) {
        String column = key.get(part).quoted();
        if (part == cut.size() - 1) {
            return column + " " + last + " " + cut.get(part);
        }
        return column + " " + strictly + " " + cut.get(part) + " OR " + column + " = " + cut.get(part) + " AND ("
                + compare(cut, part + 1, strictly, last) + ")";
    }
}
