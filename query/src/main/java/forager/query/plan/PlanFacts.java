package forager.query.plan;

import forager.query.function.Expr;
import forager.query.function.Expr.Constant;
import forager.query.function.Expr.Field;
import forager.query.function.Types;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What Hive's planner would see in a plan, where that shows in its answer. */
public final class PlanFacts {
    private PlanFacts() {}

    /** The columns that have one value in all rows, by their definition or by an equality in WHERE. */
    public static Map<Field, Expr> constants(Plan plan) {
        Map<Field, Expr> known = new HashMap<>();
        if (plan instanceof Join join) {
            if (join.kind() != Join.Kind.RIGHT && join.kind() != Join.Kind.FULL) {
                known.putAll(constants(join.left().plan()));
            }
            if (join.kind() == Join.Kind.INNER || join.kind() == Join.Kind.RIGHT) {
                known.putAll(constants(join.right().plan()));
            }
        } else if (plan instanceof Steps.Unary step
                && !(plan instanceof Steps.Group group && !group.sets().isEmpty())) {
            known.putAll(constants(step.input()));
        }
        if (plan instanceof Steps.Project project) {
            project.columns()
                    .forEach((field, value) -> constant(value, known).ifPresent(same -> known.put(field, same)));
        } else if (plan instanceof Steps.Filter filter) {
            for (Expr test : filter.condition().conjuncts()) {
                if ((test.isCall("=") || test.isCall("in")) && test.args().size() == 2) {
                    equate(test.args().get(0), test.args().get(1), known);
                    equate(test.args().get(1), test.args().get(0), known);
                }
            }
        }
        return known;
    }

    /** The expression without columns, if all that it reads are {@link #constants}. */
    public static Optional<Expr> constant(Expr value, Map<Field, Expr> known) {
        return Optional.of(value.replace(known))
                .filter(same -> !same.isHuge() && same.isPure() && same.fields().isEmpty());
    }

    private static void equate(Expr column, Expr value, Map<Field, Expr> known) {
        if (column instanceof Field field
                && value instanceof Constant constant
                && !Types.isNested(field.type())
                && Types.kind(field.type()) == Types.kind(constant.type())) {
            known.put(field, new Constant(field.type(), constant.value()));
        }
    }

    /** How a column is computed, if the plan is so simple that Hive hands out its rows without running a job. */
    public static Optional<Expr> fetched(Plan plan, Expr column) {
        if (plan instanceof Scan) {
            return Optional.of(column);
        }
        if (plan instanceof Steps.Project project) {
            return fetched(project.input(), project.columns().getOrDefault(column, column));
        }
        if (plan instanceof Steps.Filter filter && !hasSubquery(filter.condition())) {
            return fetched(filter.input(), column);
        }
        if (plan instanceof Steps.Limit limit && limit.order().isEmpty()) {
            return fetched(limit.input(), column);
        }
        return Optional.empty();
    }

    private static boolean hasSubquery(Expr expr) {
        return expr instanceof Expr.Subquery || expr.args().stream().anyMatch(PlanFacts::hasSubquery);
    }
}
