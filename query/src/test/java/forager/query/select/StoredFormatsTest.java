package forager.query.select;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.core.batch.BytesVector;
import forager.core.storage.Storage;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.FileFormat;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import forager.testing.RandomBatches;
import forager.testing.Truth;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values must pass through DuckDB unchanged, whichever reader gets them from the files. */
class StoredFormatsTest {
    @TempDir
    Path folder;

    private static Table at(Table table, Path folder, StorageFormat storage) {
        return new Table(
                table.name(),
                table.kind(),
                table.columns(),
                List.of(),
                Location.of(folder),
                storage,
                null,
                Map.of(),
                null);
    }

    @ParameterizedTest
    @CsvSource({
        "text, TEXT",
        "text_gzip, TEXT",
        "seq_block, SEQUENCEFILE",
        "rcfile, RCFILE",
        "orc, ORC",
        "parquet, PARQUET",
        "parquet_int64, PARQUET"
    })
    void readsHivesOwnFilesAsHiveDoes(String name, Format format) {
        JsonNode expected = Truth.lines("golden/expected.json").get(0);
        List<String> names = Truth.cells(expected.get("columns"));
        List<Column> columns = IntStream.range(0, names.size())
                .mapToObj(i -> new Column(
                        names.get(i),
                        HiveType.parse(expected.get("types").get(i).asText())))
                .toList();
        TestTables tables = new TestTables(folder, format);
        tables.define(at(
                tables.table("t", columns, List.of(), null, null),
                Truth.path("golden/files/" + name),
                format.storage()));
        List<List<String>> rows = Truth.rows(expected.get("rows")).stream()
                .<List<String>>map(ArrayList::new)
                .toList();
        for (JsonNode cell : Truth.lines("golden/read-differences.jsonl")) {
            if (cell.get("file").asText().equals(name)
                    && cell.get("path").asText().equals("fetch")
                    && cell.get("reader_tz").asText().equals("UTC")) {
                rows.get(cell.get("id").asInt() - 1)
                        .set(
                                names.indexOf(cell.get("column").asText()),
                                cell.get("read").textValue());
            }
        }

        assertThat(tables.rows("select * from t order by id")).isEqualTo(rows);
        // Alone, most columns of a Parquet file go to DuckDB's own reader.
        for (int i = 0; format == Format.PARQUET && i < names.size(); i++) {
            int column = i;
            assertThat(tables.rows("select " + names.get(i) + " from t order by id"))
                    .as(names.get(i))
                    .isEqualTo(rows.stream()
                            .map(row -> row.subList(column, column + 1))
                            .toList());
        }
    }

    @Test
    void readsOtherWritersParquetAsHiveDoes() {
        assumeTrue(ZoneId.systemDefault().normalized().equals(ZoneOffset.UTC));
        TestTables tables = new TestTables(folder, Format.PARQUET);
        List<Column> columns = List.of(
                new Column("id", HiveType.INT),
                new Column("ts", HiveType.TIMESTAMP),
                new Column("d", HiveType.DATE),
                new Column("amt", HiveType.decimal(10, 2)));
        List<JsonNode> reads = Truth.lines("golden/foreign-reads.jsonl").stream()
                .filter(read -> read.get("file").asText().startsWith("pq_") && read.has("rows"))
                .filter(read -> read.get("reader_tz").asText().equals("UTC")
                        && read.get("path").asText().equals("fetch"))
                .toList();
        assertThat(reads).hasSize(9);
        for (JsonNode read : reads) {
            String file = read.get("file").asText();
            tables.define(at(
                    tables.table("t", columns, List.of(), null, null),
                    Truth.path("golden/foreign/" + file),
                    Format.PARQUET.storage()));
            assertThat(tables.rows("select * from t")).as(file).isEqualTo(Truth.rows(read.get("rows")));
            assertThat(tables.rows("select id, ts from t"))
                    .as(file)
                    .isEqualTo(Truth.rows(read.get("rows")).stream()
                            .map(row -> row.subList(0, 2))
                            .toList());
        }
    }

    @ParameterizedTest
    @CsvSource({"PARQUET, false", "PARQUET, true", "ORC, false"})
    void randomValuesComeBackUnchanged(Format format, boolean nested) throws IOException {
        List<Column> columns = nested ? RandomBatches.NESTED : RandomBatches.FLAT;
        TestTables tables = new TestTables(folder, format);
        Table table = tables.table("t", columns, List.of(), null, null);
        tables.define(table);
        FileFormat files = FileFormats.of(Storage.local(), table, table.storage(), FormatOptions.DEFAULT);
        Batch written = new RandomBatches(5).batch(columns, 3000, (column, vector, row) -> {
            if (files.check(column).isPresent()) {
                files.check(column).get().check(vector, row);
            }
        });
        Files.createDirectories(table.location().toPath());
        try (FileFormat.Writer writer = files.create(table.location().resolve("000000_0"), 32 << 20)) {
            writer.write(written);
        }

        List<List<Object>> read = new ArrayList<>();
        try (ResultCursor rows = tables.compile("select * from t").execute()) {
            for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
                read.addAll(RandomBatches.rows(columns, batch));
            }
        }

        List<List<Object>> expected = RandomBatches.rows(columns, written);
        assertThat(read).hasSameSizeAs(expected);
        for (int row = 0; row < read.size(); row++) {
            assertThat(read.get(row)).isEqualTo(expected.get(row));
        }
    }

    /** PyArrow wrote the file. Each column holds 1.5, NaN and 1.5, and its statistics say that it goes from 1.5 to 1.5. */
    @ParameterizedTest
    @CsvSource({"d", "f"})
    void findsANaNThatStatisticsLeaveOut(String column) throws IOException {
        TestTables tables = new TestTables(folder, Format.PARQUET);
        tables.change("create table t(d double, f float)");
        try (InputStream file = getClass().getResourceAsStream("nan.parquet")) {
            Files.copy(file, Files.createDirectories(folder.resolve("t")).resolve("000000_0"));
        }

        assertThat(tables.rows("select cast(X as int), floor(X), X > 5 from t".replace("X", column)))
                .containsExactlyInAnyOrder(
                        List.of("1", "1", "false"), List.of("0", "0", "true"), List.of("1", "1", "false"));
        for (String query : List.of(
                "max(X) from t",
                "X from t where X > 5",
                "X from t where X != 1.5",
                "X from t order by X desc limit 1")) {
            assertThat(tables.rows("select " + query.replace("X", column)))
                    .as(query)
                    .containsExactly(List.of("NaN"));
        }
    }

    @Test
    void olderParquetFilesLackAColumnOrHoldANarrowerOne() throws IOException {
        TestTables tables = new TestTables(folder, Format.PARQUET);
        tables.change("create table t(id int)");
        tables.change("insert into t values (1)");
        tables.change("create table t(added string, id bigint)");
        tables.change("insert into t values ('new', 3000000000)");

        assertThat(tables.rows("select concat_ws('=', added, cast(id as string)) from t order by id"))
                .containsExactly(List.of("1"), List.of("new=3000000000"));
    }

    @Test
    void bytesThatAreNotUtf8StayAsTheyAre() throws IOException {
        TestTables tables = new TestTables(folder, Format.TEXT);
        tables.change("create table t(s string)");
        Files.createDirectories(folder.resolve("t"));
        Files.write(folder.resolve("t/gbk"), HexFormat.of().parseHex("d6d00acec40ad6d00aefb790c3bf0a61ff0a"));

        assertThat(tables.rows("select hex(cast(s as binary)), count(*) from t group by s order by 1"))
                .containsExactly(
                        List.of("61FF", "1"), List.of("CEC4", "1"), List.of("D6D0", "2"), List.of("EFB790C3BF", "1"));
        assertThat(tables.rows("select length(s), length(trim(s)), s like 'a_' from t order by s limit 2"))
                .containsExactly(List.of("2", "2", "true"), List.of("2", "2", "false"));
    }

    @Test
    void theHighestCharacterIsTheSameFromAnyReader() throws IOException {
        TestTables tables = new TestTables(folder, Format.PARQUET);
        tables.change("create table t(s string)");
        tables.change("insert into t values ('a#b#')".replace("#", Character.toString(Character.MAX_CODE_POINT)));

        assertThat(tables.rows("select length(reverse(s)), length(upper(s)), reverse(reverse(s)) = s, s = 'a#b#' from t"
                        .replace("#", Character.toString(Character.MAX_CODE_POINT))))
                .containsExactly(List.of("4", "4", "true", "true"));
    }

    @Test
    void aPrivateCharacterAfterTheHighestIsNoBadByte() throws IOException {
        TestTables tables = new TestTables(folder, Format.PARQUET);
        tables.change("create table t(s string)");
        tables.change("insert into t select decode(unhex('61F48FBFBFF48FB880'), 'UTF-8')");

        assertThat(tables.rows("select hex(max(s)), max(s) = decode(unhex('61F48FBFBFF48FB880'), 'UTF-8') from t"))
                .containsExactly(List.of("61F48FBFBFF48FB880", "true"));
    }

    @Test
    void parquetTextNeedNotBeUtf8() throws IOException {
        TestTables tables = new TestTables(folder, Format.PARQUET);
        tables.change("create table t(s string)");
        BytesVector texts = new BytesVector();
        IntStream.range(0, 400_000).forEach(row -> texts.add(("row " + row).getBytes(UTF_8)));
        texts.add(new byte[] {'z', (byte) 0xFF});
        Table table = tables.table("t", List.of(new Column("s", HiveType.STRING)), List.of(), null, null);
        Files.createDirectories(folder.resolve("t"));
        try (FileFormat.Writer writer = FileFormats.of(Storage.local(), table, table.storage(), FormatOptions.DEFAULT)
                .create(table.location().resolve("raw"), 64 << 20)) {
            writer.write(new Batch(List.of(texts)));
        }

        assertThat(tables.rows("select hex(cast(max(s) as binary)), count(s) from t"))
                .containsExactly(List.of("7AFF", "400001"));
        // Rows that were handed out cannot be taken back.
        String late = "select rpad(s, 200, '.') from t where s > ''";
        assertThatThrownBy(() -> count(tables, late))
                .hasMessageContainingAll("t/raw", "not UTF-8", "SET forager.parquet.direct=false");
        tables.settings.put("forager.parquet.direct", "false");
        assertThat(count(tables, late)).isEqualTo(400_001);
    }

    private static long count(TestTables tables, String sql) {
        try (ResultCursor rows = tables.compile(sql).execute()) {
            return Stream.generate(rows::next)
                    .takeWhile(Objects::nonNull)
                    .mapToLong(Batch::size)
                    .sum();
        }
    }

    @Test
    void aDamagedFileIsNamed() throws IOException {
        TestTables tables = new TestTables(folder, Format.PARQUET);
        tables.change("create table t(id int)");
        tables.change("insert into t values (1)");
        Files.writeString(folder.resolve("t/broken"), "this is no Parquet file");

        assertThatThrownBy(() -> tables.rows("select id from t"))
                .isInstanceOf(ForagerException.class)
                .hasMessageContaining("t/broken");
    }

    @Test
    void aFolderNamedLikeAPatternIsReadAsItIs() throws IOException {
        TestTables plain = new TestTables(folder.resolve("a'b"), Format.PARQUET);
        TestTables pattern = new TestTables(folder.resolve("a*"), Format.PARQUET);
        for (TestTables tables : List.of(plain, pattern)) {
            tables.change("create table t(`a\"b%s` int)");
            tables.change("insert into t values (1)");
        }

        assertThat(plain.rows("select * from t")).hasSize(1);
        assertThat(pattern.rows("select * from t")).hasSize(1);
    }
}
