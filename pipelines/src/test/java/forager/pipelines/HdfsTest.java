package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.Login;
import forager.core.table.Format;
import forager.formats.storage.Storage;
import forager.testing.MiniHdfs;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The failure tests of the publish once more, and whole jobs, with the warehouse on HDFS. */
class HdfsTest extends PublishTest {
    private static MiniHdfs hdfs;
    private TestDatabase state;

    @BeforeAll
    static void startHdfs(@TempDir Path folder) {
        hdfs = MiniHdfs.start(folder);
    }

    @AfterAll
    static void stopHdfs() {
        hdfs.close();
    }

    @BeforeEach
    void moveWarehouse() {
        state = TestDatabase.create();
        rig.warehouse = hdfs.location("/" + UUID.randomUUID() + "/warehouse");
        rig.warehouseKeys = stateKeys(state);
    }

    static String stateKeys(TestDatabase state) {
        Login login = state.login();
        return ", state: {url: '%s', user: '%s', password: '%s'}"
                .formatted(login.url(), login.user(), login.password().reveal());
    }

    @AfterEach
    void dropState() {
        state.close();
    }

    @ParameterizedTest
    @EnumSource
    void loadsAndMergesPartitionsAndBuckets(Format format) {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, region VARCHAR(9), note TEXT, amount DECIMAL(9,2), updated DATETIME(3))");
        rig.fill(
                "t",
                2000,
                "n, ELT(1 + n % 2, 'a:b/c', '中 文'), CONCAT('line\\n', n), n / 4, '2024-03-10 02:30:00.5' + INTERVAL n SECOND");
        String entry = "from: t, format: " + format
                + ", mode: merge, cursor: updated, partition-by: [region], bucket-by: {columns: [id], count: 2}";
        rig.load(entry);
        db.execute("UPDATE t SET region = '中 文', updated = '2025-01-01' WHERE id = 2");
        rig.load(entry);

        rig.assertEqualToSource(entry);
        assertThat(rig.rows("t")).hasSize(2000);
        assertThat(rig.tree(""))
                .containsExactly(
                        "t/region=a%3Ab%2Fc/000000_0",
                        "t/region=a%3Ab%2Fc/000001_0",
                        "t/region=中 文/000000_0",
                        "t/region=中 文/000000_0_copy_1",
                        "t/region=中 文/000001_0");
    }

    @Test
    void badRowsAreKeptInTheWarehouse() throws IOException {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME(3))",
                "INSERT INTO t VALUES (1, '1969-12-31 23:59:59.5'), (2, NULL)");
        assertThat(rig.fail("from: t, format: orc")).hasMessageContainingAll("id=1", "the last second of 1969");
        rig.load("from: t, format: orc, max-bad-rows: 1");

        assertThat(rig.rows("t")).containsExactly("2|NULL");
        assertThat(Storage.of(rig.warehouse).dataFiles(rig.warehouse.resolve(".forager/rejects")))
                .isNotEmpty();
    }
}
