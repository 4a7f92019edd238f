package forager.query.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where Forager is more careful than Hive, or Hive 4 has no answer. */
class AlteringTest extends WithConsole {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            textfile | change b b string first          | would lose its value in row 1
            textfile | replace columns (b string)       | `b` would lose
            textfile | change a a tinyint               | `a` would lose its value in row 2
            textfile | change b b varchar(1)            | `b` would lose
            textfile | set fileformat parquet           | converts no file
            textfile | set fileformat jsonfile          | Create a new table
            parquet  | change a n int                   | `a` would lose
            parquet  | change a a string                | cannot be read as string
            avro     | change a n int                   | `a` would lose
            rcfile   | change a a string                | Create a new table
            orc      | replace columns (b string)       | cannot move
            orc      | change a a int not null          | enforced constraints
            orc      | add constraint c check (a > 0) enable | enforced constraints
            """)
    void changeThatWouldMisreadFilesIsRefused(String format, String change, String words) {
        sql.run("create table t (a int, b string) stored as " + format
                + "; insert into t values (1, 'xx'), (300, '7')");
        sql.refuses("alter table t " + change, words);
        assertThat(sql.run("select * from t")).containsExactly("1\txx", "300\t7");
    }

    @Test
    void lastColumnDoesNotTakeTheDroppedOnes() {
        sql.run(
                "create table t (a string, b string) tblproperties ('serialization.last.column.takes.rest' = 'true'); insert into t select 'x', 'y'");
        sql.refuses("alter table t replace columns (a string)", "`a` would lose");
    }

    @Test
    void changeThatKeepsEveryValueIsTaken() {
        assertThat(sql.run("""
    create table t (a string, s struct<x:int>) stored as parquet; insert into t select '1', named_struct('x', 2);
    alter table t add columns (typo int); alter table t change typo fixed int first;
    alter table t change s s struct<x:bigint,y:int>; select * from t;
    create table u as select '12' a; alter table u change a a int; select a + 1 from u;
    create external table wrong (a string) location 'warehouse/t'; alter table wrong set fileformat parquet; select * from wrong""")).containsExactly("NULL\t1\t{\"x\":2,\"y\":null}", "13", "1");
    }

    @Test
    void renamedPartitionTakesNoFolderThatIsInUse() throws IOException {
        sql.run(
                "create table t partitioned by (p) as select 1 n, 1 p; create table inner_t (n int) location 'warehouse/t/p=3'");
        sql.write("warehouse/t/p=2/stray", "9\n");
        sql.refuses("alter table t partition (p = 1) rename to partition (p = 2)", "in the way");
        sql.refuses("alter table t partition (p = 1) rename to partition (p = 3)", "inner_t");
        sql.run("create table theirs as select 5 n; alter table t add partition (p = 5) location '../theirs'");
        sql.refuses("alter table t partition (p = 5) rename to partition (p = 6)", "theirs");
        sql.write("warehouse/t/p=1/sub/f", "2\n");
        Files.setPosixFilePermissions(sql.warehouse.resolve("t/p=1"), PosixFilePermissions.fromString("rwx------"));
        assertThat(sql.run("alter table t partition (p = 1) rename to partition (p = 4); select * from t order by n"))
                .containsExactly("1\t4", "2\t4", "5\t5");
        assertThat(sql.files("warehouse/t")).containsExactly("p=2/stray", "p=4/000000_0", "p=4/sub/f");
        assertThat(Files.getPosixFilePermissions(sql.warehouse.resolve("t/p=4/sub/f")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void partitionsThatShareAFolderStayApart() {
        sql.run(
                "create external table t (n int) partitioned by (p int); insert into t values (7, 1); alter table t partition (p = 1) rename to partition (p = 2)");
        sql.refuses("insert overwrite table t values (1, 1), (2, 2)", "would both be in");
        assertThat(sql.run("""
    alter table t add partition (p = 1);
    with g as (select p, sum(n) s from t group by p) select a.p, b.p, b.s from g a, g b where a.p = 1 and b.p = 2""")).containsExactly("1\t2\t7");
    }

    @Test
    void concatenateCombinesTheFilesOfItsPartition() throws IOException {
        assertThat(sql.run("""
    create table t (n int) partitioned by (p int) stored as orc;
    insert into t values (1, 1), (2, 2); insert into t values (3, 1), (4, 2);
    alter table t partition (p = 1) concatenate; select sum(n) from t""")).containsExactly("10");
        assertThat(sql.files("warehouse/t")).containsExactly("p=1/000000_0", "p=2/000000_0", "p=2/000000_0_copy_1");
        sql.refuses("alter table t partition (p = 3) concatenate", "no partition p=3");
    }

    @Test
    void sampleTakesTheFirstRowsOfEachFile() {
        assertThat(sql.run("""
    create table t partitioned by (p) stored as parquet as select pos n, pos div 9000 p from (select posexplode(split(space(9009), ' '))) v;
    select p, count(*), max(n) from t tablesample(50 percent) group by p order by p;
    select count(*) from t tablesample(0.1 percent) s where s.p = 1; select count(*) from t tablesample(100 percent)""")).containsExactly("0\t4500\t4499", "1\t5\t9004", "1", "9010");
        sql.refuses("select * from t tablesample(101 percent)", "at most 100");
    }
}
