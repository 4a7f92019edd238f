package forager.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.ForagerException;
import forager.core.table.Compression;
import forager.core.table.Format;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.formats.parquet.ParquetJava;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileFormatsTest {
    private static final List<Column> COLUMNS = Trial.columns("id:int");

    @ParameterizedTest
    @CsvSource({
        "PARQUET, ZSTD,   3, 'Hive 3 cannot read zstd. Set `compression` to one of snappy, gzip, none, or `hive-version` to 4'",
        "TEXT,    ZSTD,   2, Hive 2 cannot read zstd",
        "PARQUET, BZIP2,  4, parquet files cannot be compressed with bzip2",
        "ORC,     GZIP,   4, orc files cannot be compressed with gzip"
    })
    void refusesWhatCannotWork(Format format, Compression codec, int hiveVersion, String message) {
        assertThatThrownBy(() -> Trial.of(COLUMNS, format.storage(), Map.of(), new FormatOptions(codec, hiveVersion)))
                .isInstanceOf(ForagerException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"2, SNAPPY", "3, SNAPPY", "4, ZSTD"})
    void declaredCodecServesOnlyIfHiveCanReadIt(int hiveVersion, String used, @TempDir Path folder) throws IOException {
        Trial trial = Trial.of(
                COLUMNS,
                Format.PARQUET.storage(),
                Map.of("parquet.compression", "ZSTD"),
                new FormatOptions(null, hiveVersion));
        assertThat(ParquetJava.groups(trial.write(folder, trial.random(1, 1)))
                        .get(0)
                        .getColumns()
                        .get(0)
                        .getCodec())
                .hasToString(used);
    }

    @ParameterizedTest
    @CsvSource({"ZSTD, ZSTD", "NONE, UNCOMPRESSED", ", SNAPPY"})
    void declaredCodecServesLaterRuns(Compression codec, String property, @TempDir Path folder) throws IOException {
        Table declared = FileFormats.declare(Trial.parquet("id:int").table(), new FormatOptions(codec, 4));
        assertThat(declared.properties()).isEqualTo(Map.of("parquet.compression", property));

        Trial later = Trial.of(COLUMNS, declared.storage(), declared.properties(), FormatOptions.DEFAULT);
        assertThat(ParquetJava.groups(later.write(folder, later.random(1, 1)))
                        .get(0)
                        .getColumns()
                        .get(0)
                        .getCodec())
                .hasToString(property);
    }
}
