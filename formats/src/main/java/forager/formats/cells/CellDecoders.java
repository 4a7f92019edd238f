package forager.formats.cells;

import forager.core.batch.BytesVector;
import forager.core.batch.ListVector;
import forager.core.batch.StructVector;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ValueParser;
import forager.core.value.Values;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes the decoder for each type. Text arrives as it is; any other value may have spaces around it.
 *
 * @param nullMarker stands for NULL in a column that is not text, as empty text always does
 * @param dateFormat a {@code DateTimeFormatter} pattern to try first
 * @param decimalSeparator a point or comma, or null if numbers must leave no doubt
 * @param commaIsLikely whether the text seems to come from a country that writes 1.234,5
 */
public record CellDecoders(
        @Nullable String nullMarker,
        @Nullable String dateFormat,
        @Nullable Character decimalSeparator,
        boolean commaIsLikely) {
    /** With nothing stated: it takes ISO dates, and whatever else can mean only one thing. */
    public static final CellDecoders DEFAULT = new CellDecoders(null, null, null, false);

    private static final Pattern NULL_WORD = Pattern.compile("(?i)\\\\N|null|none|nil|#?n/?a|-");

    @FunctionalInterface
    private interface Respelling {
        String plain(String text) throws BadValue;
    }

    public CellDecoder of(HiveType type) {
        return switch (type.kind()) {
            case STRING, VARCHAR, CHAR -> text(ValueParser.of(type));
            case BINARY -> orBytes(text(ValueParser.of(type)));
            case BOOLEAN -> scalar(type, CellDecoders::plainBoolean);
            case DATE, TIMESTAMP -> scalar(type, DateSpelling.asTyped(dateFormat)::plain);
            case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL ->
                scalar(type, new NumberSpelling(decimalSeparator, commaIsLikely, type)::plain);
            case ARRAY -> orJsonText(array(type));
            case MAP -> orJsonText(map(type));
            case STRUCT -> orJsonText(struct(type));
        };
    }

    private static CellDecoder orBytes(CellDecoder text) {
        return (value, out) -> {
            if (value instanceof byte[] bytes) {
                ((BytesVector) out).add(bytes);
            } else {
                text.decodeValue(value, out);
            }
        };
    }

    private static String textOf(Object value) throws BadValue {
        if (value instanceof byte[]) {
            throw new BadValue("bytes can go only to a binary column");
        }
        return Json.text(value);
    }

    private static CellDecoder text(ValueParser parser) {
        return (value, out) -> {
            String text = textOf(value);
            for (int i = 0; i < text.length(); i++) {
                if (Character.isSurrogate(text.charAt(i))
                        && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
                    throw new BadValue("it holds half of a \\u surrogate pair, which UTF-8 cannot carry");
                }
            }
            parser.parse(text, out);
        };
    }

    private CellDecoder scalar(HiveType type, Respelling respelling) {
        ValueParser parser = ValueParser.of(type);
        boolean isTime = DateSpelling.isTime(type);
        return (value, out) -> {
            if (value instanceof Json.Literal literal
                    && !isTime
                    && !literal.text().equals(nullMarker)) {
                parser.parse(literal.text(), out);
                return;
            }
            String text = trimmed(textOf(value));
            if (text.isEmpty() || text.equals(nullMarker)) {
                out.addNull();
                return;
            }
            try {
                parser.parse(respelling.plain(text), out);
            } catch (BadValue e) {
                throw NULL_WORD.matcher(text).matches()
                        ? new BadValue(
                                "it is no " + type + ", so if it stands for NULL, set `null-marker: '" + text + "'`")
                        : e;
            }
        };
    }

    private static String trimmed(String text) {
        return text.replace('\u00a0', ' ').strip();
    }

    private static String plainBoolean(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "yes", "y", "t" -> "true";
            case "no", "n", "f" -> "false";
            default -> text;
        };
    }

    /** A nested value in a CSV field is JSON text. */
    private static CellDecoder orJsonText(CellDecoder nested) {
        return (value, out) -> nested.decode(value instanceof String text ? Json.parse(text) : value, out);
    }

    private CellDecoder array(HiveType type) {
        CellDecoder element = of(type.child(0));
        return (value, out) -> {
            if (!(value instanceof List<?> items)) {
                throw new BadValue(type + " needs a JSON array");
            }
            ListVector list = (ListVector) out;
            for (Object item : items) {
                element.decode(item, list.elements());
            }
            list.endRow();
        };
    }

    private CellDecoder map(HiveType type) {
        CellDecoder key = of(type.child(0));
        CellDecoder mapped = of(type.child(1));
        return (value, out) -> {
            ListVector list = (ListVector) out;
            StructVector entries = (StructVector) list.elements();
            Set<String> keys = new HashSet<>();
            for (Map.Entry<?, ?> entry : object(value, type).entrySet()) {
                key.decode(entry.getKey(), entries.field(0));
                // Keys that differ as text, such as 1 and 01, can be one key of another type.
                if (!type.child(0).equals(HiveType.STRING)) {
                    Object decoded = Values.get(type.child(0), entries.field(0), entries.size());
                    if (decoded == null || !keys.add(decoded.toString())) {
                        throw new BadValue(
                                "as " + type.child(0) + ", the key `" + entry.getKey() + "` is NULL or comes twice");
                    }
                }
                mapped.decode(entry.getValue(), entries.field(1));
                entries.endRow();
            }
            list.endRow();
        };
    }

    private CellDecoder struct(HiveType type) {
        List<CellDecoder> decoders =
                type.fields().stream().map(field -> of(field.type())).toList();
        return (value, out) -> {
            @Nullable Object[] values = new Object[decoders.size()];
            for (Map.Entry<?, ?> entry : object(value, type).entrySet()) {
                String key = (String) entry.getKey();
                int index = ColumnNames.indexOf(type.fields(), key);
                if (entry.getValue() != null) {
                    if (index < 0 || values[index] != null) {
                        throw new BadValue(type + " has no field for the key `" + key + "`");
                    }
                    values[index] = entry.getValue();
                }
            }
            StructVector struct = (StructVector) out;
            for (int i = 0; i < values.length; i++) {
                decoders.get(i).decode(values[i], struct.field(i));
            }
            struct.endRow();
        };
    }

    private static Map<?, ?> object(Object value, HiveType type) throws BadValue {
        if (value instanceof Map<?, ?> object) {
            return object;
        }
        throw new BadValue(type + " needs a JSON object");
    }
}
