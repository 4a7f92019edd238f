package forager.cli.sqoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import forager.cli.Outcome;
import forager.core.Login;
import forager.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqoopCommandTest extends WithSqoop {
    @Test
    void theTwoStepLoadGivesFourPartitionsAndFiveRows() {
        db.execute(
                "CREATE TABLE temp_t (name VARCHAR(255), ip VARCHAR(255), year VARCHAR(255), month VARCHAR(255), day VARCHAR(255))",
                "INSERT INTO temp_t VALUES ('ada', 'host-a', '2021', '07', '24'), ('bo', 'host-a', '2021', '07', '24'), ('ada', 'host-a', '2021', '07', '23'),"
                        + " ('ada', 'host-a', '2021', '08', '23'), ('ada', 'host-a', '2021', '08', '24')");
        sql(
                "CREATE DATABASE test; USE test; CREATE EXTERNAL TABLE partition_t (name STRING, ip STRING) PARTITIONED BY (year STRING, month STRING, day STRING)"
                        + " ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'; CREATE TABLE temp_t (name STRING, ip STRING, year STRING, month STRING, day STRING)"
                        + " ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'");

        // No warehouse is named: the folder tells which one it is.
        Outcome outcome = run(
                        Map.of(),
                        "import --table temp_t --hive-database test --hive-table temp_t --fields-terminated-by ,"
                                + " --target-dir DIR/warehouse/test.db/temp_t/ --delete-target-dir --num-mappers 1")
                .succeeded();

        assertThat(outcome.err()).contains("is the location of the table test.temp_t");
        assertThat(folder.resolve("warehouse/test.db/temp_t").toFile().list())
                .containsExactlyInAnyOrder("_SUCCESS", "part-m-00000");
        assertThat(sql("USE test; INSERT INTO TABLE partition_t PARTITION (year, month, day) SELECT * FROM temp_t;"
                        + " SELECT month, day, count(*) FROM partition_t GROUP BY month, day ORDER BY month, day"))
                .containsExactly("07\t23\t1", "07\t24\t2", "08\t23\t1", "08\t24\t1");
    }

    @Test
    void aHiveImportKeepsDecimalsNullsAndLineBreaks() {
        db.execute("INSERT INTO t VALUES (3, 'x\\ny', 0, '2020-01-03 01:02:03')");
        String line =
                "import --table t --hive-import --hive-table ods.t --hive-partition-key dt --hive-partition-value ";

        sqoop(line + "a --create-hive-table").succeeded();
        sqoop(line + "a --create-hive-table").failedWith(2, "exists already");
        sqoop(line + "b").succeeded();
        sqoop(line + "b --hive-overwrite --where id=1").succeeded();
        sqoop(line + "b --where id=2 --as-parquetfile").succeeded();

        assertThat(sql("SELECT * FROM ods.t ORDER BY dt, id"))
                .containsExactly(
                        "1\ta\t123456789012345678.91\t2020-01-01 00:00:00.0\ta",
                        "2\t\\N\t\\N\t2020-01-02 00:00:00.0\ta",
                        "3\tx\\ny\t0.00\t2020-01-03 01:02:03.0\ta",
                        "1\ta\t123456789012345678.91\t2020-01-01 00:00:00.0\tb",
                        "2\t\\N\t\\N\t2020-01-02 00:00:00.0\tb");
    }

    @Test
    void hCatalogGoesByNameIntoStaticAndDynamicPartitionsAndBack() {
        sql("CREATE TABLE h (at TIMESTAMP, id INT) PARTITIONED BY (dt STRING, name STRING) STORED AS ORC");
        String partition = " --hcatalog-partition-keys dt --hcatalog-partition-values x";

        sqoop("import --query 'SELECT id, name, at FROM t WHERE $CONDITIONS' --split-by price --hcatalog-table h"
                        + partition)
                .succeeded();
        sqoop("import --table t --hcatalog-table hh").failedWith(2, "no table default.hh", "Did you mean `h`?");
        sqoop("import --table t --hcatalog-table made --create-hcatalog-table").succeeded();
        db.execute("CREATE TABLE back LIKE t");
        sqoop("export --table back --hcatalog-table made").succeeded();

        assertThat(sql("SELECT * FROM h ORDER BY id"))
                .containsExactly(
                        "2020-01-01 00:00:00\t1\tx\ta", "2020-01-02 00:00:00\t2\tx\t__HIVE_DEFAULT_PARTITION__");
        assertThat(db.rows("SELECT * FROM back")).isEqualTo(db.rows("SELECT * FROM t"));
    }

    @Test
    void anOverwriteWithoutAPartitionLeavesTheOthers() {
        sql("CREATE TABLE p (id INT) PARTITIONED BY (name STRING); INSERT INTO p PARTITION (name = 'kept') VALUES (9)");

        sqoop("import --table t --columns id,name --where id=1 --hive-import --hive-overwrite --hive-table p")
                .succeeded();

        assertThat(sql("SELECT * FROM p ORDER BY id")).containsExactly("1\ta", "9\tkept");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--as-avrodatafile", "--as-parquetfile"})
    void typedFilesAreMergedWhateverTheCaseOfTheirNames(String format) {
        db.execute(
                "CREATE TABLE k (Id INT PRIMARY KEY, Name TEXT)",
                "INSERT INTO k VALUES (1, 'a'), (2, 'b')",
                "CREATE TABLE back LIKE k");
        sqoop("import --table k --target-dir DIR/old " + format).succeeded();
        db.execute("UPDATE k SET Name = 'c' WHERE Id = 2");
        sqoop("import --table k --where Id=2 --target-dir DIR/new " + format).succeeded();

        Outcome.of(
                        env(),
                        words("merge --new-data DIR/new --onto DIR/old --target-dir DIR/out --merge-key Id")
                                .toArray())
                .succeeded();

        sqoop("export --table back --export-dir DIR/out").succeeded();
        assertThat(db.rows("SELECT * FROM back")).isEqualTo(db.rows("SELECT * FROM k"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--as-parquetfile",
                "--as-avrodatafile -z",
                "--as-sequencefile",
                "--mysql-delimiters --compression-codec snappy"
            })
    void whatWasImportedCanBeExported(String format) {
        db.execute(
                "CREATE TABLE k (id INT PRIMARY KEY, Name TEXT, flag TINYINT(1), price DECIMAL(9,2), day DATE, at DATETIME(3), opens TIME, code BLOB)",
                "INSERT INTO k VALUES (1, 'a,\\n\\'b', 1, 1.50, '2020-02-03', '2020-02-03 04:05:06.7', '01:02:03', x'00ff')",
                "INSERT INTO k (id) VALUES (2)",
                "CREATE TABLE back LIKE k");

        sqoop("import --table k --target-dir DIR/out " + format).succeeded();
        sqoop("export --table back --export-dir DIR/out --mysql-delimiters").succeeded();

        assertThat(db.rows("CHECKSUM TABLE back").get(0).get(1))
                .isEqualTo(db.rows("CHECKSUM TABLE k").get(0).get(1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        TEXT        | 'a\\nb'                      | --as-textfile     | --hive-drop-import-delims
        TEXT        | 'a,b'                        | --as-textfile     | --fields-terminated-by
        TEXT        | 'null'                       | --as-textfile     | --null-string
        TINYINT(1)  | 2                            | --as-textfile     | tinyInt1isBit=false
        DATETIME(6) | '2020-01-01 00:00:00.000001' | --as-avrodatafile | --map-column-java v=String
        """)
    void whatSqoopWouldDamageStopsTheRunAndKeepsTheFolder(String type, String value, String format, String flag)
            throws IOException {
        db.execute(
                "CREATE TABLE bad (id INT PRIMARY KEY, v " + type + ")", "INSERT INTO bad VALUES (7, " + value + ")");
        Files.writeString(Files.createDirectory(folder.resolve("out")).resolve("part-m-00000"), "old\n");

        sqoop("import --table bad --target-dir DIR/out").failedWith(2, "--delete-target-dir");
        sqoop("import --table bad --target-dir DIR/out --delete-target-dir " + format)
                .failedWith(2, "id=7", flag);

        assertThat(lines("out")).containsExactly("old");
    }

    @Test
    void anOpenTransactionHoldsTheLastValueBackEvenIfFilesAreMovedOn() throws IOException, SQLException {
        String line =
                "import --table t --columns id --target-dir DIR/out --incremental append --check-column id --last-value ";
        try (Connection late = db.connect();
                Statement statement = late.createStatement()) {
            late.setAutoCommit(false);
            statement.execute("INSERT INTO t (id) VALUES (3)");
            db.execute("INSERT INTO t (id) VALUES (4)");

            assertThat(sqoop(line + "0").succeeded().err()).contains("--last-value 2\n");
            late.commit();
        }
        Files.move(folder.resolve("out"), folder.resolve("taken"));

        assertThat(sqoop(line + "2").succeeded().err()).contains("--last-value 4\n");
        assertThat(lines("taken")).containsExactly("1", "2");
        assertThat(lines("out")).containsExactly("3", "4");
    }

    @Test
    void aSavedJobHoldsNoPasswordAndFindsRowsThatCameLate() throws IOException {
        Login login = db.user("s3cret-word", "SELECT");
        db.execute("INSERT INTO t (id) VALUES (4)");
        job("--create daily -- import --connect " + login.url() + " --username " + login.user()
                        + " --password s3cret-word"
                        + " --table t --columns id --target-dir DIR/out --incremental append --check-column id --last-value 1")
                .succeeded();
        String exec =
                "--exec daily -- --password-file " + Files.writeString(folder.resolve("password"), "s3cret-word\n");

        job(exec).succeeded();
        db.execute("INSERT INTO t (id) VALUES (3), (5)");
        job(exec).succeeded();
        assertThat(job("--show daily").succeeded().out()).contains("incremental.last.value = 5");
        // As if the process had died right after its publish.
        for (Path file : filesIn("warehouse/.forager/sqoop-jobs")) {
            assertThat(Files.readString(file)).doesNotContain("s3cret");
            if (file.getFileName().toString().startsWith("last-value")) {
                Files.delete(file);
            }
        }
        job(exec).succeeded();
        assertThat(lines("out")).containsExactly("2", "3", "4", "5");

        db.execute("INSERT INTO t (id) VALUES (6)");
        job(exec + " --target-dir DIR/next").succeeded();
        assertThat(lines("next")).containsExactly("6");
        assertThat(job("--list").out()).contains("  daily");
        job("--delete daily").succeeded();
        job(exec).failedWith(2, "no saved job `daily`");
    }

    @Test
    void lastModifiedMergesAnUpdateThatWasCommittedLate() throws IOException, SQLException {
        String line =
                "import --table t --columns id,name,at --target-dir DIR/out --incremental lastmodified --check-column at --merge-key id --last-value ";
        try (Connection late = db.connect();
                Statement statement = late.createStatement()) {
            late.setAutoCommit(false);
            statement.execute("UPDATE t SET name = 'late', at = '2021-01-01' WHERE id = 1");

            assertThat(sqoop(line + "0").succeeded().err()).contains("--last-value 2021-01-01 00:00:00\n");
            late.commit();
        }
        assertThat(lines("out")).hasSize(2);

        sqoop(line + "2021-01-01").succeeded();

        assertThat(lines("out")).containsExactly("1,late,2021-01-01 00:00:00.0", "2,null,2020-01-02 00:00:00.0");
    }

    @Test
    void aMergeWithNoNewRowsKeepsTheOldOnes() throws IOException {
        sqoop("import --table t --columns name,id --target-dir DIR/old --fields-terminated-by ;")
                .succeeded();
        sqoop("import --table t --columns name,id --target-dir DIR/new --fields-terminated-by ; --where id=0")
                .succeeded();

        Outcome.of(
                        env(),
                        words("merge --new-data DIR/new --onto DIR/old --target-dir DIR/out --merge-key id")
                                .toArray())
                .succeeded();

        assertThat(lines("out")).isEqualTo(lines("old")).containsExactly("a;1", "null;2");
    }

    @Test
    void oneReaderKeepsTheQuerysOrder() throws IOException {
        sqoop(
                        "import --query 'SELECT id FROM t WHERE $CONDITIONS ORDER BY id DESC; -- newest' -m 1 --target-dir DIR/out")
                .succeeded();
        assertThat(folder.resolve("out/part-m-00000")).hasContent("2\n1\n");
    }

    @Test
    void databasesAreListedAndMessagesNameFlags() {
        assertThat(sqoop("list-databases").succeeded().out().lines())
                .contains(
                        "information_schema",
                        db.rows("SELECT DATABASE()").get(0).get(0));
        sqoop("eval -e 'SELECT nothing'").failedWith(2, "Check the SQL.");
        db.execute("CREATE TABLE u (url TEXT)", "INSERT INTO u VALUES ('a,b')");
        sqoop("import --table u --target-dir DIR/out").failedWith(2, "`url` in ", "(--to-yaml)");
    }

    @Test
    void theHomeFolderIsNeverEmptied() throws IOException {
        Path kept = Files.createFile(
                Files.createDirectories(folder.resolve("users/me")).resolve("notes"));
        String home = System.setProperty("user.home", kept.getParent().toString());
        try {
            sqoop("import --table t --target-dir DIR/users --delete-target-dir").failedWith(2, "your home folder");
        } finally {
            System.setProperty("user.home", home);
        }
        assertThat(kept).exists();
    }

    @Test
    void theLauncherTakesItsToolFromItsName() throws IOException, InterruptedException {
        Path bin = Files.createDirectory(folder.resolve("a bin"));
        Files.copy(Project.path("cli/src/dist/bin/sqoop"), bin.resolve("sqoop"), StandardCopyOption.COPY_ATTRIBUTES);
        assertThat(Files.writeString(bin.resolve("forager"), "#!/bin/sh\nprintf '[%s]' \"$@\"")
                        .toFile()
                        .setExecutable(true))
                .isTrue();
        Path link = Files.createSymbolicLink(folder.resolve("sqoop-import-all-tables"), bin.resolve("sqoop"));

        Process launcher = new ProcessBuilder(link.toString(), "--where", "a > 1").start();

        assertThat(new String(launcher.getInputStream().readAllBytes(), UTF_8))
                .isEqualTo("[sqoop][import-all-tables][--where][a > 1]");
        assertThat(launcher.waitFor()).isZero();
    }
}
