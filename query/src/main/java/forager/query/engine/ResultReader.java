package forager.query.engine;

import forager.core.batch.Batch;
import forager.core.batch.BytesVector;
import forager.core.batch.LongVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.value.Decimals;
import forager.formats.serde.HiveAdders;
import forager.query.function.CallLimits;
import forager.query.function.Types;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/** Turns DuckDB's result into batches. */
public final class ResultReader implements BatchSource {
    private final ChunkReader chunks;
    private final List<TypeInfo> types;
    private final List<CellCopier> copiers;
    private final Batch batch;
    private final @Nullable CallLimits limits;

    @FunctionalInterface
    private interface CellCopier {
        void copy(DuckDBReadableVector in, int row, Vector out);
    }

    public ResultReader(DuckDb database, String sql, List<TypeInfo> types) {
        this(database, sql, types, /* repeated= */ false);
    }

    /** @param repeated whether it will be {@link #restart restarted} */
    ResultReader(DuckDb database, String sql, List<TypeInfo> types, boolean repeated) {
        this.types = types;
        this.copiers = types.stream().map(ResultReader::copier).toList();
        this.batch = newBatch(types);
        this.limits = database.callBack(CallLimits::current).orElse(null);
        this.chunks = new ChunkReader(database, sql, repeated);
    }

    private static Batch newBatch(List<TypeInfo> types) {
        return new Batch(types.stream().map(Types::stored).map(Vector::of).toList());
    }

    @Override
    public @Nullable Batch next() {
        batch.clear();
        while (batch.size() == 0) {
            if (!addNext(batch)) {
                return null;
            }
        }
        return batch;
    }

    /** Adds the next rows, which may be none, to the caller's vectors. False at the end. */
    boolean addNext(Batch out) {
        DuckDBDataChunkReader chunk = chunks.next();
        if (chunk == null) {
            return false;
        }
        for (int column = 0; column < copiers.size(); column++) {
            DuckDBReadableVector in = chunk.vector(column);
            copy(faster(copiers.get(column), types.get(column), in), in, out.vector(column));
        }
        return true;
    }

    /** Runs the query again, with the plan that it has. */
    void restart() {
        chunks.restart();
    }

    private void copy(CellCopier copier, DuckDBReadableVector in, Vector out) {
        for (int row = 0; row < in.rowCount(); row++) {
            if (in.isNull(row)) {
                out.addNull();
            } else {
                copier.copy(in, row, out);
            }
            if (limits != null) {
                limits.checkChunk(out.bytes());
            }
        }
    }

    /** A copier for this vector alone, which reads its memory where it can. */
    private static CellCopier faster(CellCopier usual, TypeInfo type, DuckDBReadableVector vector) {
        int first = 0;
        while (first < vector.rowCount() && vector.isNull(first)) {
            first++;
        }
        if (first == vector.rowCount()) {
            return usual;
        }
        VectorReader raw = new VectorReader(vector);
        if (vector.getType() == DuckDBColumnType.DATE && Types.kind(type) == PrimitiveCategory.DATE) {
            return (in, row, out) -> ((LongVector) out).add(raw.integer(row));
        }
        if (vector.getType() == DuckDBColumnType.VARCHAR && Types.isText(type)) {
            return (in, row, out) -> {
                BytesVector texts = (BytesVector) out;
                int start = texts.extend(raw.textLength(row));
                if (!raw.copyText(row, texts.data(), start)) {
                    texts.truncate(texts.size() - 1);
                    usual.copy(in, row, out);
                }
            };
        }
        if (!(type instanceof DecimalTypeInfo decimal)
                || vector.getBigDecimal(first).scale() != decimal.scale()) {
            return usual;
        }
        return (in, row, out) -> {
            if (raw.fitsLong(row)) {
                Decimals.addUnscaled(out, raw.integer(row));
            } else {
                usual.copy(in, row, out);
            }
        };
    }

    private static CellCopier copier(TypeInfo type) {
        return switch (Types.kind(type)) {
            case BOOLEAN -> (in, row, out) -> ((LongVector) out).add(in.getBoolean(row) ? 1 : 0);
            case BYTE -> (in, row, out) -> ((LongVector) out).add(in.getByte(row));
            case SHORT -> (in, row, out) -> ((LongVector) out).add(in.getShort(row));
            case INT -> (in, row, out) -> ((LongVector) out).add(in.getInt(row));
            case LONG -> (in, row, out) -> ((LongVector) out).add(in.getLong(row));
            case FLOAT -> (in, row, out) -> ((LongVector) out).addDouble(in.getFloat(row));
            case DOUBLE -> (in, row, out) -> ((LongVector) out).addDouble(in.getDouble(row));
            case DECIMAL -> {
                int scale = ((DecimalTypeInfo) type).scale();
                yield (in, row, out) -> Decimals.addUnscaled(
                        out, in.getBigDecimal(row).setScale(scale).unscaledValue());
            }
            case DATE ->
                (in, row, out) -> ((LongVector) out).add(in.getLocalDate(row).toEpochDay());
            case TIMESTAMP ->
                (in, row, out) -> {
                    Duration time = DuckDbVectorCodec.split(in.getHugeInt(row));
                    ((TimestampVector) out).add(time.getSeconds(), time.getNano());
                };
            case STRING, VARCHAR, CHAR -> (in, row, out) -> ((BytesVector) out).add(Utf8.fromDuckDb(in.getString(row)));
            default -> {
                DuckDbVectorCodec codec = new DuckDbVectorCodec(type);
                HiveAdders.Adder adder = HiveAdders.of(Types.stored(type), Types.inspector(type));
                yield (in, row, out) -> adder.add(out, codec.read(in, row));
            }
        };
    }
}
