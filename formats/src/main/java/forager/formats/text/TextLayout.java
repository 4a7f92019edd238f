package forager.formats.text;

import forager.core.ForagerException;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings of Hive's {@code LazySimpleSerDe}. Each delimiter, and the escape, is one byte.
 *
 * @param escapesLineBreaks whether CR and LF are written as the escape and {@code r} or {@code n}
 */
public record TextLayout(
        char fieldDelimiter,
        char collectionDelimiter,
        char mapKeyDelimiter,
        @Nullable Character escape,
        boolean escapesLineBreaks,
        String nullMarker) {
    /** What Hive assumes of a table that sets nothing. */
    public static final TextLayout HIVE_DEFAULT = new TextLayout('\1', '\2', '\3', null, false, "\\N");

    /** The layout of the tables that Forager creates. It carries every string. */
    public static final TextLayout LOSSLESS = new TextLayout('\1', '\2', '\3', '\\', true, "\\N");

    private static final String FIELD = "field.delim";
    private static final String FORMAT = "serialization.format";
    private static final String COLLECTION = "collection.delim";
    private static final String COLLECTION_IN_HIVE_2 = "colelction.delim";
    private static final String MAP_KEY = "mapkey.delim";
    private static final String ESCAPE = "escape.delim";
    private static final String ESCAPE_CRLF = "serialization.escape.crlf";
    private static final String NULL_MARKER = "serialization.null.format";

    public TextLayout {
        for (char mark :
                new char[] {fieldDelimiter, collectionDelimiter, mapKeyDelimiter, escape == null ? 0 : escape}) {
            if (mark > 0xFF) {
                throw ForagerException.invalid(
                        "`" + mark + "` cannot be a delimiter or escape: Hive takes one byte. Use an ASCII character.");
            }
        }
    }

    /** @param storage the table's, or a partition's own */
    public static TextLayout of(Table table, StorageFormat storage) {
        return of(properties(table, storage));
    }

    public static TextLayout of(Map<String, String> properties) {
        String escape = properties.get(ESCAPE);
        return new TextLayout(
                mark(properties.getOrDefault(FIELD, properties.get(FORMAT)), '\1'),
                mark(properties.getOrDefault(COLLECTION, properties.get(COLLECTION_IN_HIVE_2)), '\2'),
                mark(properties.get(MAP_KEY), '\3'),
                escape == null ? null : mark(escape, '\\'),
                escape != null && Boolean.parseBoolean(properties.get(ESCAPE_CRLF)),
                properties.getOrDefault(NULL_MARKER, HIVE_DEFAULT.nullMarker));
    }

    /** What Hive hands to a SerDe: a table's properties win over the SerDe's own. */
    public static Map<String, String> properties(Table table, StorageFormat storage) {
        Map<String, String> properties = new HashMap<>(storage.serdeProperties());
        properties.putAll(table.properties());
        return properties;
    }

    public Map<String, String> serdeProperties() {
        Map<String, String> properties = new TreeMap<>();
        properties.put(FIELD, spelled(fieldDelimiter));
        properties.put(FORMAT, spelled(fieldDelimiter));
        if (collectionDelimiter != HIVE_DEFAULT.collectionDelimiter) {
            properties.put(COLLECTION, spelled(collectionDelimiter));
            properties.put(COLLECTION_IN_HIVE_2, spelled(collectionDelimiter));
        }
        if (mapKeyDelimiter != HIVE_DEFAULT.mapKeyDelimiter) {
            properties.put(MAP_KEY, spelled(mapKeyDelimiter));
        }
        if (escape != null) {
            properties.put(ESCAPE, spelled(escape));
            if (escapesLineBreaks) {
                properties.put(ESCAPE_CRLF, "true");
            }
        }
        if (!nullMarker.equals(HIVE_DEFAULT.nullMarker)) {
            properties.put(NULL_MARKER, nullMarker);
        }
        return properties;
    }

    /** Hive reads a number as the code of a byte, and other text as the low byte of its first character. */
    private static char mark(@Nullable String property, char fallback) {
        if (property == null || property.isEmpty()) {
            return fallback;
        }
        try {
            return (char) (Byte.parseByte(property) & 0xFF);
        } catch (NumberFormatException e) {
            return (char) (property.charAt(0) & 0xFF);
        }
    }

    private static String spelled(char mark) {
        return mark == 0 || (mark >= '0' && mark <= '9') ? Integer.toString(mark) : Character.toString(mark);
    }
}
