package forager.core.type;

import static java.util.stream.Collectors.joining;

import forager.core.ForagerException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A Hive type. {@link #toString} gives Hive's spelling and {@link #parse} reads it.
 *
 * @param precision the digits of a decimal, or the characters of a char or varchar
 * @param fields an array's element, a map's key and value, or a struct's fields
 */
public record HiveType(Kind kind, int precision, int scale, List<Column> fields) {
    public enum Kind {
        BOOLEAN,
        TINYINT,
        SMALLINT,
        INT,
        BIGINT,
        FLOAT,
        DOUBLE,
        DECIMAL,
        STRING,
        VARCHAR,
        CHAR,
        BINARY,
        DATE,
        TIMESTAMP,
        ARRAY,
        MAP,
        STRUCT
    }

    public static final int MAX_PRECISION = 38;
    /** Decimals of up to this many digits fit a {@code long}. */
    public static final int MAX_SHORT_PRECISION = 18;

    public static final HiveType BOOLEAN = plain(Kind.BOOLEAN);
    public static final HiveType TINYINT = plain(Kind.TINYINT);
    public static final HiveType SMALLINT = plain(Kind.SMALLINT);
    public static final HiveType INT = plain(Kind.INT);
    public static final HiveType BIGINT = plain(Kind.BIGINT);
    public static final HiveType FLOAT = plain(Kind.FLOAT);
    public static final HiveType DOUBLE = plain(Kind.DOUBLE);
    public static final HiveType STRING = plain(Kind.STRING);
    public static final HiveType BINARY = plain(Kind.BINARY);
    public static final HiveType DATE = plain(Kind.DATE);
    public static final HiveType TIMESTAMP = plain(Kind.TIMESTAMP);

    /** A point in time, Iceberg's {@code timestamptz}. Its values are what a clock in UTC shows. */
    public static final HiveType INSTANT = new HiveType(Kind.TIMESTAMP, 1, 0, List.of());

    static final String INSTANT_NAME = "timestamp with local time zone";

    public HiveType {
        fields = List.copyOf(fields);
    }

    /** Reads a type as Hive spells it, in any letter case. */
    public static HiveType parse(String text) {
        return new TypeParser(text).parse();
    }

    public static HiveType decimal(int precision, int scale) {
        if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
            throw ForagerException.invalid("Hive has no decimal(" + precision + "," + scale
                    + "): the precision is 1 to 38, and the scale at most the precision.");
        }
        return new HiveType(Kind.DECIMAL, precision, scale, List.of());
    }

    public static HiveType varchar(int length) {
        return bounded(Kind.VARCHAR, length, 65535);
    }

    public static HiveType fixedChar(int length) {
        return bounded(Kind.CHAR, length, 255);
    }

    public static HiveType array(HiveType element) {
        return new HiveType(Kind.ARRAY, 0, 0, List.of(new Column("element", element)));
    }

    public static HiveType map(HiveType key, HiveType value) {
        return new HiveType(Kind.MAP, 0, 0, List.of(new Column("key", key), new Column("value", value)));
    }

    public static HiveType struct(List<Column> fields) {
        return new HiveType(Kind.STRUCT, 0, 0, fields);
    }

    static HiveType plain(Kind kind) {
        return new HiveType(kind, 0, 0, List.of());
    }

    private static HiveType bounded(Kind kind, int length, int longest) {
        HiveType type = new HiveType(kind, length, 0, List.of());
        if (length < 1 || length > longest) {
            throw ForagerException.invalid("Hive has no " + type + ": the length is 1 to " + longest + ".");
        }
        return type;
    }

    /** The type of the field at this position; see {@link #fields}. */
    public HiveType child(int index) {
        return fields.get(index).type();
    }

    public boolean isInteger() {
        return kind == Kind.TINYINT || kind == Kind.SMALLINT || kind == Kind.INT || kind == Kind.BIGINT;
    }

    public boolean isFloating() {
        return kind == Kind.FLOAT || kind == Kind.DOUBLE;
    }

    public boolean isNumber() {
        return isInteger() || isFloating() || kind == Kind.DECIMAL;
    }

    public boolean isText() {
        return kind == Kind.STRING || kind == Kind.VARCHAR || kind == Kind.CHAR;
    }

    /** Whether it is a date, or a timestamp with or without a zone. */
    public boolean isTime() {
        return kind == Kind.DATE || kind == Kind.TIMESTAMP;
    }

    /** Whether it is this type, or has a field of it at any depth. */
    public boolean holds(HiveType other) {
        return equals(other)
                || (!fields.isEmpty()
                        && fields.stream().anyMatch(field -> field.type().holds(other)));
    }

    /** Whether every value of the narrow type is one of this type. */
    public boolean holdsAllOf(HiveType narrow) {
        List<HiveType> integers = List.of(TINYINT, SMALLINT, INT, BIGINT);
        if (narrow.isInteger() && isInteger()) {
            return integers.indexOf(this) >= integers.indexOf(narrow);
        }
        if (kind == Kind.DECIMAL && (narrow.isInteger() || narrow.kind == Kind.DECIMAL)) {
            int digits = narrow.isInteger()
                    ? List.of(3, 5, 10, 19).get(integers.indexOf(narrow))
                    : narrow.precision - narrow.scale;
            return scale >= narrow.scale && precision - scale >= digits;
        }
        if (narrow.kind == Kind.VARCHAR) {
            return equals(STRING) || (kind == Kind.VARCHAR && precision >= narrow.precision);
        }
        return narrow.equals(FLOAT) && equals(DOUBLE);
    }

    public boolean isNested() {
        return kind == Kind.ARRAY || kind == Kind.MAP || kind == Kind.STRUCT;
    }

    public boolean isWideDecimal() {
        return kind == Kind.DECIMAL && precision > MAX_SHORT_PRECISION;
    }

    // A record's own versions of these two are slow until Java has compiled them, and planning calls them for every
    // column.
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof HiveType type
                        && kind == type.kind
                        && precision == type.precision
                        && scale == type.scale
                        && fields.equals(type.fields));
    }

    @Override
    public int hashCode() {
        return ((kind.hashCode() * 31 + precision) * 31 + scale) * 31 + fields.hashCode();
    }

    @Override
    public String toString() {
        String name = kind.name().toLowerCase(Locale.ROOT);
        return switch (kind) {
            case DECIMAL -> name + "(" + precision + "," + scale + ")";
            case VARCHAR, CHAR -> name + "(" + precision + ")";
            case TIMESTAMP -> equals(INSTANT) ? INSTANT_NAME : name;
            case ARRAY, MAP ->
                fields.stream().map(field -> field.type().toString()).collect(joining(",", name + "<", ">"));
            case STRUCT ->
                fields.stream().map(field -> field.name() + ":" + field.type()).collect(joining(",", name + "<", ">"));
            default -> name;
        };
    }
}
