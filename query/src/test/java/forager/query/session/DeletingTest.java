package forager.query.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No statement deletes what is not its table's own. */
class DeletingTest extends WithConsole {
    @BeforeEach
    void makeTable() {
        sql.run("create database d; create table d.kept as select 1 n");
    }

    @AfterEach
    void tableIsIntact() {
        assertThat(sql.run("select * from d.kept")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "warehouse", "warehouse/d.db", "warehouse/d.db/kept/..", "warehouse/.forager", "link"})
    void nothingMayLieOnTheWarehouseOrADatabase(String path) throws IOException {
        Files.createSymbolicLink(folder.resolve("link"), sql.warehouse);
        sql.refuses("create table t (n int) location '${here}/" + path + "'", "a folder of its own");
        sql.refuses("insert overwrite directory '${here}/" + path + "' select 2", "cannot be overwritten");
        sql.refuses("dfs -rm -r ${here}/" + path, "does not remove");
    }

    @ParameterizedTest
    @ValueSource(strings = {"warehouse/d.db/kept", "link"})
    void anotherTablesFolderIsNeitherOverwrittenNorDropped(String path) throws IOException {
        Files.createSymbolicLink(folder.resolve("link"), sql.warehouse.resolve("d.db/kept"));
        sql.write("in.txt", "2\n");
        String place = "'${here}/" + path + "'";
        sql.run("create table t (n int) location " + place + "; create table p (n int) partitioned by (k int);"
                + "alter table p add partition (k = 1) location " + place);
        for (String statement : List.of(
                "insert overwrite table t values (2)",
                "insert into t values (2)",
                "insert into p values (2, 1)",
                "load data local inpath 'in.txt' into table t",
                "truncate table t",
                "truncate table p",
                "load data local inpath 'in.txt' overwrite into table t",
                "insert overwrite table p values (2, 1)",
                "insert overwrite local directory " + place + " select 2",
                "dfs -rm -r " + place)) {
            sql.refuses(statement, "a folder of d");
        }
        sql.refuses("load data inpath " + place + " into table p partition (k = 2)", "lies in a folder of");
        sql.run("alter table p drop partition (k = 1); alter table p add partition (k = 1) location " + place
                + "; drop table t; drop table p");
        assertThat(sql.notices).hasSize(3).allMatch(notice -> notice.contains("were kept"));
    }

    @Test
    void newTableCannotTakeTheFolderThatARenamedOneKept() throws IOException {
        sql.run("create external table a as select 1 n; alter table a rename to b");
        sql.run("create table a (n int); insert overwrite table a values (2); alter table a rename to c");
        sql.run("create table a as select 3 n");
        assertThat(sql.run("select * from b; select * from c; select * from a")).containsExactly("1", "2", "3");
        assertThat(sql.files("warehouse")).contains("a/000000_0", "c/000000_0", "a-2/000000_0");
        assertThat(sql.notices)
                .allMatch(notice -> notice.contains("a-2, since another table has"))
                .hasSize(2);
    }

    @Test
    void multiInsertIsRefusedBeforeItsFirstDestinationChanges() {
        sql.run("create table a as select 5 n; create table t (n int) location 'warehouse/d.db/kept'");
        for (String verb : List.of("into", "overwrite")) {
            sql.refuses(
                    "from d.kept insert overwrite table a select n insert " + verb + " table t select n",
                    "a folder of d.kept");
        }
        sql.run("create table b like a; from d.kept insert into a select n insert overwrite table b select n");
        assertThat(sql.run("select * from a order by n; select * from b")).containsExactly("1", "5", "1");
    }

    @Test
    void temporaryAndPermanentTablesSeeEachOther() {
        sql.run("create temporary table t (n int) location 'warehouse/d.db/kept'");
        sql.refuses("insert into t values (2)", "a folder of d.kept");
        sql.run(
                "drop table t; create temporary table u location 'u' as select 7 n; create table v (n int) location 'u'");
        sql.refuses("truncate table v", "a folder of default.u");
    }

    @Test
    void dropThatKeepsFilesSaysSo() throws IOException {
        sql.run(
                "create external table p partitioned by (k) as select 1 n, 1 k union all select 2, 2; create external table e (n int)");
        sql.run("alter table p drop partition (k = 1) purge; drop table p purge; drop table e");
        assertThat(sql.files("warehouse/p")).hasSize(2);
        assertThat(sql.notices)
                .hasSize(2)
                .allMatch(notice -> notice.contains("were kept, since the table is external"));
    }

    @Test
    void managedFilesGoWhereverTheyLieAndExternalOnesStay() throws IOException {
        sql.run("""
                create table m (n int) partitioned by (a int, b int) location '${here}/m';
                alter table m add partition (a = 9, b = 9) location '${here}/far';
                insert into m values (1, 1, 1), (2, 2, 1), (3, 10, 1), (4, null, 1), (5, 9, 9);
                alter table m drop partition (a < 9)""");
        assertThat(sql.run("select n from m order by n")).containsExactly("3", "4", "5");
        assertThat(folder.resolve("m/a=1")).doesNotExist();
        sql.run("drop table m");
        assertThat(folder.resolve("m")).doesNotExist();
        assertThat(folder.resolve("far")).doesNotExist();
        sql.run("""
                create database e; create table e.made as select 1 n; create table e.gone as select 1 n;
                alter table e.made set tblproperties ('EXTERNAL' = 'TRUE');
                create external table e.p partitioned by (k) as select 1 n, 2 k; alter table e.p drop partition (k = 2)""");
        sql.refuses("drop database e", "CASCADE");
        sql.run("drop database e cascade");
        assertThat(sql.files("warehouse/e.db")).containsExactly("made/000000_0", "p/k=2/000000_0");
    }

    @Test
    void directoryIsReplacedOnlyIfItHoldsNothingButFiles() throws IOException {
        sql.write("out/old", "old");
        sql.run(
                "insert overwrite local directory 'out' row format delimited fields terminated by ',' select 1, array(1, 2), null");
        assertThat(sql.files("out")).containsExactly("000000_0");
        assertThat(folder.resolve("out/000000_0")).hasContent("1,1\u00022,\\N");
        sql.write("out/photos/1.jpg", "");
        sql.refuses("insert overwrite directory 'out' select 1", "holds the folder photos");
        sql.refuses("insert overwrite directory '' select 1", "empty");
    }

    @ParameterizedTest
    @ValueSource(strings = {"external", ""})
    void partitionOutsideItsTableIsGuardedToo(String kind) throws IOException {
        sql.write("far/000000_0", "1\n");
        sql.run("create " + kind
                + " table p (n int) partitioned by (k int); alter table p add partition (k = 1) location '../../far';"
                + "create table t (n int) location 'far'");
        for (String statement : List.of(
                "insert overwrite table t values (2)",
                "truncate table t",
                "insert overwrite directory 'far' select 2",
                "dfs -rm -r far")) {
            sql.refuses(statement, "a folder of default.");
        }
        sql.run("drop table t");
        sql.refuses(
                "load data inpath 'far/000000_0' overwrite into table p partition (k = 1)", "a folder of default.p");
        assertThat(sql.run("select * from p")).containsExactly("1\t1");
    }

    @Test
    void overwriteLooksAtJustTheFoldersThatItReplaces() throws IOException {
        sql.write("in.txt", "7\n");
        sql.run("""
                create table a partitioned by (k) as select 1 n, 1 k;
                create external table b (n int) partitioned by (k int) location 'warehouse/a'""");
        sql.refuses("insert overwrite table b partition (k = 1) values (7)", "a folder of default.a");
        sql.refuses("insert overwrite table b values (7, 1)", "a folder of default.a");
        sql.run("alter table a add partition (k = 2) location 'k=1'");
        for (String statement : List.of(
                "insert overwrite table a values (7, 2)",
                "load data local inpath 'in.txt' overwrite into table a partition (k = 2)",
                "truncate table a partition (k = 2)")) {
            sql.refuses(statement, "the partition k=1 too");
        }
        assertThat(sql.run("""
                insert into a values (3, 3); create external table latest (n int) location 'warehouse/a/k=3';
                insert overwrite table a values (4, 3); select * from a order by k""")).containsExactly("1\t1", "1\t2", "4\t3");
        sql.refuses("alter table a partition (k = 2) set location '.'", "whole folder");
    }

    @Test
    void noStatementTakesFilesOfForagersOrOfAnotherWarehouse() throws IOException {
        try (Console other = new Console(folder.resolve("team/b"))) {
            other.run("create table t as select 1 n");
            sql.run(
                    "create table s (line string); create table t (n int) location 'team/b/warehouse/t'; create table u (n int) location 'team'");
            sql.refuses("load data inpath 'warehouse/.forager/state.db' into table s", "own state");
            sql.refuses("create database e location 'warehouse/.forager/e'", "own state");
            sql.refuses("insert overwrite table t values (2)", "lies in the warehouse");
            sql.refuses("truncate table u", "holds the warehouse");
            sql.run("drop table u; drop table t");
            assertThat(other.run("select * from t")).containsExactly("1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"'EXTERNAL'='TURE'", "'external'='true'", "'External.Table.Purge'='false'"})
    void slipInWhatKeepsTheFilesIsRefused(String property) {
        sql.refuses("alter table d.kept set tblproperties (" + property + ")", "whether DROP deletes");
    }

    @Test
    void patternRemovesAllOrNothing() throws IOException {
        sql.write("land/a.txt", "");
        sql.run("create external table l (n int) location 'land/l'");
        sql.refuses("dfs -rm -r land/*", "a folder of default.l");
        assertThat(sql.files("land")).containsExactly("a.txt");
    }

    @Test
    void cascadeDeletesAFolderWithTheLastOfItsTables() {
        sql.run(
                "create database e; create table e.a location 'both' as select 1 n; create table e.b (n int) location 'both'; drop database e cascade");
        assertThat(folder.resolve("both")).doesNotExist();
    }

    @Test
    void overwriteSparesAPartitionThatLinksToItsFolder() throws IOException {
        sql.run("create table a (n int) partitioned by (j int, k int); insert into a values (1, 1, 1), (2, 2, 2)");
        Files.createSymbolicLink(sql.warehouse.resolve("a/j=1/k=3"), sql.warehouse.resolve("a/j=1/k=1"));
        Files.createSymbolicLink(sql.warehouse.resolve("a/j=3"), sql.warehouse.resolve("a/j=2"));
        sql.run("alter table a add partition (j = 1, k = 3) partition (j = 3, k = 2)");
        sql.refuses("insert overwrite table a values (7, 1, 1)", "the partition j=1/k=3 too");
        sql.refuses("insert overwrite table a values (7, 2, 2)", "the partition j=3/k=2 too");
    }
}
