package forager.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.table.Compression;
import forager.core.table.Location;
import forager.formats.JvmZone;
import forager.formats.Trial;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a footer must say for Hive 2 and Spark 3 to be right. {@code interop/readers} asks those readers themselves. */
@ExtendWith(JvmZone.class)
class ParquetFooterTest {
    @TempDir
    Path folder;

    static Stream<Arguments> ordered() {
        return Stream.of(
                Arguments.of("boolean", false, true),
                Arguments.of("int", -1, 1),
                Arguments.of("bigint", -1L, 1L),
                Arguments.of("float", -1.5f, 1.5f),
                Arguments.of("double", 51.0, 99.0),
                Arguments.of("decimal(9,2)", new BigDecimal("-1.00"), new BigDecimal("1.00")),
                Arguments.of("decimal(30,2)", new BigDecimal("-1.00"), new BigDecimal("1.00")),
                Arguments.of("date", LocalDate.of(1960, 1, 1), LocalDate.of(2024, 1, 1)),
                Arguments.of("string", "a", "b"),
                Arguments.of("binary", new byte[] {0}, new byte[] {127}));
    }

    @ParameterizedTest
    @MethodSource("ordered")
    void nullCountComesWithTheOlderBounds(String type, Object low, Object high) throws IOException {
        Statistics statistics = statistics(type, high, null, low);
        assertThat(statistics.getNull_count()).isEqualTo(1);
        assertThat(statistics.getMin()).isNotNull().isEqualTo(statistics.getMin_value());
        assertThat(statistics.getMax()).isNotNull().isEqualTo(statistics.getMax_value());
    }

    static Stream<Arguments> unordered() {
        return Stream.of(
                Arguments.of("string", List.of("a", "aé", "b")),
                Arguments.of("string", List.of("x".repeat(300))),
                Arguments.of("binary", List.of(new byte[] {1}, new byte[] {-1})),
                Arguments.of("double", List.of(1.0, Double.NaN)),
                Arguments.of("timestamp", List.of(LocalDateTime.of(2024, 1, 1, 0, 0))));
    }

    @ParameterizedTest
    @MethodSource("unordered")
    void nullsAreNotCountedWhereOlderBoundsWouldMislead(String type, List<Object> values) throws IOException {
        assertThat(statistics(type, Arrays.copyOf(values.toArray(), values.size() + 1)))
                .isNull();

        Statistics withoutNulls = statistics(type, values.toArray());
        assertThat(withoutNulls.isSetNull_count()).isTrue();
        assertThat(withoutNulls.isSetMin()).isFalse();
    }

    @Test
    void chunkOfOnlyNullsSaysSo() throws IOException {
        assertThat(statistics("string", null, null)).isEqualTo(new Statistics().setNull_count(2));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4})
    void hiveAndSparkAreToldTheCalendar(int hiveVersion) throws IOException {
        Trial trial = Trial.parquet(Trial.columns("a:struct<d:date,t:timestamp>"), Compression.NONE, hiveVersion);
        List<Object> old =
                List.of(LocalDate.of(1000, 1, 1), LocalDateTime.of(hiveVersion == 3 ? 1600 : 1000, 1, 1, 12, 30));
        Path file = trial.write(folder, trial.column(List.of(old)));

        Footer footer = footer(file);
        assertThat(footer.property("writer.date.proleptic")).isEqualTo(Boolean.toString(hiveVersion > 2));
        assertThat(footer.property("org.apache.spark.version")).isGreaterThanOrEqualTo("3.1.0");
        assertThat(footer.property("org.apache.spark.legacyDateTime")).isEqualTo(hiveVersion == 2 ? "" : null);
        assertThat(footer.property("org.apache.spark.legacyINT96")).isEqualTo(hiveVersion < 4 ? "" : null);
        assertThat(footer.property("org.apache.spark.timeZone")).isEqualTo(hiveVersion < 4 ? "UTC" : null);
        assertThat(trial.read(file)).containsExactly(List.of(old));
    }

    private Statistics statistics(String type, Object... values) throws IOException {
        Trial trial = Trial.parquet(Trial.columns("a:" + type), Compression.NONE, 2);
        Footer footer = footer(trial.write(folder, trial.column(Arrays.asList(values))));
        return footer.meta()
                .getRow_groups()
                .get(0)
                .getColumns()
                .get(0)
                .getMeta_data()
                .getStatistics();
    }

    private static Footer footer(Path file) throws IOException {
        try (SeekableByteChannel channel = Files.newByteChannel(file)) {
            return Footer.read(Location.of(file), channel);
        }
    }
}
