package forager.formats;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import forager.core.batch.Batch;
import forager.core.table.Compression;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.text.TextLayout;
import forager.testing.Hive;
import forager.testing.RandomBatches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Hive, in another time zone, reads the Parquet and text that Forager wrote. */
class DirectFormatsHiveTest {
    private static final int ROWS = 300;

    @TempDir
    Path folder;

    private final List<String> definitions = new ArrayList<>();
    private final Map<String, List<List<String>>> expected = new LinkedHashMap<>();

    @Test
    void hiveReadsEveryCell() throws IOException {
        TextLayout commas = new TextLayout(',', '|', ':', null, false, "NULL");
        List<Column> shallow = Trial.columns("a:array<string>,m:map<string,int>,s:struct<i:int,t:string>");
        addTable(
                "parquet4",
                codec -> Trial.parquet(RandomBatches.FLAT, codec, 4),
                Compression.NONE,
                Compression.SNAPPY,
                Compression.GZIP,
                Compression.ZSTD);
        addTable("parquet3", codec -> Trial.parquet(RandomBatches.FLAT, codec, 3), Compression.SNAPPY);
        addTable("parquet_nested", codec -> Trial.parquet(RandomBatches.NESTED, codec, 4), Compression.ZSTD);
        addTable(
                "text_flat",
                codec -> Trial.text(RandomBatches.FLAT, TextLayout.LOSSLESS, codec),
                Compression.NONE,
                Compression.GZIP,
                Compression.BZIP2,
                Compression.ZLIB,
                Compression.SNAPPY,
                Compression.ZSTD);
        addTable(
                "text_nested", codec -> Trial.text(RandomBatches.NESTED, TextLayout.LOSSLESS, codec), Compression.NONE);
        List<Column> noBinary = RandomBatches.FLAT.stream()
                .filter(column -> !column.type().equals(HiveType.BINARY))
                .toList();
        addTable("text_vectorized", codec -> Trial.text(noBinary, TextLayout.LOSSLESS, codec), Compression.NONE);
        addTable(
                "commas",
                codec -> Trial.text(
                        Stream.concat(RandomBatches.FLAT.stream(), shallow.stream())
                                .toList(),
                        commas,
                        codec),
                Compression.NONE);
        List<String> selects = expected.keySet().stream()
                .map(table -> "select * from " + table)
                .toList();
        addTable("shallow", codec -> Trial.parquet(shallow, codec, 4), Compression.NONE);
        List<String> script = new ArrayList<>(definitions);
        // Hadoop's own zstd codec needs its native library. This one comes with Hive.
        script.add(0, "set io.compression.codecs=io.airlift.compress.zstd.ZstdCodec");
        script.addAll(selects);
        script.add("select * from shallow");
        script.add("set hive.vectorized.execution.enabled=false");
        script.add("create table own stored as parquet as select * from shallow");
        script.add("set hive.vectorized.execution.enabled=true");
        script.add("set hive.fetch.task.conversion=none");
        // Without a filter Hive would still fetch.
        selects.forEach(select -> script.add(select + " where rand() >= 0"));
        script.add("from shallow select * where rand() >= 0");
        script.add("from own select * where rand() >= 0");
        script.add("explain select * from parquet4 where rand() >= 0");
        script.add("explain select * from text_vectorized where rand() >= 0");

        List<Hive.Result> results =
                Hive.in(folder.resolve("hive")).withTimeZone("America/New_York").run(script);

        assertThat(results.subList(results.size() - 2, results.size()))
                .allSatisfy(plan ->
                        assertThat(plan.rows().toString()).containsPattern("Map 1 vectorized|mode: vectorized"));
        // The vectorized reader confuses NULL and empty in arrays and maps. It must do no worse than on Hive's own
        // file.
        assertThat(results.get(results.size() - 4).rows())
                .hasSize(ROWS)
                .containsExactlyInAnyOrderElementsOf(
                        results.get(results.size() - 3).rows());
        List<Hive.Result> reads = results.stream()
                .filter(result -> result.sql().startsWith("select"))
                .toList();
        assertThat(reads).hasSize(2 * selects.size() + 1);
        for (Hive.Result read : reads) {
            List<List<String>> written = expected.get(read.sql().split(" ", -1)[3]);
            assertThat(read.rows()).as(read.sql()).containsExactlyInAnyOrderElementsOf(written);
        }
    }

    /** A job hands over its results as text, which cannot tell [null] from NULL. */
    private static FileFormat results(Trial trial) {
        return Trial.text(trial.table().columns(), TextLayout.LOSSLESS, Compression.NONE)
                .format();
    }

    /** For each codec, the table gets a file of several row groups and an empty file. */
    private void addTable(String name, Function<Compression, Trial> trials, Compression... codecs) throws IOException {
        Path location = folder.resolve(name);
        List<List<String>> rows = new ArrayList<>();
        for (Compression codec : codecs) {
            Trial trial = trials.apply(codec);
            Batch batch = trial.random((name + codec).hashCode(), ROWS, results(trial));
            trial.write(location, 60_000, batch);
            trial.write(location);
            rows.addAll(trial.spelled(batch));
        }
        expected.put(name, rows);
        Table table = FileFormats.declare(trials.apply(codecs[0]).table(), FormatOptions.DEFAULT);
        StorageFormat storage = table.storage();
        definitions.add(
                "create external table %s (%s) row format serde '%s' %s stored as inputformat '%s' outputformat '%s' location '%s' %s"
                        .formatted(
                                name,
                                table.columns().stream()
                                        .map(column -> column.name() + " " + column.type())
                                        .collect(joining(",")),
                                storage.serde(),
                                clause("with serdeproperties", storage.serdeProperties()),
                                storage.inputFormat(),
                                storage.outputFormat(),
                                location,
                                clause("tblproperties", table.properties())));
    }

    private static String clause(String keyword, Map<String, String> properties) {
        return properties.isEmpty()
                ? ""
                : properties.entrySet().stream()
                        .map(property -> "'" + property.getKey() + "'='"
                                + property.getValue().replace("\\", "\\\\").replace("\1", "\\001") + "'")
                        .collect(joining(",", keyword + " (", ")"));
    }
}
