package forager.formats.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.core.table.Compression;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Values;
import forager.formats.Trial;
import forager.testing.RandomBatches;
import forager.testing.Truth;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextWriterTest {
    private static final Map<String, TextLayout> RECORDED = Map.of(
            "plain", new TextLayout(',', '\2', '\3', null, false, "\\N"),
            "escaped", new TextLayout(',', '\2', '\3', '\\', false, "\\N"),
            "escaped_crlf", new TextLayout(',', '\2', '\3', '\\', true, "\\N"),
            "null_empty", new TextLayout(',', '\2', '\3', null, false, ""));

    @TempDir
    Path folder;

    static List<TextLayout> layouts() {
        return List.of(
                TextLayout.LOSSLESS,
                TextLayout.HIVE_DEFAULT,
                new TextLayout(',', '|', ':', '\\', true, "NULL"),
                new TextLayout('\t', ',', '=', null, false, ""),
                new TextLayout('7', '\u00FE', '\0', '"', false, "a"),
                new TextLayout(';', '.', 'E', 'Z', true, "0"));
    }

    @ParameterizedTest
    @MethodSource("layouts")
    void whateverPassesTheChecksComesBack(TextLayout layout) throws IOException {
        assertThat(TextLayout.of(layout.serdeProperties())).isEqualTo(layout);
        for (List<Column> columns : List.of(RandomBatches.FLAT, RandomBatches.NESTED, Trial.columns("a:string"))) {
            Trial trial = Trial.text(columns, layout, Compression.NONE);
            Batch batch = trial.random(layout.nullMarker().hashCode(), 1000);
            Path file = trial.write(folder, batch);
            assertThat(trial.read(file)).isEqualTo(trial.rows(batch));
            assertThat(trial.count(file)).isEqualTo(1000);
        }
    }

    @ParameterizedTest
    @CsvSource({"GZIP, .gz", "BZIP2, .bz2", "ZSTD, .zst"})
    void compressedFilesComeBackUnlessCutShort(Compression codec, String extension) throws IOException {
        Trial trial = Trial.text(RandomBatches.FLAT, TextLayout.LOSSLESS, codec);
        assertThat(trial.count(trial.write(folder))).isZero();
        Batch batch = trial.random(1, 1000);
        Path file = trial.write(folder, batch);
        assertThat(file.toString()).endsWith(extension);
        assertThat(trial.read(file)).isEqualTo(trial.rows(batch));

        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, bytes, StandardOpenOption.APPEND);
        assertThat(trial.count(file)).isEqualTo(2000);
        Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
        assertThatThrownBy(() -> trial.count(file))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(file + " is damaged");
    }

    @Test
    void losslessLayoutNeedsNoCheckForFlatColumns() {
        assertThat(RandomBatches.FLAT)
                .allSatisfy(column -> assertThat(TextChecks.of(column.type(), TextLayout.LOSSLESS))
                        .isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "escaped", "escaped_crlf", "null_empty"})
    void writesReadsAndLosesWhatHiveDoes(String name) throws IOException {
        List<JsonNode> lines = Truth.lines("text/escaping.jsonl");
        JsonNode recorded = lines.stream()
                .filter(line -> line.path("table").asText().equals(name))
                .findFirst()
                .orElseThrow();
        Trial trial = Trial.text(Trial.columns("id:int,s:string,t:string"), RECORDED.get(name), Compression.NONE);
        Trial single = Trial.text(Trial.columns("s:string"), RECORDED.get(name), Compression.NONE);
        Batch batch = Batch.of(trial.table().columns());
        List<String> refused = new ArrayList<>();
        for (List<String> row : Truth.rows(lines.get(0).get("input"))) {
            Values.add(HiveType.INT, batch.vector(0), Long.valueOf(row.get(0)));
            Values.add(HiveType.STRING, batch.vector(1), row.get(1));
            Values.add(HiveType.STRING, batch.vector(2), row.get(2));
            if (single.refusal(row.get(1)) != null) {
                refused.add(row.get(1));
            }
        }
        Path file = trial.write(folder, batch);
        assertThat(Files.readString(file)).isEqualTo(recorded.get("file").asText());
        assertThat(trial.readSpelled(file)).isEqualTo(Truth.rows(recorded.get("rows")));
        assertThat(trial.count(file)).isEqualTo(recorded.get("rows").size());
        assertThat(refused).isEqualTo(Truth.cells(recorded.get("not_round_tripped")));
    }

    @Test
    void namesTheValuesThatItCannotCarry() {
        Map<String, String> dashes = Map.of("field.delim", "-", "escape.delim", "\\");
        assertThat(Trial.text("a:int", dashes).refusal(5)).isNull();
        assertThat(Trial.text("a:int", dashes).refusal(-5)).contains("`-`");
        assertThat(Trial.text("a:date", dashes).refusal(LocalDate.EPOCH)).contains("`-`");
        assertThat(Trial.text("a:string", dashes).refusal("a\nb")).contains("line break");
        assertThat(Trial.text("a:string", Map.of()).refusal("a\1")).contains("the byte 0x01");
        assertThat(Trial.text("a:string", Map.of()).refusal("a\2")).isNull();
        assertThat(Trial.text("a:array<string>", Map.of()).refusal(List.of("a\2")))
                .contains("the byte 0x02");
        assertThat(Trial.text("a:array<string>", Map.of()).refusal(List.of(""))).contains("empty array");
        assertThat(Trial.text("a:array<string>", Map.of()).refusal(List.of("", "")))
                .isNull();
        assertThat(Trial.text("a:array<int>", Map.of()).refusal(Collections.singletonList(null)))
                .contains("null marker");
        assertThat(Trial.text("a:map<int,int>", Map.of()).refusal(Collections.singletonMap(null, 1)))
                .contains("NULL map key");
    }

    @Test
    void firstValueKeepsItsByteOrderMark() throws IOException {
        Trial trial = Trial.text("a:string", Map.of());
        Batch batch = trial.column(List.of("\uFEFFa", "\uFEFFb"));
        assertThat(trial.read(trial.write(folder, batch))).isEqualTo(trial.rows(batch));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            skip.header.line.count    | 1   | `skip.header.line.count`: readers would skip rows
            skip.footer.line.count    | 2   | `skip.footer.line.count`: readers would skip rows
            serialization.encoding    | GBK | `serialization.encoding`='GBK'
            field.delim               | N   | must differ
            field.delim               | 10  | must differ
            collection.delim          | 1   | must differ
            escape.delim              | n   | must differ
            escape.delim              | N   | must differ
            """)
    void refusesTablesThatItCannotWrite(String key, String value, String message) {
        assertThatThrownBy(() ->
                        Trial.text("a:array<int>", Map.of(key, value)).format().check(0))
                .isInstanceOf(ForagerException.class)
                .hasMessageContaining(message);
    }
}
