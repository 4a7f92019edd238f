package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.type.Column;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.TableProgress;
import forager.pipelines.report.TableReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A load takes the columns of a large JSON file from its first rows, which must never show in the result. */
class LateKeysTest {
    /** More than the sample, which ends with a whole chunk. */
    private static final int ROWS = 18_000;

    private static final String EARLY = "{\"id\": 1, \"a\": \"0123456789\"}\n".repeat(ROWS);

    @AutoClose
    private Rig rig;

    @BeforeEach
    void open(@TempDir Path folder) {
        rig = new Rig(folder);
    }

    private void write(String name, String text) throws IOException {
        Files.writeString(rig.folder.resolve(name), text);
    }

    private List<String> columns() {
        return Column.names(rig.table("t").columns());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''  | {"late": 7}   | mode: append       | 7
            ''  | {"late": [7]} | mode: replace      | [7]
            ''  | {"late": 7}   | types: {late: int} | 7
            [ ] | {"late": 7}   | mode: replace      | 7
            """)
    void aKeyInTheLastRowIsAColumn(String start, String last, String keys, String value) throws IOException {
        write("in.json", start + "{\"id\": 2, \"a\": 3}\n" + EARLY + last);

        TableReport report = rig.load("files: in.json, to: t, " + keys);

        assertThat(columns()).containsExactly("id", "a", "late");
        assertThat(rig.rows("t"))
                .hasSize(ROWS + 2)
                .filteredOn(row -> row.endsWith("|" + value))
                .hasSize(1);
        assertThat(report.attempts()).isEqualTo(1);
        assertThat(rig.notices).isEmpty();
    }

    @Test
    void aLateKeyIsNoChangeOfTheSchema() throws IOException {
        write("in.jsonl", EARLY + "{\"late\": 1}");
        rig.load("files: in.jsonl, to: t");

        rig.load("files: in.jsonl, to: t, on-schema-change: fail");

        assertThat(columns()).containsExactly("id", "a", "late");
    }

    @Test
    void aLateKeyComesBeforeThoseOfLaterFiles() throws IOException {
        write("1.jsonl", EARLY + "broken\n{\"x\": 1}");
        write("2.jsonl", "{\"id\": 2, \"y\": 2, \"x\": 2}");

        TableReport report = rig.load("files: '*.jsonl', to: t, max-bad-rows: 1");

        assertThat(columns()).containsExactly("id", "a", "x", "y");
        assertThat(Files.readAllLines(Path.of(report.rejectFile().path()))).hasSize(1);
    }

    @Test
    void aBadRowDoesNotRepeatTheLoad() throws IOException {
        write("in.jsonl", EARLY + "broken");
        List<TableProgress> attempts = new CopyOnWriteArrayList<>();
        RunListener listener = new RunListener() {
            @Override
            public void started(TableProgress attempt) {
                attempts.add(attempt);
            }
        };

        try (PipelineRunner runner = new PipelineRunner(rig.pipeline("files: in.jsonl, to: t"), listener)) {
            assertThat(runner.run(List.of(), false).tables().get(0).failure())
                    .hasMessageContaining("line " + (ROWS + 1));
        }

        assertThat(attempts).hasSize(1);
    }

    @Test
    void aNewRuleForALateKeyRewritesTheStoredRows() throws IOException {
        write("in.jsonl", EARLY + "{\"phone\": \"1234\"}");
        rig.load("files: in.jsonl, to: t, mode: append");

        rig.load("files: in.jsonl, to: t, mode: append, drop-columns: [a], mask: {phone: {keep-last: 1}}");

        assertThat(columns()).containsExactly("id", "phone");
        assertThat(rig.rows("t")).filteredOn(row -> row.endsWith("|***4")).hasSize(1);
    }
}
