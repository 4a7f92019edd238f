package forager.query.plan;

import static java.util.stream.Collectors.joining;

import forager.core.Lists;
import forager.query.engine.TransformScript;
import forager.query.function.Expr;
import forager.query.function.Expr.Field;
import forager.query.function.RowFunctions;
import forager.query.function.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The plan nodes that each become one clause of SQL. */
public final class Steps {
    private Steps() {}

    /** A step with one input. */
    interface Unary extends Plan {
        Plan input();

        @Override
        default long bytes(SqlBuilder builder) {
            return input().bytes(builder);
        }
    }

    /** The input of a SELECT without FROM. */
    public record OneRow(Field filler) implements Plan {
        @Override
        public String sql(Pushdown pushdown, SqlBuilder builder) {
            return "SELECT 0 AS " + filler.name();
        }

        @Override
        public long bytes(SqlBuilder builder) {
            return 0;
        }
    }

    public record Filter(Plan input, Expr condition) implements Unary {
        @Override
        public String sql(Pushdown pushdown, SqlBuilder builder) {
            return "SELECT * FROM " + from(pushdown, builder);
        }

        @Override
        public String from(Pushdown pushdown, SqlBuilder builder) {
            Pushdown below = pushdown.reading(List.of(condition)).requiring(condition);
            String from = input instanceof Filter ? "(" + input.sql(below, builder) + ")" : input.from(below, builder);
            return from + " WHERE " + builder.sql(condition);
        }
    }

    /** Adds computed columns. */
    public record Project(Plan input, Map<Field, Expr> columns) implements Unary {
        @Override
        public String sql(Pushdown pushdown, SqlBuilder builder) {
            Map<Field, Expr> used = new LinkedHashMap<>(columns);
            used.keySet().retainAll(pushdown.fields());
            Pushdown below = pushdown.reading(used.values()).substituting(used);
            if (used.isEmpty()) {
                return input.sql(below, builder);
            }
            String from = input.from(below, builder);
            return "SELECT *, " + builder.selectList(used) + " FROM " + from;
        }
    }

    public record Limit(Plan input, List<SortOrder> order, long offset, long count) implements Unary {
        @Override
        public String sql(Pushdown pushdown, SqlBuilder builder) {
            Plan below = input;
            while (below instanceof Project project) {
                below = project.input();
            }
            if (order.isEmpty()) {
                builder.previewed.add(below);
            }
            String from = input.from(pushdown.reading(SortOrder.fields(order)).withHints(List.of()), builder);
            return "SELECT * FROM " + from + SortOrder.sql(order) + " LIMIT " + count + " OFFSET " + offset;
        }
    }

    /**
     * A column that an aggregate or window function of DuckDB computes.
     *
     * @param template a format string that takes the arguments
     */
    public record Measure(Field field, String template, List<Expr> args) {
        /** Gathers packed rows where order hardly matters. For a large input it gives each once, with a count. */
        public static final String TALLY = "string_agg(%1$s, '" + RowFunctions.ROW_SEPARATOR + "')";

        private static final String COUNTED =
                "array_to_string(list_transform(map_entries(histogram(%s)), lambda e: e.key || '" + RowFunctions.TIMES
                        + "' || e.value), '" + RowFunctions.ROW_SEPARATOR + "')";

        /** Hive splits a larger input among tasks, so its own order of rows is arbitrary and need not be kept. */
        private static final long LARGE_BYTES = 16 << 20;

        String sql(Plan input, SqlBuilder builder) {
            String chosen = template.equals(TALLY) && input.bytes(builder) > LARGE_BYTES ? COUNTED : template;
            Object[] operands = args.stream().map(builder::sql).toArray();
            return String.format(Locale.ROOT, chosen, operands) + " AS " + field.name();
        }

        static List<Expr> args(List<Measure> measures) {
            return measures.stream().flatMap(measure -> measure.args.stream()).toList();
        }
    }

    /**
     * @param sets the grouping sets, or none for a plain GROUP BY
     * @param order the order of the input, which some measures follow
     */
    public record Group(
            Plan input, List<Field> keys, List<List<Field>> sets, List<Measure> measures, List<SortOrder> order)
            implements Unary {
        @Override
        public String sql(Pushdown pushdown, SqlBuilder builder) {
            boolean plain = sets.isEmpty() && !keys.isEmpty();
            Pushdown below = new Pushdown(Set.copyOf(keys), List.of(), pushdown.partners())
                    .reading(Measure.args(measures))
                    .reading(SortOrder.fields(order))
                    .withHints(plain ? pushdown.hints() : List.of());
            String from = input.from(below, builder);
            List<String> columns = new ArrayList<>(Lists.map(keys, Group::label));
            measures.forEach(measure -> columns.add(measure.sql(input, builder)));
            String by = sets.isEmpty()
                    ? names(keys)
                    : sets.stream().map(Group::names).collect(joining(", ", "GROUPING SETS (", ")"));
            return "SELECT " + (columns.isEmpty() ? "count(*)" : String.join(", ", columns)) + " FROM " + from
                    + " GROUP BY " + by;
        }

        /** 0.0 and -0.0 form one group, which Hive shows as -0.0 if it holds one. */
        private static String label(Field key) {
            return Types.isFloating(key.type())
                    ? "CASE WHEN %1$s = 0 AND bool_or(signbit(%1$s)) THEN -abs(%1$s) ELSE %1$s END AS %1$s"
                            .formatted(key.name())
                    : key.name();
        }

        private static String names(List<Field> fields) {
            return fields.stream().map(Field::name).collect(joining(", ", "(", ")"));
        }
    }

    /**
     * @param keys the columns that the templates name
     * @param shared the columns by which every window is partitioned
     */
    public record Window(Plan input, List<Measure> measures, Set<Field> keys, Set<Field> shared) implements Unary {
        @Override
        public String sql(Pushdown pushdown, SqlBuilder builder) {
            Pushdown below = pushdown.reading(Measure.args(measures))
                    .reading(keys)
                    .withHints(pushdown.hints().stream()
                            .filter(hint -> shared.containsAll(hint.condition().fields()))
                            .toList());
            String from = input.from(below, builder);
            List<String> columns = Lists.map(measures, measure -> measure.sql(input, builder));
            return "SELECT *, " + String.join(", ", columns) + " FROM " + from;
        }
    }

    /** @param operator such as {@code UNION ALL} */
    public record Combine(String operator, List<Field> columns, List<SqlBuilder.Nested> branches) implements Plan {
        @Override
        public String sql(Pushdown pushdown, SqlBuilder builder) {
            List<String> parts = new ArrayList<>();
            for (SqlBuilder.Nested branch : branches) {
                Map<Field, Expr> used = new LinkedHashMap<>();
                for (int i = 0; i < columns.size(); i++) {
                    if (i == 0
                            || !operator.equals("UNION ALL")
                            || pushdown.fields().contains(columns.get(i))) {
                        used.put(columns.get(i), branch.columns().get(i));
                    }
                }
                String from = branch.plan().from(pushdown.reading(used.values()).substituting(used), builder);
                parts.add("(SELECT " + builder.selectList(used) + " FROM " + from + ")");
            }
            return join(parts);
        }

        /** A long UNION ALL is split evenly, since DuckDB limits the depth of a query. */
        private String join(List<String> parts) {
            if (parts.size() <= 2 || !operator.equals("UNION ALL")) {
                return String.join(" " + operator + " ", parts);
            }
            int half = parts.size() / 2;
            return "(" + join(parts.subList(0, half)) + ") UNION ALL (" + join(parts.subList(half, parts.size())) + ")";
        }

        @Override
        public long bytes(SqlBuilder builder) {
            return branches.stream()
                    .mapToLong(branch -> branch.plan().bytes(builder))
                    .sum();
        }
    }

    /**
     * Repeats each row for each that a table function makes of it.
     *
     * @param rows as {@link RowFunctions#generate} gives them
     * @param cells the packed cells of one of those rows
     */
    public record Expand(Plan input, Expr rows, boolean outer, List<Field> cells) implements Unary {
        @Override
        public String sql(Pushdown pushdown, SqlBuilder builder) {
            String from = input.sql(pushdown.reading(List.of(rows)), builder);
            String list = "string_split(" + builder.sql(rows) + ", '" + RowFunctions.ROW_SEPARATOR + "')";
            String row = cells.get(0).name();
            String expanded = "SELECT *, unnest(" + (outer ? "coalesce(" + list + ", [NULL])" : list) + ") AS ";
            if (cells.size() == 1) {
                return expanded + row + " FROM (" + from + ")";
            }
            String parts = IntStream.range(0, cells.size())
                    .mapToObj(i ->
                            row + "_cells[" + (i + 1) + "] AS " + cells.get(i).name())
                    .collect(joining(", "));
            return "SELECT *, " + parts + " FROM (SELECT *, string_split(" + row + "_row, '"
                    + RowFunctions.CELL_SEPARATOR + "') AS " + row + "_cells FROM (" + expanded + row + "_row FROM ("
                    + from + ")))";
        }
    }

    /** Gives the lines that a command prints when it is fed a line for each row. */
    public record Transform(Plan input, List<SortOrder> order, Expr line, String command, Field printed)
            implements Unary {
        @Override
        public String sql(Pushdown pushdown, SqlBuilder builder) {
            String lines = builder.select(input, List.of(line), order);
            TransformScript script = new TransformScript(builder.database, command, builder.context.resources());
            builder.before(() -> script.run(lines));
            builder.note("Transform: " + command);
            return "SELECT line AS " + printed.name() + " FROM " + script.table();
        }
    }
}
