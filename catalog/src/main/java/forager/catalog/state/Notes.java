package forager.catalog.state;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Facts about a table that are saved together with its data, such as a cursor. Keys and values may be long. */
public record Notes(List<Note> changes) {
    public static final Notes NONE = new Notes(List.of());

    /** A null value removes the note. */
    public record Note(String topic, String key, @Nullable String value) {}

    public Notes {
        changes = List.copyOf(changes);
    }

    public Notes and(Notes more) {
        return new Notes(Stream.concat(changes.stream(), more.changes.stream()).toList());
    }
}
