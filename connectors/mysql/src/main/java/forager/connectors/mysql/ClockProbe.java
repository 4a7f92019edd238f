package forager.connectors.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.jdbc.result.ResultSetMetaData;
import com.mysql.cj.result.Field;
import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.Statements;
import forager.core.Lists;
import forager.core.SqlFailure;
import forager.core.source.ClockColumns;
import forager.core.source.Increment;
import forager.core.type.Column;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that depend on the clock. It reads a few rows of one snapshot twice, with the session's clock set
 * to two different times, and so needs to understand none of the SQL.
 */
final class ClockProbe {
    private static final int ROWS = 100;

    /** The largest step changes every part of a date. A smaller one serves where `where` then finds other rows. */
    private static final List<Long> SECONDS_AHEAD = List.of(400 * 86_400L + 3661, 86_400L + 3661, 1L);

    /** For a query that picks rows by the day: at least one of the first two stays within today. */
    private static final List<Long> SECONDS_WITHIN_DAY = List.of(3661L, -3661L, 1L);

    /** The last second before this minute, hour, day and month. */
    private static final String TURNS = Stream.of("%Y-%m-%d %H:%i:00", "%Y-%m-%d %H:00:00", "%Y-%m-%d", "%Y-%m-01")
            .map(start -> "FLOOR(UNIX_TIMESTAMP(DATE_FORMAT(NOW(), '" + start + "'))) - 1")
            .collect(joining(", ", "SELECT ", ""));

    /** The start of 1980, for which no table holds a daily copy of its rows. */
    private static final long LONG_AGO = 315_532_800;

    /** The protocol's flag for a column that is part of an index. Plain views pass it on, and no computed column has it. */
    private static final int PART_KEY = 0x4000;

    private static final Pattern CLOCK_FUNCTION =
            Pattern.compile("(?i)\\b(now|sysdate|cur(date|time|rent_)|localtime|utc_|unix_timestamp|uuid|rand)");

    /** The start of a call of SYSDATE() as group 1, or else a text, name or comment, which holds no call. */
    private static final Pattern SYSDATE = Pattern.compile("(?is)(?<![\\w$.])(sysdate\\s*\\()"
            + "|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|`[^`]*+`|(?:--\\s|#)[^\\n]*+|/\\*(?!M?!).*?\\*/");

    private final JdbcRelation relation;
    private final List<JdbcColumn> columns;
    private final List<String> names;
    private final List<Integer> anchor;
    private final @Nullable Integer cursor;

    /** The newest rows are the ones that are read again, and they alone may use the clock, as the age of an open order does. */
    private final List<String> orders;

    /** @param relation read in place of {@code stated}. A column with no alias may have another name in it. */
    private ClockProbe(JdbcRelation stated, JdbcRelation relation, List<String> anchor, @Nullable Increment increment) {
        this.relation = relation;
        columns = relation.columns();
        names = Column.names(stated.hiveColumns());
        Function<String, Integer> position = name -> stated.columns().indexOf(stated.column(name));
        this.anchor = Lists.map(anchor, position::apply);
        cursor = increment == null ? null : position.apply(increment.cursor());
        orders = cursor == null ? List.of("") : List.of("", newestFirst(cursor));
    }

    private String newestFirst(int column) {
        return " ORDER BY " + columns.get(column).quoted() + " DESC";
    }

    /** Whether a query's own text calls a function that may give another value each time. */
    static boolean mentionsClock(String query) {
        return CLOCK_FUNCTION.matcher(query).find();
    }

    /** @param anchor the columns by which a row of one sample is found in the other */
    static ClockColumns of(
            MySqlServer server, JdbcRelation relation, List<String> anchor, @Nullable Increment increment) {
        try {
            // It changes the session, which must therefore be no snapshot's.
            Connection connection = server.borrow();
            try {
                return new ClockProbe(relation, withoutSysdate(server, connection, relation), anchor, increment)
                        .probe(connection);
            } finally {
                server.retire(connection);
            }
        } catch (SQLException e) {
            throw server.explain("read " + relation.name(), e);
        }
    }

    /** SYSDATE() takes no notice of the session's clock, so the probe calls NOW() in its place. */
    private static JdbcRelation withoutSysdate(MySqlServer server, Connection connection, JdbcRelation relation)
            throws SQLException {
        // The space keeps the name of a column with no alias apart from that of a `now()` beside it.
        String sql = SYSDATE.matcher(relation.sql()).replaceAll(match -> match.group(1) == null ? "$0" : "NOW( ");
        try {
            return sql.equals(relation.sql()) ? relation : TableLookup.derived(server, connection, sql);
        } catch (SQLException e) {
            // The query may refer to such a column by its expression, which must then stay.
            if (SqlFailure.of(e).isAboutStatement()) {
                return relation;
            }
            throw e;
        }
    }

    private ClockColumns probe(Connection connection) throws SQLException {
        Statements.execute(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT");
        long now = Statements.number(connection, "SELECT UNIX_TIMESTAMP()");
        relation.dialect().freezeClock(connection, Long.toString(now));
        ClockSample first = sample(connection, orders);
        Set<String> varying = new HashSet<>();
        Set<String> stamps = new HashSet<>();
        boolean farthestServed = false;
        Deque<Long> steps = new ArrayDeque<>(first.rows().isEmpty() ? List.of() : SECONDS_AHEAD);
        while (!steps.isEmpty()) {
            long ahead = steps.remove();
            ClockSample later = laterSampleAt(connection, now + ahead);
            List<Integer> moved = IntStream.range(0, columns.size())
                    .filter(column -> later.showsOtherClockThan(first, column))
                    .boxed()
                    .toList();
            // Rows with one anchor may still be other rows, which a clock in `where` has let in.
            Set<List<Integer>> changes = changes(first, later);
            if (!changes.stream().allMatch(changed -> stayApartWithout(changed, first))
                    && rowsAt(connection, now) != rowsAt(connection, now + ahead)) {
                changes.removeIf(changed -> !stayApartWithout(changed, first));
            }
            if (!moved.isEmpty() && isAnyIndexed(connection, moved)) {
                if (!SECONDS_WITHIN_DAY.contains(ahead)) {
                    steps = new ArrayDeque<>(SECONDS_WITHIN_DAY);
                }
                continue;
            }
            if (!moved.isEmpty() && changes.isEmpty() && isPickedByClock(connection, later, moved, now)) {
                continue;
            }
            stamps.addAll(Lists.map(moved, this::nameOf));
            changes.forEach(changed -> varying.addAll(Lists.map(changed, this::nameOf)));
            if (!changes.isEmpty() || !stamps.isEmpty()) {
                farthestServed = ahead == SECONDS_AHEAD.get(0);
                break;
            }
        }
        varying.addAll(stamps);
        ClockColumns found = new ClockColumns(varying, stamps);
        return cursor == null || farthestServed ? found : found.and(lookBack(connection, first, cursor, now, varying));
    }

    /**
     * A query that keeps only recent rows has none tomorrow, so a date in it is seen to change only by going back. An
     * earlier row must be there now, with today's date and the same in all else, since `where day = curdate()` also gives
     * another day.
     */
    private ClockColumns lookBack(Connection connection, ClockSample present, int cursor, long now, Set<String> varying)
            throws SQLException {
        List<Integer> steady = IntStream.range(0, columns.size())
                .filter(column -> !varying.contains(nameOf(column)))
                .boxed()
                .toList();
        List<Integer> open = steady.stream()
                .filter(column -> column != cursor && present.clockShown(column).isPresent())
                .collect(Collectors.toCollection(ArrayList::new));
        if (open.isEmpty()) {
            return ClockColumns.NONE;
        }
        Set<String> stamps = new HashSet<>();
        relation.dialect().freezeClock(connection, Long.toString(now));
        for (long turn : Statements.firstRow(connection, TURNS, ResultSet::getLong)) {
            if (open.isEmpty() || !relation.dialect().freezeClock(connection, Long.toString(turn))) {
                break;
            }
            ClockSample past = sample(connection, List.of(newestFirst(cursor)));
            // A stamp is the same in all rows.
            open.removeIf(column -> past.clockShown(column).isEmpty());
            List<Integer> moved = open.stream()
                    .filter(column -> past.showsOtherClockThan(present, column))
                    .toList();
            open.removeAll(moved);
            if (!moved.isEmpty()) {
                List<String> restamped = Lists.generate(columns.size(), column -> {
                    boolean isStamp = moved.contains(column) || stamps.contains(nameOf(column));
                    return (isStamp ? present : past).rows().get(0).get(column);
                });
                if (isThereAt(connection, now, restamped, steady) && showClockLongAgo(connection, moved)) {
                    stamps.addAll(Lists.map(moved, this::nameOf));
                }
            }
        }
        return new ClockColumns(stamps, stamps);
    }

    /** A table of daily copies may hold tomorrow's rows already. Then `day` follows the clock after `where day = curdate()`. */
    private boolean isAnyIndexed(Connection connection, List<Integer> suspects) throws SQLException {
        try (Statement statement = Statements.verbatim(connection);
                ResultSet empty = statement.executeQuery(relation.select("*", List.of()) + " LIMIT 0")) {
            Field[] fields = empty.getMetaData().unwrap(ResultSetMetaData.class).getFields();
            return suspects.stream().anyMatch(column -> (fields[column].getFlags() & PART_KEY) != 0);
        }
    }

    /** Such a table may hold the same row for yesterday and today, but only a stamp shows any date at all. */
    private boolean showClockLongAgo(Connection connection, List<Integer> suspects) throws SQLException {
        relation.dialect().freezeClock(connection, Long.toString(LONG_AGO));
        for (int column : suspects) {
            if (!showsLongAgo(withNoRow(connection, column), 0)
                    && !showsLongAgo(rows(connection, List.of("")), column)) {
                return false;
            }
        }
        return true;
    }

    private static boolean showsLongAgo(List<List<String>> rows, int column) {
        return new ClockSample(List.of(LONG_AGO), rows).clockShown(column).isPresent();
    }

    /** Beside a count of no rows, the server still computes a column that needs none, unless the query groups or the like. */
    private List<List<String>> withNoRow(Connection connection, int column) throws SQLException {
        try {
            return cells(connection, relation.select(startOf(columns.get(column)) + ", COUNT(*)", List.of("FALSE")));
        } catch (SQLException e) {
            if (connection.isClosed()) {
                throw e;
            }
            // ONLY_FULL_GROUP_BY refuses any other column, and a stored function may refuse to be called with NULL.
            return List.of();
        }
    }

    /** For each anchor that has as many rows in both samples: the columns in which these differ, which may be none. */
    private Set<List<Integer>> changes(ClockSample first, ClockSample later) {
        Map<List<String>, List<List<String>>> after = byAnchor(later);
        Set<List<Integer>> changes = new HashSet<>();
        byAnchor(first).forEach((key, rows) -> {
            List<List<String>> others = after.getOrDefault(key, List.of());
            if (others.size() == rows.size()) {
                changes.add(IntStream.range(0, columns.size())
                        .filter(column -> !ClockSample.cells(rows, column).equals(ClockSample.cells(others, column)))
                        .boxed()
                        .toList());
            }
        });
        return changes;
    }

    /** Whether the other columns are enough to tell the sample's rows from each other. */
    private static boolean stayApartWithout(List<Integer> changed, ClockSample sample) {
        Set<List<String>> rests = new HashSet<>();
        return sample.rows().stream()
                .distinct()
                .map(row -> Lists.generate(row.size(), column -> changed.contains(column) ? "" : row.get(column)))
                .allMatch(rests::add);
    }

    /** Whether the later sample's first row is not there yet at this second. After `where day = curdate()`, `day` only looks like a stamp. */
    private boolean isPickedByClock(Connection connection, ClockSample later, List<Integer> moved, long second)
            throws SQLException {
        return anchor.stream().noneMatch(moved::contains)
                && !isThereAt(connection, second, later.rows().get(0), anchor);
    }

    private boolean isThereAt(Connection connection, long second, List<String> row, List<Integer> compared)
            throws SQLException {
        List<String> same = Lists.map(compared, column -> {
            String cell = row.get(column);
            return startOf(columns.get(column))
                    + (cell.isEmpty()
                            ? " IS NULL"
                            : " = X'"
                                    + HexFormat.of().formatHex(cell.substring(1).getBytes(ISO_8859_1)) + "'");
        });
        relation.dialect().freezeClock(connection, Long.toString(second));
        return relation.count(connection, same) > 0;
    }

    private static String startOf(JdbcColumn column) {
        return "LEFT(CAST(" + column.quoted() + " AS BINARY), 256)";
    }

    private long rowsAt(Connection connection, long second) throws SQLException {
        relation.dialect().freezeClock(connection, Long.toString(second));
        return relation.count(connection, List.of());
    }

    private String nameOf(int column) {
        return names.get(column);
    }

    /** For a SYSDATE() that is left, as one in a view or function is, real time has to pass. */
    private ClockSample laterSampleAt(Connection connection, long second) throws SQLException {
        boolean frozen = relation.dialect().freezeClock(connection, Long.toString(second));
        if (frozen && !relation.sql().toLowerCase(Locale.ROOT).contains("sysdate")) {
            String began = realTime(connection);
            ClockSample sample = sample(connection, orders);
            ClockSample.Range meanwhile = new ClockSample.Range(began, realTime(connection));
            if (sample.rows().stream()
                    .limit(1)
                    .flatMap(List::stream)
                    .map(cell -> cell.replaceAll("\\D", ""))
                    .noneMatch(digits -> digits.length() >= began.length() && meanwhile.holds(digits))) {
                return sample;
            }
        }
        Statements.execute(connection, "DO SLEEP(1)");
        return sample(connection, orders);
    }

    private static String realTime(Connection connection) throws SQLException {
        return Statements.value(connection, "SELECT DATE_FORMAT(SYSDATE(), '%Y%m%d%H%i%s')")
                .orElseThrow();
    }

    private ClockSample sample(Connection connection, List<String> orders) throws SQLException {
        List<Long> clocks = Statements.firstRow(
                connection, "SELECT UNIX_TIMESTAMP(), UNIX_TIMESTAMP(SYSDATE())", ResultSet::getLong);
        return new ClockSample(clocks, rows(connection, orders));
    }

    private List<List<String>> rows(Connection connection, List<String> orders) throws SQLException {
        String list = columns.stream().map(ClockProbe::startOf).collect(joining(", "));
        List<List<String>> rows = new ArrayList<>();
        for (String order : orders) {
            rows.addAll(cells(connection, relation.select(list, List.of()) + order + " LIMIT " + ROWS));
        }
        return rows;
    }

    private static List<List<String>> cells(Connection connection, String sql) throws SQLException {
        return Statements.rows(connection, sql, (row, column) -> {
            byte[] cell = row.getBytes(column);
            return cell == null ? "" : "=" + new String(cell, ISO_8859_1);
        });
    }

    private Map<List<String>, List<List<String>>> byAnchor(ClockSample sample) {
        return sample.rows().stream()
                .collect(Collectors.groupingBy(
                        row -> anchor.stream().map(row::get).toList(), HashMap::new, Collectors.toList()));
    }
}
