package forager.config.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import forager.config.Checks;
import forager.config.Pipeline;
import forager.config.yaml.Inclusion;
import forager.core.Suggestions;
import forager.core.source.Consistency;
import forager.core.source.Input;
import forager.core.table.Compression;
import forager.core.table.Format;
import forager.core.table.WriteMode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Keeps the parser, the JSON Schema, the reference page and the examples in step. */
class SchemaTest extends WithPipelines {
    static final Path ROOT = Path.of(System.getProperty("forager.root"));

    private static final Pattern BLOCK = Pattern.compile("(?ms)^( *)```(\\w*)\\n(.*?)^ *```$");
    private static final String SETTINGS = "/$defs/settings/properties/";
    private static final Schema SCHEMA = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(read(ROOT.resolve("config/pipeline.schema.json")));

    static Stream<Arguments> sections() {
        return Stream.of(
                Arguments.of("", PipelineFile.KEYS),
                Arguments.of("/properties/source", PipelineFile.SOURCE_KEYS),
                Arguments.of("/properties/warehouse", PipelineFile.WAREHOUSE_KEYS),
                Arguments.of("/properties/warehouse/properties/state", PipelineFile.STATE_KEYS),
                Arguments.of("/properties/warehouse/properties/s3", S3Entry.KEYS),
                Arguments.of("/properties/warehouse/properties/iceberg", IcebergEntry.KEYS),
                Arguments.of("/$defs/script/anyOf/1", Inclusion.SCRIPT_KEYS),
                Arguments.of("/$defs/webhook", WebhookEntry.KEYS),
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
                Arguments.of(SETTINGS + "to-folder/anyOf/1/properties/columns/items/anyOf/1", TargetEntry.FIELD_KEYS),
                Arguments.of(SETTINGS + "window/anyOf/0", TargetEntry.WINDOW_KEYS),
                Arguments.of(SETTINGS + "checks/anyOf/0", ChecksEntry.KEYS),
                Arguments.of(SETTINGS + "text/anyOf/0", LayoutEntry.TEXT_KEYS),
                Arguments.of(SETTINGS + "bucket-by/anyOf/0", LayoutEntry.BUCKET_KEYS));
    }

    @ParameterizedTest
    @MethodSource("sections")
    void schemaAndReferenceHaveTheKeysOfTheParser(String pointer, List<String> keys) {
        assertThat(SCHEMA.getSchemaNode().at(pointer + "/properties").propertyNames())
                .containsExactlyInAnyOrderElementsOf(keys);
        assertThat(reference())
                .contains(keys.stream().map(key -> "`" + key + "`").toList());
    }

    @ParameterizedTest
    @MethodSource("sections")
    void anUnknownKeyGetsTheNearestOneAndNeverALongList(String pointer, List<String> keys) {
        assertThat(keys)
                .as(pointer)
                .allSatisfy(key -> assertThat(Suggestions.keyHint(key + "x", keys, "the manual"))
                        .isEqualTo(" Did you mean `" + key + "`?"));
        assertThat(Suggestions.keyHint("zzzzzzzz", keys, "the manual")).hasSizeLessThan(100);
    }

    @Test
    void schemaHasNoOtherSection() {
        assertThat(Pattern.compile("\"properties\":(?! \\{\"description\": \")")
                        .matcher(read(ROOT.resolve("config/pipeline.schema.json")))
                        .results())
                .hasSameSizeAs(sections().toList());
    }

    @Test
    void referenceHasNoOtherKey() {
        Stream<String> named = matches("(?m)^\\| Key.*\\n((?:\\|.*\\n)+)", reference())
                .flatMap(table -> matches("(?m)^\\| ([^|]*)", table))
                .flatMap(cell -> matches("`([^`]+)`", cell));

        assertThat(named).hasSizeGreaterThan(80).isSubsetOf(declaredKeys());
    }

    @Test
    void parserReadsJustTheKeysThatItDeclares() throws IOException {
        Set<String> read = new HashSet<>(InputEntry.KINDS);
        read.addAll(List.of("from-mysql", "extends"));
        read.addAll(LayoutEntry.TEXT_KEYS);
        try (Stream<Path> files = Files.walk(ROOT.resolve("config/src/main/java"))) {
            files.filter(Files::isRegularFile)
                    .flatMap(file -> matches(
                            "(?:\\.(?:get|required|flag|items|oneOf|integer|layers|verbatim|states)\\(|\\((?:entry|folder), )\"([a-z0-9-]+)\"",
                            read(file)))
                    .forEach(read::add);
        }

        assertThat(read).containsExactlyInAnyOrderElementsOf(declaredKeys());
    }

    /** The pages that list keys. */
    private static String reference() {
        return Stream.of("pipelines", "shards", "files", "folders", "exports", "migration")
                .map(page -> read(ROOT.resolve("docs/" + page + ".md")))
                .collect(joining());
    }

    private static Set<String> declaredKeys() {
        return sections()
                .flatMap(section -> ((List<?>) section.get()[1]).stream())
                .map(String::valueOf)
                .collect(Collectors.toSet());
    }

    private static Stream<String> matches(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(found -> found.group(1));
    }

    @Test
    void schemaHasTheChoicesOfTheParser() {
        Map<String, Object[]> choices = Map.of(
                "mode",
                WriteMode.values(),
                "format",
                Format.values(),
                "compression",
                Compression.values(),
                "consistency",
                Consistency.values(),
                "on-schema-change",
                Checks.OnSchemaChange.values(),
                "file-format",
                Input.Syntax.values());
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
        assertThat(pipelines.refusal(yaml)).startsWith("p.yaml:4:");
    }

    /** Every YAML file in examples, and every pipeline or piece of one in the README and the manual. */
    static Stream<Arguments> examples() throws IOException {
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"));
                Stream<Path> samples = Files.walk(ROOT.resolve("examples"))) {
            return Stream.concat(Stream.of(ROOT.resolve("README.md")), Stream.concat(docs, samples))
                    .flatMap(file -> pipelinesIn(file).stream().map(yaml -> Arguments.of(ROOT.relativize(file), yaml)))
                    .toList()
                    .stream();
        }
    }

    private static List<String> pipelinesIn(Path file) {
        if (file.toString().matches(".*\\.ya?ml")) {
            return List.of(read(file));
        }
        return !file.toString().endsWith(".md")
                ? List.of()
                : BLOCK.matcher(read(file))
                        .results()
                        .filter(block -> block.group(2).matches("(?i)ya?ml")
                                || block.group(3).matches("(?ms).*^ *(tables|exports|warehouse):.*"))
                        .map(block -> block.group(3).indent(-block.group(1).length()))
                        .filter(yaml -> !yaml.startsWith("apiVersion:"))
                        .map(SchemaTest::completed)
                        .toList();
    }

    /** A piece gets what a pipeline needs besides. */
    private static String completed(String yaml) {
        return (Pipelines.HEAD.strip() + " [{from: t}]")
                .lines()
                .filter(head ->
                        yaml.lines().noneMatch(line -> line.startsWith(head.substring(0, head.indexOf(':') + 1))))
                .collect(joining("\n", "", "\n" + yaml));
    }

    @Test
    void aWrongExampleIsFoundHoweverItIsFenced() throws IOException {
        Path page = Files.writeString(folder.resolve("page.md"), """
                ```yaml
                shedule: x
                ```
                ```sh
                forager run
                ```
                - In a list:
                  ```yml
                  warehouse: {path: w, hive-version: 9}
                  ```
                ```
                tables: [{form: t}]
                ```
                """);
        assertThat(pipelinesIn(page))
                .hasSize(3)
                .allSatisfy(yaml ->
                        assertThat(SCHEMA.validate(yaml, InputFormat.YAML)).isNotEmpty());
        assertThat(examples().map(example -> example.get()[0].toString()))
                .contains("README.md", "docs/pipelines.md", "docs/hdfs.md", "examples/shop.yaml");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("examples")
    void bothAcceptTheExamples(Path file, String yaml) throws IOException {
        assertThat(SCHEMA.validate(yaml, InputFormat.YAML)).as(file.toString()).isEmpty();
        Map<String, String> set = new HashMap<>();
        Pattern.compile("\\$\\{(\\w+)}")
                .matcher(yaml)
                .results()
                .forEach(variable ->
                        set.put(variable.group(1), variable.group(1).endsWith("_HOOK") ? "http://127.0.0.1/" : "1"));
        // The parser opens these files, which exist only where an example is put to use.
        Files.createFile(folder.resolve("stand-in"));
        Files.writeString(folder.resolve("stand-in.yaml"), "warehouse: {path: w}");
        Files.writeString(folder.resolve("stand-in.hql"), "SELECT 1");
        String runnable = yaml.replaceAll("(?m)^extends: .*", "extends: stand-in.yaml")
                .replaceAll("[\\w./-]+\\.hql", "stand-in.hql")
                .replaceAll("(password-file: *)[^\\s,}]+", "$1stand-in")
                .replaceAll("[^\\s\\[,\"']+\\.jar", "stand-in");
        Pipeline pipeline = pipelines.load(runnable.getBytes(UTF_8), set, Map.of());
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
