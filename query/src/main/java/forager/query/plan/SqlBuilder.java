package forager.query.plan;

import forager.core.Lists;
import forager.query.engine.DuckDb;
import forager.query.engine.ExpressionSql;
import forager.query.function.Expr;
import forager.query.function.Expr.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One translation of a plan into SQL, for one DuckDB. It also gathers what EXPLAIN shows. */
public final class SqlBuilder {
    /** The plan of a subquery in an expression, and the columns that it gives. */
    public record Nested(Plan plan, List<Expr> columns) {}

    final DuckDb database;
    final QueryContext context;
    final boolean explaining;
    final ExpressionSql expressions;
    final Map<Scan, Long> scannedBytes = new HashMap<>();
    /** The files of each scan so far. */
    final List<List<Scan.Part>> scannedFiles = new ArrayList<>();

    final List<Join.Strategy> joins = new ArrayList<>();

    /** The steps that a LIMIT stops after their first rows. */
    final Set<Plan> previewed = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Map<Object, String> commonNames = new HashMap<>();
    private final List<String> commonTables = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final List<Runnable> preparations = new ArrayList<>();

    /** @param explaining whether to list the files of pruned partitions too, to count them */
    public SqlBuilder(DuckDb database, QueryContext context, List<Nested> subqueries, boolean explaining) {
        this.database = database;
        this.context = context;
        this.explaining = explaining;
        this.expressions = new ExpressionSql(
                database,
                id -> query(subqueries.get(id).plan(), subqueries.get(id).columns(), List.of()));
    }

    /** A whole statement. */
    public String select(Plan plan, List<? extends Expr> columns, List<SortOrder> order) {
        String query = query(plan, columns, order);
        return commonTables.isEmpty() ? query : "WITH " + String.join(", ", commonTables) + " " + query;
    }

    private String query(Plan plan, List<? extends Expr> columns, List<SortOrder> order) {
        String from = plan.from(Pushdown.of(columns).reading(SortOrder.fields(order)), this);
        return "SELECT " + expressions.list(columns) + " FROM " + from + SortOrder.sql(order);
    }

    /** Does what must be done before the SQL is run. */
    public void prepare() {
        // DuckDB picks the order of joins and their build sides from estimates. That can be turned off only for all
        // joins at once, and the written order of several can take a hundred times as long.
        if (joins.stream().allMatch(Join.Strategy::pinned)
                && (joins.size() == 1 || joins.stream().anyMatch(Join.Strategy::hinted))) {
            database.keepJoinOrder();
        }
        preparations.forEach(Runnable::run);
    }

    /** A line for each scan, join and script. */
    public List<String> notes() {
        return notes;
    }

    boolean hasCommonTable(Object key) {
        return commonNames.containsKey(key);
    }

    /** The name of a WITH query with this SQL, or of an earlier one with this key. */
    String commonTable(Object key, String sql) {
        return commonNames.computeIfAbsent(key, unknown -> {
            String name = "common_" + commonTables.size();
            commonTables.add(name + " AS (" + sql + ")");
            return name;
        });
    }

    /** How many scripts and calls so far may give another result each time. */
    int volatileParts() {
        return preparations.size() + expressions.volatileCalls();
    }

    void note(String line) {
        notes.add(line);
    }

    void before(Runnable preparation) {
        preparations.add(preparation);
    }

    String selectList(Map<Field, Expr> columns) {
        return String.join(
                ", ",
                Lists.map(
                        columns.entrySet(),
                        column -> sql(column.getValue()) + " AS "
                                + column.getKey().name()));
    }

    String sql(Expr expr) {
        return expressions.of(expr);
    }
}
