package forager.query.plan;

import static java.util.stream.Collectors.joining;

import forager.query.function.Expr.Field;
import forager.query.function.Types;
import java.util.List;
import java.util.function.Function;

/** One key of an ORDER BY. */
public record SortOrder(Field field, boolean descending, boolean nullsFirst) {
    /** The clause with a space before it, or nothing. Hive sorts {@code -0.0} before {@code 0.0}. */
    public static String sql(List<SortOrder> keys) {
        return clause(
                keys,
                key -> Types.isFloating(key.field.type())
                        ? key.term() + ", 1 / " + key.field.name() + " >= 0" + key.direction()
                        : key.term());
    }

    /** The clause for a window, where the two zeros are peers. */
    public static String ofWindow(List<SortOrder> keys) {
        return clause(keys, SortOrder::term);
    }

    private static String clause(List<SortOrder> keys, Function<SortOrder, String> term) {
        return keys.isEmpty() ? "" : keys.stream().map(term).collect(joining(", ", " ORDER BY ", ""));
    }

    private String term() {
        return field.name() + direction();
    }

    public static List<Field> fields(List<SortOrder> keys) {
        return keys.stream().map(SortOrder::field).toList();
    }

    public String direction() {
        return (descending ? " DESC" : " ASC") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
    }
}
