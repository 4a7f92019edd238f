package forager.core.table;

/** A column to order by. NULL is the lowest value, as in Hive's sorted buckets. */
public record SortKey(String column, boolean descending) {
    @Override
    public String toString() {
        return descending ? column + " desc" : column;
    }
}
