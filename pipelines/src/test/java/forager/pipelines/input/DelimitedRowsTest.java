package forager.pipelines.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import forager.config.Folder;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DelimitedRowsTest {
    private static final String LETTERS = "a,\"\\\n\r é";

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anyFieldsComeBackFromQuotesOrEscapes(boolean quoted) throws IOException {
        Random random = new Random(6);
        List<List<String>> written = Stream.generate(() -> Stream.generate(
                                () -> random.ints(random.nextInt(6), 0, LETTERS.length())
                                        .mapToObj(i -> LETTERS.substring(i, i + 1))
                                        .collect(joining()))
                        .limit(1 + random.nextInt(4))
                        .toList())
                .limit(20_000)
                .toList();
        String text = written.stream()
                .map(row -> row.stream()
                        .map(field -> quoted
                                ? '"' + field.replace("\"", "\"\"") + '"'
                                : field.replaceAll("[,\\\\\r\n]", "\\\\$0"))
                        .collect(joining(",", "", random.nextBoolean() ? "\n" : "\r\n")))
                .collect(joining());

        DelimitedRows rows = new DelimitedRows(
                "text",
                new StringReader(text),
                new Folder.Text(',', '\n', quoted ? '"' : null, quoted ? null : '\\', null, null, UTF_8, false, false));
        List<List<String>> read = new ArrayList<>();
        while (rows.next()) {
            assertThat(rows.fault()).isNull();
            read.add(List.copyOf(rows.fields()));
        }
        assertThat(read).isEqualTo(written);
    }
}
