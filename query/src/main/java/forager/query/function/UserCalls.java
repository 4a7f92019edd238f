package forager.query.function;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.query.function.Expr.Call;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;

/** One query's calls of {@link UserFunction}s. It closes the instances that have seen a row. */
public final class UserCalls {
    private final Queue<UserFunction.Code<?>> closers = new ConcurrentLinkedQueue<>();
    private boolean sequential;

    /** From now on, each call sees all its rows in one instance, once and in their order. */
    public void makeSequential() {
        sequential = true;
    }

    /** Whether the query must run on one thread. */
    public boolean isSequential() {
        return sequential;
    }

    public Expr scalar(UserFunction function, List<Expr> args) throws HiveException {
        sequential |= function.isStateful();
        Routine routine = new Guarded(function, new Scalar(this, function), sequential || !function.isDeterministic());
        return Calls.fold(Calls.typed(function.label(), args, routine));
    }

    public RowFunctions.Generated generate(UserFunction function, List<Expr> args) throws HiveException {
        RowFunctions.Generated made =
                function.run(() -> RowFunctions.generate(function.label(), new Table(this, function), args));
        return new RowFunctions.Generated(
                guarded(function, made.rows(), sequential || !function.isDeterministic()), made.names(), made.types());
    }

    /** As {@link RowFunctions#aggregate}. */
    public static Expr aggregate(UserAggregate call, List<Expr> args, Expr rows) throws HiveException {
        UserFunction function = call.function();
        return guarded(function, function.run(() -> RowFunctions.aggregate(function.label(), call, args, rows)), false);
    }

    private static Expr guarded(UserFunction function, Expr made, boolean isVolatile) {
        Call call = (Call) made;
        return new Call(call.name(), call.type(), call.args(), new Guarded(function, call.routine(), isVolatile));
    }

    /** Call it once no thread evaluates the query any more. Throws the first failure, after closing all. */
    public void close() {
        ForagerException failure = null;
        for (UserFunction.Code<?> closer = closers.poll(); closer != null; closer = closers.poll()) {
            try {
                closer.run();
            } catch (HiveException | SerDeException | RuntimeException e) {
                failure = failure != null
                        ? failure
                        : ForagerException.invalid("A function failed in close(): " + Evaluator.reason(e), e);
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Whether it calls a user's function, which unlike Hive's may keep or change the objects that it is given. */
    public static boolean appearIn(Expr expr) {
        return expr.contains(part -> part instanceof Expr.Call call && call.routine() instanceof Guarded);
    }

    private record Guarded(UserFunction function, Routine routine, boolean isVolatile) implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) throws HiveException {
            Bound bound = function.run(() -> routine.bind(args));
            return new Bound(
                    bound.inspector(),
                    values -> function.run(
                                    () -> Optional.ofNullable(bound.body().evaluate(values)))
                            .orElse(null));
        }
    }

    private record Scalar(UserCalls calls, UserFunction function) implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) throws HiveException {
            GenericUDF instance = function.newScalar();
            AtomicBoolean used = new AtomicBoolean();
            return new Bound(instance.initialize(args), values -> {
                if (!used.getPlain()) {
                    used.setPlain(true);
                    calls.closers.add(() -> function.run(() -> close(instance)));
                }
                return instance.evaluate(values);
            });
        }

        private static boolean close(GenericUDF instance) throws HiveException {
            try {
                instance.close();
                return true;
            } catch (IOException e) {
                throw new HiveException(e);
            }
        }
    }

    private record Table(UserCalls calls, UserFunction function) implements RowFunctions.TableFunction {
        @Override
        public GenericUDTF create() throws HiveException {
            return (GenericUDTF) function.newInstance();
        }

        @Override
        public StructObjectInspector start(GenericUDTF instance, ObjectInspector[] args) throws HiveException {
            return instance.initialize(ObjectInspectorFactory.getStandardStructObjectInspector(
                    Lists.generate(args.length, i -> "_col" + i), List.of(args)));
        }

        /** The rows of a call are part of its input row's result, so there is no place for later ones. */
        @Override
        public void inUse(GenericUDTF instance) {
            calls.closers.add(() -> function.run(() -> {
                AtomicBoolean late = new AtomicBoolean();
                instance.setCollector(row -> late.set(true));
                instance.close();
                if (late.get()) {
                    throw new HiveException(
                            "`" + function.name()
                                    + "` gives rows there, which Forager does not support. Give them in process(), or write an aggregate.");
                }
                return true;
            }));
        }
    }
}
