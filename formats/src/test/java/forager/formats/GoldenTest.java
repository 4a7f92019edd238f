package forager.formats;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.table.Format;
import forager.core.table.StorageFormat;
import forager.testing.Truth;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that Hive wrote give what Hive itself reads from them. */
@ExtendWith(JvmZone.class)
class GoldenTest {
    @ParameterizedTest
    @CsvSource({
        "PARQUET, parquet/000000_0,",
        "PARQUET, parquet_int64/000000_0,",
        "PARQUET, parquet_la/000000_0,",
        "TEXT, text/000000_0,",
        "TEXT, text_gzip/000000_0.gz,",
        "TEXT, text_bzip2/000000_0.bz2,",
        "ORC, orc/000000_0,",
        "ORC, orc_la/000000_0,",
        "SEQUENCEFILE, seq_none/000000_0,",
        "SEQUENCEFILE, seq_record/000000_0,",
        "SEQUENCEFILE, seq_block/000000_0,",
        "RCFILE, rcfile/000000_0,",
        "RCFILE, rcfile_la/000000_0,",
        "RCFILE, rcfile_deflate/000000_0,",
        "RCFILE, rcfile_text/000000_0, columnar.ColumnarSerDe"
    })
    void readsWhatHiveWrote(Format format, Path name, String serde) throws IOException {
        StorageFormat storage = serde == null ? format.storage() : HiveFormats.withSerde(format, serde);
        Trial trial = Trial.of(Truth.goldenColumns(), storage, Map.of(), FormatOptions.DEFAULT);
        Path file = Truth.path("golden/files").resolve(name);
        List<List<String>> expected = Truth.goldenRows(name.getParent().toString());

        assertThat(trial.readSpelled(file)).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(trial.count(file)).isEqualTo(expected.size());
    }
}
