package forager.catalog.state;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import forager.core.ForagerException;
import forager.core.Lists;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JSON object, on Jackson's streaming core because databind is slow to start. */
final class JsonDocument {
    // Pure ASCII survives any character set of connection or database, and can be cut at any place.
    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final Map<String, Object> fields = new LinkedHashMap<>();

    /** Takes text, a number, a boolean, a {@code JsonDocument}, a map or an iterable of those. Null leaves the field out. */
    JsonDocument with(String name, @Nullable Object value) {
        if (value != null) {
            fields.put(name, value);
        }
        return this;
    }

    /** Converts each element only as it is written, so that a long list is never in memory twice. */
    <T> JsonDocument with(String name, List<T> elements, Function<T, Object> convert) {
        Iterable<Object> converted = () -> elements.stream().map(convert).iterator();
        return with(name, converted);
    }

    String text(String name) {
        return required(name).toString();
    }

    @Nullable
    String optionalText(String name) {
        return fields.containsKey(name) ? text(name) : null;
    }

    JsonDocument object(String name) {
        return (JsonDocument) required(name);
    }

    <T> @Nullable T optionalObject(String name, Function<JsonDocument, T> convert) {
        return fields.containsKey(name) ? convert.apply(object(name)) : null;
    }

    List<String> texts(String name) {
        return Lists.map((List<?>) required(name), Object::toString);
    }

    <T> List<T> objects(String name, Function<JsonDocument, T> convert) {
        return ((List<?>) required(name))
                .stream().map(JsonDocument.class::cast).map(convert).toList();
    }

    <T> Map<String, T> map(String name, Function<String, T> convert) {
        Map<String, T> map = new HashMap<>();
        object(name).fields.forEach((key, value) -> map.put(key, convert.apply(value.toString())));
        return map;
    }

    private Object required(String name) {
        Object value = fields.get(name);
        if (value == null) {
            throw damaged("`" + name + "` is missing", null);
        }
        return value;
    }

    static JsonDocument parse(String text) {
        try (JsonParser parser = FACTORY.createParser(text)) {
            parser.nextToken();
            return readObject(parser);
        } catch (IOException e) {
            throw damaged("it is not JSON", e);
        }
    }

    /** Converts each of the objects that follow one another in a text. Starting a parser costs more than a short document. */
    static <T> List<T> parseAll(String text, Function<JsonDocument, T> convert) {
        List<T> converted = new ArrayList<>();
        try (JsonParser parser = FACTORY.createParser(text)) {
            while (parser.nextToken() != null) {
                converted.add(convert.apply(readObject(parser)));
            }
        } catch (IOException e) {
            throw damaged("it is not JSON", e);
        }
        return converted;
    }

    private static JsonDocument readObject(JsonParser parser) throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            throw damaged("it is not a JSON object", null);
        }
        return (JsonDocument) read(parser);
    }

    private static Object read(JsonParser parser) throws IOException {
        if (parser.isExpectedStartObjectToken()) {
            JsonDocument object = new JsonDocument();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                String name = parser.currentName();
                parser.nextToken();
                object.with(name, read(parser));
            }
            return object;
        }
        if (parser.isExpectedStartArrayToken()) {
            List<Object> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(read(parser));
            }
            return elements;
        }
        return parser.getText();
    }

    private static ForagerException damaged(String reason, @Nullable Throwable cause) {
        String message = "An entry in the state store is damaged: " + reason + ". Restore the store from a backup.";
        return new ForagerException(ForagerException.Kind.INVALID, message, cause);
    }

    /** Writes this object and closes the writer. */
    void writeTo(Writer writer) throws IOException {
        try (JsonGenerator out = FACTORY.createGenerator(writer)) {
            write(this, out);
        }
    }

    private static void write(Object value, JsonGenerator out) throws IOException {
        if (value instanceof JsonDocument object) {
            write(object.fields, out);
        } else if (value instanceof Map<?, ?> map) {
            out.writeStartObject();
            for (Map.Entry<?, ?> field : map.entrySet()) {
                out.writeFieldName(field.getKey().toString());
                write(field.getValue(), out);
            }
            out.writeEndObject();
        } else if (value instanceof Iterable<?> elements) {
            out.writeStartArray();
            for (Object element : elements) {
                write(element, out);
            }
            out.writeEndArray();
        } else {
            // Without a codec, this takes only text, numbers and booleans.
            out.writeObject(value);
        }
    }

    @Override
    public String toString() {
        StringWriter text = new StringWriter();
        try {
            writeTo(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
