package forager.query.function;

import forager.core.type.Column;
import forager.core.type.HiveType;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector.Category;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** Hive's types, which also have void, intervals and a zoned timestamp that no table of Forager holds. */
public final class Types {
    public static final TypeInfo VOID = TypeInfoFactory.voidTypeInfo;
    public static final TypeInfo BOOLEAN = TypeInfoFactory.booleanTypeInfo;
    public static final TypeInfo INT = TypeInfoFactory.intTypeInfo;
    public static final TypeInfo BIGINT = TypeInfoFactory.longTypeInfo;
    public static final TypeInfo DOUBLE = TypeInfoFactory.doubleTypeInfo;
    public static final TypeInfo STRING = TypeInfoFactory.stringTypeInfo;
    public static final TypeInfo DATE = TypeInfoFactory.dateTypeInfo;
    public static final TypeInfo TIMESTAMP = TypeInfoFactory.timestampTypeInfo;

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

    public static TypeInfo of(ObjectInspector inspector) {
        return TypeInfoUtils.getTypeInfoFromObjectInspector(inspector);
    }

    public static TypeInfo of(HiveType type) {
        List<TypeInfo> children =
                type.fields().stream().map(field -> of(field.type())).toList();
        return switch (type.kind()) {
            case ARRAY -> TypeInfoFactory.getListTypeInfo(children.get(0));
            case MAP -> TypeInfoFactory.getMapTypeInfo(children.get(0), children.get(1));
            case STRUCT -> TypeInfoFactory.getStructTypeInfo(Column.names(type.fields()), children);
            default -> TypeInfoFactory.getPrimitiveTypeInfo(type.toString());
        };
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
            return HiveType.struct(IntStream.range(
                            0, struct.getAllStructFieldNames().size())
                    .mapToObj(i -> new Column(
                            struct.getAllStructFieldNames().get(i),
                            stored(struct.getAllStructFieldTypeInfos().get(i))))
                    .toList());
        }
        return switch (kind(type)) {
            case VOID, INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH -> HiveType.STRING;
            default -> HiveType.parse(type.getTypeName());
        };
    }

    public static List<TypeInfo> of(List<? extends Expr> exprs) {
        return exprs.stream().map(Expr::type).toList();
    }
}
