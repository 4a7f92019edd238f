package forager.connectors.mysql;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/**
 * The keys that one run reads again, to find changes that the cursor missed. Each slice begins where the last one
 * ended, and goes on from the first key when it reaches the last.
 *
 * @param ranges the conditions of each part
 * @param end where the next slice begins; empty for the first key
 */
record KeySlice(List<List<String>> ranges, String end) {
    static final long FEWEST_ROWS = 10_000;

    private static final KeySlice ALL = new KeySlice(List.of(List.of()), "");

    /** The optimizer's estimate of a table's rows is often too low. */
    private static final double MARGIN = 1.5;

    private static final long HASHES = 1 << 16;
    private static final String HASH = "#";

    /**
     * @param key names a row, for a relation that has no index to step through
     * @param share the part of all rows to cover
     */
    static KeySlice after(String start, Connection connection, Relation relation, List<MySqlColumn> key, double share)
            throws SQLException {
        KeyOrder order = KeyOrder.of(relation, relation.key());
        if (order.columns().isEmpty()) {
            long all = Sql.number(connection, relation.select("COUNT(*)", List.of()));
            return byHash(start, key, Math.max(share, (double) FEWEST_ROWS / Math.max(1, all)));
        }
        long estimate = new SplitPlanner(relation, null).estimate(connection, List.of());
        long rows = Math.max(FEWEST_ROWS, (long) (estimate * share * MARGIN));
        return share >= 1 ? ALL : inOrder(start, connection, order, rows);
    }

    private static KeySlice inOrder(String start, Connection connection, KeyOrder order, long rows)
            throws SQLException {
        List<String> rest = start.isEmpty() || start.startsWith(HASH)
                ? List.of()
                : List.of(order.above(order.cutAt(Stream.of(start.split(",", -1))
                        .map(HexFormat.of()::parseHex)
                        .toList())));
        List<byte[]> end = order.step(connection, rest, rows);
        if (!end.isEmpty()) {
            return new KeySlice(List.of(Sql.and(rest, order.upTo(order.cutAt(end)))), spelled(end));
        }
        long left = rows - Sql.number(connection, order.relation().select("COUNT(*)", rest));
        List<String> passed = rest.stream().map(range -> "NOT (" + range + ")").toList();
        end = rest.isEmpty() ? List.of() : order.step(connection, passed, Math.max(1, left));
        return end.isEmpty() ? ALL : new KeySlice(List.of(rest, List.of(order.upTo(order.cutAt(end)))), spelled(end));
    }

    private static String spelled(List<byte[]> cells) {
        return cells.stream().map(HexFormat.of()::formatHex).collect(joining(","));
    }

    /** The server reads every row to find these, and sends only the slice. */
    private static KeySlice byHash(String start, List<MySqlColumn> key, double share) {
        long first = start.startsWith(HASH) ? Long.parseLong(start.substring(HASH.length())) : 0;
        long count = (long) Math.ceil(HASHES * share);
        String range =
                "(" + OpenTransactions.checksum(key) + " + " + (HASHES - first) + ") % " + HASHES + " < " + count;
        return count >= HASHES ? ALL : new KeySlice(List.of(List.of(range)), HASH + (first + count) % HASHES);
    }
}
