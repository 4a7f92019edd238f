package forager.pipelines.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Several named values in one note, spelled as a URL's query. */
public final class NoteFields {
    private NoteFields() {}

    public static String join(Map<String, String> fields) {
        return fields.entrySet().stream()
                .map(field ->
                        URLEncoder.encode(field.getKey(), UTF_8) + "=" + URLEncoder.encode(field.getValue(), UTF_8))
                .collect(joining("&"));
    }

    /** In the order in which they were joined. */
    public static Map<String, String> split(String note) {
        Map<String, String> fields = new LinkedHashMap<>();
        Stream.of(note.split("&", -1))
                .filter(field -> !field.isEmpty())
                .map(field -> field.split("=", -1))
                .forEach(pair -> fields.put(URLDecoder.decode(pair[0], UTF_8), URLDecoder.decode(pair[1], UTF_8)));
        return fields;
    }
}
