package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.config.Pipeline;
import forager.config.TableJob;
import forager.config.parse.PipelineFile;
import forager.connectors.mysql.MySqlSession;
import forager.core.source.SavedProgress;
import forager.core.source.SourceTable;
import forager.core.transform.Conversion;
import forager.core.transform.ProjectedTable;
import forager.core.transform.Transform;
import forager.core.transform.TransformFactory;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.RunReport;
import forager.pipelines.run.RunContext;
import forager.testing.PluginJar;
import forager.testing.Project;
import forager.testing.TransformContract;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A connector and two transforms, from a jar that is not on the class path. */
class PluginTest {
    private static final Path SOURCES = Project.path("examples/plugin");
    private static final String RESHAPE =
            "{reshape: {join: [id, name, secret], drop: secret, rename: {id: number, at: changed}}}";

    @TempDir
    static Path build;

    private Rig rig;

    @BeforeAll
    static void buildJar() throws IOException {
        PluginJar.build(build);
    }

    @BeforeEach
    void setUp(@TempDir Path folder) {
        rig = new Rig(folder);
        rig.top = "jars: '" + build.resolve("acme.jar") + "'";
    }

    @AfterEach
    void tearDown() {
        rig.close();
    }

    private void createPeople() {
        rig.db.execute(
                "CREATE TABLE people (id INT PRIMARY KEY, name TEXT, secret TEXT, city TEXT, at DATETIME)",
                "INSERT INTO people VALUES (1, 'ann', 's1', 'Oslo', '2025-01-01'), (2, NULL, 's2', 'Rome', '2025-01-02'), (3, 'cy', 's3', 'Bern', '2025-01-03')");
    }

    @Test
    void aPipelineRunsThroughAConnectorAndATransformOfItsOwn() throws IOException {
        Path file = Files.writeString(rig.folder.resolve("own.yaml"), rig.top + """

                source: {url: "numbers:3"}
                warehouse: {path: warehouse}
                defaults:
                  consistency: table
                  transforms: [{upper: {columns: [name]}}]
                tables:
                  - from: loud
                  - {from: quiet, transforms: null}
                """);
        Pipeline pipeline = PipelineFile.load(file, Map.of(), Map.of(), null);

        try (PipelineRunner runner = new PipelineRunner(pipeline, new RunListener() {}, step -> {})) {
            Rig.succeeded(runner.run(List.of(), false));
        }

        assertThat(rig.rows("loud")).containsExactly("1|NO1", "2|NO2", "3|NO3");
        assertThat(rig.rows("quiet")).containsExactly("1|no1", "2|no2", "3|no3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            from: n, mode: merge, apply-deletes: true | `apply-deletes`
            from: n, mode: append, cursor: id         | `cursor`
            from: n, where: id > 1                    | `where`
            from: n, split-by: id                     | `split-by`
            from: n, shard-column: origin             | `shard-column`
            from: n, max-rows-per-second: 5           | `max-rows-per-second`
            from: [a.n, b.n]                          | a list of shards
            query: SELECT 1, to: n                    | `query`
            """)
    void whatAConnectorDoesNotSupportIsRefusedAndTheTableStays(String entry, String setting) throws IOException {
        Rig.succeeded(runOnNumbers("[{from: n, mode: merge}, {from: other}]"));

        RunReport report = runOnNumbers("[{" + entry + "}]");

        assertThat(report.tables().get(0).failure()).hasMessageContaining("does not support " + setting);
        assertThat(rig.rows("n")).containsExactly("1|no1", "2|no2", "3|no3");
    }

    private RunReport runOnNumbers(String tables) throws IOException {
        String text = rig.top + "\nsource: {url: 'numbers:3'}\nwarehouse: {path: warehouse}\ntables: " + tables;
        Path file = Files.writeString(rig.folder.resolve("own.yaml"), text);
        Pipeline pipeline = PipelineFile.load(file, Map.of(), Map.of(), null);
        try (PipelineRunner runner = new PipelineRunner(pipeline, new RunListener() {}, step -> {})) {
            return runner.run(List.of(), false);
        }
    }

    @Test
    void aNewMaskReachesWhatATransformMadeOfTheColumnInAMerge() {
        createPeople();
        String merge = "from: people, mode: merge, cursor: at, lookback: 0s, recheck: never,"
                + " transforms: {reshape: {join: [name, secret], drop: city, rename: {name: who}}}";
        String mask = ", mask: {secret: {hmac: k}}";
        rig.load(merge);
        rig.load(merge + mask);
        rig.assertEqualToSource(merge + mask);
    }

    @Test
    void anAppendRefusesAConvertedKeyOrCursor() {
        createPeople();
        String append = "from: people, mode: append, cursor: at, transforms: {upper: {columns: ";

        assertThat(rig.fail(append + "id}}")).hasMessageContaining("`transforms` convert `id`");
        assertThat(rig.fail(append + "at}}")).hasMessageContaining("`transforms` convert `at`");
        assertThat(rig.fail(append + "city}}, key: city")).hasMessageContaining("`transforms` convert `city`");
    }

    @Test
    void anAppendTakesAConversionThatIsDeclaredOneToOne() {
        createPeople();
        Pipeline pipeline = rig.pipeline("from: people, mode: append, cursor: id");
        Conversion prefix = Conversion.ofText(HiveType.STRING, id -> "p" + id).asOneToOne();
        TableJob job = pipeline.tables().get(0).toBuilder()
                .transformFirst(table -> ProjectedTable.of(table)
                        .convert("id", HiveType.STRING, prefix)
                        .rename("id", "token"))
                .build();

        try (MySqlSession session = new MySqlSession(pipeline.source(), 1)) {
            SourceTable table = job.transform(session.describe(job.source(), SavedProgress.NONE));
            assertThat(table.key()).containsExactly("token");
        }
    }

    @Test
    void keyCursorColumnsAndWhereGoByTheSourcesNames() {
        createPeople();
        String entry = "from: people, mode: merge, key: id, cursor: at, apply-deletes: true, columns: [id, secret, at],"
                + " where: \"secret <> 's3'\", sort-by: number, transforms: [{upper: {columns: name}}, " + RESHAPE
                + "]";
        try (PipelineRunner runner = rig.runner(entry)) {
            assertThat(runner.preview(List.of()).get(0).ddl())
                    .contains("number", "changed", "joined")
                    .doesNotContain("city");
        }

        rig.load(entry);
        assertThat(Column.names(rig.table("people").columns())).containsExactly("number", "changed", "joined");
        assertThat(rig.rows("people"))
                .containsExactly("1|2025-01-01 00:00:00|1/ANN/s1", "2|2025-01-02 00:00:00|2/NULL/s2");

        rig.db.execute(
                "UPDATE people SET name = 'bob', at = '2025-01-05' WHERE id = 2", "DELETE FROM people WHERE id = 1");
        assertThat(rig.verify(entry).differences()).isNotEmpty();
        rig.load(entry);
        assertThat(rig.rows("people")).containsExactly("2|2025-01-05 00:00:00|2/BOB/s2");
        rig.assertEqualToSource(entry);
    }

    @Test
    void anAppendByARenamedCursorAddsEachRowOnce() {
        createPeople();
        String entry = "from: people, mode: append, cursor: at, transforms: " + RESHAPE;
        rig.load(entry);
        rig.db.execute("INSERT INTO people VALUES (4, 'di', 's4', 'Riga', '2025-01-03')");
        rig.load(entry);
        assertThat(rig.rows("people")).hasSize(4).contains("4|di|Riga|2025-01-03 00:00:00|4/di/s4");
    }

    @Test
    void otherTransformsMakeAnotherJob() {
        createPeople();
        String merge =
                "from: people, mode: merge, cursor: at, lookback: 1s, recheck: never, columns: [id, name, city, at]";
        rig.load(merge + ", transforms: {upper: {columns: name}}");
        rig.load(merge + ", transforms: {upper: {columns: city}}");
        assertThat(rig.rows("people")).contains("1|ann|OSLO|2025-01-01 00:00:00");

        String append = "from: people, to: log, mode: append, cursor: id";
        rig.load(append);
        assertThat(rig.fail(append + ", transforms: {upper: {columns: name}}"))
                .hasMessageContainingAll("`transforms` changed", "--full");
    }

    @Test
    void aRunHasOneLoaderAndTheNextSeesAReplacedJar() throws IOException {
        Path jar = Files.copy(build.resolve("acme.jar"), rig.folder.resolve("own.jar"));
        rig.top = "jars: '" + jar + "'";
        Files.writeString(rig.folder.resolve("in.csv"), "name\nann\n");
        String entry = "files: in.csv, to: t, transforms: {upper: {columns: name}}";
        Pipeline pipeline = rig.pipeline(entry);
        try (RunContext run = new RunContext(pipeline, RunListener.NONE, step -> {})) {
            assertThat(run.storage.classLoader()).isSameAs(pipeline.jars().loader());
            assertThat(run.storage.classLoader().getResource("acme/Reshape.class"))
                    .isNotNull();
        }
        assertThat(pipeline.jars().loader().getResource("acme/Reshape.class")).isNull();
        try (FileSystem zip = FileSystems.newFileSystem(jar)) {
            Files.writeString(zip.getPath("META-INF/services", TransformFactory.class.getName()), "acme.Reshape");
        }
        assertThatThrownBy(() -> rig.load(entry)).hasMessageContaining("There is no transform `upper`");
    }

    @Test
    void transformsApplyToFilesToo() throws IOException {
        Files.writeString(rig.folder.resolve("in.csv"), "id,name\n1,ann\n");
        rig.load("files: in.csv, to: t, transforms: {upper: {columns: name}}");
        assertThat(rig.rows("t")).containsExactly("1|ANN");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [{uper: {columns: name}}]     | There is no transform `uper`. Did you mean `upper`?
            [{tokenize: {}}]              | Name the jar that provides it in `jars`.
            [upper]                       | Write each transform as
            [{upper: {colums: name}}]     | Did you mean `columns`?
            """)
    void aWrongTransformIsRefusedWithItsLine(String transforms, String message) {
        assertThatThrownBy(() -> rig.pipeline("from: people, transforms: " + transforms))
                .hasMessageContainingAll(".yaml:6: ", message);
    }

    @Test
    void aWrongColumnIsRefused() {
        createPeople();
        assertThat(rig.fail("from: people, transforms: {upper: {columns: nmae}}"))
                .hasMessageContaining("Did you mean `name`?");
        assertThat(rig.fail("from: people, columns: [id, ctiy], transforms: " + RESHAPE))
                .hasMessageContaining("Did you mean `city`?");
        assertThat(rig.fail("from: people, mode: merge, key: secret, transforms: " + RESHAPE))
                .hasMessageContaining("`secret` is named in `key`");
    }

    @Test
    void theManualShowsTheTransformThatIsTested() throws IOException {
        String source = Files.readString(SOURCES.resolve("Upper.java"));
        assertThat(Files.readString(Project.path("docs/plugins.md")))
                .contains(source.substring(source.indexOf("public final")));
    }

    @Nested
    class Contract extends TransformContract {
        private Transform transform;

        @BeforeEach
        void configure() {
            transform = rig.pipeline("from: people, transforms: {upper: {columns: [name, city]}}")
                    .tables()
                    .get(0)
                    .transforms()
                    .get(0);
        }

        @Override
        protected Transform transform() {
            return transform;
        }
    }
}
