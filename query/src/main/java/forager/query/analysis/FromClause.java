package forager.query.analysis;

import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_CROSSJOIN;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_FULLOUTERJOIN;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_JOIN;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_LATERAL_VIEW;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_LATERAL_VIEW_OUTER;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_LEFTOUTERJOIN;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_LEFTSEMIJOIN;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_RIGHTOUTERJOIN;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SUBQUERY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABCOLNAME;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABREF;

import forager.query.function.Calls;
import forager.query.function.Expr;
import forager.query.function.Expr.Subquery;
import forager.query.parse.Ast;
import forager.query.plan.Join;
import forager.query.plan.JoinKeys;
import forager.query.plan.NamedPlan;
import forager.query.plan.Plan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.jspecify.annotations.Nullable;

/** Joins, subqueries and lateral views. */
final class FromClause {
    private final Analysis analysis;
    private final Scope.@Nullable Outer outer;
    private final Set<String> hinted;
    private final Set<String> aliases = new HashSet<>();

    /** The columns that stand for those in the USING of the latest join. */
    private final List<NamedPlan.Named> shared = new ArrayList<>();

    /** @param hinted the aliases that a MAPJOIN hint names */
    FromClause(Analysis analysis, Scope.@Nullable Outer outer, Set<String> hinted) {
        this.analysis = analysis;
        this.outer = outer;
        this.hinted = hinted;
    }

    /** Analyses a whole FROM clause. As in Hive, only its last join's USING merges columns for {@code *}. */
    NamedPlan whole(ASTNode node) {
        NamedPlan relation = analyse(node);

        Set<String> names = shared.stream().map(NamedPlan.Named::name).collect(Collectors.toSet());
        List<NamedPlan.Named> columns = new ArrayList<>(shared);
        for (NamedPlan.Named column : relation.columns()) {
            if (!shared.contains(column)) {
                boolean hidden = column.hidden() || names.contains(column.name());
                columns.add(new NamedPlan.Named(column.table(), column.name(), column.field(), hidden));
            }
        }
        return new NamedPlan(relation.plan(), columns, relation.order());
    }

    private NamedPlan analyse(ASTNode node) {
        return switch (node.getType()) {
            case TOK_TABREF -> {
                claim(node, TableReference.alias(node));
                yield new TableReference(analysis, node).analyse();
            }
            case TOK_SUBQUERY -> {
                String alias = claim(node, Ast.name(node, 1));
                yield analysis.query(Ast.at(node, 0), outer).as(alias);
            }
            case TOK_LATERAL_VIEW, TOK_LATERAL_VIEW_OUTER -> lateralView(node);
            case TOK_JOIN, TOK_CROSSJOIN -> join(node, Join.Kind.INNER);
            case TOK_LEFTOUTERJOIN -> join(node, Join.Kind.LEFT);
            case TOK_RIGHTOUTERJOIN -> join(node, Join.Kind.RIGHT);
            case TOK_FULLOUTERJOIN -> join(node, Join.Kind.FULL);
            case TOK_LEFTSEMIJOIN -> join(node, Join.Kind.SEMI);

            default -> throw analysis.unsupported(node, "this kind of FROM clause");
        };
    }

    private String claim(ASTNode node, String alias) {
        if (!aliases.add(alias)) {
            throw analysis.error(node, "FROM uses the name `" + alias + "` twice. Give one of them another alias.");
        }
        return alias;
    }

    private NamedPlan lateralView(ASTNode node) {
        NamedPlan input = analyse(Ast.at(node, 1));
        ASTNode item = Ast.at(Ast.at(node, 0), 0);
        String alias = claim(item, Ast.name(Ast.last(item), 0));
        NamedPlan rows = input.with(analysis.inOrderForUserFunctions(input, item));
        Resolver resolver = new Resolver(analysis, new Scope(analysis, input.columns(), outer));
        List<Expr> args = resolver.all(Ast.children(Ast.at(item, 0), 1));
        NamedPlan made = Generators.expand(analysis, rows, item, args, node.getType() == TOK_LATERAL_VIEW_OUTER);
        List<NamedPlan.Named> columns = new ArrayList<>(input.columns());
        columns.addAll(made.as(alias).columns());
        return new NamedPlan(made.plan(), columns, input.order());
    }

    private NamedPlan join(ASTNode node, Join.Kind kind) {
        NamedPlan left = analyse(Ast.at(node, 0));
        NamedPlan right = analyse(Ast.at(node, 1));
        List<NamedPlan.Named> columns = new ArrayList<>(left.columns());
        columns.addAll(right.columns());
        ASTNode on = node.getChildCount() > 2 ? Ast.at(node, 2) : null;
        Expr condition = null;
        shared.clear();
        if (on != null && on.getType() == TOK_TABCOLNAME) {
            condition = using(on, kind, left, right);
        } else if (on != null) {
            condition = new Resolver(analysis, new Scope(analysis, columns, outer)).condition(on);
            if (condition.contains(Subquery.class::isInstance)) {
                throw analysis.error(on, "Hive takes no subquery in ON. Move it to WHERE or to FROM.");
            }
        }
        Expr written = condition;
        Expr keyed = written == null ? null : analysis.at(node, () -> JoinKeys.in(written, columns));
        Plan plan = new Join(kind, side(left), side(right), keyed);
        return new NamedPlan(plan, kind == Join.Kind.SEMI ? left.columns() : columns, List.of());
    }

    private Expr using(ASTNode names, Join.Kind kind, NamedPlan left, NamedPlan right) {
        List<Expr> tests = new ArrayList<>();
        for (ASTNode name : Ast.children(names)) {
            NamedPlan.Named first = lastWith(name, left);
            NamedPlan.Named second = lastWith(name, right);
            tests.add(analysis.at(name, () -> Calls.of("=", first.field(), second.field())));
            // Hive does not merge the two, not even in a full join.
            shared.add(kind == Join.Kind.RIGHT ? second : first);
        }
        return analysis.at(names, () -> Calls.of("and", tests));
    }

    /** Of several tables with the column, Hive takes the last. */
    private NamedPlan.Named lastWith(ASTNode name, NamedPlan side) {
        return side.columns().stream()
                .filter(column -> column.name().equals(Ast.name(name)))
                .reduce((earlier, later) -> later)
                .orElseThrow(
                        () -> analysis.error(name, "USING needs `" + Ast.name(name) + "` on both sides of the join."));
    }

    private Join.Side side(NamedPlan relation) {
        List<String> tables = relation.columns().stream()
                .map(NamedPlan.Named::table)
                .distinct()
                .toList();
        String name = tables.size() == 1 ? tables.get(0) : "(" + String.join(", ", tables) + ")";
        return new Join.Side(relation.plan(), name, hinted.containsAll(tables));
    }
}
