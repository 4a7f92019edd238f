package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.StoreSettings;
import forager.query.context.SessionOptions;
import forager.query.session.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A load neither deletes nor adds to what is another table's. */
class OtherTablesTest extends WithRig {
    private static final String REPLACE = "from: orders, mode: replace";

    @BeforeEach
    void makeSource() {
        db.execute("CREATE TABLE orders (id INT PRIMARY KEY, p INT)", "INSERT INTO orders VALUES (1, 1), (2, 2)");
    }

    /** Runs HiveQL, and gives its notices. */
    private List<String> sql(String... statements) {
        List<String> notices = new ArrayList<>();
        SessionOptions options = new SessionOptions(256 << 20, rig.folder, Map.of(), false);
        try (Session session = new Session(new StoreSettings(rig.warehouse, null, null), options, notices::add)) {
            for (String statement : statements) {
                session.execute(statement).close();
            }
        }
        return notices;
    }

    @ParameterizedTest
    @ValueSource(strings = {"replace", "append, cursor: id", "merge, partition-by: [p]"})
    void renamedTableKeepsItsRowsAndTheNextLoadGetsAnotherFolder(String mode) throws IOException {
        String entry = "from: orders, mode: " + mode;
        rig.load(entry);
        sql("alter table orders rename to backup");
        Path copy = Files.createDirectory(rig.warehouse.resolve("orders-2").toPath());
        Files.writeString(copy.resolve("000000_0"), "the user's");
        db.execute("DELETE FROM orders WHERE id = 1");

        assertThat(rig.load(entry).notices()).anyMatch(notice -> notice.contains("orders-3"));
        db.execute("INSERT INTO orders VALUES (3, 3)");
        rig.load(entry);
        assertThat(rig.rows("orders")).containsExactly("2|2", "3|3");
        assertThat(rig.rows("backup")).containsExactly("1|1", "2|2");
        assertThat(copy.resolve("000000_0")).hasContent("the user's");
    }

    @ParameterizedTest
    @ValueSource(strings = {"replace", "append", "merge"})
    void tableThatIsLaidOverARenamedOneCannotBeLoaded(String mode) {
        rig.load(REPLACE);
        sql(
                "alter table orders rename to backup",
                "create external table orders like backup location 'warehouse/orders'");
        db.execute("UPDATE orders SET p = 9");

        assertThat(rig.fail("from: orders, mode: " + mode)).hasMessageContaining("is a folder of default.backup");
        assertThat(rig.rows("backup")).containsExactly("1|1", "2|2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"warehouse/orders/inner", "link/inner"})
    void partitionOfAnotherTableWithinTheFolderKeepsItsRows(String place) throws IOException {
        rig.load(REPLACE);
        Files.createSymbolicLink(
                rig.folder.resolve("link"), rig.warehouse.resolve("orders").toPath());
        Path inner = Files.createDirectory(rig.folder.resolve("warehouse/orders/inner"));
        Files.writeString(inner.resolve("000000_0"), "7\n");
        sql(
                "create external table other (n int) partitioned by (k int)",
                "alter table other add partition (k = 1) location '" + rig.folder.resolve(place) + "'");

        assertThat(rig.fail(REPLACE)).hasMessageContaining("a folder of default.other");
        assertThat(rig.rows("other")).containsExactly("7|1");
    }

    @Test
    void folderThatIsALinkToAnothersIsNotLoaded() throws IOException {
        sql("create external table other as select 7 id, 7 p", "create external table orders like other");
        Path folder = rig.warehouse.resolve("orders").toPath();
        Files.delete(folder);
        Files.createSymbolicLink(folder, Path.of("other"));

        assertThat(rig.fail(REPLACE)).hasMessageContaining("is a folder of default.other");
        assertThat(rig.rows("other")).containsExactly("7|7");
    }

    @Test
    void externalTableMayWatchALoadedOne() {
        rig.load(REPLACE);
        sql("create external table watching like orders location 'warehouse/orders'");
        db.execute("DELETE FROM orders WHERE id = 1");
        rig.load(REPLACE);

        assertThat(rig.rows("watching")).containsExactly("2|2");
        assertThat(rig.fail("from: orders, to: watching, mode: append"))
                .hasMessageContainingAll("No file can be added to default.watching", "a folder of default.orders");
    }

    @Test
    void plainFolderMayLieInATableOnlyWhereNoneOfItsRowsAre() {
        rig.load(REPLACE);
        rig.load(REPLACE + ", to: parts, partition-by: [p]");

        for (String folder : List.of("orders/new", "parts/p=1/new")) {
            assertThat(rig.fail("from: orders, mode: append, to-folder: warehouse/" + folder))
                    .hasMessageContaining("lies in a folder of default.");
        }
        rig.load(REPLACE + ", to-folder: warehouse/parts/2025-01-31");
        assertThat(rig.rows("orders")).hasSize(2);
        assertThat(rig.rows("parts")).hasSize(2);
    }

    @Test
    void purgeDeletesTheFilesOfALoadedTable() throws IOException {
        rig.load(REPLACE + ", partition-by: [p]");
        Path far = Files.writeString(
                Files.createDirectory(rig.folder.resolve("far")).resolve("000000_0"), "");
        sql("alter table orders add partition (p = 3) location '" + far.getParent() + "'");

        assertThat(sql("alter table orders drop partition (p = 1) purge")).isEmpty();
        assertThat(sql("alter table orders drop partition (p = 2)"))
                .singleElement()
                .asString()
                .contains("were kept", "with PURGE");
        assertThat(sql("alter table orders drop partition (p = 3) purge"))
                .singleElement()
                .asString()
                .contains("far were kept");
        assertThat(rig.tree("")).containsExactly("orders/p=2/000000_0");

        assertThat(sql("drop table orders purge")).isEmpty();
        assertThat(rig.tree("")).isEmpty();
        assertThat(far).exists();
    }
}
