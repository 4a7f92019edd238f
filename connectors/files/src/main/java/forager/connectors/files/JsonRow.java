package forager.connectors.files;

import forager.core.batch.RowCollector;
import forager.formats.cells.ColumnNames;
import forager.formats.cells.Json;
import forager.formats.cells.TextCells;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The JSON value that a thread has parsed last, as a row. Most rows have the keys of the one before, whose names it keeps. */
final class JsonRow {
    private long line;
    private List<?> keys = List.of();
    private List<String> names = List.of();
    private List<@Nullable Object> values = List.of();
    private String text = "";
    private @Nullable String flaw;

    /** For each column, its position among the names, or -1. */
    private int @Nullable [] positions;

    void set(long number, @Nullable Object value) {
        if (!(value instanceof Map<?, ?> object)) {
            setFlawed(number, Json.text(value), "it is not a JSON object");
            return;
        }
        List<?> rowKeys = List.copyOf(object.keySet());
        if (!rowKeys.equals(keys)) {
            List<String> rowNames =
                    rowKeys.stream().map(key -> ColumnNames.of((String) key)).toList();
            if (!ColumnNames.areUsable(rowNames)) {
                setFlawed(
                        number,
                        Json.text(value),
                        "a key has no letter or digit, or two keys give the same column name");
                return;
            }
            keys = rowKeys;
            names = rowNames;
            positions = null;
        }
        line = number;
        values = new ArrayList<@Nullable Object>(object.values());
        flaw = null;
    }

    /** @param reason a clause that says why the row is unusable */
    void setFlawed(long number, String written, String reason) {
        line = number;
        text = written;
        flaw = reason;
    }

    void addTo(JsonSurvey survey) {
        if (flaw != null) {
            survey.addFlaw(line, flaw);
        } else {
            survey.add(names);
        }
    }

    /** @param onNames gets the row's names, unless the row before had the same */
    void addTo(RowCollector output, TextCells decoder, Consumer<List<String>> onNames) {
        if (flaw != null) {
            output.reject(line, text, flaw);
            return;
        }
        if (positions == null) {
            onNames.accept(names);
            Map<String, Integer> byName = new HashMap<>();
            names.forEach(name -> byName.put(name, byName.size()));
            positions = output.columns().stream()
                    .mapToInt(column -> byName.getOrDefault(column.name(), -1))
                    .toArray();
        }
        int[] places = positions;
        decoder.add(line, column -> places[column] < 0 ? null : values.get(places[column]), output);
    }
}
