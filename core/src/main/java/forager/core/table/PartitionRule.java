package forager.core.table;

import org.jspecify.annotations.Nullable;

/** Where the values of one partition column come from. */
public sealed interface PartitionRule {
    /** The partition column. */
    String name();

    /**
     * The same value for every row.
     *
     * @param dated whether the value follows the run date, so that each day's run has another
     */
    record Static(String name, String value, boolean dated) implements PartitionRule {}

    /**
     * A value from each row.
     *
     * @param pattern a {@code DateTimeFormatter} pattern to apply to a date or time, or null for the value itself
     */
    record Dynamic(String name, String column, @Nullable String pattern) implements PartitionRule {}
}
