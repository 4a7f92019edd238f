package forager.query.plan;

import static java.util.stream.Collectors.joining;

import forager.query.function.Expr.Field;
import java.util.List;

/** One key of an ORDER BY. */
public record SortOrder(Field field, boolean descending, boolean nullsFirst) {
    /** The clause with a space before it, or nothing. */
    public static String sql(List<SortOrder> keys) {
        return keys.isEmpty()
                ? ""
                : keys.stream().map(key -> key.field.name() + key.direction()).collect(joining(", ", " ORDER BY ", ""));
    }

    public static List<Field> fields(List<SortOrder> keys) {
        return keys.stream().map(SortOrder::field).toList();
    }

    public String direction() {
        return (descending ? " DESC" : " ASC") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
    }
}
