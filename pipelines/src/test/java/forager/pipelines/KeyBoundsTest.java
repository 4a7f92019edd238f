package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A merge passes over the partitions whose keys lie apart from the changed ones. */
class KeyBoundsTest extends WithRig {
    private static final String MERGE =
            "from: t, mode: merge, key: [id, line], cursor: v, lookback: 0, recheck: never, partition-by: [p]";

    @BeforeEach
    void load() {
        db.execute("CREATE TABLE t (id BIGINT, line INT, p INT, v INT)");
        rig.fill("t", 99, "n, 1 + n % 2, n DIV 10, n");
        rig.load(MERGE);
    }

    @Test
    void opensOnlyTheFilesThatMayHoldAKey() throws IOException {
        Path file = rig.warehouse.resolve("t/p=3/000000_0").toPath();
        FileTime written = Files.getLastModifiedTime(file);
        Files.write(file, new byte[(int) Files.size(file)]);
        Files.setLastModifiedTime(file, written);

        db.execute("UPDATE t SET v = 100 WHERE id IN (29, 40)");
        assertThat(rig.load(MERGE).result().updated()).isEqualTo(2);
        db.execute("UPDATE t SET v = 101, p = 0 WHERE id = 39");
        assertThat(rig.fail(MERGE)).hasMessageContaining("p=3/000000_0");
    }

    @Test
    void followsRowsThatMoveBetweenPartitions() {
        Random random = new Random(1);
        db.execute("INSERT INTO t VALUES (NULL, 1, 5, 100), (-9223372036854775808, NULL, 5, 100),"
                + " (9223372036854775807, -1, 6, 100)");
        String[] keys = {"id IS NULL", "id < 0", "id > 99", "id = 7", "id = 55", "id IN (10, 99)"};
        for (int round = 0; round < 18; round++) {
            db.execute("UPDATE t SET v = " + (101 + round) + ", p = " + random.nextInt(14) + " WHERE "
                    + keys[round % keys.length]);
            assertThat(rig.load(MERGE).notices()).isEmpty();
        }
        rig.assertEqualToSource(MERGE);
    }

    @Test
    void sizeOfTheTableIncludesThePartitionsThatWerePassedOver() {
        db.execute("UPDATE t SET v = 100, p = 20 WHERE p = 3 OR id = 55");

        assertThat(rig.load(MERGE).counts()).containsEntry("table-bytes", rig.bytesIn("t"));
    }

    @Test
    void doesNotTrustBoundsOfFilesThatOthersHaveChanged() {
        rig.sql("INSERT INTO t PARTITION (p = 1) VALUES (500, 1, 0)");
        db.execute("INSERT INTO t VALUES (500, 1, 2, 100)");
        rig.load(MERGE);
        rig.assertEqualToSource(MERGE);
    }
}
