package forager.formats.orc;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.table.Format;
import forager.formats.FormatOptions;
import forager.formats.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.impl.ReaderImpl;
import org.apache.orc.impl.RecordReaderImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What statistics must say for Hive 2 and 3 to be right. {@code interop/readers} asks those readers themselves. */
class OrcStatisticsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"m", "é", "中", "😀"})
    void longTextIsBetweenMinimumAndMaximum(String letter) throws IOException {
        String text = letter.repeat(2000);
        assertThat(statistics("string", text, null)).allSatisfy(statistics -> {
            assertThat(statistics.getStringStatistics().getMinimum())
                    .isNotEmpty()
                    .isLessThan(text);
            assertThat(statistics.getStringStatistics().getMaximum()).isGreaterThan(text);
        });
    }

    @Test
    void timeIsBetweenMinimumAndMaximumInEveryZone() throws IOException {
        LocalDateTime time = LocalDateTime.parse("2024-01-01T12:00:00.123");
        assertThat(statistics("timestamp", time, null)).allSatisfy(statistics -> {
            OrcProto.TimestampStatistics times = statistics.getTimestampStatistics();
            assertThat(times.getMinimum()).isPositive().isLessThan(millis(time, ZoneOffset.MAX));
            assertThat(times.getMaximum()).isGreaterThan(millis(time, ZoneOffset.MIN));
            assertThat(times.getMinimumUtc()).isEqualTo(times.getMinimum());
            assertThat(times.getMaximumUtc()).isEqualTo(times.getMaximum());
        });
    }

    @Test
    void onlyNullsGetNoBounds() throws IOException {
        assertThat(statistics("timestamp", null, null))
                .noneMatch(statistics -> statistics.getTimestampStatistics().hasMinimum());
        assertThat(statistics("string", null, null))
                .noneMatch(statistics -> statistics.getStringStatistics().hasMinimum());
    }

    private static long millis(LocalDateTime time, ZoneOffset zone) {
        return time.toInstant(zone).toEpochMilli();
    }

    /** Those of the file, of its stripe and of its row group. */
    private List<OrcProto.ColumnStatistics> statistics(String type, Object... values) throws IOException {
        Trial trial = Trial.of(Trial.columns("a:" + type), Format.ORC.storage(), Map.of(), new FormatOptions(null, 2));
        Path file = trial.write(folder, trial.column(Arrays.asList(values)));
        try (Reader reader = OrcFile.createReader(
                        new org.apache.hadoop.fs.Path(file.toUri()), OrcFile.readerOptions(new Configuration()));
                RecordReaderImpl rows = (RecordReaderImpl) reader.rows()) {
            return List.of(
                    reader.getFileTail().getFooter().getStatistics(1),
                    ((ReaderImpl) reader).getOrcProtoStripeStatistics().get(0).getColStats(1),
                    rows.readRowIndex(0, null, new boolean[2])
                            .getRowGroupIndex()[1]
                            .getEntry(0)
                            .getStatistics());
        }
    }
}
