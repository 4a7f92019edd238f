package forager.query.analysis;

import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_ALLCOLREF;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_CLUSTERBY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_DISTRIBUTEBY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_FROM;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_HAVING;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_LIMIT;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_ORDERBY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_QUALIFY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SELECT;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SELECTDI;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SELEXPR;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SETCOLREF;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SORTBY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABLE_OR_COL;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TRANSFORM;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_WHERE;

import forager.core.Lists;
import forager.query.function.CallLimits;
import forager.query.function.Expr;
import forager.query.function.Expr.Field;
import forager.query.function.Types;
import forager.query.parse.Ast;
import forager.query.plan.JoinKeys;
import forager.query.plan.NamedPlan;
import forager.query.plan.Plan;
import forager.query.plan.SortOrder;
import forager.query.plan.Steps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.jspecify.annotations.Nullable;

/** One SELECT, clause by clause in the order that they apply. */
final class SelectBlock {
    private static final Pattern MAP_JOIN = Pattern.compile("(?i)mapjoin\\s*\\(([^)]*)\\)");
    private static final Pattern PLAIN_NAME = Pattern.compile("\\w+");

    private final Analysis analysis;
    private final ASTNode insert;
    private final ASTNode select;
    private final List<ASTNode> items;
    private final NamedPlan from;
    private final Scope scope;
    private final Projection projection;

    SelectBlock(Analysis analysis, ASTNode query, ASTNode insert, Scope.@Nullable Outer outer) {
        this.analysis = analysis;
        this.insert = insert;
        this.select = Ast.child(insert, TOK_SELECT, TOK_SELECTDI)
                .orElseThrow(() -> analysis.error(insert, "A SELECT is needed here."));
        this.items = Ast.childrenOfType(select, TOK_SELEXPR);
        this.from = Ast.child(query, TOK_FROM)
                .map(node -> new FromClause(analysis, outer, hintedTables()).whole(Ast.at(node, 0)))
                .orElseGet(() -> new NamedPlan(new Steps.OneRow(analysis.field(Types.INT)), List.of(), List.of()));
        this.scope = new Scope(analysis, from.columns(), outer);
        this.projection = new Projection(analysis);
    }

    private record Item(String name, Expr value) {}

    /** Found by a pattern, since Hive's hint parser fails on an unknown hint, which must not stop the statement. */
    private Set<String> hintedTables() {
        return Ast.child(select, HiveParser.QUERY_HINT).stream()
                .flatMap(hint -> MAP_JOIN.matcher(Ast.name(hint)).results())
                .flatMap(hint -> Stream.of(hint.group(1).split(",", -1)))
                .map(name -> name.replace("`", "").strip())
                .collect(Collectors.toSet());
    }

    NamedPlan analyse() {

        Plan input = analysis.inOrderForUserFunctions(from, insert);
        Resolver plain = new Resolver(analysis, scope);
        Optional<Expr> where = clause(TOK_WHERE)
                .map(node -> analysis.at(node, () -> JoinKeys.in(plain.condition(node), from.columns())));
        Plan plan = filter(input, where);
        Grouping grouping = Grouping.isNeeded(analysis, insert)
                ? new Grouping(analysis, scope, insert, items, from.with(plan))
                : null;
        Windows windows = new Windows(analysis, insert);
        Resolver resolver = plain.with(grouping, windows);
        ASTNode first = Ast.at(items.get(0), 0);
        boolean generates = first.getType() == TOK_TRANSFORM || analysis.callsTableFunction(first);
        if (generates && items.size() > 1) {
            throw analysis.error(items.get(1), "A table function must be alone in its SELECT. Use LATERAL VIEW.");
        }
        List<Item> selected = generates ? List.of() : items(resolver);
        List<Expr> arguments = !generates
                ? List.of()
                : resolver.all(
                        first.getType() == TOK_TRANSFORM ? Ast.children(Ast.at(first, 0)) : Ast.children(first, 1));
        Map<String, Expr> aliases = new HashMap<>();
        selected.forEach(item -> aliases.putIfAbsent(item.name, item.value));
        Optional<Expr> having =
                clause(TOK_HAVING).map(plain.with(grouping, null).fallingBackOn(aliases)::condition);
        Optional<Expr> qualify = clause(TOK_QUALIFY).map(resolver.fallingBackOn(aliases)::condition);
        List<Ordering.Key> keys = generates ? List.of() : sortKeys(resolver.preferring(aliases), selected);

        if (grouping != null) {
            plan = grouping.over(plan);
        }
        plan = filter(windows.over(filter(plan, having)), qualify);
        List<SortOrder> inherited = grouping == null ? from.order() : List.of();
        if (generates) {
            return limited(generated(new NamedPlan(plan, List.of(), inherited), first, arguments));
        }
        return limited(selected(plan, selected, keys, inherited));
    }

    private Optional<ASTNode> clause(int type) {
        return Ast.child(insert, type).map(node -> Ast.at(node, 0));
    }

    private static Plan filter(Plan input, Optional<Expr> condition) {
        return condition.<Plan>map(test -> new Steps.Filter(input, test)).orElse(input);
    }

    private List<Item> items(Resolver resolver) {
        List<Item> selected = new ArrayList<>();
        for (ASTNode item : items) {
            ASTNode node = Ast.at(item, 0);
            if (item.getChildCount() > 2) {
                throw analysis.error(item, "Only a table function takes several names after AS.");
            }
            Optional<Pattern> pattern = columnPattern(node);
            if (node.getType() == TOK_ALLCOLREF || node.getType() == TOK_SETCOLREF || pattern.isPresent()) {
                String table =
                        pattern.isPresent() && node.getType() == HiveParser.DOT ? Ast.name(Ast.at(node, 0), 0) : null;
                scope.all(node).stream()
                        .filter(column -> table == null || column.table().equals(table))
                        .filter(column -> pattern.isEmpty() || matches(pattern.get(), column.name()))
                        .forEach(column ->
                                selected.add(new Item(column.name(), resolver.grouped(column.field(), node))));
            } else {
                boolean named = item.getChildCount() == 2 || Ast.is(node, TOK_TABLE_OR_COL, HiveParser.DOT);
                String name =
                        named ? Ast.name(Ast.last(item.getChildCount() == 2 ? item : node)) : "_c" + selected.size();
                selected.add(new Item(name, resolver.resolve(node)));
            }
        }
        if (selected.isEmpty()) {
            throw analysis.error(select, "No column matches the pattern.");
        }
        return selected;
    }

    private static boolean matches(Pattern pattern, String name) {
        return pattern.matcher(
                        CallLimits.current().map(limits -> limits.watched(name)).orElse(name))
                .matches();
    }

    /** With quoted identifiers off, a name in backticks is a regular expression for columns. */
    private Optional<Pattern> columnPattern(ASTNode node) {
        boolean column = node.getType() == TOK_TABLE_OR_COL
                || (node.getType() == HiveParser.DOT && Ast.at(node, 0).getType() == TOK_TABLE_OR_COL);
        String quoting =
                analysis.context().setting("hive.support.quoted.identifiers").orElse("");
        if (!column
                || !quoting.equalsIgnoreCase("none")
                || PLAIN_NAME.matcher(Ast.last(node).getText()).matches()) {
            return Optional.empty();
        }
        return Optional.of(
                analysis.at(node, () -> Pattern.compile(Ast.last(node).getText(), Pattern.CASE_INSENSITIVE)));
    }

    /** One reducer gets all rows, so SORT BY and CLUSTER BY order the whole result, and DISTRIBUTE BY does nothing. */
    private List<Ordering.Key> sortKeys(Resolver resolver, List<Item> selected) {
        Ast.child(insert, TOK_DISTRIBUTEBY).ifPresent(node -> resolver.all(Ast.children(node)));
        Optional<ASTNode> clause = Ast.child(insert, TOK_ORDERBY, TOK_SORTBY, TOK_CLUSTERBY);
        if (clause.isEmpty()) {
            return List.of();
        }
        if (clause.get().getType() == TOK_ORDERBY
                && Ast.child(insert, TOK_LIMIT).isEmpty()
                && analysis.context().isStrict("orderby.no.limit")) {
            throw analysis.error(
                    clause.get(),
                    "Strict mode refuses ORDER BY without LIMIT. Add one, or SET hive.mapred.mode=nonstrict.");
        }
        boolean byPosition =
                clause.get().getType() != TOK_CLUSTERBY && analysis.context().flag("hive.orderby.position.alias", true);
        return Ordering.keys(
                clause.get(),
                node -> byPosition && node.getType() == HiveParser.Number
                        ? selected.get(Ordering.position(analysis, node, selected.size())).value
                        : resolver.resolve(node));
    }

    private NamedPlan selected(Plan input, List<Item> selected, List<Ordering.Key> keys, List<SortOrder> inherited) {
        List<NamedPlan.Named> columns = new ArrayList<>();
        Map<Expr, Field> computed = new HashMap<>();
        for (Item item : selected) {
            boolean reusable = item.value instanceof Field own && scope.owns(own) && !computed.containsKey(own);
            Field field = reusable ? (Field) item.value : projection.copy(item.value);
            computed.putIfAbsent(item.value, field);
            columns.add(new NamedPlan.Named(item.name, field));
        }
        Plan plan = projection.over(input);
        List<Field> fields = Lists.map(columns, NamedPlan.Named::field);
        boolean distinct = select.getType() == TOK_SELECTDI;
        if (distinct) {
            plan = new Steps.Group(plan, fields, List.of(), List.of(), List.of());
        }
        List<SortOrder> order = new ArrayList<>();
        for (Ordering.Key key : keys) {
            Expr value = key.value().replace(computed);
            if (value.type().getTypeName().contains("map<")) {
                throw analysis.unsupported(key.node(), "ordering by a map");
            }
            if (distinct && !fields.containsAll(value.fields())) {
                throw analysis.error(key.node(), "With DISTINCT, ORDER BY can use only what is selected.");
            }
            order.add(key.on(projection.of(key.sortable(value))));
        }
        return new NamedPlan(projection.over(plan), columns, order.isEmpty() && !distinct ? inherited : order);
    }

    private NamedPlan generated(NamedPlan input, ASTNode call, List<Expr> arguments) {
        if (select.getType() == TOK_SELECTDI) {
            throw analysis.error(call, "DISTINCT does not go with a table function or TRANSFORM. Use a subquery.");
        }
        NamedPlan made = call.getType() == TOK_TRANSFORM
                ? Generators.transform(analysis, input, call, arguments)
                : Generators.expand(analysis, input, items.get(0), arguments, false);
        List<Item> selected = Lists.map(made.columns(), column -> new Item(column.name(), column.field()));
        Resolver resolver = new Resolver(analysis, new Scope(analysis, made.columns(), null));
        return selected(made.plan(), selected, sortKeys(resolver, selected), made.order());
    }

    private NamedPlan limited(NamedPlan input) {
        Optional<ASTNode> limit = Ast.child(insert, TOK_LIMIT);
        if (limit.isEmpty()) {
            return input;
        }
        List<Integer> numbers =
                Ast.children(limit.get()).stream().map(analysis::integer).toList();
        int offset = numbers.size() == 2 ? numbers.get(0) : 0;
        return input.with(new Steps.Limit(input.plan(), input.order(), offset, numbers.get(numbers.size() - 1)));
    }
}
