package forager.query.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import forager.core.ForagerException;
import forager.core.table.Format;
import forager.testing.Project;
import forager.testing.Truth;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Compares types and rows with what real Hive gave. {@code scripts/record-query-corpus} records the corpus again. */
class HiveAnswersTest {
    private static final Path CORPUS = Project.path("query/src/test/resources/corpus");

    /** An ORDER BY that no bracket closes is the query's own. */
    private static final Pattern ORDERED = Pattern.compile(".* order by [^)]*(\\([^()]*\\)[^()]*)*");

    /** By the start of a query, its columns that depend on the order in which rows arrive, in Hive too. */
    private static final Map<String, List<Integer>> BY_CHANCE = Map.of(
            // The covariance is -14.21375, so its last bit decides the rounding.
            "select round(corr(qty, price), 4), round(stddev_samp(price), 4), round(covar_pop(", List.of(2),
            // Either zero is the least.
            "select count(distinct d), count(distinct f), size(collect_set(d)), min(d), max(-d) ", List.of(3, 4),
            // The table has two files, which are read at once.
            "select posexplode(collect_list(id)) from nest", List.of(0));

    @TempDir
    Path folder;

    /** DuckDB reads the Parquet files itself, and gets the text through Java. */
    @TestFactory
    Stream<DynamicTest> semantics() {
        return Stream.of(Format.PARQUET, Format.TEXT)
                .flatMap(format -> cases(tables(format), Truth.lines("semantics/semantics.jsonl")));
    }

    @TestFactory
    Stream<DynamicTest> corpus() throws IOException {
        TestTables tables = tables(Format.PARQUET);
        tables.load(CORPUS.resolve("setup.hql"));
        List<DynamicTest> tests = new ArrayList<>();
        try (DirectoryStream<Path> recordings = Files.newDirectoryStream(CORPUS, "*.jsonl")) {
            for (Path file : recordings) {
                List<JsonNode> answers = Truth.lines(file.toString());
                Path script = Path.of(file.toString().replace(".jsonl", ".hql"));
                tests.add(DynamicTest.dynamicTest(script.getFileName() + " is recorded", () -> {
                    tables.settings.clear();
                    assertThat(answers.stream().map(answer -> answer.get("sql").asText()))
                            .containsExactlyElementsOf(Files.readAllLines(script));
                }));
                cases(tables, answers).forEach(tests::add);
            }
        }
        return tests.stream();
    }

    private TestTables tables(Format format) {
        TestTables tables = new TestTables(folder.resolve(format.name()), format);
        try {
            tables.load(Truth.path("semantics/setup.hql"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return tables;
    }

    private static Stream<DynamicTest> cases(TestTables tables, List<JsonNode> answers) {
        return answers.stream()
                .map(answer -> DynamicTest.dynamicTest(answer.get("sql").asText(), () -> check(tables, answer)));
    }

    private static void check(TestTables tables, JsonNode answer) throws IOException {
        String sql = answer.get("sql").asText();
        if (sql.startsWith("set ")) {
            tables.settings.put(sql.substring(4, sql.indexOf('=')), sql.substring(sql.indexOf('=') + 1));
            return;
        }
        for (JsonNode statement : answer.path("before")) {
            tables.change(statement.asText());
        }
        if (answer.has("error")) {
            assertThatThrownBy(() -> tables.rows(sql), sql)
                    .isInstanceOfSatisfying(
                            ForagerException.class,
                            e -> assertThat(e.kind()).as(sql).isEqualTo(ForagerException.Kind.INVALID))
                    .hasMessageNotContaining("DuckDB");
            return;
        }
        Query query = tables.compile(sql);
        List<List<String>> rows = certain(sql, TestTables.rows(query));
        List<List<String>> expected = certain(sql, Truth.rowsOf(answer));
        assertThat(query.typeNames()).as(sql).isEqualTo(Truth.cells(answer.get("types")));
        if (answer.path("ordered").asBoolean(ORDERED.matcher(sql).matches())) {
            assertThat(rows).as(sql).isEqualTo(expected);
        } else {
            assertThat(rows).as(sql).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    private static List<List<String>> certain(String sql, List<List<String>> rows) {
        List<Integer> skipped = BY_CHANCE.entrySet().stream()
                .filter(entry -> sql.startsWith(entry.getKey()))
                .flatMap(entry -> entry.getValue().stream())
                .toList();
        return rows.stream()
                .map(row -> IntStream.range(0, row.size())
                        .filter(column -> !skipped.contains(column))
                        .mapToObj(row::get)
                        .toList())
                .toList();
    }
}
