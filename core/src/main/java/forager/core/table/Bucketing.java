package forager.core.table;

import java.util.List;

/**
 * Hive's {@code CLUSTERED BY … SORTED BY … INTO n BUCKETS}.
 *
 * @param version the hash, 1 or 2, which the metastore keeps as the table property {@code bucketing_version}
 */
public record Bucketing(List<String> columns, int count, int version, List<SortKey> sortedBy) {
    public Bucketing {
        columns = List.copyOf(columns);
        sortedBy = List.copyOf(sortedBy);
    }
}
