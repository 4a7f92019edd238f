package forager.query.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import forager.core.batch.BytesVector;
import forager.core.batch.LongVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import forager.core.value.Decimals;
import forager.formats.serde.HiveObjects;
import forager.query.function.Types;
import java.util.HexFormat;
import org.duckdb.DuckDBWritableVector;

/** Copies a column of a batch into DuckDB. For one thread. */
record VectorCopier(HiveType type, DuckDbVectorCodec nested) {

    VectorCopier(HiveType type) {
        this(type, new DuckDbVectorCodec(Types.of(type)));
    }

    void copy(Vector in, int from, int rows, DuckDb database, DuckDBWritableVector vector) {
        VectorWriter out = new VectorWriter(database, vector, rows);
        for (int row = 0; row < rows; row++) {
            if (in.isNull(from + row)) {
                out.setNull(row);
            } else {
                copyValue(in, from + row, out, row);
            }
        }
        out.finish();
    }

    private void copyValue(Vector in, int at, VectorWriter out, int row) {
        if (in instanceof LongVector numbers) {
            if (type.kind() == HiveType.Kind.FLOAT) {
                out.setFloat(row, (float) numbers.getDouble(at));
            } else {
                out.setInteger(row, numbers.get(at));
            }
        } else if (in instanceof BytesVector bytes) {
            copyBytes(bytes, at, out, row);
        } else if (in instanceof TimestampVector times) {
            out.setTime(row, times.epochSecond(at), times.nanoOfSecond(at));
        } else {
            nested.write(HiveObjects.get(type, in, at), out, row);
        }
    }

    private void copyBytes(BytesVector in, int at, VectorWriter out, int row) {
        switch (type.kind()) {
            case DECIMAL -> out.vector.setBigDecimal(row, Decimals.get(type, in, at));
            case BINARY ->
                out.setEncodedText(
                        row,
                        HexFormat.of()
                                .formatHex(in.data(), in.start(at), in.end(at))
                                .getBytes(US_ASCII));
            default -> out.setText(row, in.data(), in.start(at), in.end(at));
        }
    }
}
