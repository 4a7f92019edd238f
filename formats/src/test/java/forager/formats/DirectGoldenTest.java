package forager.formats;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import forager.core.table.Format;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.testing.Truth;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parquet and text that Hive wrote give what Hive itself reads from them. */
class DirectGoldenTest {
    @ParameterizedTest
    @CsvSource({
        "PARQUET, parquet, 000000_0",
        "PARQUET, parquet_int64, 000000_0",
        "PARQUET, parquet_la, 000000_0",
        "TEXT, text, 000000_0",
        "TEXT, text_gzip, 000000_0.gz",
        "TEXT, text_bzip2, 000000_0.bz2"
    })
    void readsWhatHiveWrote(Format format, String name, String fileName) throws IOException {
        JsonNode golden = Truth.lines("golden/expected.json").get(0);
        List<String> names = Truth.cells(golden.get("columns"));
        List<Column> columns = IntStream.range(0, names.size())
                .mapToObj(i -> new Column(
                        names.get(i), HiveType.parse(golden.get("types").get(i).asText())))
                .toList();
        List<List<String>> expected = Truth.rows(golden.get("rows"));
        for (JsonNode change : Truth.lines("golden/read-differences.jsonl")) {
            if (change.get("file").asText().equals(name)
                    && change.get("reader_tz").asText().equals("UTC")) {
                expected.get(change.get("id").asInt() - 1)
                        .set(
                                names.indexOf(change.get("column").asText()),
                                change.get("read").textValue());
            }
        }
        Trial trial = Trial.of(columns, format.storage(), Map.of(), FormatOptions.DEFAULT);
        Path file = Truth.path("golden/files/" + name + "/" + fileName);
        assertThat(trial.readSpelled(file)).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(trial.count(file)).isEqualTo(expected.size());
    }
}
