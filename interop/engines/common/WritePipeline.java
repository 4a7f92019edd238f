import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/**
 * Writes the samples as JSON Lines into the current folder, and prints the {@code tables} of a pipeline that loads them.
 * Its argument is the version of Hive.
 */
public final class WritePipeline {
    public static void main(String[] arguments) throws IOException {
        for (Sample sample : Sample.ALL) {
            Files.write(
                    Path.of(sample.name() + ".jsonl"),
                    IntStream.rangeClosed(1, sample.rows()).mapToObj(id -> line(sample, id)).toList());
        }
        System.out.println("tables:");
        for (Table table : Table.forHive(Integer.parseInt(arguments[0]))) {
            System.out.printf(
                    "  - {files: %s.jsonl, to: %s, format: %s, types: {id: bigint, %s}%s}%n",
                    table.sample().name(),
                    table.name(),
                    table.format(),
                    table.sample().columns().stream()
                            .map(column -> column.name() + ": '" + column.type() + "'")
                            .collect(joining(", ")),
                    table.bucketed() ? ", bucket-by: {columns: [id], count: " + Table.BUCKETS + "}" : "");
        }
    }

    private static String line(Sample sample, int id) {
        return sample.columns().stream()
                .map(column -> '"' + column.name() + "\": " + json(column.value().apply(id)))
                .collect(joining(", ", "{\"id\": " + id + ", ", "}"));
    }

    private static String json(Object value) {
        return value == null ? "null" : '"' + Judge.escaped(value.toString()) + '"';
    }
}
