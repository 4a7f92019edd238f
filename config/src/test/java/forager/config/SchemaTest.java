package forager.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import forager.core.table.Compression;
import forager.core.table.Format;
import forager.core.table.WriteMode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Keeps the parser, the JSON Schema, the reference page and the examples in step. */
class SchemaTest {
    static final Path ROOT = Path.of(System.getProperty("forager.root"));

    private static final Pattern YAML_BLOCK = Pattern.compile("(?ms)^```yaml\\n(.*?)^```");
    private static final String SETTINGS = "/$defs/settings/properties/";
    private static final Schema SCHEMA = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(read(ROOT.resolve("config/pipeline.schema.json")));

    @TempDir
    Path folder;

    static Stream<Arguments> sections() {
        return Stream.of(
                Arguments.of("", PipelineFile.KEYS),
                Arguments.of("/properties/source", PipelineFile.SOURCE_KEYS),
                Arguments.of("/properties/warehouse", PipelineFile.WAREHOUSE_KEYS),
                Arguments.of("/properties/warehouse/properties/state", Logins.KEYS),
                Arguments.of("/$defs/table", InputEntry.KINDS),
                Arguments.of("/$defs/export", ExportEntry.KEYS),
                Arguments.of("/$defs/export/properties/from-mysql", ExportEntry.MYSQL_KEYS),
                Arguments.of("/$defs/folder/anyOf/1", FolderEntry.KEYS),
                Arguments.of("/$defs/field/anyOf/1", FolderEntry.FIELD_KEYS),
                Arguments.of("/$defs/settings", TableEntry.DEFAULT_KEYS),
                Arguments.of("/$defs/shard/anyOf/1", InputEntry.SHARD_KEYS),
                Arguments.of("/$defs/partition/anyOf/1", LayoutEntry.PARTITION_KEYS),
                Arguments.of(SETTINGS + "format/anyOf/1", LayoutEntry.CUSTOM_FORMAT_KEYS),
                Arguments.of(SETTINGS + "to-folder/anyOf/1", TargetEntry.FOLDER_KEYS),
                Arguments.of(SETTINGS + "window/anyOf/0", TargetEntry.WINDOW_KEYS),
                Arguments.of(SETTINGS + "text/anyOf/0", LayoutEntry.TEXT_KEYS),
                Arguments.of(SETTINGS + "bucket-by/anyOf/0", LayoutEntry.BUCKET_KEYS));
    }

    @ParameterizedTest
    @MethodSource("sections")
    void schemaAndReferenceHaveTheKeysOfTheParser(String pointer, List<String> keys) {
        assertThat(SCHEMA.getSchemaNode().at(pointer + "/properties").propertyNames())
                .containsExactlyInAnyOrderElementsOf(keys);
        assertThat(read(ROOT.resolve("docs/pipelines.md")))
                .contains(keys.stream().map(key -> "`" + key + "`").toList());
    }

    @Test
    void schemaHasTheChoicesOfTheParser() {
        Map<String, Object[]> choices = Map.of(
                "mode", WriteMode.values(),
                "format", Format.values(),
                "compression", Compression.values(),
                "consistency", Consistency.values(),
                "file-format", Input.Syntax.values());
        choices.forEach((key, values) -> assertThat(SCHEMA.getSchemaNode()
                        .at(SETTINGS + key + "/anyOf/0/enum")
                        .values())
                .map(JsonNode::asString)
                .containsExactlyElementsOf(
                        Stream.of(values).map(String::valueOf).toList()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "from: t, form: u",
                "from: t, mode: x",
                "from: t, match: u",
                "to: t",
                "from: t, max-bad-rows: x",
                "from: t, bucket-by: {count: 1}"
            })
    void bothRefuse(String entry) {
        String yaml = Pipelines.HEAD + "- {" + entry + "}";
        assertThat(SCHEMA.validate(yaml, InputFormat.YAML)).isNotEmpty();
        assertThat(new Pipelines(folder).refusal(yaml)).startsWith("p.yaml:4:");
    }

    /** Every YAML file in examples, and every block in the manual that has {@code tables}. */
    static Stream<Arguments> examples() throws IOException {
        List<Arguments> examples = new ArrayList<>();
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"));
                Stream<Path> samples = Files.walk(ROOT.resolve("examples"))) {
            Stream<Path> files = Stream.concat(Stream.of(ROOT.resolve("README.md")), Stream.concat(docs, samples));
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (file.toString().endsWith(".yaml")) {
                    examples.add(Arguments.of(file, read(file)));
                } else if (file.toString().endsWith(".md")) {
                    YAML_BLOCK
                            .matcher(read(file))
                            .results()
                            .map(block -> block.group(1))
                            .filter(yaml -> yaml.lines().anyMatch(line -> line.matches("(tables|exports):.*")))
                            .forEach(yaml -> examples.add(Arguments.of(file, completed(yaml))));
                }
            }
        }
        return examples.stream();
    }

    /** A block that shows only tables gets what a pipeline needs besides. */
    private static String completed(String yaml) {
        return Pipelines.HEAD
                .lines()
                .filter(head -> !head.startsWith("tables:"))
                .filter(head ->
                        yaml.lines().noneMatch(line -> line.startsWith(head.substring(0, head.indexOf(':') + 1))))
                .collect(joining("\n", "", "\n" + yaml));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("examples")
    void bothAcceptTheExamples(Path file, String yaml) throws IOException {
        assertThat(SCHEMA.validate(yaml, InputFormat.YAML)).as(file.toString()).isEmpty();
        Map<String, String> set = new HashMap<>();
        Pattern.compile("\\$\\{(\\w+)}").matcher(yaml).results().forEach(variable -> set.put(variable.group(1), "1"));
        // The parser opens these files, which exist only where an example is put to use.
        Files.createFile(folder.resolve("stand-in"));
        String runnable = yaml.replaceAll("(password-file: *)[^\\s,}]+", "$1stand-in")
                .replaceAll("[^\\s\\[,\"']+\\.jar", "stand-in");
        Pipeline pipeline = new Pipelines(folder).load(runnable.getBytes(UTF_8), set, Map.of());
        assertThat(pipeline.tables().size() + pipeline.exports().size()).isPositive();
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
