package forager.connectors.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.batch.BadRow;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.Values;
import forager.formats.cells.CellDecoder;
import forager.formats.cells.CellDecoders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several threads and the shortcuts for plain text must give what one thread gives that decodes cell by cell. */
class LargeFileTest {
    private static final int ROWS = 6000;
    private static final String TYPES =
            "types: {a: int, b: 'decimal(6,2)', c: date, d: timestamp, e: double, f: 'varchar(9)'}";
    private static final List<HiveType> COLUMNS = List.of(
            HiveType.INT,
            HiveType.decimal(6, 2),
            HiveType.DATE,
            HiveType.TIMESTAMP,
            HiveType.DOUBLE,
            HiveType.varchar(9));

    /** For each column, values that it takes. */
    private static final List<List<String>> GOOD = List.of(
            List.of("1", "-20", "007", " 3", "1 000", "(4)", "2147483647"),
            List.of("1.5", "-0.01", "9999.99", ".5", "1,234.5", "12-", "1e2", ""),
            List.of("2024-02-29", "0001-01-01", "2024/1/31", "20240131", " 2024-01-01", ""),
            List.of("2024-01-31 14:30:00", "2024-01-31T14:30:00.123", "2024-01-31 14:30:00+02:00", "2024-01-31", ""),
            List.of("0.1", "-0", "1e-320", "123456789012345678", ""),
            List.of("plain", "", "a,b", "a\nb", "a\r\nb", "say \"x\"", "é中😀", " x ", "\t", "\\N"));

    private static final List<String> ODD =
            List.of("-", ".", "1.2.3", "1.234", "2147483648", "2023-02-29", "2024-01-0 ", "far too long a text", "n/a");

    @TempDir
    Path folder;

    private final Random random = new Random(7);

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void csvRowsAndBadRowsKeepTheirValuesOrderAndLines(String lineEnd) throws IOException {
        StringBuilder text = new StringBuilder("\ufeffa,b,c,d,e,f" + lineEnd);
        List<CellDecoder> decoders =
                COLUMNS.stream().map(CellDecoders.DEFAULT::of).toList();
        List<String> rows = new ArrayList<>();
        List<String> bad = new ArrayList<>();
        for (int row = 0, line = 2; row < ROWS; row++) {
            List<String> cells = GOOD.stream()
                    .map(good -> pick(random.nextInt(60) == 0 ? ODD : good))
                    .toList();
            String written = cells.stream().map(this::field).collect(joining(","));
            if (random.nextInt(100) == 0) {
                written += ",more";
                bad.add("line " + line);
            } else {
                try {
                    rows.add(decoded(decoders, cells));
                } catch (BadValue e) {
                    bad.add("line " + line);
                }
            }
            text.append(written).append(lineEnd);
            line += (int) written.lines().count();
        }

        Load load = Load.shared(Files.writeString(folder.resolve("a.csv"), text), TYPES);

        assertThat(load.rows()).hasSizeGreaterThan(ROWS / 2).isEqualTo(rows);
        assertThat(load.bad().stream().map(BadRow::key).toList()).isEqualTo(bad);
    }

    private String field(String cell) {
        boolean quoted = cell.matches("(?s).*[,\"\\n].*") || (!cell.isEmpty() && random.nextInt(5) == 0);
        return quoted ? '"' + cell.replace("\"", "\"\"") + '"' : cell;
    }

    private static String decoded(List<CellDecoder> decoders, List<String> cells) throws BadValue {
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < cells.size(); i++) {
            Vector vector = Vector.of(COLUMNS.get(i));
            decoders.get(i).decode(cells.get(i).isEmpty() ? null : cells.get(i), vector);
            values.add(Objects.requireNonNullElse(Values.get(COLUMNS.get(i), vector, 0), "∅"));
        }
        return values.toString();
    }

    @Test
    void flatJsonIsReadAsTheParserReadsIt() throws IOException {
        List<String> literals = List.of(
                "null",
                "true",
                "0",
                "-1",
                "1.50",
                "1e2",
                "1E+2",
                "01",
                "12345678",
                "0.12345678901234567",
                "1.",
                "-",
                "nul",
                "NaN",
                "[1]",
                "\"\\u0031\"",
                "\"x");
        List<String> lines = new ArrayList<>();
        for (int row = 0; row < ROWS; row++) {
            lines.add(IntStream.range(0, GOOD.size())
                    .filter(column -> random.nextInt(8) > 0)
                    .mapToObj(column -> {
                        String key = random.nextInt(100) == 0
                                ? pick(List.of(
                                        "A",
                                        "b",
                                        "?",
                                        "other",
                                        "é",
                                        "a_long_key_1_with_an_end",
                                        "a_long_key_2_with_an_end",
                                        "middle_1_differs_x",
                                        "middle_2_differs_x",
                                        "second_1",
                                        "second_2"))
                                : "abcdef".substring(column, column + 1);
                        String value = random.nextInt(20) == 0
                                ? pick(literals)
                                : '"'
                                        + pick(random.nextInt(60) == 0 ? ODD : GOOD.get(column))
                                                .replaceAll("[\\r\\n]", "")
                                        + '"';
                        return '"' + key + pick(List.of("\":", "\": ", "\" :")) + value;
                    })
                    .collect(joining(pick(List.of(",", ", ", " ,  ")), "{", "}")));
        }
        Path file = folder.resolve("a.jsonl");

        Load flat = Load.shared(
                Files.writeString(
                        file, lines.stream().map(line -> " " + line + "\r\n").collect(joining())),
                TYPES);
        // Only the parser takes a tab for white space.
        Load parsed = Load.of(
                Files.writeString(
                        file, lines.stream().map(line -> "\t" + line + "\n").collect(joining())),
                TYPES);

        assertThat(flat.columns()).isEqualTo(parsed.columns());
        assertThat(flat.rows()).hasSizeGreaterThan(ROWS / 3).isEqualTo(parsed.rows());
        assertThat(reasons(flat)).isNotEmpty().isEqualTo(reasons(parsed));
    }

    private static List<String> reasons(Load load) {
        return load.bad().stream()
                .map(row -> row.key() + " " + row.column() + " " + row.reason())
                .toList();
    }

    @Test
    void aFlatLineThatIsNoUtf8StopsTheRun() throws IOException {
        Path file =
                Files.writeString(folder.resolve("a.jsonl"), "{\"a\":\"x\"}\n{\"a\":\"0123456789é\"}\n", ISO_8859_1);

        assertThatThrownBy(() -> Load.of(file, ""))
                .hasMessageContaining("a.jsonl:2: This line or a later one is not UTF-8");
    }

    @Test
    void anErrorFarIntoASharedFileNamesItsLine() throws IOException {
        String rows = "1,\"two\nlines\"\n".repeat(ROWS);
        Path file = Files.writeString(folder.resolve("a.csv"), "a,b\n" + rows + "2,\"x\"y\n" + rows + "3,\"x\"y\n");

        assertThatThrownBy(() -> Load.shared(file, "")).hasMessageContaining("a.csv:" + (2 * ROWS + 2) + ":");
    }
}
