package forager.query.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.query.function.Expr.Constant;
import forager.query.function.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.HexFormat;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBLogicalType;

/**
 * DuckDB's spelling of types and constants. A timestamp or a day-time interval is a count of nanoseconds, since no type
 * of DuckDB has both Hive's years and its digits. Binary is hex, and nested values are {@link Packing packed}.
 */
public final class DuckDbSql {
    private DuckDbSql() {}

    public static String type(TypeInfo type) {
        return type instanceof DecimalTypeInfo
                ? type.getTypeName()
                : columnType(type).name();
    }

    static DuckDBLogicalType logicalType(TypeInfo type) throws SQLException {
        return type instanceof DecimalTypeInfo decimal
                ? DuckDBLogicalType.decimal(decimal.precision(), decimal.scale())
                : DuckDBLogicalType.of(columnType(type));
    }

    private static DuckDBColumnType columnType(TypeInfo type) {
        return switch (Types.kind(type)) {
            case BOOLEAN -> DuckDBColumnType.BOOLEAN;
            case BYTE -> DuckDBColumnType.TINYINT;
            case SHORT -> DuckDBColumnType.SMALLINT;
            case INT, INTERVAL_YEAR_MONTH -> DuckDBColumnType.INTEGER;
            case LONG -> DuckDBColumnType.BIGINT;
            case FLOAT -> DuckDBColumnType.FLOAT;
            case DOUBLE -> DuckDBColumnType.DOUBLE;
            case DATE -> DuckDBColumnType.DATE;
            case TIMESTAMP, INTERVAL_DAY_TIME -> DuckDBColumnType.HUGEINT;
            default -> DuckDBColumnType.VARCHAR;
        };
    }

    public static String quote(String text) {
        return text.indexOf(0) < 0
                ? "'" + text.replace("'", "''") + "'"
                : "decode(from_hex('" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'))";
    }

    public static String literal(Constant constant) {
        // DuckDB parses this form in half the time of a CAST.
        return text(constant) + "::" + type(constant.type());
    }

    /** For an operand of a comparison, where DuckDB gives a bare integer or text the type of the other side. It plans those faster. */
    static String compared(Constant constant) {
        Object value = constant.value();
        if (value != null && Types.bits(constant.type()) > 0) {
            return value.toString();
        }
        return value != null && Types.isText(constant.type()) ? text(constant) : literal(constant);
    }

    private static String text(Constant constant) {
        if (constant.value() instanceof DateWritableV2 date) {
            return "(DATE '1970-01-01' + " + date.getDays() + ")";
        }
        Object value = new DuckDbVectorCodec(constant.type()).encode(constant.value());
        if (value instanceof byte[] bytes) {
            return quote(new String(bytes, UTF_8));
        }
        return value == null
                ? "NULL"
                : quote(value instanceof BigDecimal number ? number.toPlainString() : value.toString());
    }

    /** Wraps an integer around to a type's width, as Java does. DuckDB would report the overflow. */
    public static String wrap(String wider, TypeInfo type) {
        BigInteger half = BigInteger.ONE.shiftLeft(Types.bits(type) - 1);
        BigInteger mask = half.shiftLeft(1).subtract(BigInteger.ONE);
        return "CAST(((" + wider + " + " + half + ") & " + mask + ") - " + half + " AS " + type(type) + ")";
    }
}
