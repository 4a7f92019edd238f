package forager.warehouse.check;

import static java.util.stream.Collectors.joining;

import forager.core.Sha256;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.warehouse.match.KeyBounds;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a manifest's entry holds the bounds of a partition's keys. They follow the signature without a space.
 *
 * @param tag precedes them, and stands for the columns, since under others the same files may give other keys. Null if none are kept
 */
record NotedBounds(@Nullable String tag) {
    static final NotedBounds NONE = new NotedBounds(null);

    private static final String START = ";keys:";

    /** An Iceberg table needs none, since its files have metrics. */
    static NotedBounds of(Table table, List<Column> key) {
        if (table.hidesPartitions()
                || key.stream().noneMatch(column -> column.type().isInteger())) {
            return NONE;
        }
        String columns = Stream.concat(table.allColumns().stream(), key.stream())
                .map(column -> column.name() + " " + column.type())
                .collect(joining("\n"));
        return new NotedBounds(START + Sha256.hex(columns).substring(0, 12) + ":");
    }

    static boolean isIn(String entry) {
        return entry.contains(START);
    }

    static String without(String entry) {
        int start = entry.indexOf(START);
        return start < 0 ? entry : entry.substring(0, start) + entry.substring(entry.indexOf(' '));
    }

    @Nullable
    KeyBounds in(String entry) {
        return tag == null || !entry.contains(tag)
                ? null
                : KeyBounds.parse(entry.substring(entry.lastIndexOf(':') + 1, entry.indexOf(' ')));
    }

    String spell(@Nullable KeyBounds bounds) {
        return tag == null || bounds == null ? "" : tag + bounds;
    }
}
