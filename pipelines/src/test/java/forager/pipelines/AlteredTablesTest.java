package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.storage.StorageSettings;
import forager.formats.storage.ResolvingStorage;
import forager.query.context.SessionOptions;
import forager.query.session.Session;
import forager.testing.PluginJar;
import forager.warehouse.PublishStep;
import forager.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What ALTER TABLE and users' functions mean for undo, Iceberg tables and pipelines. */
class AlteredTablesTest extends WithSql {
    private static final String BRANCHES =
            "FROM t INSERT OVERWRITE TABLE t PARTITION (p) SELECT 8, s, p WHERE p = 1 INSERT OVERWRITE TABLE t PARTITION (p) SELECT 9, s, p WHERE p = 2";

    private List<Object> state() {
        return List.of(
                sql("SHOW CREATE TABLE t; SHOW PARTITIONS t"),
                rig.rows("t").stream().sorted().toList());
    }

    private void undoesAndRedoes(String... statements) {
        for (String statement : statements) {
            List<Object> before = state();
            sql(statement);
            List<Object> after = state();
            assertThat(after).as(statement).isNotEqualTo(before);
            rig.undo("t");
            assertThat(state()).as(statement).isEqualTo(before);
            rig.redo("t");
            assertThat(state()).as(statement).isEqualTo(after);
        }
    }

    @Test
    void eachChangeOfAHiveTableIsUndone() {
        sql("CREATE TABLE t (n int, s string) PARTITIONED BY (p int); INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2)");
        undoesAndRedoes(
                "ALTER TABLE t CHANGE n id bigint",
                BRANCHES,
                "ALTER TABLE t SET FILEFORMAT ORC",
                "ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 3)",
                "ALTER TABLE t REPLACE COLUMNS (k bigint, s string)");
        assertThat(rig.rows("t")).containsExactlyInAnyOrder("8|a|3", "9|b|2");
    }

    @Test
    void branchesOfOneFormAreOneCommit() {
        sql("CREATE TABLE t (n int, s string) PARTITIONED BY (p int); INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2)");
        List<PublishStep> steps = new ArrayList<>();
        try (ResolvingStorage storage = new ResolvingStorage(StorageSettings.NONE);
                Warehouse open = Warehouse.open(
                        storage, rig.pipeline("from: any").warehouse().store(), steps::add);
                Session session =
                        new Session(open, new SessionOptions(64 << 20, rig.folder, Map.of(), false), notice -> {})) {
            session.execute(BRANCHES).close();
        }
        assertThat(steps).containsOnlyOnce(PublishStep.COMMITTED);
    }

    @Test
    void icebergColumnKeepsItsValues() {
        sql(
                "CREATE TABLE t (n int, s string) PARTITIONED BY (p int) STORED BY ICEBERG; INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2)");
        undoesAndRedoes(BRANCHES, "ALTER TABLE t CHANGE n id bigint COMMENT 'key' AFTER s");
        sql("INSERT INTO t VALUES ('c', 5000000000, 1); ALTER TABLE t CONCATENATE; ALTER TABLE t ADD COLUMNS (n int)");
        assertThat(
                        sql(
                                "SELECT s, id, n FROM t WHERE id > 7 ORDER BY s; SELECT count(DISTINCT input__file__name) FROM t"))
                .containsExactly("a|8|NULL", "b|9|NULL", "c|5000000000|NULL", "2");
        refuses("ALTER TABLE t CHANGE id id string", "It can widen");
        refuses("ALTER TABLE t CHANGE p q int", "laid out by `p`");
    }

    @Test
    void statementCannotMoveWhatAPipelineFollows() {
        rig.db.execute(
                "CREATE TABLE u (id INT PRIMARY KEY, phone VARCHAR(9), p INT)", "INSERT INTO u VALUES (1, '555', 1)");
        String entry = "from: u, mode: append, cursor: id, format: text, partition-by: [p]";
        rig.load(entry);
        for (String change : List.of(
                "CHANGE phone tel string",
                "CHANGE id id string",
                "REPLACE COLUMNS (id int)",
                "PARTITION (p = 1) RENAME TO PARTITION (p = 2)")) {
            refuses("ALTER TABLE u " + change, "A pipeline loads");
        }
        rig.db.execute("INSERT INTO u VALUES (2, '556', 1)");
        rig.load(entry);
        sql("ALTER TABLE u CHANGE id id int COMMENT 'key'; ALTER TABLE u CONCATENATE");
        rig.db.execute("INSERT INTO u VALUES (3, '557', 1)");
        rig.load(entry + ", mask: {phone: redact}");
        assertThat(rig.rows("u")).containsExactlyInAnyOrder("1|NULL|1", "2|NULL|1", "3|NULL|1");
    }

    @Test
    void afterAndChecksCallFunctionsFromJars() throws IOException {
        Path jar = PluginJar.ofFunctions(rig.folder);
        sql("CREATE FUNCTION loud AS 'acme.Functions$Shout' USING JAR '" + jar + "'");
        rig.db.execute("CREATE TABLE u (id INT PRIMARY KEY)", "INSERT INTO u VALUES (1)");
        rig.top = "jars: ['" + jar
                + "']\nafter: |\n  CREATE TEMPORARY FUNCTION product AS 'acme.Functions$Product';\n  CREATE TABLE made AS SELECT loud(product(id + 1)) s FROM u";
        rig.load("from: u, checks: {sql: {loud: \"SELECT id FROM u WHERE loud(id) != '1!'\"}}");
        assertThat(rig.rows("made")).containsExactly("2!");
    }

    @Test
    void runThatAStatementHasStoppedSaysWhyAndHowToGoOn() {
        rig.db.execute("CREATE TABLE u (id INT PRIMARY KEY, p INT)", "INSERT INTO u VALUES (1, 1)");
        String entry = "from: u, partition-by: [p]";
        rig.load(entry);
        sql("ALTER TABLE u PARTITION (p = 1) RENAME TO PARTITION (p = 2)");
        for (String mode : List.of("append", "merge", "replace-partitions")) {
            assertThat(rig.fail(entry + ", mode: " + mode))
                    .hasMessageContainingAll("p=2 and p=1", "renamed partition", "forager undo");
        }
        rig.load(entry);
        assertThat(rig.partitions("u")).containsExactly(List.of("1"));

        sql("ALTER TABLE u SET FILEFORMAT ORC");
        assertThat(rig.fail(entry + ", format: parquet, mode: append"))
                .hasMessageContainingAll("orc in the table", "forager undo");
        assertThat(rig.fail(entry + ", mode: append"))
                .hasMessageContainingAll("p=1", "SET FILEFORMAT", "INSERT OVERWRITE");
        sql("INSERT OVERWRITE TABLE u PARTITION (p) SELECT * FROM u");
        rig.load(entry + ", mode: append");
        assertThat(rig.rows("u")).containsExactly("1|1", "1|1");
    }
}
