package forager.cli.sqoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import forager.cli.Outcome;
import forager.formats.codec.FileCodecs;
import forager.testing.Project;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds Forager against what Sqoop 1.4.7 wrote for the same command lines. With {@code -Dsqoop=LAUNCHER}, it first records the cases that have no recording. */
class RealSqoopTest {
    private static final Path FOLDER = Project.path("cli/src/test/resources/forager/cli/sqoop");
    private static final Pattern LAST_VALUE = Pattern.compile("--last-value (\\d+)\\n");

    private interface Runner {
        Outcome run(List<String> words, Path folder) throws IOException, InterruptedException;
    }

    @BeforeAll
    static void recordIfAsked(@TempDir Path folder) throws IOException, InterruptedException, ExecutionException {
        String launcher = System.getProperty("sqoop");
        if (launcher == null) {
            return;
        }
        Map<String, String> recorded = new ConcurrentHashMap<>(sections("recorded.txt"));
        List<Callable<String>> missing = new ArrayList<>();
        sections("cases.txt").forEach((name, steps) -> {
            if (!recorded.containsKey(name)) {
                missing.add(() -> recorded.put(
                        name,
                        transcript(
                                steps,
                                Files.createTempDirectory(folder, ""),
                                (words, home) -> real(launcher, words, home))));
            }
        });
        ExecutorService threads = Executors.newFixedThreadPool(4);
        List<Future<String>> runs = threads.invokeAll(missing);
        threads.shutdown();
        Files.writeString(
                FOLDER.resolve("recorded.txt"),
                cases().stream()
                        .filter(recorded::containsKey)
                        .map(name -> "== " + name + "\n" + recorded.get(name))
                        .collect(joining()));
        for (Future<String> run : runs) {
            run.get();
        }
    }

    static Set<String> cases() throws IOException {
        return sections("cases.txt").keySet();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void foragerWritesWhatSqoopWrote(String name, @TempDir Path folder) throws IOException, InterruptedException {
        Runner forager = (words, home) -> Outcome.of(
                Map.of("FORAGER_WAREHOUSE", home.resolve("warehouse").toString()),
                Stream.concat(Stream.of("sqoop"), words.stream()).toArray());

        assertThat(transcript(requireNonNull(sections("cases.txt").get(name)), folder, forager))
                .isNotEmpty()
                .isEqualTo(sections("recorded.txt").get(name));
    }

    private static Outcome real(String launcher, List<String> words, Path folder)
            throws IOException, InterruptedException {
        Path out = folder.resolve("stdout");
        Path err = folder.resolve("stderr");
        ProcessBuilder sqoop = new ProcessBuilder(
                        Stream.concat(Stream.of(launcher), words.stream()).toList())
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        sqoop.environment().putAll(Map.of("TZ", "UTC", "LC_ALL", "C.UTF-8"));
        int exitCode = sqoop.start().waitFor();
        String printed = Files.readString(out);
        return new Outcome(
                exitCode,
                printed.replaceAll("(?m)^\\d\\d:\\d\\d:\\d\\d [A-Z]+ .*\\n", ""),
                printed + Files.readString(err));
    }

    private static String transcript(String steps, Path folder, Runner runner)
            throws IOException, InterruptedException {
        StringBuilder text = new StringBuilder();
        Path out = folder.resolve("out");
        try (TestDatabase db = TestDatabase.create()) {
            db.execute(Files.readAllLines(FOLDER.resolve("source.sql")).toArray(String[]::new));
            for (String step : steps.lines().toList()) {
                if (step.startsWith("sql ")) {
                    db.execute(step.substring("sql ".length()));
                    continue;
                }
                List<String> words = new ArrayList<>(Line.words(step));
                words.replaceAll(
                        word -> word.replaceFirst("^OUT", out.toString()).replaceFirst("^TMP", folder.toString()));
                words.addAll(step.startsWith("merge") ? List.of() : Line.connection(db, "serverTimezone=UTC"));
                Outcome outcome = runner.run(words, folder).succeeded();
                // Sqoop lists in no order.
                text.append(
                        step.startsWith("eval")
                                ? outcome.out()
                                : step.startsWith("list-")
                                        ? outcome.out().lines().sorted().collect(joining("\n", "", "\n"))
                                        : "");
                LAST_VALUE
                        .matcher(outcome.err())
                        .results()
                        .forEach(value -> text.append("last value " + value.group(1) + "\n"));
            }
            db.rows("SELECT CONCAT_WS('|', id, IFNULL(amount, 'NULL'), IFNULL(changed, 'NULL')) FROM copy ORDER BY id")
                    .forEach(row -> text.append("copy " + row + "\n"));
        }
        return text
                + (Files.exists(out)
                        ? files(
                                out,
                                (!steps.contains("-m 1") && !steps.matches("(?s).*mappers 1.*"))
                                        || steps.contains("--merge-key"))
                        : "");
    }

    /** @param spread whether several tasks or a merge decide which file a row is in */
    private static String files(Path out, boolean spread) throws IOException {
        Map<String, String> contents = new TreeMap<>();
        try (Stream<Path> walk = Files.walk(out)) {
            for (Path file : walk.filter(Files::isRegularFile)
                    .filter(file -> !file.toString().endsWith(".crc"))
                    .toList()) {
                String name = out.relativize(file).toString();
                contents.merge(spread ? name.replaceFirst("\\d{5}", "*") : name, content(file), String::concat);
            }
        }
        StringBuilder text = new StringBuilder();
        contents.forEach((name, content) -> {
            Stream<String> lines = Stream.of(content.split("(?<=\n)", 0)).filter(line -> !line.isEmpty());
            text.append("file " + name + "\n");
            (spread ? lines.sorted() : lines).forEach(line -> text.append("  " + visible(line) + "\n"));
        });
        return text.toString();
    }

    private static String content(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            if (!file.toString().endsWith(".avro")) {
                return new String(FileCodecs.restoring(file.toString(), in).readAllBytes(), UTF_8);
            }
            DataFileStream<GenericRecord> records = new DataFileStream<>(in, new GenericDatumReader<>());
            Schema schema = records.getSchema();
            StringBuilder text = new StringBuilder(schema.getFields().stream()
                    .map(field -> field.name() + ":" + field.schema())
                    .collect(joining(" ", schema.getFullName() + " ", "\n")));
            records.forEach(record -> text.append(record).append('\n'));
            return text.toString();
        }
    }

    /** Control characters as Unicode's pictures of them. */
    private static String visible(String text) {
        return text.codePoints()
                .mapToObj(sign -> Character.toString(sign < ' ' ? 0x2400 + sign : sign))
                .collect(joining());
    }

    private static Map<String, String> sections(String file) throws IOException {
        Map<String, String> sections = new LinkedHashMap<>();
        Stream.of(Files.readString(FOLDER.resolve(file)).split("(?m)^== ", -1))
                .skip(1)
                .map(section -> section.split("\n", 2))
                .forEach(parts -> sections.put(parts[0], parts[1]));
        return sections;
    }
}
