package forager.query.engine;

import static java.util.stream.Collectors.joining;

import forager.query.function.Comparisons;
import forager.query.function.Expr;
import forager.query.function.Expr.Call;
import forager.query.function.Expr.Constant;
import forager.query.function.Expr.Field;
import forager.query.function.Expr.Subquery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;

/** Writes expressions as DuckDB's SQL. Calls with no {@link Templates template} become Java functions. */
public final class ExpressionSql {
    /** DuckDB limits the depth of an expression, so what lies deeper is left to Java. */
    private static final int DEEPEST = 40;

    private final DuckDb database;
    private final IntFunction<String> subqueries;
    private final Templates templates = new Templates();
    private final Map<Expr, String> registered = new HashMap<>();
    private int volatileCalls;

    /** @param subqueries gives the SQL of a subquery */
    public ExpressionSql(DuckDb database, IntFunction<String> subqueries) {
        this.database = database;
        this.subqueries = subqueries;
    }

    /** Notes a column that a scan leaves as DuckDB's own timestamp. */
    public void keepInMicros(Field timestamp) {
        templates.micros.add(timestamp);
    }

    /** Notes a text column that can hold nothing but UTF-8. */
    public void trustAsUtf8(Field text) {
        templates.utf8.add(text);
    }

    /** How many calls such as {@code rand()} it has written. */
    public int volatileCalls() {
        return volatileCalls;
    }

    public String of(Expr expr) {
        return of(expr, 0);
    }

    private String of(Expr expr, int depth) {
        if (expr instanceof Field field) {
            return templates.micros.contains(field) ? Templates.toNanos(field.name()) : field.name();
        }
        if (expr instanceof Constant constant) {
            return DuckDbSql.literal(constant);
        }
        if (expr instanceof Subquery query) {
            String operand = query.args().isEmpty() ? "" : "(" + list(query.args()) + ") ";
            return "(" + operand + query.test() + " (" + subqueries.apply(query.id()) + "))";
        }
        Call call = (Call) expr;
        String template = depth < DEEPEST ? templates.of(call) : null;
        if (template != null) {
            return fill(template, call, depth);
        }
        Templates.Shortcut shortcut = templates.shortcut(call);
        return shortcut == null
                ? java(call, depth)
                : "(CASE WHEN " + fill(shortcut.test(), call, depth) + " THEN " + fill(shortcut.template(), call, depth)
                        + " ELSE " + java(call, depth) + " END)";
    }

    private String fill(String template, Call call, int depth) {
        boolean micros = templates.takesMicros(call);
        boolean compares = call.isCall("in") || Comparisons.OPERATORS.contains(call.name());
        Object[] args = new Object[call.args().size()];
        for (int i = 0; i < args.length; i++) {
            Expr arg = call.args().get(i);
            if (micros) {
                args[i] = micros(arg);
            } else {
                args[i] = compares && arg instanceof Constant constant
                        ? DuckDbSql.compared(constant)
                        : of(arg, depth + 1);
            }
        }
        return "(" + String.format(Locale.ROOT, template, args) + ")";
    }

    public String list(List<? extends Expr> exprs) {
        return exprs.stream().map(this::of).collect(joining(", "));
    }

    private static String micros(Expr timestamp) {
        if (timestamp.constantValue() instanceof TimestampWritableV2 time) {
            return "make_timestamp(" + (time.getSeconds() * 1_000_000 + time.getNanos() / 1000) + "::BIGINT)";
        }
        return ((Field) timestamp).name();
    }

    private String java(Call call, int depth) {
        List<Expr> passed = new ArrayList<>();
        List<Field> inputs = new ArrayList<>();
        Expr body = call.mapArgs(arg -> fuse(arg, depth + 1, passed, inputs));
        volatileCalls += body.isPure() ? 0 : 1;
        // Two calls of rand(1) each start their own series.
        String name = body.isPure() ? registered.get(body) : null;
        if (name == null) {
            name = JavaFunction.register(database, body, inputs);
            registered.put(body, name);
        }
        return passed.stream().map(input -> of(input, depth + 1)).collect(joining(", ", name + "(", ")"));
    }

    /** Keeps constants and further Java calls inside the function, and makes inputs of the rest. */
    private Expr fuse(Expr expr, int depth, List<Expr> passed, List<Field> inputs) {
        if (expr instanceof Constant
                || (expr instanceof Call call && (depth >= DEEPEST || templates.of(call) == null))) {
            return expr.mapArgs(arg -> fuse(arg, depth + 1, passed, inputs));
        }
        Field input = new Field(inputs.size(), expr.type());
        passed.add(expr);
        inputs.add(input);
        return input;
    }
}
