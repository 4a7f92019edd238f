package forager.warehouse.match;

import java.util.BitSet;

/** Fingerprints in memory. The places that share one are chained, so that repeats cost no more than other rows. */
final class FingerprintTable {
    static final int BYTES_PER_ROW = 48;

    private final long[] highs;
    private final long[] lows;
    private final long[] places;
    // Entries count from 1, so that 0 is none.
    private final int[] slots;
    private final int[] repeats;
    private final BitSet taken = new BitSet();
    private int size;

    /** Only keeps the compiler from dropping the reads of {@link #prefetch}. */
    long touched;

    FingerprintTable(long rows) {
        int capacity = Math.toIntExact(rows + 1);
        highs = new long[capacity];
        lows = new long[capacity];
        places = new long[capacity];
        repeats = new int[capacity];
        slots = new int[Math.max(1 << 16, Integer.highestOneBit(capacity) * 4)];
    }

    /**
     * Brings into the cache what these fingerprints will need. Each look-up in a large table would wait for memory by itself, whereas
     * these loops have many reads under way at once.
     */
    void prefetch(long[] wantedLows, int from, int to) {
        int mask = slots.length - 1;
        long sum = 0;
        for (int row = from; row < to; row++) {
            sum += slots[(int) wantedLows[row] & mask];
        }
        for (int row = from; row < to; row++) {
            sum += highs[slots[(int) wantedLows[row] & mask]];
        }
        touched = sum;
    }

    /** Says whether the fingerprint is new. */
    boolean add(long high, long low, long place, boolean keepRepeats) {
        int slot = slot(high, low);
        if (slots[slot] != 0 && !keepRepeats) {
            return false;
        }
        size++;
        highs[size] = high;
        lows[size] = low;
        places[size] = place;
        repeats[size] = slots[slot];
        slots[slot] = size;
        return repeats[size] == 0;
    }

    /** Keeps only this place for the fingerprint. Gives the one that it had, or {@link HashJoin#NO_MATCH}. */
    long replace(long high, long low, long place) {
        int entry = slots[slot(high, low)];
        if (entry == 0) {
            add(high, low, place, false);
            return HashJoin.NO_MATCH;
        }
        long earlier = places[entry];
        places[entry] = place;
        return earlier;
    }

    /** A place with this fingerprint, or {@link HashJoin#NO_MATCH}. A place that is taken is not found again. */
    long find(long high, long low, boolean take) {
        int slot = slot(high, low);
        int entry = slots[slot];
        if (entry == 0 || taken.get(entry)) {
            return HashJoin.NO_MATCH;
        }
        if (take) {
            taken.set(entry);
            // The last one stays, to keep its slot filled.
            slots[slot] = repeats[entry] != 0 ? repeats[entry] : entry;
        }
        return places[entry];
    }

    private int slot(long high, long low) {
        int mask = slots.length - 1;
        int slot = (int) low & mask;
        while (slots[slot] != 0 && (highs[slots[slot]] != high || lows[slots[slot]] != low)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }
}
