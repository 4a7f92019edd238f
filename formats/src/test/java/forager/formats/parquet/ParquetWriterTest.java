package forager.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.batch.Batch;
import forager.core.table.Compression;
import forager.core.table.Location;
import forager.core.type.Column;
import forager.core.value.Values;
import forager.formats.FileFormat;
import forager.formats.Trial;
import forager.testing.RandomBatches;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetWriterTest {
    static final List<Column> ALL_TYPES = Stream.concat(
                    RandomBatches.FLAT.stream(),
                    RandomBatches.NESTED.stream().map(column -> new Column("n" + column.name(), column.type())))
            .toList();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"NONE, 4", "SNAPPY, 4", "ZSTD, 4", "GZIP, 4", "SNAPPY, 3"})
    void everyTypeComesBack(Compression codec, int hiveVersion) throws IOException {
        Trial trial = Trial.parquet(ALL_TYPES, codec, hiveVersion);
        for (int rows : new int[] {1500, 0, 1, 9, 300}) {
            Batch batch = trial.random(rows + codec.name().hashCode(), rows);
            Path file = trial.write(folder, 300_000, batch);
            assertThat(trial.read(file)).isEqualTo(trial.rows(batch));
            assertThat(trial.count(file)).isEqualTo(rows);
            assertThat(trial.read(ParquetJava.copy(file, settings -> settings))).isEqualTo(trial.rows(batch));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void chunksOfManyPagesComeBack(int seed) throws IOException {
        Trial trial = Trial.parquet("a:int,b:string,c:boolean,d:array<array<smallint>>");
        Batch batch = trial.random(seed, 45_000);
        Path file = trial.write(folder, batch);
        assertThat(trial.read(file)).isEqualTo(trial.rows(batch));
        assertThat(trial.read(ParquetJava.copy(file, settings -> settings))).isEqualTo(trial.rows(batch));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            a:int,b:string,c:boolean ; 100000000
            a:int,b:string,c:boolean ; 300000
            a:int,b:array<smallint>  ; 300000
            """)
    void readingGoesOnAtTheRightRowAfterASkip(String columns, long memory) throws IOException {
        Trial trial = Trial.parquet(columns);
        Batch batch = trial.random(7, 90_000);
        Path file = trial.write(folder, memory, batch);
        List<List<Object>> rows = trial.rows(batch);
        Random random = new Random(memory);
        long skipped = 0;
        for (int round = 0; round < 6; round++) {
            int[] all = IntStream.range(0, batch.width()).toArray();
            try (FileFormat.Reader reader = trial.format().open(Location.of(file), all, null)) {
                for (int row = 0; row < rows.size(); ) {
                    int wanted = random.nextInt(60_000);
                    int passed = (int) reader.skip(wanted);
                    assertThat(passed).isBetween(0, wanted);
                    skipped += passed;
                    row += passed;
                    Batch next = reader.next();
                    List<List<Object>> read = next == null ? List.of() : trial.rows(next);
                    assertThat(read).isEqualTo(rows.subList(row, next == null ? rows.size() : row + read.size()));
                    row += read.size();
                }
            }
        }
        assertThat(skipped).isGreaterThan(90_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void statisticsEqualThoseOfParquetJava(int seed) throws IOException {
        List<Column> columns = ALL_TYPES.stream()
                .filter(column -> !column.type().toString().matches(".*(float|double).*"))
                .toList();
        Trial trial = Trial.parquet(columns, Compression.NONE, 4);
        Path file = trial.write(folder, trial.random(seed, seed * seed * 10));
        assertThat(statistics(file))
                .zipSatisfy(
                        statistics(ParquetJava.copy(file, settings -> settings.withStatisticsTruncateLength(1000))),
                        (own, theirs) -> {
                            if (own.isEmpty()) {
                                // ParquetFooterTest says which text goes without.
                                assertThat(theirs.type().getPrimitiveTypeName()).hasToString("BINARY");
                                assertThat(theirs.getNumNulls()).isPositive();
                            } else {
                                assertThat((Object) own).isEqualTo(theirs);
                            }
                        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"float", "double"})
    void floatBoundsCoverBothZerosAndYieldToNaN(String type) throws IOException {
        Trial trial = Trial.parquet("a:" + type);
        assertThat(statistics(trial.write(folder, trial.column(List.of(-2.5, -7.0, -0.0)))))
                .singleElement()
                .satisfies(found -> assertThat(found.minAsString() + " " + found.maxAsString())
                        .isEqualTo("-7.0 0.0"));
        assertThat(statistics(trial.write(folder, trial.column(List.of(1.0, Double.NaN, 2.0)))))
                .singleElement()
                .matches(found -> !found.hasNonNullValue());
    }

    @Test
    void onlyRepeatingColumnsGetADictionary() throws IOException {
        Trial trial = Trial.parquet("a:bigint,b:bigint,c:string,d:string");
        Batch batch = Batch.of(trial.table().columns());
        for (long row = 0; row < 1000; row++) {
            List<Object> cells = List.of(row, row % 7, "a long text " + row, "a long text " + row % 7);
            for (int i = 0; i < cells.size(); i++) {
                Values.add(trial.table().columns().get(i).type(), batch.vector(i), cells.get(i));
            }
        }
        assertThat(ParquetJava.groups(trial.write(folder, batch)).get(0).getColumns())
                .extracting(ColumnChunkMetaData::hasDictionaryPage)
                .containsExactly(false, true, false, true);
    }

    @Test
    void largeValuesKeepGroupsAndBatchesSmall() throws IOException {
        Trial trial = Trial.parquet("a:string");
        Batch batch = trial.column(Collections.nCopies(24, "x".repeat(1 << 20)));
        Path file = trial.write(folder, 8 << 20, batch);
        assertThat(ParquetJava.groups(file))
                .extracting(BlockMetaData::getRowCount)
                .containsOnly(3L);
        try (var reader = trial.format().open(Location.of(trial.write(folder, batch)), new int[] {0}, null)) {
            assertThat(reader.next().size()).isBetween(1, 4);
        }
        assertThat(trial.read(file).equals(trial.rows(batch))).isTrue();
    }

    @Test
    void namesTheValuesThatItCannotCarry() {
        LocalDateTime nanos = LocalDateTime.parse("2020-01-01T00:00:00.000000001");
        LocalDate dropped = LocalDate.of(1582, 10, 10);
        assertThat(Trial.parquet("a:timestamp").refusal(nanos)).contains("six digits");
        assertThat(Trial.parquet("a:array<struct<i:int,t:timestamp>>").refusal(List.of(List.of(1, nanos))))
                .contains("six digits");
        assertThat(Trial.parquet("a:map<int,int>").refusal(Collections.singletonMap(null, 1)))
                .contains("NULL map key");
        assertThat(Trial.parquet("a:date").refusal(dropped)).isNull();

        Trial oldTimes = Trial.parquet(Trial.columns("a:timestamp"), Compression.NONE, 3);
        assertThat(oldTimes.refusal(nanos)).isNull();
        assertThat(oldTimes.refusal(dropped.atStartOfDay())).contains("before 1582-10-15");
        assertThat(Trial.parquet(Trial.columns("a:date"), Compression.NONE, 3).refusal(dropped))
                .isNull();
        assertThat(Trial.parquet(Trial.columns("a:date"), Compression.NONE, 2).refusal(dropped))
                .contains("October 1582");
    }

    private static List<Statistics<?>> statistics(Path file) throws IOException {
        return ParquetJava.groups(file).get(0).getColumns().stream()
                .<Statistics<?>>map(ColumnChunkMetaData::getStatistics)
                .toList();
    }
}
