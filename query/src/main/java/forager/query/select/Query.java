package forager.query.select;

import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_INSERT;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.query.analysis.Analysis;
import forager.query.analysis.Unsupported;
import forager.query.engine.BatchSource;
import forager.query.engine.DuckDb;
import forager.query.engine.ResultReader;
import forager.query.function.Calls;
import forager.query.function.Expr;
import forager.query.function.Functions;
import forager.query.function.HiveSession;
import forager.query.function.SecondTyping;
import forager.query.function.Types;
import forager.query.parse.Ast;
import forager.query.parse.ParsedStatement;
import forager.query.plan.NamedPlan;
import forager.query.plan.PlanFacts;
import forager.query.plan.QueryContext;
import forager.query.plan.RowWisePlan;
import forager.query.plan.Scan;
import forager.query.plan.SqlBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.ASTNode;

/** A typed query that is ready to run. */
public final class Query {

    private final ASTNode node;
    private final HiveSession session;
    private final Analysis analysis;
    private final NamedPlan relation;
    private final List<Expr> values;

    /** The types of the columns that give points in time in UTC, by position. */
    private final Map<Integer, HiveType> instants;

    private Query(
            ASTNode node,
            HiveSession session,
            Analysis analysis,
            NamedPlan relation,
            List<Expr> values,
            Map<Integer, HiveType> instants) {
        this.instants = instants;
        this.node = node;
        this.session = session;
        this.analysis = analysis;
        this.relation = relation;
        this.values = values;
    }

    /** Starts to load Hive's functions and DuckDB in the background, while the caller parses and opens its tables. */
    public static void warmUp() {
        warmUpFunctions();
        inBackground(DuckDb::load);
    }

    /** The same without DuckDB. */
    public static void warmUpFunctions() {
        inBackground(() -> HiveSession.of(name -> Optional.empty()).call(() -> Functions.isAggregate("count")));
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "query-warm-up");
        thread.setDaemon(true);
        // The query that needs what failed will report it.
        thread.setUncaughtExceptionHandler((failed, cause) -> {});
        thread.start();
    }

    public static List<String> functionNames() {
        return Functions.names();
    }

    /** Hive's help for a function: a summary line, and then any details. */
    public static List<String> describeFunction(String name) {
        return Functions.describe(name.toLowerCase(Locale.ROOT));
    }

    /** @param query a {@code TOK_QUERY} of a statement that has passed {@link Unsupported#refuseIn} */
    public static Query compile(ParsedStatement statement, ASTNode query, QueryContext context) {
        ASTNode insert =
                Ast.child(query, TOK_INSERT).orElseThrow(() -> statement.error(query, "A query is needed here."));
        return compile(statement, query, insert, context);
    }

    /** Compiles the SELECT or VALUES of one of a query's {@code TOK_INSERT} nodes, whatever its destination. */
    public static Query compile(ParsedStatement statement, ASTNode query, ASTNode insert, QueryContext context) {
        HiveSession session = HiveSession.of(context::setting);
        Analysis analysis = new Analysis(statement, context);
        NamedPlan relation = planning(session, () -> analysis.branch(query, insert));
        List<Expr> values = session.call(() -> Lists.map(relation.values(), SecondTyping::item));
        return new Query(query, session, analysis, relation, values, Map.of());
    }

    private static <T> T planning(HiveSession session, Supplier<T> work) {
        try {
            return session.call(work);
        } catch (StackOverflowError e) {
            throw ParsedStatement.tooDeep();
        } catch (OutOfMemoryError e) {
            throw ForagerException.failed("The query's constants need more memory than Java has.");
        }
    }

    /** The columns of the batches. One that is always NULL, or an interval, is a string. */
    public List<Column> columns() {
        return Lists.generate(
                values.size(),
                i -> new Column(
                        name(i),
                        instants.getOrDefault(i, Types.stored(values.get(i).type()))));
    }

    private String name(int column) {
        return relation.columns().get(column).name();
    }

    /** The same rows as Hive prints them, where that differs from how it stores them. */
    public Query printed() {
        return relation.order().isEmpty()
                ? with(() -> Lists.map(values, value -> CharPadding.printed(relation.plan(), value)))
                : this;
    }

    private Query with(Supplier<List<Expr>> changed) {
        return new Query(node, session, analysis, relation, planning(session, changed), instants);
    }

    /** The same rows, in which each column that only passes on stored points in time has their type, and is in UTC. */
    public Query keepingInstants() {
        return keepingInstants((column, type) -> true);
    }

    private Query keepingInstants(BiPredicate<Integer, HiveType> wanted) {
        List<Expr> changed = new ArrayList<>(values);
        Map<Integer, HiveType> types = new HashMap<>(instants);
        for (int i = 0; i < values.size(); i++) {
            Scan.Instants stored =
                    PlanFacts.instants(relation.plan(), values.get(i)).orElse(null);
            if (stored != null && wanted.test(i, stored.type())) {
                changed.set(i, stored.field());
                types.put(i, stored.type());
            }
        }
        return new Query(node, session, analysis, relation, changed, types);
    }

    /** The types as Hive names them, which include {@code void} and the intervals. */
    public List<String> typeNames() {
        return Lists.map(values, value -> value.type().getTypeName());
    }

    /** The same rows, converted as by an INSERT into columns of these types. A point in time is in UTC only if {@link #columns} has that type. */
    public Query castTo(List<HiveType> types) {
        if (types.size() != values.size()) {
            throw analysis.error(
                    node, "The query has " + values.size() + " columns, but " + types.size() + " are needed.");
        }
        return with(() -> Lists.generate(types.size(), i -> cast(i, types.get(i))))
                .keepingInstants((column, type) -> type.equals(types.get(column)));
    }

    private Expr cast(int column, HiveType type) {
        Expr value = values.get(column);
        try {
            return Calls.cast(value, Types.of(type));
        } catch (HiveException e) {
            throw analysis.error(
                    node,
                    "Column " + (column + 1) + " of the query is " + value.type() + ", which Hive cannot convert to "
                            + type + ".");
        }
    }

    /** The query's text with each table's database written out, as a view must keep it. */
    public String viewText() {
        return analysis.qualifiedText(node);
    }

    /** A line for each scan, with the files that it reads, and for each join, with its strategy. */
    public List<String> explain() {
        try (DuckDb database = open()) {
            SqlBuilder builder = new SqlBuilder(database, analysis.context(), analysis.subqueries(), true);
            render(builder);
            List<String> lines = new ArrayList<>(builder.notes());
            lines.add("Output: "
                    + String.join(
                            ", ",
                            Lists.generate(
                                    values.size(),
                                    i -> name(i) + " " + values.get(i).type())));
            return lines;
        }
    }

    /** Returns at once. The first {@link ResultCursor#next} does the work. */
    public ResultCursor execute() {
        return new ResultCursor(
                this::open,
                analysis.userCalls(),
                database -> streamed(database).orElseGet(() -> {
                    SqlBuilder builder = new SqlBuilder(database, analysis.context(), analysis.subqueries(), false);
                    String sql = render(builder);
                    builder.prepare();
                    return new ResultReader(database, sql, Types.of(values));
                }));
    }

    private Optional<BatchSource> streamed(DuckDb database) {
        if (!relation.order().isEmpty() || analysis.userCalls().isSequential()) {
            return Optional.empty();
        }
        QueryContext context = analysis.context();
        return planning(
                session,
                () -> RowWisePlan.of(relation.plan(), values)
                        .flatMap(plan -> plan.start(
                                new SqlBuilder(database, context, List.of(), false),
                                memory -> new DuckDb(session, memory, context.scratch(), 1))));
    }

    private DuckDb open() {
        return new DuckDb(
                session,
                analysis.context().memory(),
                analysis.context().scratch(),
                analysis.userCalls().isSequential() ? 1 : Runtime.getRuntime().availableProcessors());
    }

    private String render(SqlBuilder builder) {
        return planning(session, () -> builder.select(relation.plan(), values, relation.order()));
    }
}
