package forager.connectors.postgres;

import static java.util.stream.Collectors.joining;

import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.Statements;
import forager.connectors.postgres.catalog.PostgresSql;
import forager.core.source.ClockColumns;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds the columns of a view or query that depend on the clock. PostgreSQL's clock cannot be set, but its plan shows the
 * expression of each column, with all views unfolded.
 */
final class ClockExpressions {
    private static final int SAMPLE = 100;

    private static final String FUNCTIONS = """
            SELECT pg_get_functiondef(pg_proc.oid) FROM pg_proc JOIN pg_language ON pg_language.oid = prolang
            WHERE lanname NOT IN ('internal', 'c') AND pronamespace <> 'pg_catalog'::regnamespace AND proname =""";

    /** All rows have one value, which holds a year or begins as seconds since 1970 do, give or take two days. */
    private static final String ONE_RECENT_VALUE = """
            min(%1$s::text) = max(%1$s::text) AND min(%1$s::text) ~ (
                SELECT string_agg(to_char(near, 'YYYY') || '|^' || left(extract(epoch FROM near)::text, 4), '|')
                FROM unnest(ARRAY[now() - interval '2 days', now() + interval '2 days']) AS near)""";

    /** The plan does not show their expressions. */
    private static final Set<String> SILENT_STEPS = Set.of("Values Scan", "Foreign Scan");

    /** Those that may be called in a text, and need not always give the same value. */
    private static final String USERS_FUNCTIONS = """
            SELECT FROM pg_proc WHERE pronamespace <> 'pg_catalog'::regnamespace AND provolatile <> 'i'
            AND strpos(%s, quote_ident(proname) || '(') > 0 LIMIT 1""";

    private record Traced(ClockColumns shown, boolean mayHideMore) {}

    private ClockExpressions() {}

    /** @param anchor the columns by which a row is known */
    static ClockColumns find(JdbcRelation relation, List<String> anchor) {
        Traced traced = relation.server().with("read " + relation.name(), connection -> trace(connection, relation));
        return traced.mayHideMore()
                ? traced.shown().and(TwoReadings.compare(relation, anchor, SAMPLE))
                : traced.shown();
    }

    private static Traced trace(Connection connection, JdbcRelation relation) throws SQLException {
        List<JdbcColumn> columns = relation.columns();
        PlanNode plan = PlanNode.of(connection, relation.select(listOf(columns), List.of()));
        ClockTracer tracer = new ClockTracer(relation.sql(), plan, name -> definitions(connection, relation, name));
        List<List<String>> branches = plan.outputs();
        Set<String> varying = new HashSet<>();
        Set<String> stamps = new HashSet<>();
        List<JdbcColumn> possible = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            int index = i;
            String name = columns.get(i).column().name();
            switch (tracer.ofEither(branches.stream()
                    .flatMap(branch -> branch.stream().skip(index).limit(1))
                    .toList())) {
                case STAMP -> stamps.add(name);
                case VARYING -> varying.add(name);
                case POSSIBLE -> possible.add(columns.get(i));
                case NONE -> {}
            }
        }
        // No stored time has the very microsecond of now(). This also finds a clock in a function that has no source.
        List<JdbcColumn> times = columns.stream()
                .filter(column -> column.isTime() && column.family() != JdbcColumn.Family.DATE)
                .toList();
        stamps.addAll(passing(
                connection,
                relation,
                times,
                "bool_and(extract(microseconds FROM %s) = extract(microseconds FROM now()))"));
        varying.addAll(passing(connection, relation, possible, ONE_RECENT_VALUE));
        varying.addAll(stamps);
        return new Traced(new ClockColumns(varying, stamps), mayHideClock(connection, relation, plan));
    }

    /** A reading may cost as much as the whole query, so one that has nothing to do with the clock is spared two more. */
    private static boolean mayHideClock(Connection connection, JdbcRelation relation, PlanNode plan)
            throws SQLException {
        String text = relation.sql() + " " + plan.element().getTextContent();
        return ClockTracer.mentionsClock(text)
                || plan.all().anyMatch(step -> SILENT_STEPS.contains(step.get("Node-Type")))
                || Statements.hasRows(connection, USERS_FUNCTIONS.formatted(PostgresSql.text(text)));
    }

    private static List<String> definitions(Connection connection, JdbcRelation relation, String function) {
        try {
            return Statements.query(connection, FUNCTIONS + PostgresSql.text(function), row -> row.getString(1));
        } catch (SQLException e) {
            throw relation.server().explain("read " + relation.name(), e);
        }
    }

    /** The names of the columns whose first rows pass a test, which is an aggregate with {@code %s} for the column. */
    private static List<String> passing(
            Connection connection, JdbcRelation relation, List<JdbcColumn> columns, String test) throws SQLException {
        if (columns.isEmpty()) {
            return List.of();
        }
        String tests =
                columns.stream().map(column -> test.formatted(column.quoted())).collect(joining(", "));
        String sample = relation.select(listOf(columns), List.of()) + " LIMIT " + SAMPLE;
        List<Boolean> passed = Statements.firstRow(
                connection, "SELECT " + tests + " FROM (" + sample + ") AS sample", ResultSet::getBoolean);
        return IntStream.range(0, columns.size())
                .filter(passed::get)
                .mapToObj(i -> columns.get(i).column().name())
                .toList();
    }

    private static String listOf(List<JdbcColumn> columns) {
        return columns.stream().map(JdbcColumn::quoted).collect(joining(", "));
    }
}
