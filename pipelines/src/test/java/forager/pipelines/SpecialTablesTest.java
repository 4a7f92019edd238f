package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.catalog.TableChange;
import forager.core.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables whose folders hold more than their current rows are never read as plain files. */
class SpecialTablesTest extends WithExports {
    @BeforeEach
    void makeTables() {
        db.execute("CREATE TABLE n (id INT PRIMARY KEY)", "CREATE TABLE copy LIKE n", "INSERT INTO n VALUES (1)");
    }

    private Table loadWith(String property, String value) {
        rig.load("from: n");
        Table table = rig.table("n").withProperties(Map.of(property, value));
        return rig.inWarehouse(open -> {
            open.catalog().apply(TableChange.define(table));
            return table;
        });
    }

    @ParameterizedTest
    @CsvSource({
        "transactional,              true,            an ACID",
        "TRANSACTIONAL,              TRUE,            an ACID",
        "table_type,                 ICEBERG,         an Iceberg table",
        "storage_handler,            example.Handler, a storage-handler table",
        "spark.sql.sources.provider, delta,           a Delta Lake table",
        "spark.sql.sources.provider, hudi,            a Hudi table",
        "spark.sql.sources.provider, csv,             a table of Spark's data source csv"
    })
    void catalogGivesThemAway(String property, String value, String kind) {
        Table table = loadWith(property, value);
        for (String input :
                List.of("from: n", "query: 'SELECT id FROM n'", "from-folder: {path: '" + table.location() + "'}")) {
            assertThat(fail(input + ", to: copy, mode: append")).hasMessageContaining("default.n is " + kind);
        }
        assertThat(rows("SELECT id FROM copy")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"transactional, false", "spark.sql.sources.provider, parquet"})
    void plainTablesOfOtherEnginesAreRead(String property, String value) {
        loadWith(property, value);
        assertThat(export("from: n, to: copy, mode: append").read()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "t,           t/delta_0000001_0000001_0000/000000_0,  ,                                    an ACID",
        "t,           t/dt=1/base_0000005_v0000009/000000_0,  ,                                    an ACID",
        "t/*,         t/delete_delta_0000002_0000002/bucket,  ,                                    an ACID",
        "t,           t/ab/part,                              t/_delta_log/00000.json,             a Delta Lake",
        "t/dt=1,      t/dt=1/part,                            t/.hoodie/hoodie.properties,         a Hudi",
        "t/data/dt=1, t/data/dt=1/part,                       t/metadata/00001-a.metadata.json,    an Iceberg",
        "t,           t/base_2024/part,                       t/metadata/_notes,"
    })
    void folderGivesThemAway(String path, String data, String mark, String kind) throws IOException {
        write(data);
        if (mark != null) {
            write(mark);
        }
        String entry = "from-folder: {path: '" + rig.folder.resolve(path) + "'}, to: copy, mode: append";
        if (kind == null) {
            assertThat(export(entry).read()).isEqualTo(1);
        } else {
            assertThat(fail(entry)).hasMessageContaining("belongs to " + kind);
        }
    }

    private void write(String name) throws IOException {
        Path file = rig.folder.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "1\n");
    }
}
