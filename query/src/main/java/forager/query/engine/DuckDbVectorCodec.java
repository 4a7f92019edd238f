package forager.query.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import forager.query.function.BareTime;
import forager.query.function.Types;
import forager.query.function.ValuePacker;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveIntervalDayTime;
import org.apache.hadoop.hive.common.type.HiveIntervalYearMonth;
import org.apache.hadoop.hive.common.type.HiveVarchar;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveCharWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveIntervalDayTimeWritable;
import org.apache.hadoop.hive.serde2.io.HiveIntervalYearMonthWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.typeinfo.CharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/** Moves Hive's values of one type into and out of DuckDB's vectors, in the forms that {@link DuckDbSql} names. */
final class DuckDbVectorCodec {
    static final int NANOS_PER_SECOND = 1_000_000_000;

    private final TypeInfo type;
    private final PrimitiveCategory kind;
    private final ObjectInspector inspector;
    private @Nullable ValuePacker packer;

    DuckDbVectorCodec(TypeInfo type) {
        this(type, Types.inspector(type));
    }

    /** @param inspector reads the values that go into DuckDB */
    DuckDbVectorCodec(TypeInfo type, ObjectInspector inspector) {
        this.type = type;
        this.kind = Types.kind(type);
        this.inspector = inspector;
    }

    /** Seconds since 1970, and the nanoseconds after them. */
    static Duration split(BigInteger nanos) {
        if (nanos.bitLength() < Long.SIZE) {
            return Duration.ofNanos(nanos.longValue());
        }
        BigInteger[] parts = nanos.divideAndRemainder(BigInteger.valueOf(NANOS_PER_SECOND));
        return Duration.ofSeconds(parts[0].longValueExact(), parts[1].longValue());
    }

    private static BigInteger join(long seconds, int nanos) {
        return BigInteger.valueOf(seconds)
                .multiply(BigInteger.valueOf(NANOS_PER_SECOND))
                .add(BigInteger.valueOf(nanos));
    }

    /** The value in the form of {@link Types#inspector}, valid until the next call. */
    @Nullable
    Object read(DuckDBReadableVector in, int row) {
        if (in.isNull(row)) {
            return null;
        }
        return switch (kind) {
            case BOOLEAN -> new BooleanWritable(in.getBoolean(row));
            case BYTE -> new ByteWritable(in.getByte(row));
            case SHORT -> new ShortWritable(in.getShort(row));
            case INT -> new IntWritable(in.getInt(row));
            case LONG -> new LongWritable(in.getLong(row));
            case FLOAT -> new FloatWritable(in.getFloat(row));
            case DOUBLE -> new DoubleWritable(in.getDouble(row));
            case DECIMAL -> new HiveDecimalWritable(HiveDecimal.create(in.getBigDecimal(row)));
            case DATE -> new DateWritableV2((int) in.getLocalDate(row).toEpochDay());
            case TIMESTAMP -> {
                Duration time = split(in.getHugeInt(row));
                yield new TimestampWritableV2(Timestamp.ofEpochSecond(time.getSeconds(), time.getNano()));
            }
            case INTERVAL_DAY_TIME ->
                new HiveIntervalDayTimeWritable(new HiveIntervalDayTime(new BigDecimal(in.getHugeInt(row), 9)));
            case INTERVAL_YEAR_MONTH -> new HiveIntervalYearMonthWritable(new HiveIntervalYearMonth(in.getInt(row)));
            default -> decode(in.getString(row));
        };
    }

    /** Reads the types that travel as text. */
    private @Nullable Object decode(String text) {
        return switch (kind) {
            case STRING -> new Text(Utf8.fromDuckDb(text));
            case CHAR -> new HiveCharWritable(new HiveChar(repaired(text), ((CharTypeInfo) type).getLength()));
            case VARCHAR -> new HiveVarcharWritable(new HiveVarchar(repaired(text), -1));
            case BINARY -> new BytesWritable(HexFormat.of().parseHex(text));
            default -> packer().unpack(text).get(0);
        };
    }

    private static String repaired(String text) {
        return new String(Utf8.fromDuckDb(text), UTF_8);
    }

    /** A boxed primitive, a big number, a date, or the bytes of a text. */
    @Nullable
    Object encode(@Nullable Object value) {
        if (value == null || kind == PrimitiveCategory.VOID) {
            return null;
        }
        if (!(inspector instanceof PrimitiveObjectInspector primitive)) {
            return packer().pack(value).getBytes(US_ASCII);
        }
        if (kind == PrimitiveCategory.STRING && value instanceof Text text) {
            return Utf8.toDuckDb(text.getBytes(), 0, text.getLength());
        }
        Object plain = primitive.getPrimitiveJavaObject(value);
        if (plain == null) {
            return null;
        }
        return switch (kind) {
            case DECIMAL -> {
                DecimalTypeInfo decimal = (DecimalTypeInfo) type;
                HiveDecimal fitted =
                        HiveDecimal.enforcePrecisionScale((HiveDecimal) plain, decimal.precision(), decimal.scale());
                yield fitted == null ? null : fitted.bigDecimalValue();
            }
            case DATE -> LocalDate.ofEpochDay(((org.apache.hadoop.hive.common.type.Date) plain).toEpochDay());
            case TIMESTAMP -> join(((Timestamp) plain).toEpochSecond(), ((Timestamp) plain).getNanos());
            case INTERVAL_DAY_TIME ->
                join(((HiveIntervalDayTime) plain).getTotalSeconds(), ((HiveIntervalDayTime) plain).getNanos());
            case INTERVAL_YEAR_MONTH -> ((HiveIntervalYearMonth) plain).getTotalMonths();
            case STRING, VARCHAR, CHAR -> {
                byte[] bytes = (plain instanceof HiveChar padded ? padded.getStrippedValue() : plain.toString())
                        .getBytes(UTF_8);
                yield Utf8.toDuckDb(bytes, 0, bytes.length);
            }
            case BINARY -> HexFormat.of().formatHex((byte[]) plain).getBytes(US_ASCII);
            default -> plain;
        };
    }

    /** Sets a row to what {@link #encode} gives, but makes no objects for the usual values. */
    void write(@Nullable Object value, VectorWriter out, int row) {
        if (kind == PrimitiveCategory.STRING && value instanceof Text text) {
            out.setText(row, text.getBytes(), 0, text.getLength());
        } else if (kind == PrimitiveCategory.DATE && value instanceof BareTime date) {
            out.setInteger(row, date.day());
        } else if (value instanceof BareTime time) {
            out.setTime(row, time.second(), time.nanos());
        } else if (kind == PrimitiveCategory.DATE && value instanceof DateWritableV2 date) {
            out.setInteger(row, date.getDays());
        } else if (kind == PrimitiveCategory.LONG && value instanceof LongWritable number) {
            out.setInteger(row, number.get());
        } else if (kind == PrimitiveCategory.INT && value instanceof IntWritable number) {
            out.setInteger(row, number.get());
        } else if (kind == PrimitiveCategory.DOUBLE && value instanceof DoubleWritable number) {
            out.setInteger(row, Double.doubleToRawLongBits(number.get()));
        } else if (kind == PrimitiveCategory.TIMESTAMP && value != null) {
            Timestamp time = (Timestamp) ((PrimitiveObjectInspector) inspector).getPrimitiveJavaObject(value);
            out.setTime(row, time.toEpochSecond(), time.getNanos());
        } else {
            writeEncoded(encode(value), out, row);
        }
    }

    private void writeEncoded(@Nullable Object value, VectorWriter out, int row) {
        if (value == null) {
            out.setNull(row);
            return;
        }
        switch (kind) {
            case BOOLEAN -> out.setInteger(row, (Boolean) value ? 1 : 0);
            case BYTE, SHORT, INT, LONG, INTERVAL_YEAR_MONTH -> out.setInteger(row, ((Number) value).longValue());
            case FLOAT -> out.setFloat(row, (Float) value);
            case DOUBLE -> out.setInteger(row, Double.doubleToRawLongBits((Double) value));
            case DECIMAL -> out.vector.setBigDecimal(row, (BigDecimal) value);
            case DATE -> out.setInteger(row, ((LocalDate) value).toEpochDay());
            case INTERVAL_DAY_TIME -> out.vector.setHugeInt(row, (BigInteger) value);
            default -> out.setEncodedText(row, (byte[]) value);
        }
    }

    private ValuePacker packer() {
        if (packer == null) {
            packer = new ValuePacker(List.of(inspector));
        }
        return packer;
    }
}
