package forager.query.analysis;

import forager.core.Lists;
import forager.query.engine.DuckDbSql;
import forager.query.function.Calls;
import forager.query.function.ComparisonKeys;
import forager.query.function.Expr;
import forager.query.function.Expr.Constant;
import forager.query.function.RowFunctions;
import forager.query.function.SecondTyping;
import forager.query.function.Types;
import forager.query.function.UserAggregate;
import forager.query.function.UserCalls;
import forager.query.function.UserFunction;
import forager.query.plan.Steps;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * Hive's aggregates in terms of DuckDB's, in a group or over a window. Averages and variances follow the formulas of
 * Hive's planner. The rest hand their rows to Hive's own code.
 *
 * @param over the OVER clause, or nothing
 * @param order an ORDER BY for the aggregates whose result shows the order of their input, or nothing
 */
record Aggregates(Measures measures, String over, String order, boolean distinct) {
    private static final Set<String> TALLIED =
            Set.of("collect_set", "percentile", "percentile_cont", "percentile_disc");

    Expr of(String name, List<Expr> args) throws HiveException {
        if (name.equals("count")) {
            return count(args);
        }
        TypeInfo type = RowFunctions.aggregateType(name, args);
        // The planner writes a group's average as a quotient with a cast, which keeps its first type.
        if (name.equals("avg") && over.isEmpty()) {
            return average(args.get(0), type);
        }
        return SecondTyping.widened(
                ofItems(name, args.stream().map(SecondTyping::item).toList()), type);
    }

    Expr of(UserFunction function, List<Expr> args) throws HiveException {
        List<Expr> items = Lists.map(args, SecondTyping::item);
        String rows = call("string_agg", "%s, '" + RowFunctions.ROW_SEPARATOR + "'" + (distinct ? "" : order));
        return UserCalls.aggregate(
                new UserAggregate(function, distinct, !over.isEmpty()),
                items,
                measures.add(Types.STRING, rows, List.of(RowFunctions.pack(items))));
    }

    private Expr ofItems(String name, List<Expr> args) throws HiveException {
        Expr first = args.get(0);
        return switch (name) {
            case "min", "max" -> extreme(name, first);
            case "sum" -> sum(first);
            case "avg" -> average(first, RowFunctions.aggregateType(name, args));
            case "variance", "var_pop" -> variance(first, false);
            case "var_samp" -> variance(first, true);
            case "std", "stddev", "stddev_pop" -> root(variance(first, false));
            case "stddev_samp" -> root(variance(first, true));
            default -> inJava(name, args);
        };
    }

    private String call(String function, String argument) {
        return function + "(" + (distinct ? "DISTINCT " : "") + argument + ")" + over;
    }

    private Expr count(List<Expr> args) throws HiveException {
        if (args.isEmpty()) {
            if (distinct) {
                throw new SemanticException("count(DISTINCT) needs a column.");
            }
            return measures.add(Types.BIGINT, "count(*)" + over, args);
        }
        if (args.size() == 1) {
            return measures.add(Types.BIGINT, call("count", "%s"), args);
        }
        if (!distinct) {
            throw new SemanticException("`count` takes several columns only with DISTINCT.");
        }
        List<String> each = IntStream.rangeClosed(1, args.size())
                .mapToObj(i -> "%" + i + "$s")
                .toList();
        String row = "CASE WHEN " + String.join(" IS NOT NULL AND ", each) + " IS NOT NULL THEN row("
                + String.join(", ", each) + ") END";
        return measures.add(Types.BIGINT, call("count", row), args);
    }

    /** Inside a nested value, NULL loses to any other value, for either extreme. */
    private Expr extreme(String name, Expr value) {
        return name.equals("min") && Types.isNested(value.type())
                ? measures.add(value.type(), "arg_min(%s, %s)" + over, List.of(value, ComparisonKeys.nullsLast(value)))
                : measures.add(value.type(), name + "(%s)" + over, List.of(value));
    }

    private Expr sum(Expr value) throws HiveException {
        TypeInfo type = RowFunctions.aggregateType("sum", List.of(value));
        if (type.equals(Types.BIGINT)) {
            return measures.add(type, DuckDbSql.wrap(call("sum", "%s"), type), List.of(value));
        }
        if (type instanceof DecimalTypeInfo) {
            return measures.add(type, "TRY_CAST(" + call("sum", "%s") + " AS " + type + ")", List.of(value));
        }
        return measures.add(type, call("sum", "%s"), List.of(Calls.cast(value, type)));
    }

    private Expr average(Expr value, TypeInfo type) throws HiveException {
        Expr number = Types.isNumber(value.type()) && (over.isEmpty() || type instanceof DecimalTypeInfo)
                ? value
                : Calls.cast(value, Types.DOUBLE);
        return Calls.cast(Calls.of("/", sum(number), count(List.of(number))), type);
    }

    private Expr variance(Expr value, boolean sample) throws HiveException {
        Expr number = Calls.cast(value, Types.DOUBLE);
        if (!over.isEmpty()) {
            return measures.add(Types.DOUBLE, call(sample ? "var_samp" : "var_pop", "%s"), List.of(number));
        }
        Expr count = count(List.of(number));
        Expr sum = sum(number);
        Expr spread = Calls.of("-", sum(Calls.of("*", number, number)), Calls.of("/", Calls.of("*", sum, sum), count));
        return Calls.of("/", spread, sample ? Calls.of("-", count, Constant.of(1)) : count);
    }

    private static Expr root(Expr variance) throws HiveException {
        return Calls.of("power", variance, new Constant(Types.DOUBLE, new DoubleWritable(0.5)));
    }

    private Expr inJava(String name, List<Expr> args) throws HiveException {
        String ordered = distinct || !name.startsWith("collect_") ? "" : order;
        String rows = TALLIED.contains(name) && !distinct && ordered.isEmpty() && over.isEmpty()
                ? Steps.Measure.TALLY
                : call("string_agg", "%s, '" + RowFunctions.ROW_SEPARATOR + "'" + ordered);
        return RowFunctions.aggregate(name, args, measures.add(Types.STRING, rows, List.of(RowFunctions.pack(args))));
    }
}
