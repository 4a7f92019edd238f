package forager.query.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.core.batch.BytesVector;
import forager.core.storage.Storage;
import forager.core.table.Format;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.formats.FileFormat;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import forager.testing.RandomBatches;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Small splits make a small table take the way of a large one. */
class StreamedScanTest {
    private static final String SPLIT_BYTES = "mapreduce.input.fileinputformat.split.maxsize";

    @TempDir
    Path folder;

    private TestTables withRandomRows(Format format) throws IOException {
        List<Column> columns = Stream.concat(
                        RandomBatches.FLAT.stream(),
                        Stream.of(new Column("list", RandomBatches.NESTED.get(0).type())))
                .toList();
        TestTables tables = new TestTables(folder, format);
        Table table = tables.table("t", columns, List.of(), null, null);
        tables.define(table);
        FileFormat files = FileFormats.of(Storage.local(), table, table.storage(), FormatOptions.DEFAULT);
        Files.createDirectories(folder.resolve("t"));
        for (int file = 0; file < 8; file++) {
            Batch rows = new RandomBatches(file).batch(columns, 120, (column, vector, row) -> {
                files.check(column).orElse((any, cell) -> {}).check(vector, row);
            });
            try (FileFormat.Writer writer = files.create(table.location().resolve("part" + file), 1 << 20)) {
                writer.write(rows);
            }
        }
        return tables;
    }

    private static boolean isStreaming() {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().startsWith("query-read"));
    }

    private static void assertSameBothWays(TestTables tables, String sql, int splitBytes) {
        tables.settings.clear();
        List<List<String>> throughDuckDb = tables.rows(sql);
        tables.settings.put(SPLIT_BYTES, "" + splitBytes);
        assertThat(tables.rows(sql)).as(sql).isEqualTo(throughDuckDb);
    }

    @ParameterizedTest
    @EnumSource(names = {"TEXT", "PARQUET", "ORC"})
    void givesTheRowsThatDuckDbGives(Format format) throws IOException {
        TestTables tables = withRandomRows(format);
        for (String sql : List.of(
                "select * from t",
                "select c12, c12, c13, c14, c17, 'fixed', null from t",
                "select c15, c11, c6, c5, if(c0, 'yes', 'no'), not c0 from t",
                "select c3, c4, c7, c8, c9, date_format(c16, 'yyyy-MM'), upper(c12) from t",
                "select c12, c16 from t where c3 > 0 and c12 like '%a%'",
                "select x, c10 from (select c2 + 1 as x, c10, c1 from t where c0) s where x > c1",
                "select c12, c3, c1 in (0, 1, -1, 127, -128, 5, 6) from t",
                "select c12, c3 from t where c1 in (0, 1, -1, 127, -128, 5, 6)",
                "select c12, cast(c0 as string) from t where c0 or c0 is null",
                "select c12 from t where c3 = 1 and c3 = 2")) {
            assertSameBothWays(tables, sql, 9_000);
        }
    }

    @Test
    void keepsPartitionsAndBytesThatAreNotText() throws IOException {
        TestTables tables = new TestTables(folder, Format.TEXT);
        tables.change("create table t (id int, name string) partitioned by (day date, code char(3))");
        tables.change("""
                insert into t values (1, 'a', '2025-01-01', 'x'), (2, null, '2025-01-01', 'x'), (3, '', null, 'y'),
                  (4, 'd', '2025-01-02', null), (5, 'e', '2025-01-02', 'z')""");
        Files.write(folder.resolve("t/day=2025-01-02/code=z  /raw"), new byte[] {'6', 1, (byte) 0xFF, 'a', '\n'});

        assertSameBothWays(tables, "select * from t", 3);
        assertSameBothWays(tables, "select hex(name), year(day), code from t where day > '2025-01-01' or id = 3", 3);
        assertSameBothWays(tables, "select name from t where day = '2025-01-02'", 3);
    }

    @Test
    void repeatsALargeValueForFewRowsAtATime() throws IOException {
        TestTables tables = new TestTables(folder, Format.TEXT);
        tables.change("create table t (size int)");
        Files.writeString(Files.createDirectories(folder.resolve("t")).resolve("rows"), "8000000\n".repeat(10_000));
        tables.settings.put(SPLIT_BYTES, "30000");
        try (ResultCursor rows =
                tables.compile("select repeat('x', size) from t").execute()) {
            assertThat(rows.next().bytes()).isBetween(8_000_000L, 100_000_000L);
        }
    }

    @Test
    void holdsLargeComputedValuesOnce() throws IOException {
        TestTables tables = new TestTables(folder, Format.TEXT);
        tables.change("create table t (id int, size int)");
        Files.writeString(
                Files.createDirectories(folder.resolve("t")).resolve("rows"),
                "1\u000130000\n".repeat(2000) + "2\u00011\n".repeat(10_000));
        tables.settings.put(SPLIT_BYTES, "16000");
        long before = liveBytes();
        try (ResultCursor rows =
                tables.compile("select repeat(hex(id), size) from t").execute()) {
            Batch batch = rows.next();
            assertThat(batch.bytes()).isGreaterThan(60_000_000);
            assertThat(((BytesVector) batch.vector(0)).getString(1999)).isEqualTo("1".repeat(30_000));
            // A vector grows by half.
            assertThat(liveBytes() - before).isLessThan(batch.bytes() * 7 / 4);
        }
    }

    private static long liveBytes() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }

    @Test
    void stopsItsThreadsWhenClosedCancelledOrFailed() throws IOException {
        TestTables tables = withRandomRows(Format.TEXT);
        tables.settings.put(SPLIT_BYTES, "1000");
        try (ResultCursor rows = tables.compile("select c3, c3 + 1 from t").execute()) {
            assertThat(rows.next()).isNotNull();
            assertThat(isStreaming()).isTrue();
        }
        try (ResultCursor rows = tables.compile("select c3, c3 + 1 from t").execute()) {
            assertThat(rows.next()).isNotNull();
            rows.cancel();
            assertThatThrownBy(rows::next).hasMessage("The query was cancelled.");
        }
        assertThatThrownBy(() -> tables.rows("select c3, assert_true(c3 > 0) from t"))
                .isInstanceOf(ForagerException.class)
                .hasMessageContaining("ASSERT_TRUE");
        assertThat(folder.resolve(".scratch")).isEmptyDirectory();
    }
}
