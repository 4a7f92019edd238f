package forager.query.analysis;

import static java.util.stream.Collectors.joining;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_ALLCOLREF;

import forager.core.Lists;
import forager.core.Suggestions;
import forager.query.function.Expr.Field;
import forager.query.parse.Ast;
import forager.query.plan.NamedPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.jspecify.annotations.Nullable;

/** The names that an expression can use: those of its own FROM clause, and then those of the query around it. */
record Scope(Analysis analysis, List<NamedPlan.Named> columns, Scope.@Nullable Outer outer) {
    private static final int NAMES_SHOWN = 20;

    /** @param read gathers the columns of the outer scope that the subquery uses */
    record Outer(Scope scope, Set<Field> read) {}

    boolean hasTable(String table) {
        return columns.stream().anyMatch(column -> column.table().equals(table))
                || (outer != null && outer.scope.hasTable(table));
    }

    boolean owns(Field field) {
        return columns.stream().anyMatch(column -> column.field().equals(field));
    }

    String nameOf(Field field) {
        return columns.stream()
                .filter(column -> column.field().equals(field))
                .findFirst()
                .orElseThrow()
                .name();
    }

    /** @param table null if the name has no table before it */
    Optional<Field> find(@Nullable String table, String name, ASTNode at) {
        List<NamedPlan.Named> found = new ArrayList<>();
        for (NamedPlan.Named column : columns) {
            if (column.name().equals(name) && (table == null || column.table().equals(table))) {
                found.add(column);
            }
        }
        if (found.size() > 1) {
            String choices = String.join(" or ", Lists.map(found, column -> column.table() + "." + name));
            throw analysis.error(at, "`" + name + "` is ambiguous. It may be " + choices + ".");
        }
        if (!found.isEmpty() || outer == null) {
            return found.isEmpty() ? Optional.empty() : Optional.of(found.get(0).field());
        }
        Optional<Field> correlated = outer.scope.find(table, name, at);
        correlated.ifPresent(outer.read::add);
        return correlated;
    }

    Field get(@Nullable String table, String name, ASTNode at) {
        return find(table, name, at).orElseThrow(() -> {
            List<String> names = Lists.map(visible(table), NamedPlan.Named::name);
            String hint = Suggestions.hint(name, names);
            if (hint.isEmpty() && !names.isEmpty()) {
                hint = names.stream()
                        .limit(NAMES_SHOWN)
                        .collect(joining(", ", " The columns are ", names.size() > NAMES_SHOWN ? " and more." : "."));
            }
            return analysis.error(at, "There is no column `" + (table == null ? "" : table + ".") + name + "`." + hint);
        });
    }

    private List<NamedPlan.Named> visible(@Nullable String table) {
        return columns.stream()
                .filter(column ->
                        !column.hidden() && (table == null || column.table().equals(table)))
                .toList();
    }

    /** What {@code *} or {@code t.*} stands for. */
    List<NamedPlan.Named> all(ASTNode star) {
        String table = star.getChildCount() == 0 || star.getType() != TOK_ALLCOLREF
                ? null
                : Ast.name(Ast.last(Ast.at(star, 0)));
        List<NamedPlan.Named> all = visible(table);
        if (all.isEmpty()) {
            throw analysis.error(
                    star, table == null ? "`*` needs a FROM clause." : "There is no table `" + table + "` here.");
        }
        return all;
    }
}
