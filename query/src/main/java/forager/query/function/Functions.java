package forager.query.function;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.udf.SettableUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/** Hive's built-in functions, except those that only make sense inside Hive. */
public final class Functions {
    /** These run the user's own code, or read files or URLs; XPath does so through a document's DTD. */
    private static final Pattern REACHING_OUT = Pattern.compile("reflect2?|java_method|in_file|xpath.*");

    private static final Pattern INTERNAL = Pattern.compile(
            "@.*|\\$.*|ds_.*|iceberg_.*|exception_in_.*|get_(llap_)?splits|get_sql_schema|.*bit_vector.*|.*bloom_filter"
                    + "|assert_true_oom|current_(groups|authorizer)|restrict_information_schema|surrogate_key"
                    + "|sq_count_check|enforce_constraint|cardinality_violation|validate_acid_sort_order|bucket_number"
                    + "|deserialize|split_map_privs|(create|extract)_union|noop.*|matchpath|windowingtablefunction|.*time zone");

    private static final Set<String> VOLATILE = Set.of("rand", "uuid", "reflect", "java_method", "assert_true");
    private static final Set<String> REGISTERED = Set.copyOf(FunctionRegistry.getFunctionNames());

    /** The built-in functions that were asked for so far. */
    private static final Map<String, FunctionInfo> FOUND = new ConcurrentHashMap<>();

    private Functions() {}

    public static List<String> names() {
        return REGISTERED.stream()
                .filter(name -> !INTERNAL.matcher(name).matches())
                .sorted()
                .toList();
    }

    /** Hive's help text: one line, and then the details if there are any. */
    public static List<String> describe(String name) {
        try {
            return describe(name, info(name).getFunctionClass());
        } catch (SemanticException e) {
            throw ForagerException.invalid(String.valueOf(e.getMessage()));
        }
    }

    public static List<String> describe(String name, Class<?> function) {
        Description description = function.getAnnotation(Description.class);
        return description == null
                ? List.of("There is no documentation for function '" + name + "'")
                : (description.value() + "\n" + description.extended())
                        .replace("_FUNC_", name)
                        .lines()
                        .toList();
    }

    public static boolean isBuiltIn(String name) {
        return FOUND.containsKey(name)
                || (REGISTERED.contains(name) && !INTERNAL.matcher(name).matches());
    }

    public static boolean reachesOut(String name) {
        return REACHING_OUT.matcher(name).matches();
    }

    public static boolean isAggregate(String name) {
        return find(name).filter(FunctionInfo::isGenericUDAF).isPresent();
    }

    public static boolean isTableFunction(String name) {
        return find(name).filter(FunctionInfo::isGenericUDTF).isPresent();
    }

    static FunctionInfo info(String name) throws SemanticException {
        return find(name)
                .orElseThrow(() -> new SemanticException(whyMissing(name).orElseThrow()));
    }

    /** Empty if Forager has the function. */
    public static Optional<String> whyMissing(String name) {
        if (!REGISTERED.contains(name)) {
            return Optional.of("There is no function `" + name + "`." + Suggestions.hint(name, names()));
        }
        return INTERNAL.matcher(name).matches()
                ? Optional.of("Forager does not support Hive's function `" + name + "`.")
                : Optional.empty();
    }

    static synchronized GenericUDAFEvaluator aggregate(String name, ObjectInspector[] args) throws SemanticException {
        if (!info(name).isGenericUDAF()) {
            throw new SemanticException("`" + name + "` is not an aggregate.");
        }
        return FunctionRegistry.getGenericUDAFEvaluator(name, List.of(args), false, false);
    }

    /** Hive would ask the metastore about an unknown name. */
    private static Optional<FunctionInfo> find(String name) {
        FunctionInfo known = FOUND.get(name);
        return known != null || !isBuiltIn(name) ? Optional.ofNullable(known) : Optional.of(lookUp(name));
    }

    /** Hive records each lookup in a map that has no lock. */
    private static synchronized FunctionInfo lookUp(String name) {
        try {
            FunctionInfo info = FunctionRegistry.getFunctionInfo(name);
            FOUND.put(name, info);
            return info;
        } catch (SemanticException e) {
            throw new IllegalStateException(e);
        }
    }

    /** @param target the type to cast to, for the functions that cast */
    record Scalar(String name, @Nullable TypeInfo target) implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) throws HiveException {
            GenericUDF function = info(name).getGenericUDF();
            if (function instanceof SettableUDF settable && target != null) {
                settable.setTypeInfo(target);
            }
            return new Bound(function.initialize(args), function::evaluate);
        }

        @Override
        public boolean isVolatile() {
            return VOLATILE.contains(name);
        }
    }

    /** A field of a struct, or of each struct in an array. */
    record Member(int position) implements Routine {
        @Override
        public Bound bind(ObjectInspector[] args) {
            ListObjectInspector list = args[0] instanceof ListObjectInspector array ? array : null;
            StructObjectInspector struct =
                    (StructObjectInspector) (list == null ? args[0] : list.getListElementObjectInspector());
            StructField field = struct.getAllStructFieldRefs().get(position);
            if (list == null) {
                return new Bound(
                        field.getFieldObjectInspector(), values -> struct.getStructFieldData(values[0].get(), field));
            }
            return Bound.unary(
                    ObjectInspectorFactory.getStandardListObjectInspector(field.getFieldObjectInspector()),
                    array -> Lists.map(list.getList(array), element -> struct.getStructFieldData(element, field)));
        }
    }
}
