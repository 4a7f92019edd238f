package forager.query.session;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DefinitionTest extends DefinitionContract {
    @Test
    void anUnbucketedTableKeepsItsHashForSamples() {
        assertThat(sql.run("""
                create table legacy (n int) tblproperties ('bucketing_version' = '1');
                insert into legacy values (1), (2), (3), (4), (5), (6), (7);
                select n from legacy tablesample(bucket 1 out of 3 on n)""")).containsExactlyInAnyOrder("3", "6");
    }

    @Test
    void serdeMayGiveTheColumns() {
        assertThat(sql.run("""
                create table a stored as avro tblproperties ('avro.schema.literal' =
                  '{"type":"record","name":"r","fields":[{"name":"id","type":"long"}]}');
                create table c (n int) row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
                insert into a values (1); select * from a; desc a; desc c""")).containsExactly("1", "id\tbigint\t", "n\tstring\t");
    }
}
