package forager.formats.orc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.batch.Batch;
import forager.core.table.Compression;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.formats.FileFormat;
import forager.formats.FormatOptions;
import forager.formats.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The time limit only turns a hang into a failure. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OrcReaderTest {
    @TempDir
    Path folder;

    private static Trial orc(String columns, Compression codec, Map<String, String> properties) {
        return Trial.of(Trial.columns(columns), Format.ORC.storage(), properties, new FormatOptions(codec, 4));
    }

    @Test
    void runThatIsLongerThanItsStreamIsAnError() throws IOException {
        Trial trial = orc("a:int", Compression.NONE, Map.of("orc.create.index", "false"));
        Path file = trial.write(folder, trial.column(List.of(5, 100, 3, 90)));
        byte[] bytes = Files.readAllBytes(file);
        // After "ORC" comes the run's header: directly encoded, eight bits for each value, and their count less one.
        assertThat(bytes).startsWith('O', 'R', 'C', 0x4E, 3);
        bytes[4] = (byte) 255;
        Files.write(file, bytes);

        assertThatThrownBy(() -> trial.read(file))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(file + " cannot be read as ORC");
    }

    /** ORC has no checksums, so some damage gives other values. */
    @ParameterizedTest
    @EnumSource(names = {"NONE", "ZLIB"})
    void anyDamageEndsInRowsOrAnError(Compression codec) throws IOException {
        Trial trial = orc("a:bigint,b:string,c:decimal(30,4),d:timestamp,e:double,f:decimal(9,2)", codec, Map.of());
        Path file = trial.write(folder, trial.random(1, 200));
        byte[] whole = Files.readAllBytes(file);
        Random random = new Random(1);
        int errors = 0;
        for (int round = 0; round < 300; round++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
            Files.write(file, damaged);
            try {
                batchSizes(trial, file);
            } catch (IOException e) {
                assertThat(e).hasMessageContaining(file + " cannot be read");
                errors++;
            }
        }
        assertThat(errors).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"string, 20000, true", "binary, 9000, true", "array<string>, 9000, true", "string, 9000, false"})
    void largeRowsAmongSmallOnesComeInSmallBatches(String type, int smallRows, String indexed) throws IOException {
        Trial trial = orc("a:" + type, Compression.SNAPPY, Map.of("orc.create.index", indexed));
        List<Object> values = new ArrayList<>(Collections.nCopies(smallRows, value(type, 1)));
        values.addAll(Collections.nCopies(160, value(type, 200_000)));
        Path file = trial.write(folder, trial.column(values));

        assertThat(batchSizes(trial, file)).allMatch(bytes -> bytes < 4 << 20);
        assertThat(trial.count(file)).isEqualTo(values.size());
    }

    @Test
    void floorPassesOverRowGroupsAndWholeStripes() throws IOException {
        Trial trial = orc("a:bigint", Compression.ZLIB, Map.of("orc.row.index.stride", "1000"));
        Random random = new Random(1);
        // Runs of 1,000 recent values among old ones, in several stripes.
        List<Long> values = IntStream.range(0, 200_000)
                .mapToObj(i -> i / 1000 % 7 == 3 && (i < 50_000 || i > 150_000) ? (long) i : -random.nextLong(1L << 60))
                .toList();
        Path file = trial.write(folder, 1, trial.column(values));

        List<Long> read = trial.read(file, new FileFormat.Floor(0, 1L), 0).stream()
                .map(row -> (Long) row.get(0))
                .toList();
        assertThat(read).hasSizeLessThan(35_000);
        assertThat(read.stream().filter(value -> value > 0).toList())
                .isEqualTo(values.stream().filter(value -> value > 0).toList());
    }

    private static Object value(String type, int length) {
        String text = "x".repeat(length);
        return type.equals("binary") ? new byte[length] : type.equals("string") ? text : List.of(text);
    }

    private static List<Long> batchSizes(Trial trial, Path file) throws IOException {
        int[] columns = IntStream.range(0, trial.table().columns().size()).toArray();
        List<Long> sizes = new ArrayList<>();
        try (FileFormat.Reader reader = trial.format().open(Location.of(file), columns, null)) {
            for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                sizes.add(batch.bytes());
            }
        }
        return sizes;
    }
}
