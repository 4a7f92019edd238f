package forager.warehouse.match;

import forager.core.batch.Batch;
import forager.core.batch.BytesVector;
import forager.core.batch.ListVector;
import forager.core.batch.LongVector;
import forager.core.batch.StructVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Words;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * Turns rows into batches of (high, low, place): a 128-bit hash, and a number that says which row it was. The seed
 * is random, so that no data can be made to collide. For one thread.
 */
public final class Fingerprints {
    public static final List<Column> COLUMNS = Stream.of("high", "low", "place")
            .map(name -> new Column(name, HiveType.BIGINT))
            .toList();

    private static final long NULL = -1;

    /** The same throughout a process, so that any two of its fingerprints can be compared. */
    public static final long OWN_SEED = new SplittableRandom().nextLong();

    private final long firstHigh;
    private final long firstLow;
    private final long highFactor;
    private final long lowFactor;
    private final Batch result = Batch.of(COLUMNS);
    private int[] chosen = new int[0];
    private long high;
    private long low;

    public Fingerprints() {
        this(OWN_SEED);
    }

    /** Fingerprints that are saved must come out the same in any later process, and {@link Random}'s numbers do. */
    public Fingerprints(long seed) {
        Random random = new Random(seed);
        firstHigh = random.nextLong() | 1;
        firstLow = random.nextLong() | 1;
        highFactor = random.nextLong() | 1;
        lowFactor = random.nextLong() | 1;
    }

    /** The place of a row in the file or target with this number. */
    public static long place(int owner, long row) {
        return ((long) owner << 32) | Math.toIntExact(row);
    }

    public static int owner(long place) {
        return (int) (place >>> 32);
    }

    public static int row(long place) {
        return (int) place;
    }

    /** The fingerprints of the rows whose place passes the filter. Valid until the next call. */
    public Batch of(Batch rows, long firstPlace, LongPredicate filter) {
        chosen = chosen.length < rows.size() ? new int[rows.size()] : chosen;
        int count = 0;
        for (int row = 0; row < rows.size(); row++) {
            if (filter.test(firstPlace + row)) {
                chosen[count++] = row;
            }
        }
        result.clear();
        long[] highs = filled(0, count, firstHigh);
        long[] lows = filled(1, count, firstLow);
        long[] places = filled(2, count, firstPlace);
        for (int i = 0; i < count; i++) {
            places[i] += chosen[i];
        }
        // A column at a time, so that the processor can work on several rows at once.
        for (int column = 0; column < rows.width(); column++) {
            Vector vector = rows.vector(column);
            if (vector instanceof LongVector numbers && !vector.hasNulls()) {
                mixNumbers(numbers.values(), count, highs, lows);
            } else {
                mixCells(vector, count, highs, lows);
            }
        }
        return result;
    }

    private long[] filled(int column, int count, long value) {
        LongVector vector = (LongVector) result.vector(column);
        vector.extend(count);
        Arrays.fill(vector.values(), 0, count, value);
        return vector.values();
    }

    private void mixNumbers(long[] values, int count, long[] highs, long[] lows) {
        for (int i = 0; i < count; i++) {
            long value = values[chosen[i]];
            highs[i] = fold(fold(highs[i] ^ 1, highFactor) ^ value, highFactor);
            lows[i] = fold(fold(lows[i] + 1, lowFactor) + value, lowFactor);
        }
    }

    private void mixCells(Vector vector, int count, long[] highs, long[] lows) {
        for (int i = 0; i < count; i++) {
            high = highs[i];
            low = lows[i];
            mix(vector, chosen[i]);
            highs[i] = high;
            lows[i] = low;
        }
    }

    /** Every cell starts with its length or {@link #NULL}, so that no two rows give the same words. */
    private void mix(Vector vector, int row) {
        if (vector.isNull(row)) {
            mix(NULL);
        } else if (vector instanceof LongVector numbers) {
            mix(1);
            mix(numbers.get(row));
        } else if (vector instanceof BytesVector bytes) {
            mix(bytes.length(row));
            int at = bytes.start(row);
            for (; at + Long.BYTES <= bytes.end(row); at += Long.BYTES) {
                mix(Words.get(bytes.data(), at));
            }
            // The last bytes, with the first of them highest.
            int bits = (bytes.end(row) - at) * Byte.SIZE;
            mix(bits == 0 ? 0 : Long.reverseBytes(Words.getPadded(bytes.data(), at)) >>> (Long.SIZE - bits));
        } else if (vector instanceof TimestampVector times) {
            mix(times.extraNanos(row));
            mix(times.epochMicro(row));
        } else if (vector instanceof ListVector list) {
            mix(list.end(row) - list.start(row));
            for (int i = list.start(row); i < list.end(row); i++) {
                mix(list.elements(), i);
            }
        } else if (vector instanceof StructVector struct) {
            mix(struct.width());
            for (int i = 0; i < struct.width(); i++) {
                mix(struct.field(i), row);
            }
        }
    }

    private void mix(long word) {
        high = fold(high ^ word, highFactor);
        low = fold(low + word, lowFactor);
    }

    /** Mixes a word, given a random odd factor. */
    public static long fold(long value, long factor) {
        return (value * factor) ^ Math.multiplyHigh(value, factor);
    }
}
