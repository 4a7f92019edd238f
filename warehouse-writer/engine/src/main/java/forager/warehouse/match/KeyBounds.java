package forager.warehouse.match;

import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import java.util.Arrays;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The lowest and highest value that some rows have in each integer column of their key. NULL counts as zero. */
public final class KeyBounds {
    /** Of no rows. */
    public static final KeyBounds EMPTY = new KeyBounds(new long[0]);

    /** For each column, its lowest value and then its highest. */
    private final long[] ends;

    private KeyBounds(long[] ends) {
        this.ends = ends;
    }

    /** @param keys at least one row */
    static KeyBounds of(Batch keys, int[] integerColumns) {
        long[] ends = new long[2 * integerColumns.length];
        for (int i = 0; i < integerColumns.length; i++) {
            LongVector values = (LongVector) keys.vector(integerColumns[i]);
            long lowest = Long.MAX_VALUE;
            long highest = Long.MIN_VALUE;
            for (int row = keys.size() - 1; row >= 0; row--) {
                long value = values.isNull(row) ? 0 : values.get(row);
                lowest = Math.min(lowest, value);
                highest = Math.max(highest, value);
            }
            ends[2 * i] = lowest;
            ends[2 * i + 1] = highest;
        }
        return new KeyBounds(ends);
    }

    /** Reads what {@link #toString} gave. */
    public static KeyBounds parse(String text) {
        String[] words = text.isEmpty() ? new String[0] : text.split(",", -1);
        long[] ends = new long[words.length];
        Arrays.setAll(ends, i -> Long.parseLong(words[i]));
        return new KeyBounds(ends);
    }

    public KeyBounds and(KeyBounds other) {
        if (isEmpty() || other.isEmpty()) {
            return isEmpty() ? other : this;
        }
        long[] both = new long[ends.length];
        Arrays.setAll(both, i -> i % 2 == 0 ? Math.min(ends[i], other.ends[i]) : Math.max(ends[i], other.ends[i]));
        return new KeyBounds(both);
    }

    boolean isEmpty() {
        return ends.length == 0;
    }

    /** @param column counts among the integer ones */
    long lowest(int column) {
        return ends[2 * column];
    }

    long highest(int column) {
        return ends[2 * column + 1];
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyBounds bounds && Arrays.equals(ends, bounds.ends);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(ends);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",");
        for (long end : ends) {
            text.add(Long.toString(end));
        }
        return text.toString();
    }
}
