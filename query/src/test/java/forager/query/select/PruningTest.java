package forager.query.select;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.table.Format;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PruningTest {
    @TempDir
    static Path folder;

    private static TestTables tables;

    @BeforeAll
    static void load() throws IOException {
        tables = new TestTables(folder, Format.PARQUET);
        tables.change(
                "create table visit(id int, page string) partitioned by (dt string) clustered by (id) into 4 buckets");
        tables.change("insert into visit partition (dt) select p % 40, 'home', concat('d', p div 40)"
                + " from (select 1) o lateral view posexplode(split(space(119), ' ')) t as p, x");
        tables.change("create table one(id int, dt string)");
        tables.change("insert into one values (1, 'd1')");
        tables.define(tables.table(
                "latest",
                List.of(new Column("n", HiveType.INT), new Column("d", HiveType.STRING)),
                List.of(),
                null,
                "select id, dt from visit"));
    }

    @BeforeEach
    void resetSettings() {
        tables.settings.clear();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            select id from visit                                                        | 12 | 120
            select id from visit where dt = 'd1'                                        |  4 |  40
            select id from visit where upper(dt) > 'D0' and page = 'home'               |  8 |  80
            select id from visit where (dt = 'd0' and id < 3) or (dt = 'd1' and id < 2) |  8 |   5
            select id from visit where dt = 'd0' or id = 1                              | 12 |  42
            select id from visit where dt = 'none'                                      |  0 |   0
            select id from visit where id = 7                                           |  3 |   3
            select id from visit where id = '7' and dt = 'd2'                           |  1 |   1
            select id from visit where id in (1, 7)                                     |  6 |   6
            select id from visit where id != 7                                          | 12 | 117
            select n from latest where d = 'd1' and n = 7                               |  1 |   1
            select * from (select dt, count(*) from visit group by dt) t where dt = 'd1' | 4 |   1
            select * from (select dt from visit order by dt limit 1) t where dt = 'd1'  | 12 |   0
            select 1 from one o join visit v on o.dt = v.dt where o.dt = 'd1'           |  4 |  40
            select 1 from one o, visit v where o.dt = v.dt and o.dt = 'd1'              |  4 |  40
            select 1 from one o left join visit v on o.id = v.id and v.dt = 'd1'        |  4 |   1
            select 1 from one o left join visit v on o.id = v.id where v.dt = 'd1'      |  4 |   1
            select 1 from one o left join visit v on o.id = v.id where v.dt is null     | 12 |   0
            select 1 from visit v left join one o on o.id = v.id and v.dt = 'd1'        | 12 | 120
            select 1 from visit v left join one o on o.dt = v.dt where o.dt is null     | 12 |  80
            """)
    void readsOnlyTheFilesThatCanMatter(String sql, int files, int rows) {
        assertThat(tables.compile(sql).explain())
                .anyMatch(line -> line.startsWith("Scan default.visit: " + files + " of 12 files"));
        assertThat(tables.rows(sql)).hasSize(rows);
    }

    @ParameterizedTest
    @CsvSource({"1, 4, 3", "2, 2, 6", "7, 8, 3", "2, 3, 12", "5, 6, 6"})
    void aSampleOnTheKeyReadsItsBuckets(int number, int total, int files) {
        String sample = "select id, dt from visit tablesample(bucket " + number + " out of " + total;

        assertThat(tables.compile(sample + ")").explain().get(0)).contains(": " + files + " of 12 files");
        assertThat(tables.rows(sample + ")"))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(tables.rows(sample + " on id + 0)"));
    }

    @Test
    void filesThatAreNotNamedAsBucketsAreAllRead() throws IOException {
        tables.change("create table foreign_files(id int) clustered by (id) into 4 buckets");
        tables.change("insert into foreign_files select distinct id from visit");
        Files.move(folder.resolve("foreign_files/000001_0"), folder.resolve("foreign_files/part-0.parquet"));

        assertThat(tables.compile("select id from foreign_files where id = 7")
                        .explain()
                        .get(0))
                .contains("4 of 4 files");
    }

    @Test
    void explainShowsColumnsAndPartitions() {
        assertThat(tables.compile("select max(id) m from visit where dt = 'd1'").explain())
                .containsExactly(
                        "Scan default.visit: 4 of 12 files, 1 of 3 partitions, 1 of 2 columns", "Output: m int");
    }

    @Test
    void theJoinFollowsSizesSettingsAndHint() {
        String join = " v.id from visit v join one o on v.id = o.id";
        assertThat(joinOf("select" + join)).contains("map join, o is held in memory");

        tables.settings.put("hive.mapjoin.smalltable.filesize", "10");
        assertThat(joinOf("select" + join)).contains("common join");

        tables.settings.clear();
        tables.settings.put("hive.auto.convert.join", "false");
        assertThat(joinOf("select" + join)).contains("common join");
        assertThat(joinOf("select /*+ MAPJOIN(v) */" + join)).contains("map join, v is held in memory (MAPJOIN hint)");
    }

    private static String joinOf(String sql) {
        assertThat(tables.rows(sql)).hasSize(3);
        return tables.compile(sql).explain().get(2);
    }
}
