package forager.formats;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import forager.core.batch.Batch;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.formats.HiveFormats.Variant;
import forager.testing.Hive;
import forager.testing.Project;
import forager.testing.RandomBatches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Real Hive in Shanghai exchanges files with Forager in New York. Hive runs once, before the tests. */
@ExtendWith(JvmZone.class)
class RealHiveFormatsTest {
    private static final Set<String> ALSO_WRITTEN_BY_HIVE = Set.of("avro_none", "json_none", "csv_none", "base64_none");
    private static final Set<String> ALSO_COMPRESSED_BY_HIVE =
            Set.of("orc_snappy", "orc_zstd", "seq_snappy", "rc_snappy", "avro_snappy");

    static final List<String> ALSO_READ_BY_A_JOB = List.of("orc_zlib", "seq_none", "rc_none", "avro_none");

    private static final Map<String, Path> FILES = new HashMap<>();
    private static final Map<String, Hive.Result> RESULTS = new HashMap<>();

    @TempDir
    static Path folder;

    @BeforeAll
    static void runHive() throws IOException {
        List<String> script = new ArrayList<>(List.of("add jar " + base64Jar(), "set hive.stats.autogather=false"));
        for (Variant variant : HiveFormats.all()) {
            Trial trial = variant.trial();
            FILES.put(variant.name(), trial.write(folder.resolve(variant.name()), rows(variant)));
            script.add(create(variant, variant.name()));
            script.add("select * from " + variant.name());
        }
        script.add("set hive.fetch.task.conversion=none");
        ALSO_READ_BY_A_JOB.forEach(name -> script.add(job(name)));
        script.addAll(List.of(
                "set hive.fetch.task.conversion=more",
                "set hive.execution.engine=mr",
                "set mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.SnappyCodec",
                "set avro.output.codec=snappy"));
        for (Variant variant : copied().toList()) {
            script.add("set hive.exec.compress.output=" + ALSO_COMPRESSED_BY_HIVE.contains(variant.name()));
            script.add(create(variant, variant.name() + "_copy"));
            script.add("insert into %s_copy select * from %s".formatted(variant.name(), variant.name()));
            script.add("select * from " + variant.name() + "_copy");
        }
        List<Hive.Result> results =
                Hive.in(folder.resolve("hive")).withTimeZone("Asia/Shanghai").run(script);
        for (int i = 0; i < script.size(); i++) {
            RESULTS.put(script.get(i), results.get(i));
        }
    }

    private static Batch rows(Variant variant) {
        return variant.trial().random(variant.name().hashCode(), variant.name().equals("seq_record_bzip2") ? 20 : 150);
    }

    private static String create(Variant variant, String name) {
        StorageFormat storage = variant.storage();
        String serdeProperties = storage.serdeProperties().entrySet().stream()
                .map(entry -> "'%s'='\\%03o%s', "
                        .formatted(
                                entry.getKey(),
                                (int) entry.getValue().charAt(0),
                                entry.getValue().substring(1)))
                .collect(joining());
        Table declared = FileFormats.declare(variant.trial().table(), variant.options());
        return """
                create external table %s (%s) row format serde '%s' with serdeproperties (%s'unused'='')
                stored as inputformat '%s' outputformat '%s' location '%s' tblproperties (%s'unused'='')""".formatted(
                        name,
                        variant.columns().stream()
                                .map(column -> column.name() + " " + column.type())
                                .collect(joining(",")),
                        storage.serde(),
                        serdeProperties,
                        storage.inputFormat(),
                        storage.outputFormat(),
                        folder.resolve(name),
                        declared.properties().entrySet().stream()
                                .map(entry -> "'%s'='%s', ".formatted(entry.getKey(), entry.getValue()))
                                .collect(joining()));
    }

    /** Only the worked example's classes, as a user would hand them to Hive. */
    private static Path base64Jar() throws IOException {
        Path jar = folder.resolve("base64.jar");
        String directory = "forager/formats/base64/";
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                Stream<Path> classes = Files.list(Project.path("formats/target/classes/" + directory))) {
            for (Path file : classes.toList()) {
                out.putNextEntry(new JarEntry(directory + file.getFileName()));
                Files.copy(file, out);
            }
        }
        return jar;
    }

    static Stream<Variant> copied() {
        return HiveFormats.all().stream()
                .filter(variant -> ALSO_WRITTEN_BY_HIVE.contains(variant.name())
                        || ALSO_COMPRESSED_BY_HIVE.contains(variant.name()));
    }

    @ParameterizedTest
    @MethodSource("forager.formats.HiveFormats#all")
    void hiveReadsWhatForagerWrote(Variant variant) throws IOException {
        Trial trial = variant.trial();
        Path file = FILES.get(variant.name());
        // Avro keeps no order in maps, so the spelling to compare is that of the rows as they come back.
        HiveFormatsTest.assertSameCells(trial.read(file), trial.rows(rows(variant)));
        HiveFormatsTest.assertSameCells(
                RESULTS.get("select * from " + variant.name()).rows(), trial.readSpelled(file));
    }

    /** A job's result passes through text, which cannot tell [null] from NULL, so only flat columns compare. */
    @ParameterizedTest
    @FieldSource("ALSO_READ_BY_A_JOB")
    void hivesVectorizedJobsAgree(String name) {
        HiveFormatsTest.assertSameCells(
                RESULTS.get(job(name)).rows(),
                RESULTS.get("select * from " + name).rows().stream()
                        .map(row -> row.subList(0, RandomBatches.FLAT.size()))
                        .toList());
    }

    private static String job(String name) {
        return "select " + String.join(",", Column.names(RandomBatches.FLAT)) + " from " + name;
    }

    @ParameterizedTest
    @MethodSource("copied")
    void foragerReadsWhatHiveWrote(Variant variant) throws IOException {
        List<List<String>> expected =
                RESULTS.get("select * from " + variant.name() + "_copy").rows();
        assertThat(expected).hasSize(rows(variant).size());
        HiveFormatsTest.assertSameCells(
                variant.trial().readSpelled(folder.resolve(variant.name() + "_copy/000000_0")), expected);
    }
}
