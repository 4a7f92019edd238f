package forager.core.batch;

import java.math.BigDecimal;

/**
 * How many bad rows a run may set aside.
 *
 * @param rows checked at each bad row
 * @param percent of the rows read, checked once all are read
 */
public record BadRowLimit(long rows, double percent) {
    private static final double ALL = 100;

    public static final BadRowLimit NONE = ofRows(0);

    public static BadRowLimit ofRows(long rows) {
        return new BadRowLimit(rows, ALL);
    }

    public static BadRowLimit ofPercent(double percent) {
        return percent == 0 ? NONE : new BadRowLimit(Long.MAX_VALUE, percent);
    }

    /** In decimal arithmetic, since as doubles 57 of 10,000 would be more than 0.57%. */
    public boolean allowsShare(long bad, long read) {
        BigDecimal allowed = BigDecimal.valueOf(percent).movePointLeft(2).multiply(BigDecimal.valueOf(read));
        return BigDecimal.valueOf(bad).compareTo(allowed) <= 0;
    }

    /** Such as {@code 0.5%}. */
    public String percentage() {
        return BigDecimal.valueOf(percent).stripTrailingZeros().toPlainString() + "%";
    }
}
