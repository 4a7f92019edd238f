package forager.query.analysis;

import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_CTE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_DIR;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_INSERT;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_QUERY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TMP_FILE;

import forager.core.ForagerException;
import forager.core.table.TableName;
import forager.query.function.Evaluator;
import forager.query.function.Expr;
import forager.query.function.Expr.Field;
import forager.query.function.Functions;
import forager.query.function.UserCalls;
import forager.query.function.UserFunction;
import forager.query.parse.Ast;
import forager.query.parse.ParsedStatement;
import forager.query.plan.CommonPlan;
import forager.query.plan.NamedPlan;
import forager.query.plan.Plan;
import forager.query.plan.QueryContext;
import forager.query.plan.SqlBuilder;
import forager.query.plan.Steps;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.jspecify.annotations.Nullable;

/** Analyses one query. Each view or WITH query in it gets an instance with its own text, database and WITH names. */
public record Analysis(
        Analysis.Shared shared,
        QueryContext context,
        ParsedStatement statement,
        String database,
        Map<String, Analysis.CommonTable> commonTables,
        Set<TableName> openViews) {
    /** Views and WITH queries are analysed at each use, so a few lines can stand for any number of columns. */
    private static final int MAX_COLUMNS = 500_000;

    private static final int MAX_BLOCKS = 10_000;

    static final class Shared {
        final List<SqlBuilder.Nested> subqueries = new ArrayList<>();
        final Map<ASTNode, String> unqualifiedNames = new HashMap<>();
        final UserCalls userCalls = new UserCalls();

        @Nullable
        Instant started;

        int fields;
        int blocks;
    }

    /** @param definedIn the analysis at its definition, which knows only the WITH queries before it */
    record CommonTable(ASTNode node, Analysis definedIn, CommonPlan.Definition definition) {}

    public Analysis(ParsedStatement statement, QueryContext context) {
        this(new Shared(), context, statement, context.database(), Map.of(), Set.of());
    }

    /** Analyses one {@code TOK_INSERT} of a {@code TOK_QUERY}. */
    public NamedPlan branch(ASTNode query, ASTNode insert) {
        if (!context.flag("hive.default.nulls.last", true)) {
            throw ForagerException.invalid(
                    "Forager does not support hive.default.nulls.last=false. Write NULLS FIRST in the ORDER BY.");
        }
        return new SelectBlock(withCommonTables(query), query, insert, null).analyse();
    }

    public List<SqlBuilder.Nested> subqueries() {
        return shared.subqueries;
    }

    /** The query's text, with the current database written before each table and permanent function that names none. */
    public String qualifiedText(ASTNode query) {
        return statement.textOf(query, shared.unqualifiedNames);
    }

    /** Analyses a query or a set operation. */
    NamedPlan query(ASTNode node, Scope.@Nullable Outer outer) {
        if (++shared.blocks > MAX_BLOCKS) {
            throw error(
                    node,
                    "With its views and WITH queries written out, the query has over " + MAX_BLOCKS + " SELECTs.");
        }
        if (node.getType() != TOK_QUERY) {
            return SetOperations.analyse(this, node, outer);
        }
        List<ASTNode> inserts = Ast.childrenOfType(node, TOK_INSERT);
        ASTNode destination = Ast.at(Ast.at(inserts.get(0), 0), 0);
        if (inserts.size() > 1
                || destination.getType() != TOK_DIR
                || Ast.child(destination, TOK_TMP_FILE).isEmpty()) {
            throw error(node, "A subquery cannot insert.");
        }
        return new SelectBlock(withCommonTables(node), node, inserts.get(0), outer).analyse();
    }

    private Analysis withCommonTables(ASTNode query) {
        Analysis current = this;
        Set<String> names = new HashSet<>();
        for (ASTNode node : Ast.child(query, TOK_CTE).map(Ast::children).orElse(List.of())) {
            String name = Ast.name(node, 1);
            if (!names.add(name)) {
                throw error(Ast.at(node, 1), "WITH defines `" + name + "` twice.");
            }
            Map<String, CommonTable> more = new HashMap<>(current.commonTables);
            more.put(name, new CommonTable(node, current, new CommonPlan.Definition(name)));
            current = new Analysis(shared, context, statement, database, more, openViews);
        }
        return current;
    }

    Analysis inView(TableName view, ParsedStatement text) {
        Set<TableName> open = new HashSet<>(openViews);
        open.add(view);
        return new Analysis(shared, context, text, view.database(), Map.of(), open);
    }

    void noteTable(ASTNode name) {
        if (name.getChildCount() == 1 && openViews.isEmpty()) {
            shared.unqualifiedNames.put(Ast.at(name, 0), "`" + database + "`.");
        }
    }

    public UserCalls userCalls() {
        return shared.userCalls;
    }

    /**
     * The rows for the calls under a node. A function that numbers or compares rows counts on the SORT BY of a subquery, and seldom
     * declares that it has state.
     */
    Plan inOrderForUserFunctions(NamedPlan rows, ASTNode calls) {
        if (rows.order().isEmpty()
                || Ast.tree(calls).stream()
                        .flatMap(node -> userFunction(node).stream())
                        .allMatch(UserFunction::isAggregate)) {
            return rows.plan();
        }
        userCalls().makeSequential();
        // DuckDB moves no filter below a LIMIT.
        return new Steps.Limit(rows.plan(), rows.order(), 0, 1L << 60);
    }

    /** Empty for any node but a call of a user's function. Refuses a name that is no function at all. */
    Optional<UserFunction> userFunction(ASTNode node) {
        ASTNode head = Ast.calledName(node).orElse(null);
        if (head == null) {
            return Optional.empty();
        }
        String name = Ast.name(head);
        Optional<UserFunction> found;
        try {
            found = context.function(name, database);
        } catch (ForagerException e) {
            throw e.kind() == ForagerException.Kind.INVALID ? error(head, e.getMessage()) : e;
        }
        if (found.isEmpty()) {
            Functions.whyMissing(name).ifPresent(reason -> {
                throw error(head, reason);
            });
        } else if (!found.get().name().equals(name) && openViews.isEmpty()) {
            // A permanent function's own name has its database in it.
            shared.unqualifiedNames.put(head, "`" + database + "`.");
        }
        return found;
    }

    boolean callsAggregate(ASTNode node) {
        return Ast.isCall(node)
                && userFunction(node)
                        .map(UserFunction::isAggregate)
                        .orElseGet(() -> Functions.isAggregate(Ast.name(node, 0)));
    }

    boolean callsTableFunction(ASTNode node) {
        return node.getType() == HiveParser.TOK_FUNCTION
                && userFunction(node)
                        .map(UserFunction::isTableFunction)
                        .orElseGet(() -> Functions.isTableFunction(Ast.name(node, 0)));
    }

    Field field(TypeInfo type) {
        return field(type, type);
    }

    Field field(TypeInfo type, TypeInfo secondType) {
        if (shared.fields == MAX_COLUMNS) {
            throw ForagerException.invalid(
                    "The query's tables and subqueries have over " + MAX_COLUMNS + " columns in all.");
        }
        return new Field(shared.fields++, type, secondType);
    }

    int addSubquery(Plan plan, List<Expr> columns) {
        shared.subqueries.add(new SqlBuilder.Nested(plan, columns));
        return shared.subqueries.size() - 1;
    }

    Instant started() {
        if (shared.started == null) {
            shared.started = context.now().truncatedTo(ChronoUnit.MILLIS);
        }
        return shared.started;
    }

    public ForagerException error(ASTNode node, String message) {
        return statement.error(node, message);
    }

    ForagerException unsupported(ASTNode node, String feature) {
        return error(node, "Forager does not support " + feature + ".");
    }

    @FunctionalInterface
    interface Typing<T> {
        T get() throws HiveException;
    }

    /** Runs Hive's checks, and reports their complaint at this node. */
    <T> T at(ASTNode node, Typing<T> typing) {
        try {
            return typing.get();
        } catch (ForagerException e) {
            throw e;
        } catch (HiveException | RuntimeException e) {
            throw error(node, Evaluator.reason(e));
        }
    }

    /** Reads a count or a position, such as that of a LIMIT. */
    int integer(ASTNode number) {
        try {
            return Integer.parseInt(number.getText());
        } catch (NumberFormatException e) {
            throw error(number, "A whole number up to " + Integer.MAX_VALUE + " is needed here.");
        }
    }

    /** Reads a type, such as that of a CAST. */
    TypeInfo type(ASTNode node) {
        return at(node, () -> TypeInfoUtils.getTypeInfoFromTypeString(BaseSemanticAnalyzer.getTypeStringFromAST(node)));
    }
}
