package forager.query.function;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.query.function.Expr.Call;
import forager.query.function.Expr.Constant;
import forager.query.function.Expr.Field;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.jspecify.annotations.Nullable;

/** Evaluates an expression with Hive's code, a row at a time. For one thread, inside {@link HiveSession#call}. */
public final class Evaluator {
    private static final int LONGEST_REASON = 300;

    private final List<Field> inputs;
    private final List<LazyValue> row;
    private final boolean fast;
    private final Operand root;
    private long rowNumber;

    /** With nothing but Hive's code. */
    public Evaluator(Expr expr, List<Field> inputs) {
        this(expr, inputs, /* fast= */ false);
    }

    /** Gives the same answers, and takes {@link FastPath}s. */
    public static Evaluator forManyRows(Expr expr, List<Field> inputs) {
        return new Evaluator(expr, inputs, !UserCalls.appearIn(expr));
    }

    private Evaluator(Expr expr, List<Field> inputs, boolean fast) {
        this.fast = fast;
        this.inputs = inputs;
        this.row = Lists.generate(inputs.size(), unused -> new LazyValue());
        this.root = operand(expr);
    }

    /** The value of an expression that reads no column. */
    public static Constant fold(Expr expr) {
        Evaluator evaluator = new Evaluator(expr, List.of());
        Object value = Types.copy(evaluator.evaluate(), evaluator.inspector());
        // Hive's planner treats -1 as a literal, not as a computed value.
        boolean literal =
                expr.isCall("negative") && expr.args().get(0) instanceof Constant signless && !signless.computed();
        return new Constant(expr.type(), value, !literal);
    }

    public void set(int input, @Nullable Object value) {
        row.get(input).set(value);
    }

    /** Where the value of one of its inputs goes. */
    public LazyValue input(int position) {
        return row.get(position);
    }

    /** Reads what {@link #evaluate} returns. */
    public ObjectInspector inspector() {
        return root.inspector;
    }

    public @Nullable Object evaluate() {
        rowNumber++;
        return root.value.get();
    }

    /** The same, but a date or a timestamp may come as a {@link BareTime}. */
    public @Nullable Object evaluateBare() {
        rowNumber++;
        return root.value.peek();
    }

    /** What Hive has to say about a failure, as a sentence without its class names. */
    public static String reason(Throwable failure) {
        Throwable cause = ForagerException.rootCause(failure);
        String text = Objects.toString(cause.getMessage(), cause.getClass().getSimpleName())
                .replaceAll("(class )?org\\.apache\\.(\\w+\\.)+", "")
                .replaceAll(
                        "Hive 2 Internal error: unsupported conversion from type: (\\w+)",
                        "Hive cannot convert this $1 value. Cast it to a string first")
                .replaceAll("\\s+", " ")
                .strip();
        String brief = text.length() > LONGEST_REASON ? text.substring(0, LONGEST_REASON) + "..." : text;
        return brief.endsWith(".") || brief.endsWith("?") ? brief : brief + ".";
    }

    private record Operand(LazyValue value, ObjectInspector inspector) {}

    private Operand operand(Expr expr) {
        if (expr instanceof Constant constant) {
            LazyValue fixed = new LazyValue();
            fixed.set(constant.value());
            return new Operand(fixed, constant.inspector());
        }
        if (expr instanceof Call call) {
            List<Operand> args = Lists.map(call.args(), this::operand);
            try {
                ObjectInspector[] types = args.stream().map(Operand::inspector).toArray(ObjectInspector[]::new);
                Routine.Bound hive = call.routine().bind(types);
                Routine.Bound builtin = fast ? FastPath.before(call, types, hive) : hive;
                Routine.Bound bound = CallLimits.current()
                        .map(limits -> limits.applyTo(call.name(), types, builtin))
                        .orElse(builtin);
                DeferredObject[] values = args.stream().map(Operand::value).toArray(DeferredObject[]::new);
                return new Operand(new Node(call.name(), values, bound.body()), bound.inspector());
            } catch (HiveException | SerDeException e) {
                throw failure(call.name(), e);
            }
        }
        return new Operand(row.get(inputs.indexOf((Field) expr)), Types.inspector(expr.type()));
    }

    private static ForagerException failure(String function, Exception cause) {
        return cause instanceof ForagerException inner
                ? inner
                : ForagerException.invalid("The function `" + function + "` failed: " + reason(cause), cause);
    }

    /** A lazy argument, evaluated at most once for each row. A function may ask for it twice, or never. */
    private final class Node extends LazyValue {
        private final String name;
        private final DeferredObject[] args;
        private final Routine.Body body;
        private long evaluatedFor = -1;

        /** Kept like a value: given a wrong pattern a second time, Hive's code would use the pattern before it. */
        private @Nullable ForagerException failed;

        Node(String name, DeferredObject[] args, Routine.Body body) {
            this.name = name;
            this.args = args;
            this.body = body;
        }

        @Override
        @Nullable
        Object peek() {
            if (evaluatedFor != rowNumber) {
                try {
                    set(body.evaluate(args));
                    failed = null;
                } catch (HiveException | SerDeException | RuntimeException e) {
                    failed = failure(name, e);
                }
                evaluatedFor = rowNumber;
            }
            if (failed != null) {
                throw failed;
            }
            return super.peek();
        }
    }
}
