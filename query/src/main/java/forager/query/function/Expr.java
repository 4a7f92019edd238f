package forager.query.function;

import forager.core.Lists;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** A typed expression. Expressions that compute the same in the same way are equal. */
public sealed interface Expr {
    TypeInfo type();

    default List<Expr> args() {
        return List.of();
    }

    /**
     * A column of some step of the plan. Its id is unique within the query, so it needs no table name.
     *
     * @param secondType see {@link SecondTyping}
     */
    record Field(int id, TypeInfo type, TypeInfo secondType) implements Expr {
        public Field(int id, TypeInfo type) {
            this(id, type, type);
        }

        public String name() {
            return "c" + id;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Field field
                    && id == field.id
                    && type.equals(field.type)
                    && secondType.equals(field.secondType);
        }

        @Override
        public int hashCode() {
            return id;
        }
    }

    /**
     * @param value in the form of {@link Types#inspector}
     * @param computed whether it is the result of a call. Hive types {@code x / 3} and {@code x / (1 + 2)} differently.
     */
    record Constant(TypeInfo type, @Nullable Object value, boolean computed) implements Expr {
        public static final Constant TRUE = new Constant(Types.BOOLEAN, new BooleanWritable(true));
        public static final Constant FALSE = new Constant(Types.BOOLEAN, new BooleanWritable(false));

        public Constant(TypeInfo type, @Nullable Object value) {
            this(type, value, false);
        }

        public static Constant of(int value) {
            return new Constant(Types.INT, new IntWritable(value));
        }

        public static Constant of(String value) {
            return new Constant(Types.STRING, new Text(value));
        }

        public ObjectInspector inspector() {
            return ObjectInspectorUtils.getConstantObjectInspector(Types.inspector(type), value);
        }
    }

    /** @param routine evaluates the call in Java, where DuckDB has no equivalent function */
    record Call(String name, TypeInfo type, List<Expr> args, Routine routine) implements Expr {}

    /**
     * @param id the position of its plan among the query's subqueries
     * @param test the SQL before the subquery: nothing for a scalar one, {@code EXISTS}, or a comparison with
     *     {@link #args} such as {@code > ALL}
     * @param outer the columns of the query around it that it reads
     */
    record Subquery(int id, String test, TypeInfo type, List<Expr> args, Set<Field> outer) implements Expr {}

    /** Every column that the expression reads. */
    default Set<Field> fields() {
        Set<Field> fields = new LinkedHashSet<>();
        addFields(fields);
        return fields;
    }

    private void addFields(Set<Field> fields) {
        if (this instanceof Field field) {
            fields.add(field);
        } else if (this instanceof Subquery subquery) {
            fields.addAll(subquery.outer());
        }
        for (Expr arg : args()) {
            arg.addFields(fields);
        }
    }

    /** Whether Java alone can evaluate it, with the same result each time. */
    default boolean isPure() {
        return !contains(part -> part instanceof Subquery
                || (part instanceof Call call && call.routine().isVolatile()));
    }

    /** Whether it is too large to be repeated. Constants do not count, so that an IN list can be long. */
    default boolean isHuge() {
        return size() > 10_000;
    }

    private int size() {
        int size = this instanceof Constant ? 0 : 1;
        for (Expr arg : args()) {
            size += arg.size();
        }
        return size;
    }

    /** Whether this expression or any part of it passes the test. */
    default boolean contains(Predicate<Expr> test) {
        if (test.test(this)) {
            return true;
        }
        for (Expr arg : args()) {
            if (arg.contains(test)) {
                return true;
            }
        }
        return false;
    }

    /** Replaces the largest parts that are keys of the map. */
    default Expr replace(Map<? extends Expr, ? extends Expr> replacements) {
        Expr replacement = replacements.get(this);
        return replacement != null ? replacement : mapArgs(arg -> arg.replace(replacements));
    }

    default Expr mapArgs(UnaryOperator<Expr> change) {
        List<Expr> changed = Lists.map(args(), change::apply);
        if (this instanceof Call call) {
            return new Call(call.name(), call.type(), changed, call.routine());
        }
        if (this instanceof Subquery query) {
            return new Subquery(query.id(), query.test(), query.type(), changed, query.outer());
        }
        return this;
    }

    /** The value, if this is a constant that is not NULL. */
    default @Nullable Object constantValue() {
        return this instanceof Constant constant ? constant.value() : null;
    }

    default boolean isCall(String name) {
        return this instanceof Call call && call.name().equals(name);
    }

    /** The operands of an AND, or else the expression itself. */
    default List<Expr> conjuncts() {
        return isCall("and") ? args() : List.of(this);
    }
}
