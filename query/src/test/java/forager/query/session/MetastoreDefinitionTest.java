package forager.query.session;

import static org.assertj.core.api.Assertions.assertThat;

import forager.catalog.Catalog;
import forager.catalog.TableChange;
import forager.catalog.state.StateStores;
import forager.core.table.Bucketing;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.query.context.SessionOptions;
import forager.testing.Hive;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetastoreDefinitionTest extends DefinitionContract {
    @TempDir
    static Path hiveFolder;

    static Hive.Metastore metastore;

    @BeforeAll
    static void start() {
        metastore = Hive.metastore(hiveFolder);
    }

    @AfterAll
    static void stop() {
        metastore.close();
    }

    @Override
    @BeforeEach
    void open() {
        sql = new Console(folder, metastore.uri(), new SessionOptions(256 << 20, folder, Map.of(), false));
    }

    @Test
    void tablesCanBeReadWithoutAWarehouseOfForagers() {
        sql.run("create database lone; create table lone.t partitioned by (p) as select 1 n, 2 p");
        try (Console other =
                new Console(folder.resolve("other"), metastore.uri(), SessionOptions.readOnly(256 << 20))) {
            assertThat(other.run("select * from lone.t")).containsExactly("1\t2");
            assertThat(other.warehouse).doesNotExist();
        }
    }

    @Test
    void partitionFromBeforeAChangeOfBucketsIsReadWholeAndTakesNoRows() {
        sql.run("""
                create database grown; create table grown.t (n int) partitioned by (p int) clustered by (n) into 1 buckets;
                insert into grown.t values (1, 1), (2, 1)""");
        try (Catalog catalog = StateStores.metastore(metastore.uri())) {
            Table old = catalog.table(new TableName("grown", "t")).orElseThrow();
            catalog.apply(TableChange.define(new Table(
                    old.name(),
                    old.kind(),
                    old.columns(),
                    old.partitionColumns(),
                    old.location(),
                    old.storage(),
                    new Bucketing(List.of("n"), 8, 2, List.of()),
                    old.properties(),
                    null)));
        }
        assertThat(sql.run("select n from grown.t where n = 1")).containsExactly("1");
        sql.refuses("insert into grown.t values (5, 1)", "other buckets");
        assertThat(
                        sql.run(
                                "insert overwrite table grown.t values (5, 1); insert into grown.t values (6, 1); select sum(n) from grown.t"))
                .containsExactly("11");
    }
}
