package forager.core.batch;

/** Wall-clock times with no zone, counted from 1970 in the proleptic Gregorian calendar as if in UTC. */
public final class TimestampVector extends Vector {
    private static final int MICROS_PER_SECOND = 1_000_000;

    private final LongVector micros = new LongVector();
    private final LongVector extraNanos = new LongVector();

    public long epochMicro(int row) {
        return micros.get(row);
    }

    /** The 0 to 999 nanoseconds after {@link #epochMicro}. */
    public int extraNanos(int row) {
        return (int) extraNanos.get(row);
    }

    public long epochSecond(int row) {
        return Math.floorDiv(micros.get(row), MICROS_PER_SECOND);
    }

    public int nanoOfSecond(int row) {
        return Math.floorMod(micros.get(row), MICROS_PER_SECOND) * 1000 + extraNanos(row);
    }

    public void add(long epochSecond, int nanoOfSecond) {
        addMicros(epochSecond * MICROS_PER_SECOND + nanoOfSecond / 1000, nanoOfSecond % 1000);
    }

    public void addMicros(long epochMicro, int nanos) {
        micros.add(epochMicro);
        extraNanos.add(nanos);
        size++;
    }

    @Override
    public void truncate(int rows) {
        super.truncate(rows);
        micros.truncate(rows);
        extraNanos.truncate(rows);
    }

    @Override
    public long bytes() {
        return micros.bytes() + extraNanos.bytes();
    }

    @Override
    void addBlank() {
        addMicros(0, 0);
    }

    @Override
    void addValue(Vector source, int row) {
        TimestampVector other = (TimestampVector) source;
        addMicros(other.epochMicro(row), other.extraNanos(row));
    }
}
