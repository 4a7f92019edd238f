package forager.query.select;

import static java.util.stream.Collectors.joining;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_INSERT;

import forager.core.ForagerException;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.query.analysis.Analysis;
import forager.query.analysis.Relation;
import forager.query.engine.Database;
import forager.query.function.Calls;
import forager.query.function.Expr;
import forager.query.function.Functions;
import forager.query.function.HiveSession;
import forager.query.function.SecondTyping;
import forager.query.function.Types;
import forager.query.parse.Ast;
import forager.query.parse.ParsedStatement;
import forager.query.plan.QueryContext;
import forager.query.plan.Rendering;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.ASTNode;

/** A typed query that is ready to run. */
public final class Query {

    private final ParsedStatement statement;
    private final ASTNode node;
    private final QueryContext context;
    private final HiveSession session;
    private final Analysis analysis;
    private final Relation relation;
    private final List<Expr> values;

    private Query(
            ParsedStatement statement,
            ASTNode node,
            QueryContext context,
            HiveSession session,
            Analysis analysis,
            Relation relation,
            List<Expr> values) {
        this.statement = statement;
        this.node = node;
        this.context = context;
        this.session = session;
        this.analysis = analysis;
        this.relation = relation;
        this.values = values;
    }

    /** Starts to load Hive's functions and DuckDB in the background, while the caller parses and opens its tables. */
    public static void warmUp() {
        inBackground(() -> HiveSession.of(name -> Optional.empty()).call(() -> Functions.isAggregate("count")));
        inBackground(Database::load);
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

    /** @param query a {@code TOK_QUERY} */
    public static Query compile(ParsedStatement statement, ASTNode query, QueryContext context) {
        ASTNode insert =
                Ast.child(query, TOK_INSERT).orElseThrow(() -> statement.error(query, "A query is needed here."));
        return compile(statement, query, insert, context);
    }

    /** Compiles the SELECT or VALUES of one of a query's {@code TOK_INSERT} nodes, whatever its destination. */
    public static Query compile(ParsedStatement statement, ASTNode query, ASTNode insert, QueryContext context) {
        HiveSession session = HiveSession.of(context::setting);
        Analysis analysis = new Analysis(statement, context);
        Relation relation = planning(session, () -> analysis.branch(query, insert));
        List<Expr> values = session.call(
                () -> relation.values().stream().map(SecondTyping::item).toList());
        return new Query(statement, query, context, session, analysis, relation, values);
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
        return IntStream.range(0, values.size())
                .mapToObj(i -> new Column(
                        relation.columns().get(i).name(),
                        Types.stored(values.get(i).type())))
                .toList();
    }

    /** The same rows as Hive prints them, where that differs from how it stores them. */
    public Query printed() {
        return relation.order().isEmpty()
                ? with(() -> values.stream()
                        .map(value -> CharPadding.printed(relation.plan(), value))
                        .toList())
                : this;
    }

    private Query with(Supplier<List<Expr>> changed) {
        return new Query(statement, node, context, session, analysis, relation, planning(session, changed));
    }

    /** The types as Hive names them, which include {@code void} and the intervals. */
    public List<String> typeNames() {
        return values.stream().map(value -> value.type().getTypeName()).toList();
    }

    /** The same rows, converted as by an INSERT into columns of these types. */
    public Query castTo(List<HiveType> types) {
        if (types.size() != values.size()) {
            throw statement.error(
                    node, "The query has " + values.size() + " columns, but " + types.size() + " are needed.");
        }
        return with(() -> IntStream.range(0, types.size())
                .mapToObj(i -> cast(i, types.get(i)))
                .toList());
    }

    private Expr cast(int column, HiveType type) {
        Expr value = values.get(column);
        try {
            return Calls.cast(value, Types.of(type));
        } catch (HiveException e) {
            throw statement.error(
                    node,
                    "Column " + (column + 1) + " of the query is " + value.type() + ", which Hive cannot convert to "
                            + type + ".");
        }
    }

    /** The query's text with each table's database written out, as a view must keep it. */
    public String viewText() {
        return statement.textOf(node, analysis.unqualifiedTables());
    }

    /** A line for each scan, with the files that it reads, and for each join, with its strategy. */
    public List<String> explain() {
        try (Database database = open()) {
            Rendering rendering = new Rendering(database, context, analysis.subqueries(), true);
            render(rendering);
            List<String> lines = new ArrayList<>(rendering.notes());
            lines.add(IntStream.range(0, values.size())
                    .mapToObj(i -> relation.columns().get(i).name() + " "
                            + values.get(i).type())
                    .collect(joining(", ", "Output: ", "")));
            return lines;
        }
    }

    /** Returns at once. The first {@link Rows#next} does the work. */
    public Rows execute() {
        Database database = open();
        return new Rows(database, Types.of(values), () -> {
            Rendering rendering = new Rendering(database, context, analysis.subqueries(), false);
            String sql = render(rendering);
            rendering.prepare();
            return sql;
        });
    }

    private Database open() {
        return new Database(session, context.memory(), context.scratch());
    }

    private String render(Rendering rendering) {
        return planning(session, () -> rendering.select(relation.plan(), values, relation.order()));
    }
}
