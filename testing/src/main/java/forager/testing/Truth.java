package forager.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Results recorded from real Hive. See {@code testing/hive-truth/README.md}. */
public final class Truth {
    private static final Pattern WITH_EXPONENT = Pattern.compile("\\d\\.\\d+E-?\\d+");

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

    /** The table that Hive wrote in every format, under {@code golden/files}. */
    public static List<Column> goldenColumns() {
        JsonNode golden = lines("golden/expected.json").get(0);
        return IntStream.range(0, golden.get("columns").size())
                .mapToObj(i -> new Column(
                        golden.get("columns").get(i).asText(),
                        HiveType.parse(golden.get("types").get(i).asText())))
                .toList();
    }

    /** What Hive, in UTC, reads back from one folder of {@code golden/files}. */
    public static List<List<@Nullable String>> goldenRows(String folder) {
        List<Column> columns = goldenColumns();
        List<List<@Nullable String>> rows =
                rows(lines("golden/expected.json").get(0).get("rows"));
        for (JsonNode change : lines("golden/read-differences.jsonl")) {
            if (change.get("file").asText().equals(folder)
                    && change.get("reader_tz").asText().equals("UTC")) {
                rows.get(change.get("id").asInt() - 1)
                        .set(
                                Column.indexOf(columns, change.get("column").asText()),
                                change.get("read").textValue());
            }
        }
        return rows;
    }

    /** An answer's rows, with floats and doubles spelled as this Java does. Java 17 gives a few of them more digits. */
    public static List<List<@Nullable String>> rowsOf(JsonNode answer) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (List<@Nullable String> row : rows(answer.path("rows"))) {
            List<@Nullable String> cells = new ArrayList<>();
            for (String cell : row) {
                cells.add(
                        cell == null
                                ? null
                                : respelled(
                                        cell,
                                        answer.path("types").path(cells.size()).asText()));
            }
            rows.add(cells);
        }
        return rows;
    }

    private static String respelled(String cell, String type) {
        if (type.equals("float")) {
            return Float.valueOf(cell).toString();
        }
        boolean onlyDoubles = type.contains("double") && !type.contains("float");
        return onlyDoubles
                ? WITH_EXPONENT
                        .matcher(cell)
                        .replaceAll(number -> Double.valueOf(number.group()).toString())
                : cell;
    }
}
