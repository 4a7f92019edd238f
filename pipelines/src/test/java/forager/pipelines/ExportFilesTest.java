package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.ForagerException;
import forager.core.table.Location;
import forager.formats.storage.StorageFileSystem;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExportFilesTest extends WithExports {
    private static final String NULLS = "INSERT INTO n VALUES (1,NULL,NULL),(2,'',0),(3,'null',1),(4,'\\\\N',2)";
    private static final String ALL = "SELECT id, QUOTE(s), v FROM copy ORDER BY id";

    private Path folder;

    @BeforeEach
    void makeTables() throws IOException {
        db.execute(
                "CREATE TABLE n (id INT PRIMARY KEY, s VARCHAR(9), v INT) CHARSET utf8mb4", "CREATE TABLE copy LIKE n");
        folder = Files.createDirectory(rig.folder.resolve("in"));
    }

    private String entry(String keys) {
        return "from-folder: {path: '" + folder + "', " + keys + "}, to: copy, mode: replace";
    }

    private void write(String text) throws IOException {
        Files.writeString(folder.resolve("part"), text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc", "avro"})
    void filesThatDescribeThemselvesGoByName(String format) throws IOException {
        db.execute(NULLS);
        rig.load("from: n, columns: [v, s, id], format: " + format);
        Files.copy(rig.warehouse.resolve("n/000000_0").toPath(), folder.resolve("data"));
        export(entry("header: false"));
        assertThat(rows(ALL)).containsExactly("1|NULL|null", "2|''|0", "3|'null'|1", "4|'\\\\N'|2");
        export(entry("fields: [2, {value: same}, 2]"));
        assertThat(rows(ALL)).containsExactly("1|'same'|1", "2|'same'|2", "3|'same'|3", "4|'same'|4");
        assertThat(fail(entry("format: text"))).hasMessageContaining("is " + format + ", not text");
    }

    @Test
    void aColumnThatOnlyLaterFilesHaveIsNotDropped() throws IOException {
        db.execute(NULLS);
        rig.load("from: n, to: narrow, columns: [id, s], where: id = 1");
        rig.load("from: n, where: id > 1");
        Files.copy(rig.warehouse.resolve("narrow/000000_0").toPath(), folder.resolve("a"));
        byte[] later = Files.readAllBytes(rig.warehouse.resolve("n/000000_0").toPath());
        Files.write(folder.resolve("b"), later);
        assertThat(fail(entry("header: false"))).hasMessageContaining("a lacks the column `v`");
        assertThat(export(entry("header: false") + ", columns: [id, s]").read()).isEqualTo(4);

        Files.write(folder.resolve("b"), Arrays.copyOf(later, later.length - 9));
        assertThat(fail(entry("header: false"))).hasMessageContaining("does not end with a Parquet footer");
    }

    @Test
    void aSequenceFileMustHaveAFieldForEachColumn() throws IOException {
        db.execute(NULLS, "INSERT INTO n VALUES (5, CONCAT('a', CHAR(1), CHAR(10)), 3)");
        rig.load("from: n, format: sequencefile");
        Files.copy(rig.warehouse.resolve("n/000000_0").toPath(), folder.resolve("a"));
        export(entry("header: false"));
        assertThat(rows(ALL)).isEqualTo(rows(ALL.replace("copy", "n")));

        rig.load("from: n, to: narrow, columns: [id, s], format: sequencefile");
        Files.copy(rig.warehouse.resolve("narrow/000000_0").toPath(), folder.resolve("b"));
        assertThat(fail(entry("header: false"))).hasMessageContaining("b has 2 fields for the columns [id, s, v]");
    }

    @Test
    void aTextTableRestoresNullsAndTheirLookalikes() {
        db.execute(NULLS);
        run(List.of("from: n, format: text"), "from: n, to: copy, mode: append");
        assertThat(rows(ALL)).containsExactly("1|NULL|null", "2|''|0", "3|'null'|1", "4|'\\\\N'|2");
    }

    @Test
    void everyRowOfManyStripesArrivesOnceAndEmptyFilesAreSkipped() throws IOException {
        db.execute("CREATE TABLE acct (id INT PRIMARY KEY, bal INT)");
        Location file = Location.of(folder.resolve("000000_0"));
        OrcFile.WriterOptions options = OrcFile.writerOptions(new Configuration(false))
                .setSchema(TypeDescription.fromString("struct<id:int,bal:int>"))
                .fileSystem(new StorageFileSystem());
        try (org.apache.orc.Writer writer = OrcFile.createWriter(StorageFileSystem.path(file), options)) {
            var batch = options.getSchema().createRowBatch(1000);
            for (int id = 1; id <= 100_000; id++) {
                ((LongColumnVector) batch.cols[0]).vector[batch.size] = id;
                ((LongColumnVector) batch.cols[1]).vector[batch.size++] = 10;
                if (id % 1000 == 0) {
                    writer.addRowBatch(batch);
                    batch.reset();
                }
                if (id % 25_000 == 0) {
                    writer.writeIntermediateFooter();
                }
            }
            assertThat(writer.getStripes()).hasSize(4);
        }
        Files.createFile(folder.resolve("000001_0"));
        Files.writeString(folder.resolve("_SUCCESS"), "not data");
        String export = "from-folder: '" + folder + "', to: acct, mode: append";
        export(export);
        assertThat(rows("SELECT COUNT(*), SUM(id), SUM(bal) FROM acct")).containsExactly("100000|5000050000|1000000");

        db.execute("DELETE FROM acct WHERE id < 100000");
        assertThat(fail(export)).hasMessageContainingAll("row 100000", "Duplicate entry");
        assertThat(rows("SELECT * FROM acct")).containsExactly("100000|10");
    }

    @Test
    void anEmptyPartitionOrFolderIsASuccessWithNoRows() throws IOException {
        db.execute(NULLS);
        rig.load("from: n, partition-by: [{name: dt, value: a}]");
        Files.delete(rig.warehouse.resolve("n/dt=a/000000_0").toPath());
        assertThat(export("from: n, partition: {dt: a}, to: copy, mode: append").read())
                .isZero();
        assertThat(export("from-folder: '" + folder + "/*', to: copy, mode: append")
                        .read())
                .isZero();
        assertThat(fail("from-folder: '" + folder + "/nope', to: copy, mode: append"))
                .hasMessageContaining("nope does not exist");
        assertThat(fail("from-folder: '" + folder + "/nope*', to: copy, mode: append"))
                .hasMessageContaining("nope* does not exist");
    }

    @Test
    void readsQuotesEscapesAndWhatEditorsAdd() throws IOException {
        write("\uFEFFid,s,v\r\n1,\"a,\"\"b\"\"\n\",\r\n\r\n2,x\\,y, 7 \r\n3,\\N,\\N");
        export(entry("delimiter: ',', quote: '\"', escape: '\\', header: true"));
        assertThat(rows("SELECT * FROM copy ORDER BY id"))
                .containsExactly("1|a,\"b\"\n|null", "2|x,y|7", "3|null|null");
    }

    @Test
    void readsCompressedTextInAnyEncodingAndLineEnd() throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("part.gz")))) {
            out.write("1\1中文\1-1:2\1none\0011:".getBytes(Charset.forName("GBK")));
        }
        String keys = "line-end: ':', null-string: none, null-non-string: '-1'";
        assertThat(fail(entry(keys))).hasMessageContaining("is not UTF-8 text");
        export(entry(keys + ", encoding: GBK"));
        assertThat(rows(ALL)).containsExactly("1|'中文'|null", "2|NULL|1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            1;a;2       | has 1 field and not 3, so check the delimiter
            1,a/b,2     | has 2 fields and not 3, as when a value holds a line break
            1,a,b,2     | has 4 fields and not 3, as when a value holds the delimiter
            1,"a"b,2    | text follows the quote
            1,a,2/2,"a  | opens a field on line 2 is never closed
            """)
    void aRowThatIsNotFramedAsStatedIsRefused(String text, String message) throws IOException {
        write(text.replace('/', '\n'));
        ForagerException failure = fail(entry("delimiter: ',', quote: '\"'"));
        assertThat(failure).hasMessageContaining(message);
        assertThat(failure.kind()).isEqualTo(ForagerException.Kind.INVALID);
    }

    @Test
    void furtherFieldsAreLeftOutOnlyIfEveryRowHasThem() throws IOException {
        write("1,a,x\n2,b,y\n");
        export(entry("delimiter: ','") + ", columns: [id, s]");
        assertThat(rows(ALL)).containsExactly("1|'a'|null", "2|'b'|null");
        write("1,a,x\n2,b,c,y\n");
        assertThat(fail(entry("delimiter: ','") + ", columns: [id, s]"))
                .hasMessageContainingAll("line 2", "4 fields and not 3");
    }

    @Test
    void readsSqoopsSpellingsAndDatePatterns() throws IOException {
        db.execute("CREATE TABLE old (flag TINYINT(1), b BIT(1), y YEAR, raw BLOB, at DATETIME, day DATE)");
        String entry = "from-folder: {path: '" + folder
                + "', delimiter: ',', hex-binary: true, fields: [0, 1, 2, 3, 4, {index: 5, date-format: dd.MM.yyyy}]}, to: old, mode: append";
        write("true,false,2006-01-01,00 ff 0a,2024-01-02 03:04:05.0,29.02.2024");
        export(entry);
        assertThat(rows("SELECT flag + 0, b + 0, y + 0, HEX(raw), at, day FROM old"))
                .containsExactly("1|0|2006|00FF0A|2024-01-02 03:04:05|2024-02-29");
        write(",,,,,30.02.2024");
        assertThat(fail(entry)).hasMessageContaining("no such date");
    }

    @Test
    void readsMillisecondsAsTimesInAStatedZone() {
        db.execute(
                "CREATE TABLE millis (at BIGINT)",
                "INSERT INTO millis VALUES (1700000000123)",
                "CREATE TABLE times (at DATETIME(3))");
        rig.load("from: millis");
        String entry = ", to: times, mode: append";
        String path = "path: '" + rig.warehouse.resolve("millis") + "'";
        assertThat(fail("from-folder: {" + path + "}" + entry)).hasMessageContaining("not spelled");
        export("from-folder: {" + path + ", epoch-zone: '+08:00'}" + entry);
        assertThat(rows("SELECT CONCAT(at) FROM times")).containsExactly("2023-11-15 06:13:20.123");
    }

    @Test
    void aFolderCanFillAWarehouseTable() throws IOException {
        write("1,a\n2,\\N\n");
        rig.load("from-folder: {path: '" + folder
                + "', delimiter: ','}, to: loaded, columns: [id, s], types: {id: int}");
        assertThat(rig.rows("loaded")).containsExactly("1|a", "2|NULL");
    }
}
