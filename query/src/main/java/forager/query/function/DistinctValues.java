package forager.query.function;

import forager.core.LongIntMap;

/**
 * Numbers the different values of a column in the order in which they come, as long as it has few. Whoever computes
 * something once for each value keeps the results under these numbers.
 */
public final class DistinctValues {
    /** Enough for the days of twenty years. */
    public static final int MOST = 8192;

    public static final int NONE = LongIntMap.MISSING;

    private final LongIntMap numbers = new LongIntMap();

    /** The value's number, or {@link #NONE}. */
    public int find(long value) {
        return numbers.get(value);
    }

    /** Gives a new value the next number. {@link #NONE} if it has one already, or if there is no room. */
    public int add(long value) {
        int number = numbers.size();
        if (number == MOST || find(value) != NONE) {
            return NONE;
        }
        numbers.put(value, number);
        return number;
    }
}
