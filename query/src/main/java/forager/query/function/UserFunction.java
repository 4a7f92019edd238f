package forager.query.function;

import forager.core.ForagerException;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFBridge;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** The class behind a CREATE FUNCTION. */
@SuppressWarnings("deprecation") // Hive still runs the older kinds, and many functions are of them.
public record UserFunction(String name, Class<?> type) {
    private static final List<Class<?>> KINDS =
            List.of(UDF.class, GenericUDF.class, UDAF.class, GenericUDAFResolver.class, GenericUDTF.class);

    /** Runs none of the class's code. */
    public static UserFunction load(String name, String className, ClassLoader loader) {
        try {
            Class<?> type = Class.forName(className, /* initialize= */ false, loader);
            if (KINDS.stream().noneMatch(kind -> kind.isAssignableFrom(type))) {
                throw ForagerException.invalid(
                        className
                                + " is no function. It must extend UDF, GenericUDF, UDAF, AbstractGenericUDAFResolver or GenericUDTF.");
            }
            return new UserFunction(name, type);
        } catch (ClassNotFoundException e) {
            throw ForagerException.invalid(
                    "No jar has the class " + className + " of the function `" + name
                            + "`. Name its jar with USING JAR or ADD JAR.",
                    e);
        } catch (LinkageError e) {
            throw ForagerException.invalid("The class " + className + " cannot be loaded: " + whyUnlinked(e), e);
        }
    }

    private static String whyUnlinked(Throwable error) {
        return ForagerException.rootCause(error) instanceof ClassNotFoundException missing
                ? "it needs the class " + missing.getMessage() + ". Add the jar that has it."
                : Evaluator.reason(error);
    }

    public boolean isAggregate() {
        return is(UDAF.class) || is(GenericUDAFResolver.class);
    }

    public boolean isTableFunction() {
        return is(GenericUDTF.class);
    }

    private boolean is(Class<?> kind) {
        return kind.isAssignableFrom(type);
    }

    boolean isStateful() {
        return declared().filter(UDFType::stateful).isPresent();
    }

    boolean isDeterministic() {
        return declared().map(UDFType::deterministic).orElse(true);
    }

    private Optional<UDFType> declared() {
        return Optional.ofNullable(type.getAnnotation(UDFType.class));
    }

    /** For messages. No built-in function has such a name, so no call is taken for one that DuckDB can evaluate. */
    String label() {
        return name + " (" + type.getName() + ")";
    }

    GenericUDF newScalar() throws HiveException {
        if (is(GenericUDF.class)) {
            return (GenericUDF) newInstance();
        }
        return new GenericUDFBridge(name, false, type.getName()) {
            /** With a session, the bridge would look for the class in Hive's own loader. */
            @Override
            public ObjectInspector initialize(ObjectInspector[] args) throws UDFArgumentException {
                SessionState session = SessionState.get();
                SessionState.detachSession();
                try {
                    return super.initialize(args);
                } finally {
                    Optional.ofNullable(session).ifPresent(SessionState::setCurrentSessionState);
                }
            }
        };
    }

    Object newInstance() throws HiveException {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (NoSuchMethodException | InstantiationException e) {
            throw new HiveException(
                    type.getName() + " must be a concrete class, with a constructor that takes no arguments.");
        } catch (ReflectiveOperationException e) {
            throw new HiveException(e);
        }
    }

    @FunctionalInterface
    interface Code<T> {
        T run() throws HiveException, SerDeException;
    }

    /** Runs the function's own code, which may look for resources in its jars, or need a class that none of them has. */
    <T> T run(Code<T> code) throws HiveException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(type.getClassLoader());
        try {
            return code.run();
        } catch (SerDeException e) {
            throw new HiveException(e);
        } catch (HiveException e) {
            // The bridge to an older kind of function wraps errors too.
            throw ForagerException.rootCause(e) instanceof ClassNotFoundException
                    ? new HiveException(whyUnlinked(e))
                    : e;
        } catch (LinkageError e) {
            throw new HiveException(whyUnlinked(e));
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
