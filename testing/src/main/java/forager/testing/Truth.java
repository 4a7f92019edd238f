package forager.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Results recorded from real Hive. See {@code testing/hive-truth/README.md}. */
public final class Truth {
    private Truth() {}

    public static Path path(String relative) {
        return Project.path("testing/hive-truth").resolve(relative);
    }

    /** The values of a JSON Lines file. A plain JSON file gives one. */
    public static List<JsonNode> lines(String relative) {
        return jsonLines(path(relative));
    }

    /** An array of cells, with null for JSON's null. */
    public static List<@Nullable String> cells(JsonNode array) {
        List<@Nullable String> cells = new ArrayList<>();
        array.forEach(cell -> cells.add(cell.isNull() ? null : cell.asText()));
        return cells;
    }

    /** An array of arrays of cells. */
    public static List<List<@Nullable String>> rows(JsonNode array) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        array.forEach(row -> rows.add(cells(row)));
        return rows;
    }

    static List<JsonNode> jsonLines(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new ObjectMapper()
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(in)
                    .readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
