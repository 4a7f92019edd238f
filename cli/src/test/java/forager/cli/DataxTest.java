package forager.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import forager.testing.Project;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DataX jobs from end to end. Their JSON has single quotes, which DataX takes too. */
class DataxTest {
    private static final String COLUMNS =
            "column: [{name: 'id', type: 'INT'}, {name: 'name', type: 'string'}, {name: 'price', type: 'double'}, {name: 'at', type: 'string'}]";

    @TempDir
    Path folder;

    private TestDatabase db;

    @BeforeEach
    void makeSource() {
        db = TestDatabase.create();
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), price DECIMAL(20,2), at DATETIME) CHARSET utf8mb4",
                "CREATE TABLE copy LIKE t",
                "INSERT INTO t VALUES (1, '中,文', 12.50, '2024-03-10 14:30:00'), (2, NULL, NULL, NULL)");
    }

    @AfterEach
    void dropSource() {
        db.close();
    }

    private String mysql(String plugin, String connection, String keys) {
        return "{name: '" + plugin + "', parameter: {username: '" + db.login().user() + "', password: '${PASSWORD}', "
                + keys + ", connection: [{jdbcUrl: ['" + db.login().url() + "'], " + connection + "}]}}";
    }

    private String wholeTable() {
        return mysql("mysqlreader", "table: ['t']", "column: ['*']");
    }

    private String files(String plugin, String keys) {
        return "{name: '" + plugin + "', parameter: {path: '" + folder.resolve("out") + "', "
                + (plugin.startsWith("hdfs") ? "defaultFS: 'file:///', " : "") + keys + "}}";
    }

    private Outcome forager(Object... arguments) {
        return Outcome.of(
                Map.of(
                        "PASSWORD",
                        db.login().password().reveal(),
                        "MYSQL_PASSWORD",
                        db.login().password().reveal(),
                        "FORAGER_WAREHOUSE",
                        folder.resolve("warehouse").toString()),
                arguments);
    }

    private Path job(String reader, String writer, String setting) throws IOException {
        return Files.writeString(
                folder.resolve("job.json"),
                "{job: {setting: {" + setting + "}, content: [{reader: " + reader + ", writer: " + writer + "}]}}");
    }

    private Outcome datax(String reader, String writer) throws IOException {
        return forager("datax", job(reader, writer, "speed: {channel: 1}"));
    }

    private List<Path> written() throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("out"))) {
            return files.sorted().toList();
        }
    }

    private Path onlyFile() throws IOException {
        assertThat(written()).hasSize(1);
        return written().get(0);
    }

    @ParameterizedTest
    @CsvSource({
        // The reader's columns, the writer's, and the row of a table (a, b, c) that the source (1, 2, 3) gives.
        "text, b a, a b, 2 1 NULL",
        "text, a c, a b, 1 3 NULL",
        "text, a b, b a, 1 2 NULL",
        "text, b a, b a, 1 2 NULL",
        "parquet, a b, c a, 2 NULL 1",
    })
    void theWritersColumnsCountInATablesFolder(String format, String read, String written, String row)
            throws IOException {
        db.execute("CREATE TABLE abc AS SELECT 1 a, 2 b, 3 c");
        forager(
                        "sql",
                        "-e",
                        "CREATE EXTERNAL TABLE abc (a INT, b INT, c INT) STORED AS "
                                + format.replace("text", "textfile") + " LOCATION '" + folder.resolve("out") + "'")
                .succeeded();

        datax(
                        mysql("mysqlreader", "table: ['abc']", "column: ['" + read.replace(' ', ',') + "']"),
                        files(
                                "hdfswriter",
                                "fileName: 'abc', writeMode: 'append', fieldDelimiter: ',', fileType: '" + format
                                        + "', column: [" + written.replaceAll("\\w", "{name: '$0', type: 'int'},")
                                        + "]"))
                .succeeded();

        assertThat(forager("sql", "--format", "tsv", "--no-header", "-e", "SELECT * FROM abc")
                        .succeeded()
                        .out()
                        .strip()
                        .replace("\\N", "NULL"))
                .isEqualTo(row.replace(' ', '\t'));
    }

    @Test
    void theTwoStepLoadGivesFourPartitionsAndFiveRows() throws IOException {
        db.execute(
                "CREATE TABLE temp_t (name VARCHAR(255), ip VARCHAR(255), year VARCHAR(255), month VARCHAR(255), day VARCHAR(255))",
                """
                INSERT INTO temp_t VALUES ('ada', 'host-a', '2021', '07', '24'), ('bo', 'host-a', '2021', '07', '24'), ('ada', 'host-a', '2021', '07', '23'),
                  ('ada', 'host-a', '2021', '08', '23'), ('ada', 'host-a', '2021', '08', '24')""");
        forager("sql", "-e", """
                CREATE DATABASE test; USE test;
                CREATE EXTERNAL TABLE partition_t (name STRING, ip STRING) PARTITIONED BY (year STRING, month STRING, day STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY "\\t";
                CREATE TABLE temp_t (name STRING, ip STRING, year STRING, month STRING, day STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY "\\t";""").succeeded();

        Outcome load = forager(
                        "datax",
                        Project.path("examples/datax/mysql2hdfs.json"),
                        "–p",
                        "-Durl='" + db.login().url() + "' -Duser=" + db.login().user() + " -Dwarehouse='"
                                + folder.resolve("warehouse") + "'")
                .succeeded();

        assertThat(load.err()).contains("is the location of the table test.temp_t");
        assertThat(forager("sql", "--format", "tsv", "--no-header", "-e", """
                USE test; INSERT INTO TABLE partition_t PARTITION (year, month, day) SELECT * FROM temp_t;
                SHOW PARTITIONS partition_t; SELECT count(*) FROM partition_t""")
                        .succeeded()
                        .out()
                        .lines())
                .containsExactly(
                        "year=2021/month=07/day=23",
                        "year=2021/month=07/day=24",
                        "year=2021/month=08/day=23",
                        "year=2021/month=08/day=24",
                        "5");

        // The table has tabs, whatever the job says.
        db.execute("CREATE TABLE back (name TEXT, day INT)");
        String reader = files(
                        "hdfsreader",
                        "fileType: 'text', fieldDelimiter: ',', column: [{index: 0, type: 'string'}, {index: 4, type: 'long'}]")
                .replace(folder.resolve("out").toString(), folder.resolve("warehouse/test.db/temp_t") + "/*");
        assertThat(datax(reader, mysql("mysqlwriter", "table: ['back']", "column: ['*']"))
                        .succeeded()
                        .err())
                .contains("belongs to the table test.temp_t");
        assertThat(db.rows("SELECT COUNT(name), SUM(day) FROM back")).containsExactly(List.of("5", "118"));
    }

    @Test
    void hdfswriterWritesDataxsTextAndNames() throws IOException {
        datax(
                        wholeTable(),
                        files(
                                "hdfswriter",
                                "fileName: 'a', fileType: 'text', fieldDelimiter: '\\t', compress: 'GZIP', writeMode: 'append', "
                                        + COLUMNS))
                .succeeded();
        assertThat(onlyFile().getFileName().toString())
                .matches("a__\\p{XDigit}{8}(_\\p{XDigit}{4}){3}_\\p{XDigit}{12}\\.gz");
        try (InputStream in = new GZIPInputStream(Files.newInputStream(onlyFile()))) {
            assertThat(new String(in.readAllBytes(), UTF_8)).isEqualTo("1\t中,文\t12.5\t2024-03-10 14:30:00\n2\t\t\t\n");
        }
    }

    @Test
    void aColumnThatIsDeclaredAStringHasDataxsSpelling() throws IOException {
        db.execute(
                "CREATE TABLE k (f FLOAT, d DOUBLE, b BIT(1))",
                "INSERT INTO k VALUES (0.1, 2, 1)",
                "CREATE TABLE words (f TEXT, d TEXT, b TEXT)");
        String keys = "fileType: 'orc', column: ";
        datax(
                        mysql("mysqlreader", "table: ['k']", "column: ['*']"),
                        files(
                                "hdfswriter",
                                keys
                                        + "[{name: 'f', type: 'string'}, {name: 'd', type: 'string'}, {name: 'b', type: 'string'}], fileName: 'a', writeMode: 'append'"))
                .succeeded();
        datax(files("hdfsreader", keys + "['*']"), mysql("mysqlwriter", "table: ['words']", "column: ['*']"))
                .succeeded();
        assertThat(db.rows("SELECT * FROM words")).containsExactly(List.of("0.1", "2", "true"));
    }

    @Test
    void writeModesLookOnlyAtTheJobsOwnFiles() throws IOException {
        String keys = "fileType: 'text', fieldDelimiter: '|', fileName: ";
        datax(wholeTable(), files("hdfswriter", keys + "'a', writeMode: 'append'"))
                .succeeded();
        datax(wholeTable(), files("hdfswriter", keys + "'a', writeMode: 'append'"))
                .succeeded();
        datax(wholeTable(), files("hdfswriter", keys + "'ab', writeMode: 'nonConflict'"))
                .succeeded();
        List<Path> before = written();
        datax(wholeTable(), files("hdfswriter", keys + "'a', writeMode: 'nonConflict'"))
                .failedWith(2, "a__");
        assertThat(written()).hasSize(3).isEqualTo(before);
        datax(wholeTable(), files("hdfswriter", keys + "'a', writeMode: 'TRUNCATE'"))
                .succeeded();
        assertThat(written()).hasSize(2).contains(before.get(2)).doesNotContain(before.get(0), before.get(1));
    }

    @Test
    void whatDataxWouldDamageStopsTheJobOrCountsAgainstTheErrorLimit() throws IOException {
        String writer = files(
                "hdfswriter", "fileName: 'a', fileType: 'text', fieldDelimiter: '|', writeMode: 'append', " + COLUMNS);
        db.execute("INSERT INTO t VALUES (3, 'a\\nb', 1, NULL), (4, 'x', 123456789012345678.91, NULL)");
        datax(wholeTable(), writer).failedWith(2, "`errorLimit.record`");
        assertThat(forager("datax", job(wholeTable(), writer, "errorLimit: {record: 2, percentage: 0.02}"))
                        .succeeded()
                        .out())
                .contains("2 bad rows");
        assertThat(Files.readAllLines(onlyFile())).hasSize(2);
    }

    @Test
    void txtfilewriterWritesCsvInTheQuerysOrder() throws IOException {
        datax(
                        mysql(
                                "mysqlreader",
                                "querySql: ['SELECT id, name, price, at, id + 1 FROM t ORDER BY id DESC;']",
                                "column: ['ignored']"),
                        files(
                                "txtfilewriter",
                                "fileName: 'a', suffix: '.csv', fileFormat: 'csv', encoding: 'GBK', writeMode: 'truncate', dateFormat: 'yyyy/MM/dd hh:mm', header: ['i', 'n', 'p', 'a', 'x']"))
                .succeeded();
        assertThat(onlyFile().toString()).endsWith(".csv");
        assertThat(Files.readString(onlyFile(), Charset.forName("GBK")))
                .isEqualTo("i,n,p,a,x\n2,null,null,null,3\n1,\"中,文\",12.50,2024/03/10 14:30,2\n");
    }

    @Test
    void shardsMayHaveExpressionsAndConstants() throws IOException {
        db.execute(
                "CREATE TABLE s_08 (id INT, f FLOAT)",
                "CREATE TABLE s_09 LIKE s_08",
                "INSERT INTO s_08 VALUES (1, 0.1), (9, 0)",
                "INSERT INTO s_09 VALUES (2, 0.5)");
        String writer = files("txtfilewriter", "fileName: 'a', writeMode: 'truncate'");
        datax(
                        mysql(
                                "mysqlreader",
                                "table: ['s_[08-09]']",
                                "column: ['`id`', 'f'], splitPk: 'id', where: 'id < 9;'"),
                        writer)
                .succeeded();
        assertThat(Files.readAllLines(onlyFile())).containsExactlyInAnyOrder("1,0.1", "2,0.5");
        datax(
                        mysql(
                                "mysqlreader",
                                "table: ['s_08, s_09']",
                                "column: ['id', 'id', \"''\", \"''\", null, 'id * 2 AS twice', 'concat(id, id)'], where: 'id < 9'"),
                        writer)
                .succeeded();
        assertThat(Files.readAllLines(onlyFile())).containsExactlyInAnyOrder("1,1,,,null,2,11", "2,2,,,null,4,22");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "orc", "parquet"})
    void rowsGoOutAndComeBack(String type) throws IOException {
        String keys = "fileType: '" + type + "', fieldDelimiter: '\\u0001', nullFormat: '\\\\N', ";
        datax(wholeTable(), files("hdfswriter", keys + "fileName: 'a', writeMode: 'append', " + COLUMNS))
                .succeeded();
        db.execute("INSERT INTO copy (id) VALUES (1), (7)");
        String reader = files("hdfsreader", keys + "column: ['*']");
        datax(
                        reader,
                        mysql(
                                "mysqlwriter",
                                "table: ['copy']",
                                "column: ['*'], writeMode: 'replace', preSql: ['delete from @table where id = 7;']"))
                .succeeded();
        assertThat(db.rows("SELECT * FROM copy")).isEqualTo(db.rows("SELECT * FROM t"));

        Path copy = folder.resolve("second");
        datax(
                        reader,
                        "{name: 'txtfilewriter', parameter: {path: '" + copy
                                + "', fileName: 'b', fieldDelimiter: '||', writeMode: 'append'}}")
                .succeeded();
        try (Stream<Path> files = Files.list(copy)) {
            assertThat(files)
                    .singleElement()
                    .satisfies(file -> assertThat(file)
                            .content(UTF_8)
                            .isEqualTo("1||中,文||12.5||2024-03-10 14:30:00\n2||null||null||null\n"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"replace", "update"})
    void withNoKeyToGoByEveryRowIsAdded(String mode) throws IOException {
        db.execute("CREATE TABLE bare (a INT)", "CREATE TABLE counted (id INT AUTO_INCREMENT PRIMARY KEY, a INT)");
        for (String table : List.of("bare", "counted")) {
            db.execute("INSERT INTO " + table + " (a) VALUES (1)");
            Outcome outcome = datax(
                            mysql("mysqlreader", "table: ['t']", "column: ['id']"),
                            mysql(
                                    "mysqlwriter",
                                    "table: ['" + table + "']",
                                    "column: ['a'], writeMode: '" + mode + "'"))
                    .succeeded();
            assertThat(outcome.out() + outcome.err()).contains("every row is added");
            assertThat(db.rows("SELECT GROUP_CONCAT(a ORDER BY a) FROM " + table))
                    .containsExactly(List.of("1,1,2"));
        }
    }

    @Test
    void mysqlwriterRoundsNumbersAndKeepsOddDatesAsText() throws IOException {
        db.execute(
                "SET sql_mode = ''",
                "CREATE TABLE a (x DOUBLE, y DOUBLE, day DATE, zero DATETIME)",
                "INSERT INTO a VALUES (4321.990005493164, 4321.990005493164, '2023-00-15', 0)",
                "CREATE TABLE b (x FLOAT, y DECIMAL(10,2), day TEXT, zero TEXT)");
        Outcome outcome = datax(
                        mysql("mysqlreader", "table: ['a']", "column: ['*']"),
                        mysql("mysqlwriter", "table: ['b']", "column: ['*']"))
                .succeeded();
        assertThat(outcome.out() + outcome.err()).contains("1 value of `y` was rounded");
        assertThat(db.rows("SELECT x, y, day, zero IS NULL FROM b"))
                .containsExactly(List.of("4321.99", "4321.99", "2023-00-15", "1"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ~"SELECT a.id, b.ID, a.f FROM k a JOIN k b ON b.id < a.id"~                | 2,1,0.5
            ~"SELECT *, '' FROM (SELECT id FROM k) a, (SELECT id FROM k) b WHERE a.id > b.id"~ | 2,1,
            ~"SELECT id, id, f AS _c1 FROM k ORDER BY f"~                              | 2,2,0.5 1,1,1.1
            ~"SELECT id, id, 1 FROM k WHERE id = 2", "SELECT 7, 7, 7"~                 | 2,2,1 7,7,7
            """)
    void aQuerysColumnsMayShareAName(String queries, String rows) throws IOException {
        db.execute(
                "CREATE TABLE k (id INT PRIMARY KEY, f FLOAT)",
                "INSERT INTO k VALUES (1, 1.1), (2, 0.5)",
                "CREATE TABLE words (n INT AUTO_INCREMENT PRIMARY KEY, a TEXT, b TEXT, c TEXT)");
        String reader = mysql("mysqlreader", "querySql: [" + queries + "]", "column: []");

        datax(reader, files("txtfilewriter", "fileName: 'a', writeMode: 'append'"))
                .succeeded();
        datax(reader, mysql("mysqlwriter", "table: ['words']", "column: ['a', 'b', 'c']"))
                .succeeded();

        assertThat(Files.readAllLines(onlyFile())).containsExactly(rows.split(" ", -1));
        assertThat(db.rows("SELECT GROUP_CONCAT(CONCAT_WS(',', a, b, c) ORDER BY n SEPARATOR ' ') FROM words"))
                .containsExactly(List.of(rows));
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "orc"})
    void aStringHoldsADateThatHiveLacks(String type) throws IOException {
        db.execute(
                "SET sql_mode = ''",
                "CREATE TABLE k (day DATE, at DATETIME)",
                "INSERT INTO k VALUES ('2023-00-15', '2023-02-00 01:02:03'), (0, 0)",
                "CREATE TABLE words (day TEXT, at TEXT)");
        String keys = "fileType: '" + type + "', fieldDelimiter: '|', nullFormat: '-', column: ";
        datax(
                        mysql("mysqlreader", "table: ['k']", "column: ['*']"),
                        files(
                                "hdfswriter",
                                keys
                                        + "[{name: 'day', type: 'string'}, {name: 'at', type: 'string'}], fileName: 'a', writeMode: 'append'"))
                .succeeded();
        datax(files("hdfsreader", keys + "['*']"), mysql("mysqlwriter", "table: ['words']", "column: ['*']"))
                .succeeded();
        assertThat(db.rows("SELECT CONCAT_WS('|', day, at) FROM words ORDER BY day"))
                .containsExactly(List.of(""), List.of("2023-00-15|2023-02-00 01:02:03"));
    }

    @Test
    void aPercentageOfBadRowsIsCheckedBeforeAnythingIsPublished() throws IOException {
        db.execute("INSERT INTO t (id, name) VALUES (3, 'a\\nb'), (4, 'x')");
        String writer =
                files("hdfswriter", "fileName: 'a', fileType: 'text', fieldDelimiter: '|', writeMode: 'append'");

        forager("datax", job(wholeTable(), writer, "errorLimit: {percentage: 0.2}"))
                .failedWith(2, "1 of the 4 rows are bad, which is more than 20%");
        forager("datax", job(wholeTable(), writer, "errorLimit: {percentage: 0.25}"))
                .succeeded();

        assertThat(Files.readAllLines(onlyFile())).hasSize(3);
    }

    @Test
    void thePrintedPipelineCopiesBetweenTablesAsTheJobDoes() throws IOException {
        Path job = job(
                mysql("mysqlreader", "table: ['t']", "column: ['name', 'id']"),
                mysql(
                        "mysqlwriter",
                        "table: ['copy']",
                        "column: ['name', '`id`'], preSql: ['truncate table copy'], postSql: ['update copy set price = id'], session: [\"set session sql_mode='ANSI'\"]"),
                "");
        List<List<String>> expected = List.of(List.of("1.00", "中,文"), List.of("2.00", "none"));
        String query = "SELECT price, IFNULL(name, 'none') FROM copy ORDER BY id";
        forager("datax", job).succeeded();
        assertThat(db.rows(query)).isEqualTo(expected);

        db.execute("UPDATE copy SET name = 'stale'");
        forager(
                        "run",
                        Files.writeString(
                                folder.resolve("job.yaml"),
                                forager("datax", job, "--to-yaml").succeeded().out()))
                .succeeded();
        assertThat(db.rows(query)).isEqualTo(expected);
        assertThat(forager("plan", folder.resolve("job.yaml")).succeeded().out())
                .contains("-> mysql:copy", "name, id", "export to 1 database table");
    }

    private Outcome salted(String select) throws IOException {
        Path job = job(
                mysql("mysqlreader", "querySql: [\"" + select + "\"]", "fetchSize: 1"),
                files("txtfilewriter", "fileName: 'f', writeMode: 'truncate'"),
                "");
        return forager("datax", job, "-p", "-Dsalt=hunter2-pepper -Ddt=2025-01-31");
    }

    @Test
    void aVariableInSqlIsNeitherShownNorStored() throws IOException {
        salted("SELECT id, md5(concat('${salt}', id)) FROM t").succeeded();

        Outcome failed = salted("SELECT id FROM t WHERE id id '${salt}' '${dt}'");
        assertThat(failed.err()).contains("'${salt}' '2025-01-31'").doesNotContain("pepper");
        try (Stream<Path> files = Files.walk(folder.resolve("warehouse"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(new String(Files.readAllBytes(file), UTF_8))
                            .doesNotContain("pepper"));
        }
    }

    @Test
    void aColumnWithAVariableNeedsNoAlias() throws IOException {
        salted("SELECT concat('${salt}', id) FROM t WHERE id = 1").succeeded();
        assertThat(onlyFile()).hasContent("hunter2-pepper1");
    }
}
