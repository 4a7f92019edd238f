package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ModesTest extends WithRig {
    @BeforeEach
    void createSource() {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, r VARCHAR(300), at DATETIME)",
                "INSERT INTO t VALUES (1,'eu','2024-01-05 10:00:00'),(2,'us','2024-01-31 23:59:59'),(3,'us','2024-02-01 00:00:00')");
    }

    @Test
    void replaceDropsThePartitionsThatGotNoRows() {
        String entry = "from: t, columns: [id], partition-by: [r, {name: m, column: at, pattern: yyyy-MM}]";
        rig.load(entry);
        assertThat(rig.rows("t")).containsExactlyInAnyOrder("1|eu|2024-01", "2|us|2024-01", "3|us|2024-02");
        db.execute("DELETE FROM t WHERE id < 3");
        assertThat(rig.load(entry).result().partitionsDropped()).isEqualTo(2);
        assertThat(rig.tree("")).containsExactly("t/r=us/m=2024-02/000000_0");
        assertThat(rig.partitions("t")).containsExactly(List.of("us", "2024-02"));
    }

    @Test
    void replacePartitionsKeepsTheOthers() {
        rig.load("from: t, columns: [id], partition-by: [r]");
        assertThat(rig.fail("from: t, columns: [id], partition-by: [r], where: id = 3"))
                .hasMessageContaining("`mode` must be stated");
        assertThat(rig.fail("from: t, columns: [id], where: id = 3")).hasMessageContaining("`mode` must be stated");
        rig.load("from: t, columns: [id], partition-by: [r], where: id = 3, mode: replace-partitions");
        assertThat(rig.rows("t")).containsExactlyInAnyOrder("1|eu", "3|us");
    }

    @Test
    void staticValuesBoundWhatIsReplaced() {
        String entry = "from: t, columns: [id], partition-by: [{name: dt, value: '${run.date-1d}'}, r]";
        rig.load(entry);
        db.execute("DELETE FROM t WHERE id > 1");
        rig.date = rig.date.plusDays(1);
        rig.load(entry);
        rig.load(entry);
        assertThat(rig.rows("t"))
                .containsExactlyInAnyOrder("1|2025-01-30|eu", "2|2025-01-30|us", "3|2025-01-30|us", "1|2025-01-31|eu");
    }

    @Test
    void appendAddsCopies() {
        String entry =
                "from: t, where: id = 1, mode: append, format: text, compression: gzip, bucket-by: {columns: [id], count: 3}";
        rig.load(entry);
        rig.load(entry);
        rig.load(entry);
        assertThat(rig.tree("t"))
                .containsExactly(
                        "000000_0.gz", "000001_0.gz", "000001_0_copy_1.gz", "000001_0_copy_2.gz", "000002_0.gz");
        assertThat(rig.rows("t")).hasSize(3);
    }

    @Test
    void emptyingNeedsPermission() {
        rig.load("from: t");
        db.execute("DELETE FROM t");
        assertThat(rig.fail("from: t")).hasMessageContaining("allow-empty");
        assertThat(rig.rows("t")).hasSize(3);
        rig.load("from: t, allow-empty: true");
        assertThat(rig.rows("t")).isEmpty();
        assertThat(rig.load("from: t").result().read()).isZero();
    }

    @Test
    void dataOfAnotherWriterNeedsAStatedMode() throws IOException {
        rig.load("from: t");
        Path folder = rig.warehouse.resolve("t").toPath();
        Files.copy(folder.resolve("000000_0"), folder.resolve("theirs"));
        Files.writeString(folder.resolve(".000000_0.crc"), "stale");
        assertThat(rig.fail("from: t")).hasMessageContaining("did not write");
        assertThat(rig.rows("t")).hasSize(6);
        rig.load("from: t, mode: replace");
        rig.load("from: t");
        assertThat(rig.tree("t")).containsExactly("000000_0");

        Files.writeString(
                Files.createDirectories(rig.warehouse.resolve("unknown").toPath())
                        .resolve("data"),
                "precious");
        assertThat(rig.fail("from: t, to: unknown")).hasMessageContaining("did not write");
        assertThat(rig.fail("from: t, to: unknown, mode: append")).hasMessageContaining("catalog does not know");
    }

    @Test
    void existingLayoutWinsOrIsShown() {
        rig.load("from: t, format: text, partition-by: [r], bucket-by: {columns: [id], count: 2}");
        rig.load("from: t");
        assertThat(rig.tree("t")).hasSize(4);
        rig.name = "another";
        assertThat(rig.fail(
                        "from: t, where: id > 0, mode: replace, format: parquet, bucket-by: {columns: [id], count: 4}"))
                .hasMessageContainingAll(
                        "format: text in the table, parquet in the pipeline", "[id] into 2 in the table, [id] into 4");
    }

    @Test
    void partitionLimitsAreRefusedClearly() {
        assertThat(rig.fail("from: t, partition-by: [id], max-partitions: 2"))
                .hasMessageContainingAll("more than 2 partitions", "max-partitions");
        db.execute("UPDATE t SET r = REPEAT('/', 100) WHERE id = 2");
        assertThat(rig.fail("from: t, partition-by: [r]")).hasMessageContainingAll("id=2", "longer than 255 bytes");
    }

    @Test
    void sortedFilesAreInOrder() {
        db.execute("INSERT INTO t VALUES (4,NULL,NULL),(5,'Z',NULL),(6,'é',NULL)");
        rig.load("from: t, columns: [r, id], sort-by: [r, id desc]");
        assertThat(rig.rows("t")).containsExactly("NULL|4", "Z|5", "eu|1", "us|3", "us|2", "é|6");
    }

    @Test
    void lostStateStoreIsNoticed() throws IOException {
        rig.load("from: t");
        try (Stream<Path> files = Files.list(rig.warehouse.resolve(".forager").toPath())) {
            for (Path file : files.filter(path -> path.getFileName().toString().startsWith("state.db"))
                    .toList()) {
                Files.delete(file);
            }
        }
        assertThatThrownBy(() -> rig.run("from: t, mode: append")).hasMessageContaining("its store was lost");
        assertThat(rig.tree("t")).containsExactly("000000_0");
    }

    @Test
    void filesAreLoadedOnce() throws IOException {
        Files.writeString(rig.folder.resolve("a.csv"), "id,name\n1,ada\n");
        String entry = "files: '*.csv', to: f, mode: append";
        rig.load(entry + ", types: {id: int}");
        Files.writeString(rig.folder.resolve("b.csv"), "Name,ID\nbo,02\n");
        rig.load(entry);
        assertThat(rig.load(entry).result().read()).isZero();
        assertThat(rig.rows("f")).containsExactly("1|ada", "2|bo");
        rig.assertEqualToSource(entry);
        rig.loadFull(entry);
        rig.load(entry);
        assertThat(rig.rows("f")).containsExactlyInAnyOrder("1|ada", "2|bo");
    }

    @Test
    void nothingIsRemovedThroughALink() throws IOException {
        db.execute("CREATE TABLE linked (id INT, p INT)", "INSERT INTO linked VALUES (1,1),(2,2)");
        String entry = "from: linked, mode: replace, partition-by: [p]";
        rig.load(entry);
        Path partition = rig.warehouse.resolve("linked/p=1").toPath();
        Path archive = Files.move(partition, rig.folder.resolve("archive"));
        Files.createSymbolicLink(partition, archive);
        db.execute("DELETE FROM linked WHERE p = 1");
        assertThat(rig.fail(entry)).hasMessageContaining("p=1 is a symbolic link");
        assertThat(archive.resolve("000000_0")).exists();
        Files.delete(partition);
        rig.load(entry);
        assertThat(rig.rows("linked")).containsExactly("2|2");
    }
}
