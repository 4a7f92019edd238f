package forager.query.function;

import forager.core.Lists;
import forager.query.function.Expr.Call;
import forager.query.function.Expr.Constant;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/** Lets scalar calls do the work of Hive's table functions and aggregates, by passing rows as packed text. */
public final class RowFunctions {
    public static final String ROW_SEPARATOR = ",";
    public static final String CELL_SEPARATOR = ";";

    /** May follow a row of an aggregate's input, with the number of times that it occurs. */
    public static final char TIMES = '*';

    private RowFunctions() {}

    /** @param rows the rows as one text with the two separators, or NULL if there are none */
    public record Generated(Expr rows, List<String> names, List<TypeInfo> types) {}

    /** Makes the instances of a table function. Implementations are records, as those of {@link Routine} are. */
    interface TableFunction {
        GenericUDTF create() throws HiveException;

        StructObjectInspector start(GenericUDTF instance, ObjectInspector[] args) throws HiveException;

        /** Tells of an instance that is going to get rows. */
        default void inUse(GenericUDTF instance) {}
    }

    /** The same for an aggregate. */
    interface Aggregator {
        GenericUDAFEvaluator create(ObjectInspector[] args) throws HiveException;
    }

    private record BuiltIn(String name) implements TableFunction, Aggregator {
        @Override
        public GenericUDTF create() throws HiveException {
            return Functions.info(name).getGenericUDTF();
        }

        @Override
        @SuppressWarnings("deprecation") // The built-in functions implement only this one.
        public StructObjectInspector start(GenericUDTF instance, ObjectInspector[] args) throws HiveException {
            return instance.initialize(args);
        }

        @Override
        public GenericUDAFEvaluator create(ObjectInspector[] args) throws HiveException {
            return Functions.aggregate(name, args);
        }
    }

    public static Generated generate(String name, List<Expr> args) throws HiveException {
        return generate(name, new BuiltIn(name), args);
    }

    static Generated generate(String name, TableFunction function, List<Expr> args) throws HiveException {
        Generate routine = new Generate(function);
        StructTypeInfo row = (StructTypeInfo) Types.of(function.start(function.create(), Calls.inspectors(args)));
        Call rows = new Call(name, Types.STRING, args, routine);
        return new Generated(rows, row.getAllStructFieldNames(), row.getAllStructFieldTypeInfos());
    }

    /** Reads one cell of {@link Generated#rows}. */
    public static Expr unpack(Expr cell, TypeInfo type) {
        return new Call("unpack", type, List.of(cell), new Unpack(type));
    }

    /** One row of an aggregate's input. Constants stay out, as the aggregate knows them. */
    public static Expr pack(List<Expr> args) {
        return new Call("pack", Types.STRING, varying(args), new Pack());
    }

    /** Aggregates the rows that {@link #pack} made of these arguments, joined by the row separator. */
    public static Expr aggregate(String name, List<Expr> args, Expr rows) throws HiveException {
        return aggregate(name, new BuiltIn(name), args, rows);
    }

    static Expr aggregate(String name, Aggregator function, List<Expr> args, Expr rows) throws HiveException {
        return new Call(
                "aggregate " + name, aggregateType(function, args), List.of(rows), new Aggregate(function, args));
    }

    /** Also checks the arguments. */
    public static TypeInfo aggregateType(String name, List<Expr> args) throws HiveException {
        return aggregateType(new BuiltIn(name), args);
    }

    private static TypeInfo aggregateType(Aggregator function, List<Expr> args) throws HiveException {
        ObjectInspector[] inspectors = Calls.inspectors(args);
        return Types.of(function.create(inspectors).init(GenericUDAFEvaluator.Mode.COMPLETE, inspectors));
    }

    private static List<Expr> varying(List<Expr> args) {
        List<Expr> varying =
                args.stream().filter(arg -> !(arg instanceof Constant)).toList();
        return varying.isEmpty() ? List.of(Constant.TRUE) : varying;
    }

    static @Nullable Object[] values(DeferredObject[] args) throws HiveException {
        @Nullable Object[] values = new Object[args.length];
        for (int i = 0; i < args.length; i++) {
            values[i] = args[i].get();
        }
        return values;
    }

    private record Generate(TableFunction source) implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) throws HiveException {
            GenericUDTF function = source.create();
            StructObjectInspector row = source.start(function, args);
            source.inUse(function);
            List<? extends StructField> fields = row.getAllStructFieldRefs();
            List<ValuePacker> cells =
                    Lists.map(fields, field -> new ValuePacker(List.of(field.getFieldObjectInspector())));
            StringBuilder rows = new StringBuilder();
            function.setCollector(made -> {
                for (int i = 0; i < fields.size(); i++) {
                    rows.append(i > 0 ? CELL_SEPARATOR : rows.isEmpty() ? "" : ROW_SEPARATOR);
                    rows.append(cells.get(i).pack(row.getStructFieldData(made, fields.get(i))));
                }
            });
            return new Bound(Types.JAVA_STRING, values -> {
                rows.setLength(0);
                function.process(values(values));
                return rows.isEmpty() ? null : rows.toString();
            });
        }
    }

    private record Pack() implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) {
            ValuePacker packer = new ValuePacker(List.of(args));
            return new Bound(Types.JAVA_STRING, values -> packer.pack(values(values)));
        }
    }

    private record Unpack(TypeInfo type) implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) {
            ValuePacker packer = new ValuePacker(List.of(Types.inspector(type)));
            return Bound.unary(
                    Types.inspector(type),
                    cell -> packer.unpack(cell.toString()).get(0));
        }
    }

    private record Aggregate(Aggregator source, List<Expr> signature) implements Routine {
        @Override
        @SuppressWarnings("deprecation") // The type that every aggregate still returns.
        public Bound bind(ObjectInspector[] args) throws HiveException {
            ObjectInspector[] inspectors = Calls.inspectors(signature);
            GenericUDAFEvaluator function = source.create(inspectors);
            ValuePacker packer = new ValuePacker(Lists.map(varying(signature), arg -> Types.inspector(arg.type())));
            return new Bound(function.init(GenericUDAFEvaluator.Mode.COMPLETE, inspectors), values -> {
                String rows = Objects.toString(values[0].get(), "");
                GenericUDAFEvaluator.AggregationBuffer buffer = function.getNewAggregationBuffer();
                // As in Hive's reducers. Only this calls the init() of an older kind of aggregate.
                function.reset(buffer);
                @Nullable Object[] row = new Object[signature.size()];
                for (int start = 0; start < rows.length(); ) {
                    int separator = rows.indexOf(ROW_SEPARATOR, start);
                    int end = separator < 0 ? rows.length() : separator;
                    String entry = rows.substring(start, end);
                    int mark = entry.indexOf(TIMES);
                    long times = mark < 0 ? 1 : Long.parseLong(entry.substring(mark + 1));
                    Iterator<?> cells = packer.unpack(mark < 0 ? entry : entry.substring(0, mark))
                            .iterator();
                    for (int i = 0; i < row.length; i++) {
                        row[i] = signature.get(i) instanceof Constant constant ? constant.value() : cells.next();
                    }
                    for (long i = 0; i < times; i++) {
                        function.iterate(buffer, row);
                    }
                    start = end + 1;
                }
                return function.terminate(buffer);
            });
        }
    }
}
