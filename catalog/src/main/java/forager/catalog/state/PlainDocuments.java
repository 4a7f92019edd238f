package forager.catalog.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A fast path for the two kinds of document that a table has for each partition. A run reads many thousands of them, and that is over before
 * Java has compiled a JSON parser.
 */
final class PlainDocuments {
    private PlainDocuments() {}

    /** A note's key and value. */
    static Map.Entry<String, String> note(String text) {
        List<String> found = text.startsWith("{\"topic\":") ? stringsIn(text) : null;
        if (found != null
                && found.size() == 6
                && found.get(2).equals("key")
                && found.get(4).equals("value")) {
            return Map.entry(found.get(3), found.get(5));
        }
        return StoredForm.note(JsonDocument.parse(text));
    }

    /** A partition's values and then its location. Null if it has more than those, or needs the parser. */
    static @Nullable List<String> partition(String text) {
        List<String> found = text.startsWith("{\"values\":[") ? stringsIn(text) : null;
        if (found == null || found.size() < 3 || !found.remove(found.size() - 2).equals("location")) {
            return null;
        }
        return found.subList(1, found.size());
    }

    /** The names and values in their order. Null unless a string ends the document, and line breaks are the only escapes. */
    private static @Nullable List<String> stringsIn(String escaped) {
        String text = escaped.indexOf('\\') < 0 ? escaped : escaped.replace("\\n", "\n");
        if (!text.endsWith("\"}") || text.indexOf('\\') >= 0) {
            return null;
        }
        List<String> strings = new ArrayList<>(6);
        for (int start = text.indexOf('"'); start >= 0; ) {
            int end = text.indexOf('"', start + 1);
            if (end < 0) {
                return null;
            }
            strings.add(text.substring(start + 1, end));
            start = text.indexOf('"', end + 1);
        }
        return strings;
    }
}
