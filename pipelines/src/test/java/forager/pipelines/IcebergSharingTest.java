package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.catalog.TableChange;
import forager.core.table.Location;
import forager.core.type.Column;
import forager.warehouse.PublishStep;
import forager.warehouse.check.Difference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that other engines write too, and commits that are cut short. */
class IcebergSharingTest extends WithIceberg {
    @ParameterizedTest
    @ValueSource(strings = {"positions", "equality", "vector"})
    void deletesOfEveryKindAreAppliedAndAMergeBringsTheRowBack(String kind) {
        rig.load(ON_READ);
        other(engine -> {
            switch (kind) {
                case "positions" -> engine.deletePositions(engine.scan(), 0);
                case "equality" -> engine.deleteWhere("name", "name1", null, "nobody");
                default -> engine.deleteByVector(engine.scan(), 0);
            }
        });
        assertThat(ids()).isEqualTo(upTo(12, 1));
        assertThat(rig.verify(ON_READ).differences())
                .flatExtracting(Difference::missing)
                .containsExactly("id=1");
        update("id = 2");
        assertThat(rig.load(ON_READ).notices()).anyMatch(notice -> notice.contains("Read every row again"));
        rig.assertEqualToSource(ON_READ);
        rig.compact("t");
        rig.assertEqualToSource(ON_READ);
        other(engine -> assertThat(engine.table.currentSnapshot().summary()).containsEntry("total-delete-files", "0"));
    }

    @Test
    void aDamagedDeleteFileBringsNoRowBack() throws IOException {
        rig.load(ON_READ);
        update("id = 1");
        rig.load(ON_READ);
        Files.write(
                Location.parse(files().stream()
                                .flatMap(task -> task.deletes().stream())
                                .findFirst()
                                .orElseThrow()
                                .location())
                        .toPath(),
                new byte[0]);
        assertThatThrownBy(this::ids).hasMessageContaining("is damaged");
        rig.loadFull(ON_READ);
        rig.assertEqualToSource(ON_READ);
    }

    @Test
    void aDeleteDuringAMergeIsNotLost() {
        rig.load(MERGE);
        other(engine -> engine.insert(99, "theirs"));
        rig.load(MERGE);
        update("id = 1");
        at(PublishStep.ALL_MOVED, () -> other(engine -> engine.deleteWhere("id", 99)));
        assertThat(rig.load(MERGE).attempts()).isEqualTo(2);
        rig.assertEqualToSource(MERGE);
        assertThat(parquetOnDisk()).hasSize(4);
    }

    @Test
    void aChangeThatTouchesNoRowCostsNoSecondRun() {
        rig.load(APPEND);
        insert(13);
        at(
                PublishStep.ALL_MOVED,
                () -> other(engine -> {
                    engine.table
                            .updateProperties()
                            .set("commit.manifest.min-count-to-merge", "7")
                            .commit();
                    engine.table.rewriteManifests().clusterBy(file -> 0).commit();
                }));
        assertThat(rig.load(APPEND).attempts()).isEqualTo(1);
        assertThat(ids()).isEqualTo(upTo(13));
        assertThat(rig.table("t").properties()).containsEntry("commit.manifest.min-count-to-merge", "7");
    }

    @Test
    void theCursorSurvivesExpiryAndFollowsARollback() {
        String entry = APPEND + ", lookback: 0";
        rig.load(entry);
        long first = OtherEngine.look(
                rig, "t", engine -> engine.table.currentSnapshot().snapshotId());
        for (int id = 13; id <= 16; id++) {
            insert(id);
            rig.load(entry);
        }
        other(engine -> engine.table.manageSnapshots().rollbackTo(first).commit());
        assertThat(rig.load(entry).result().written()).isEqualTo(4);
        other(engine -> {
            engine.insert(99, "theirs");
            engine.insert(98, "theirs");
            engine.expireAll();
        });
        insert(17);
        assertThat(rig.load(entry).result().read()).isLessThan(3);
        assertThat(ids()).hasSize(19).doesNotHaveDuplicates();
    }

    @Test
    void aColumnThatAnotherEngineRenamesStopsTheRun() {
        rig.load(MERGE);
        other(engine -> engine.table.updateSchema().renameColumn("id", "number").commit());
        update("id = 2");
        assertThat(rig.fail(MERGE)).hasMessageContaining("renamed or dropped the column `id`");

        other(engine -> engine.table.updateSchema().renameColumn("number", "id").commit());
        rig.load(MERGE);
        rig.assertEqualToSource(MERGE);
    }

    private void addAgain(String column) {
        other(engine -> {
            var type = engine.table.schema().findType(column);
            engine.table.updateSchema().deleteColumn(column).commit();
            engine.table.updateSchema().addColumn(column, type).commit();
        });
    }

    @Test
    void aMergeFillsAColumnThatWasDroppedAndAddedAgain() {
        rig.load(MERGE);
        addAgain("name");
        rig.sql("ALTER TABLE t SET TBLPROPERTIES ('owner' = 'me')");
        assertThat(rig.load(MERGE).notices()).anyMatch(notice -> notice.contains("Read every row again"));
        rig.assertEqualToSource(MERGE);
        assertThat(rig.load(MERGE).notices()).isEmpty();

        addAgain("id");
        update("id = 2");
        assertThat(rig.fail(MERGE)).hasMessageContainingAll("`id` was replaced", "--full");
        rig.loadFull(MERGE);
        String mirror = MERGE + ", apply-deletes: true";
        addAgain("id");
        assertThat(rig.load(mirror).notices()).anyMatch(notice -> notice.contains("Loaded the table anew"));
        assertThat(rig.rows("t")).hasSize(12);
        rig.assertEqualToSource(mirror);
    }

    @ParameterizedTest
    @ValueSource(strings = {APPEND, "from: t, mode: scd2"})
    void aHistoryStopsAtAColumnThatWasDroppedAndAddedAgain(String entry) {
        rig.load(entry);
        addAgain("name");
        insert(13);
        assertThat(rig.fail(entry)).hasMessageContainingAll("`name` was replaced", "drop-columns");
        rig.load(entry + ", drop-columns: [name]");
        assertThat(ids()).isEqualTo(upTo(13));
        rig.load(entry);
        assertThat(Column.names(rig.table("t").columns())).contains("name");
    }

    @Test
    void aCompactionByAnotherEngineNeedsNoStatedMode() {
        String first = "from: t, partition-by: [{name: part, value: a}]";
        String second = first.replace("value: a", "value: b");
        rig.load(first);
        rig.load(second);
        other(OtherEngine::rewriteFiles);
        other(OtherEngine::rewriteFiles);
        rig.load(first);
        other(OtherEngine::expireAll);
        rig.load(second);
        assertThat(rig.rows("t")).hasSize(24);

        rig.load("from: t, to: flat");
        OtherEngine.change(rig, "flat", OtherEngine::rewriteFiles);
        rig.load("from: t, to: flat");
        OtherEngine.change(rig, "flat", engine -> engine.insert(99, "theirs"));
        OtherEngine.change(rig, "flat", OtherEngine::rewriteFiles);
        assertThat(rig.fail("from: t, to: flat")).hasMessageContaining("did not write");
    }

    @Test
    void aCompactionDuringARunNeedsNoStatedModeAndHidesNoForeignRow() {
        String first = "from: t, partition-by: [{name: part, value: a}]";
        String second = first.replace("value: a", "value: b");
        rig.load(first);
        at(PublishStep.ALL_MOVED, () -> other(OtherEngine::rewriteFiles));
        rig.load(second);
        rig.load(first);

        other(engine -> engine.table
                .newAppend()
                .appendFile(DataFiles.builder(engine.table.spec())
                        .withPartitionPath("part=a")
                        .withRecordCount(1)
                        .withInputFile(engine.write(engine.table.schema().select("id"), List.of(List.of(99))))
                        .build())
                .commit());
        other(OtherEngine::rewriteFiles);
        rig.load(second);
        assertThat(rig.fail(first)).hasMessageContaining("did not write");
    }

    @Test
    void aCompactionByAnotherEngineCostsAMergeNoRereading() {
        rig.load(MERGE + BY_MONTH);
        other(OtherEngine::rewriteFiles);
        other(OtherEngine::rewriteFiles);
        update("id = 1");
        assertThat(rig.load(MERGE + BY_MONTH).result().read()).isLessThan(3);
        rig.assertEqualToSource(MERGE + BY_MONTH);

        other(engine -> engine.deletePositions(engine.scan().subList(0, 1), 0));
        other(engine -> engine.table.rewriteManifests().clusterBy(file -> 0).commit());
        assertThat(rig.load(MERGE + BY_MONTH).result().read()).isEqualTo(12);
        rig.assertEqualToSource(MERGE + BY_MONTH);
    }

    @Test
    void aNameMappingThatIsNoneIsRefusedByName() {
        rig.load(MERGE);
        for (String junk : List.of(
                "junk",
                "",
                "{}",
                "[1]",
                "[{\"field-id\": 1, \"names\": [\"a\"]}, {\"field-id\": 2, \"names\": [\"a\"]}]")) {
            assertThatThrownBy(() ->
                            rig.sql("ALTER TABLE t SET TBLPROPERTIES ('schema.name-mapping.default' = '" + junk + "')"))
                    .hasMessageContaining("takes JSON such as");
        }
        rig.assertEqualToSource(MERGE);
    }

    @Test
    void undoLosesNoCommitOfAnotherEngine() {
        rig.load(APPEND);
        insert(13);
        rig.load(APPEND);
        other(engine -> engine.table
                .updateSchema()
                .addColumn("theirs", Types.IntegerType.get())
                .commit());
        rig.undo("t");
        assertThat(Column.names(rig.table("t").columns())).contains("theirs");
        rig.redo("t");
        other(engine -> engine.insert(99, "theirs"));
        assertThatThrownBy(() -> rig.undo("t")).hasMessageContainingAll("Another program", "append");
        assertThat(ids()).hasSize(14);
    }

    @Test
    void aTableOfAnotherEngineIsFilledByItsOwnDefinition() {
        Schema schema = new Schema(
                NestedField.required(1, "ID", Types.LongType.get()),
                NestedField.required(2, "Name", Types.StringType.get()),
                NestedField.optional(3, "born", Types.DateType.get()),
                NestedField.optional(4, "at", Types.TimestampType.withoutZone()));
        other(engine -> engine.create(
                schema,
                PartitionSpec.builderFor(schema).bucket("ID", 2).hour("at").build(),
                Map.of()));
        rig.load(MERGE);
        other(engine -> {
            assertThat(engine.table.schemas()).hasSize(1);
            assertThat(engine.table.specs()).hasSize(1);
            assertThat(engine.scan(Expressions.equal("ID", 7L))).hasSize(1);
        });
        db.execute("UPDATE t SET name = NULL, at = NOW() WHERE id = 7");
        assertThat(rig.fail(MERGE)).hasMessageContainingAll("name", "id=7");

        other(engine -> engine.table
                .updateSpec()
                .addField(Expressions.truncate("Name", 2))
                .commit());
        assertThat(rig.fail(MERGE)).hasMessageContaining("name_trunc_2");
        assertThat(ids()).isEqualTo(upTo(12));
    }

    @Test
    void rowsOfAnotherEngineNeedAStatedMode() {
        rig.load("from: t" + BY_MONTH);
        rig.load("from: t" + BY_DAY);
        rig.load("from: t, to: flat");
        OtherEngine.change(rig, "flat", engine -> engine.insert(99, "theirs"));
        assertThat(rig.fail("from: t, to: flat")).hasMessageContaining("did not write");
    }

    @Test
    void aFileWithoutItsPartitionColumnGetsThePartitionsValue() {
        rig.load("from: t, columns: [id, name], partition-by: [name], mode: replace, where: id = 1");
        other(engine -> engine.table
                .newAppend()
                .appendFile(DataFiles.builder(engine.table.spec())
                        .withPartitionPath("name=moved")
                        .withRecordCount(1)
                        .withInputFile(engine.write(engine.table.schema().select("id"), List.of(List.of(2))))
                        .build())
                .commit());
        assertThat(rig.rows("t")).containsExactlyInAnyOrder("1|name1", "2|moved");
    }

    @Test
    void filesOfAnotherFormatAreRefusedByName() {
        rig.load(MERGE);
        other(engine -> engine.table
                .newAppend()
                .appendFile(DataFiles.builder(engine.table.spec())
                        .withPath("/none/a.orc")
                        .withRecordCount(1)
                        .withFileSizeInBytes(9)
                        .build())
                .commit());
        assertThat(rig.fail(MERGE)).hasMessageContainingAll("a.orc", "not Parquet");
    }

    @Test
    void aFileThatWasAddedFromElsewhereIsNeverDeleted() throws IOException {
        rig.load(MERGE);
        Path theirs = Files.copy(Location.parse(paths().get(0)).toPath(), rig.folder.resolve("theirs.parquet"));
        other(engine -> {
            var own = engine.scan().get(0).file();
            engine.table
                    .newOverwrite()
                    .deleteFile(own)
                    .addFile(DataFiles.builder(engine.table.spec())
                            .copy(own)
                            .withPath(theirs.toString())
                            .build())
                    .commit();
        });
        rig.load(MERGE + ", mask: {name: redact}");
        assertThat(paths()).noneMatch(path -> path.contains("theirs"));
        assertThat(theirs).exists();
        assertThat(parquetOnDisk()).hasSize(1);
    }

    @Test
    void aFileThatWasAddedFromAnotherOfForagersTablesStaysThere() {
        rig.load(MERGE);
        rig.load(MERGE + ", to: twin");
        var theirs = OtherEngine.look(rig, "twin", OtherEngine::scan).get(0).file();
        other(engine -> engine.table
                .newOverwrite()
                .deleteFile(engine.scan().get(0).file())
                .addFile(theirs)
                .commit());
        rig.load(MERGE + ", mask: {name: redact}");
        assertThat(rig.rows("twin")).hasSize(12);
    }

    @Test
    void aTableOfAnotherCatalogKeepsItsFiles() {
        Path lake = rig.folder.resolve("lake");
        rig.sql("CREATE TABLE far (id int) STORED BY ICEBERG LOCATION '" + lake + "/far'; INSERT INTO far VALUES (1)");
        rig.load(MERGE);
        for (String table : List.of("t", "far")) {
            rig.inWarehouse(open -> {
                open.catalog().apply(TableChange.drop(rig.name(table)));
                return table;
            });
        }
        List<String> files = rig.tree("t");
        rig.top = "";
        for (String folder :
                List.of(lake.toString(), lake + "/far", lake + "/far/data", rig.warehouse + "/t/metadata")) {
            assertThatThrownBy(() -> rig.sql("dfs -rm -r " + folder)).hasMessageContaining("Iceberg table");
            assertThatThrownBy(() -> rig.sql("INSERT OVERWRITE DIRECTORY '" + folder + "' SELECT 1"))
                    .hasMessageContaining("Iceberg table");
            assertThatThrownBy(() -> rig.load("from: t, mode: replace, to-folder: '" + folder + "'"))
                    .hasMessageContaining("Iceberg table");
        }
        rig.load("from: t, mode: replace");
        assertThat(rig.table("t").location().name()).isEqualTo("t-2");
        rig.sql("CREATE TABLE around (id int) LOCATION '" + lake + "'; DROP TABLE around");
        assertThat(rig.tree("t")).isEqualTo(files);
        assertThat(lake.resolve("far/data")).isNotEmptyDirectory();
    }
}
