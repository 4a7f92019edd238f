package forager.query.function;

import forager.core.Lists;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.serde.HiveObjects;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector.Category;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.jspecify.annotations.Nullable;

/** Helpers for Hive's {@link TypeInfo}. Unlike {@link HiveType}, it also covers void and the intervals. */
public final class Types {
    public static final TypeInfo VOID = TypeInfoFactory.voidTypeInfo;
    public static final TypeInfo BOOLEAN = TypeInfoFactory.booleanTypeInfo;
    public static final TypeInfo INT = TypeInfoFactory.intTypeInfo;
    public static final TypeInfo BIGINT = TypeInfoFactory.longTypeInfo;
    public static final TypeInfo DOUBLE = TypeInfoFactory.doubleTypeInfo;
    public static final TypeInfo STRING = TypeInfoFactory.stringTypeInfo;
    public static final TypeInfo DATE = TypeInfoFactory.dateTypeInfo;
    public static final TypeInfo TIMESTAMP = TypeInfoFactory.timestampTypeInfo;

    /** Reads a value that is a Java string. */
    static final ObjectInspector JAVA_STRING = PrimitiveObjectInspectorFactory.javaStringObjectInspector;

    /** Hive keeps each of these too, but finds it only by its name. */
    private static final Map<HiveType, TypeInfo> PRIMITIVES = new ConcurrentHashMap<>();

    private Types() {}

    /** {@code UNKNOWN} for arrays, maps and structs. */
    public static PrimitiveCategory kind(TypeInfo type) {
        return type instanceof PrimitiveTypeInfo primitive
                ? primitive.getPrimitiveCategory()
                : PrimitiveCategory.UNKNOWN;
    }

    public static boolean isNested(TypeInfo type) {
        return type.getCategory() != Category.PRIMITIVE;
    }

    /** The width of an integer type, and 0 for any other. */
    public static int bits(TypeInfo type) {
        return switch (kind(type)) {
            case BYTE -> Byte.SIZE;
            case SHORT -> Short.SIZE;
            case INT -> Integer.SIZE;
            case LONG -> Long.SIZE;
            default -> 0;
        };
    }

    public static boolean isFloating(TypeInfo type) {
        return kind(type) == PrimitiveCategory.FLOAT || kind(type) == PrimitiveCategory.DOUBLE;
    }

    public static boolean isNumber(TypeInfo type) {
        return bits(type) > 0 || isFloating(type) || type instanceof DecimalTypeInfo;
    }

    public static boolean isText(TypeInfo type) {
        return type.equals(STRING) || type instanceof BaseCharTypeInfo;
    }

    /** Reads values in the form that all of this module uses: writables, in lists and maps if nested. */
    public static ObjectInspector inspector(TypeInfo type) {
        return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(type);
    }

    /** A copy of a value, in the form of {@link #inspector}. */
    static @Nullable Object copy(@Nullable Object value, ObjectInspector inspector) {
        return ObjectInspectorUtils.copyToStandardObject(value, inspector, ObjectInspectorCopyOption.WRITABLE);
    }

    public static TypeInfo of(ObjectInspector inspector) {
        return TypeInfoUtils.getTypeInfoFromObjectInspector(inspector);
    }

    public static TypeInfo of(HiveType type) {
        return type.isNested() ? typeInfo(type) : PRIMITIVES.computeIfAbsent(type, Types::typeInfo);
    }

    private static TypeInfo typeInfo(HiveType type) {
        return HiveObjects.typeInfo(SessionClock.shown(type));
    }

    /** The type that carries a result in a batch: string where a table could not hold Hive's. */
    public static HiveType stored(TypeInfo type) {
        if (type instanceof ListTypeInfo list) {
            return HiveType.array(stored(list.getListElementTypeInfo()));
        }
        if (type instanceof MapTypeInfo map) {
            return HiveType.map(stored(map.getMapKeyTypeInfo()), stored(map.getMapValueTypeInfo()));
        }
        if (type instanceof StructTypeInfo struct) {
            List<String> names = struct.getAllStructFieldNames();
            List<HiveType> types = Lists.map(struct.getAllStructFieldTypeInfos(), Types::stored);
            return HiveType.struct(Lists.generate(names.size(), i -> new Column(names.get(i), types.get(i))));
        }
        return switch (kind(type)) {
            case VOID, INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH -> HiveType.STRING;
            default -> HiveType.parse(type.getTypeName());
        };
    }

    public static List<TypeInfo> of(List<? extends Expr> exprs) {
        return Lists.map(exprs, Expr::type);
    }
}
