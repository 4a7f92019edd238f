package forager.server.hive;

import static java.util.Objects.requireNonNull;

import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import forager.core.value.Values;
import forager.query.session.CellText;
import forager.server.sql.Answer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hive.service.rpc.thrift.TBinaryColumn;
import org.apache.hive.service.rpc.thrift.TBoolColumn;
import org.apache.hive.service.rpc.thrift.TByteColumn;
import org.apache.hive.service.rpc.thrift.TCLIServiceConstants;
import org.apache.hive.service.rpc.thrift.TColumn;
import org.apache.hive.service.rpc.thrift.TColumnDesc;
import org.apache.hive.service.rpc.thrift.TDoubleColumn;
import org.apache.hive.service.rpc.thrift.TI16Column;
import org.apache.hive.service.rpc.thrift.TI32Column;
import org.apache.hive.service.rpc.thrift.TI64Column;
import org.apache.hive.service.rpc.thrift.TPrimitiveTypeEntry;
import org.apache.hive.service.rpc.thrift.TRowSet;
import org.apache.hive.service.rpc.thrift.TStringColumn;
import org.apache.hive.service.rpc.thrift.TTableSchema;
import org.apache.hive.service.rpc.thrift.TTypeDesc;
import org.apache.hive.service.rpc.thrift.TTypeEntry;
import org.apache.hive.service.rpc.thrift.TTypeId;
import org.apache.hive.service.rpc.thrift.TTypeQualifierValue;
import org.apache.hive.service.rpc.thrift.TTypeQualifiers;

/** Gathers rows by column, as HiveServer2 sends them. What Thrift has no type for goes as Hive's text. */
final class ThriftColumns {
    private record Gatherer(ObjIntConsumer<Vector> adder, Supplier<TColumn> column) {}

    @FunctionalInterface
    private interface Reader<T> {
        T read(Vector vector, int row);
    }

    private final List<Gatherer> gatherers;
    private int rows;

    ThriftColumns(List<Answer.Field> fields) {
        gatherers = fields.stream().map(field -> gatherer(field.type())).toList();
    }

    private static Gatherer gatherer(HiveType type) {
        return switch (type.kind()) {
            case BOOLEAN ->
                gatherer(
                        false,
                        (vector, row) -> whole(vector, row) != 0,
                        (values, nulls) -> TColumn.boolVal(new TBoolColumn(values, nulls)));
            case TINYINT ->
                gatherer(
                        (byte) 0,
                        (vector, row) -> (byte) whole(vector, row),
                        (values, nulls) -> TColumn.byteVal(new TByteColumn(values, nulls)));
            case SMALLINT ->
                gatherer(
                        (short) 0,
                        (vector, row) -> (short) whole(vector, row),
                        (values, nulls) -> TColumn.i16Val(new TI16Column(values, nulls)));
            case INT ->
                gatherer(
                        0,
                        (vector, row) -> (int) whole(vector, row),
                        (values, nulls) -> TColumn.i32Val(new TI32Column(values, nulls)));
            case BIGINT ->
                gatherer(0L, ThriftColumns::whole, (values, nulls) -> TColumn.i64Val(new TI64Column(values, nulls)));
            // Through its digits, so that the float 0.1 arrives as the double 0.1.
            case FLOAT, DOUBLE ->
                gatherer(
                        0.0,
                        (vector, row) -> {
                            double value = ((LongVector) vector).getDouble(row);
                            return type.equals(HiveType.FLOAT)
                                    ? Double.parseDouble(Float.toString((float) value))
                                    : value;
                        },
                        (values, nulls) -> TColumn.doubleVal(new TDoubleColumn(values, nulls)));
            case BINARY ->
                gatherer(
                        ByteBuffer.allocate(0),
                        (vector, row) -> ByteBuffer.wrap((byte[]) requireNonNull(Values.get(type, vector, row))),
                        (values, nulls) -> TColumn.binaryVal(new TBinaryColumn(values, nulls)));
            default ->
                gatherer(
                        "",
                        CellText.plain(type)::of,
                        (values, nulls) -> TColumn.stringVal(new TStringColumn(values, nulls)));
        };
    }

    private static <T> Gatherer gatherer(T filler, Reader<T> reader, BiFunction<List<T>, ByteBuffer, TColumn> column) {
        List<T> values = new ArrayList<>();
        BitSet nulls = new BitSet();
        ObjIntConsumer<Vector> adder = (vector, row) -> {
            nulls.set(values.size(), vector.isNull(row));
            values.add(vector.isNull(row) ? filler : reader.read(vector, row));
        };
        return new Gatherer(adder, () -> column.apply(values, ByteBuffer.wrap(nulls.toByteArray())));
    }

    private static long whole(Vector vector, int row) {
        return ((LongVector) vector).get(row);
    }

    void add(Batch batch, int row) {
        for (int i = 0; i < gatherers.size(); i++) {
            gatherers.get(i).adder().accept(batch.vector(i), row);
        }
        rows++;
    }

    int rows() {
        return rows;
    }

    TRowSet toRowSet(long offset) {
        TRowSet rowSet = new TRowSet(offset, List.of());
        rowSet.setColumns(
                gatherers.stream().map(gatherer -> gatherer.column().get()).toList());
        return rowSet;
    }

    static TTableSchema schema(List<Answer.Field> fields) {
        return new TTableSchema(IntStream.range(0, fields.size())
                .mapToObj(i -> new TColumnDesc(
                        fields.get(i).name(),
                        new TTypeDesc(List.of(TTypeEntry.primitiveEntry(typeOf(fields.get(i))))),
                        i + 1))
                .toList());
    }

    private static TPrimitiveTypeEntry typeOf(Answer.Field field) {
        HiveType type = field.type();
        TPrimitiveTypeEntry entry = new TPrimitiveTypeEntry(
                switch (field.typeName()) {
                    case "void" -> TTypeId.NULL_TYPE;
                    case "interval_year_month" -> TTypeId.INTERVAL_YEAR_MONTH_TYPE;
                    case "interval_day_time" -> TTypeId.INTERVAL_DAY_TIME_TYPE;
                    default -> TTypeId.valueOf(type.kind().name() + "_TYPE");
                });
        TTypeQualifierValue size = TTypeQualifierValue.i32Value(type.precision());
        if (type.precision() > 0) {
            entry.setTypeQualifiers(new TTypeQualifiers(
                    type.isText()
                            ? Map.of(TCLIServiceConstants.CHARACTER_MAXIMUM_LENGTH, size)
                            : Map.of(
                                    TCLIServiceConstants.PRECISION,
                                    size,
                                    TCLIServiceConstants.SCALE,
                                    TTypeQualifierValue.i32Value(type.scale()))));
        }
        return entry;
    }
}
