package forager.core.transform;

import static java.util.Objects.requireNonNull;

import forager.core.ForagerException;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.batch.Vector;
import forager.core.change.Change;
import forager.core.type.Column;
import forager.core.value.BadValue;
import forager.core.value.Values;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Computes the columns of one split's batches. The other columns are passed on without a copy. */
final class ConvertingSink implements RowSink {
    /** @param computation null to pass on the column {@code from} */
    record Output(Column column, String from, @Nullable Computation computation) {}

    private final List<Column> given;
    private final List<Output> outputs;
    private final List<Column> columns;
    private final RowSink next;
    private final Batch converted;
    private final Map<String, Integer> positions = new HashMap<>();
    private final BitSet bad = new BitSet();

    /** @param given the columns of the batches that it takes */
    ConvertingSink(List<Column> given, List<Output> outputs, RowSink next) {
        this.given = given;
        this.outputs = outputs;
        this.next = next;
        for (int i = 0; i < given.size(); i++) {
            positions.putIfAbsent(given.get(i).name().toLowerCase(Locale.ROOT), i);
        }
        columns = outputs.stream().map(Output::column).toList();
        converted = Batch.of(columns);
    }

    @Override
    public long batchBytes() {
        return next.batchBytes();
    }

    @Override
    public void accept(Batch batch, Origin origin) {
        converted.clear();
        bad.clear();
        List<Vector> vectors = new ArrayList<>();
        for (Output output : outputs) {
            Computation computation = output.computation();
            vectors.add(
                    computation == null
                            ? batch.vector(position(output.from()))
                            : compute(output.column(), computation, batch, origin, converted.vector(vectors.size())));
        }
        if (bad.isEmpty()) {
            next.accept(new Batch(vectors), origin);
            return;
        }
        int[] rows =
                IntStream.range(0, batch.size()).filter(row -> !bad.get(row)).toArray();
        if (rows.length > 0) {
            Batch good = Batch.of(columns);
            good.gather(new Batch(vectors), rows, 0, rows.length);
            next.accept(good, new Renumbered(origin, row -> rows[row]));
        }
    }

    private int position(String column) {
        return requireNonNull(positions.get(column.toLowerCase(Locale.ROOT)), column);
    }

    private Vector compute(Column column, Computation computation, Batch batch, Origin origin, Vector out) {
        List<Column> inputs = computation.inputs();
        Batch in = new Batch(
                inputs.stream().map(input -> inType(input, batch, origin)).toList());
        Computation.RowFunction function = computation.forBatch().apply(in);
        for (int row = 0, rows = batch.size(); row < rows; row++) {
            try {
                if (!bad.get(row)) {
                    function.compute(row, out);
                    continue;
                }
            } catch (BadValue e) {
                out.truncate(row);
                bad.set(row);
                StringJoiner values = new StringJoiner(", ");
                for (int i = 0; i < inputs.size(); i++) {
                    values.add(Values.describe(inputs.get(i).type(), in.vector(i), row));
                }
                reject(new BadRow(origin.source(), origin.key(row), column.name(), values.toString(), e.getMessage()));
            }
            out.addNull();
        }
        if (out.size() != batch.size()) {
            throw ForagerException.invalid("A transform gave " + out.size() + " values of `" + column.name() + "` for "
                    + batch.size() + " rows. It must add one value or NULL for each row.");
        }
        return out;
    }

    /** An input column, which may have been read in another type for another use. */
    private Vector inType(Column input, Batch batch, Origin origin) {
        int index = position(input.name());
        Column read = given.get(index);
        return read.type().equals(input.type())
                ? batch.vector(index)
                : compute(
                        input,
                        Computation.copyOf(read).cast(read.type(), input.type()),
                        batch,
                        origin,
                        Vector.of(input.type()));
    }

    @Override
    public void reject(BadRow row) {
        next.reject(row);
    }

    private record Renumbered(Origin origin, IntUnaryOperator rowBefore) implements Origin {
        @Override
        public String source() {
            return origin.source();
        }

        @Override
        public String key(int row) {
            return origin.key(rowBefore.applyAsInt(row));
        }

        @Override
        public Change change(int row) {
            return origin.change(rowBefore.applyAsInt(row));
        }
    }
}
