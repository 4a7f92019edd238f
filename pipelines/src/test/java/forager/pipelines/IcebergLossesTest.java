package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that another engine takes from a table whose history cannot be read again. */
class IcebergLossesTest extends WithIceberg {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRollbackThatExpiryHasHiddenStopsAnAppend(boolean accepts) {
        String entry = APPEND + ", partition-by: [name]";
        rig.load(entry);
        long first = OtherEngine.look(
                rig, "t", engine -> engine.table.currentSnapshot().snapshotId());
        insert(13);
        rig.load(entry);
        other(engine -> {
            engine.table.manageSnapshots().rollbackTo(first).commit();
            engine.table.rewriteManifests().clusterBy(file -> 0).commit();
            engine.expireAll();
        });
        insert(14);
        rig.sql("INSERT INTO t SELECT * FROM t WHERE id = 1; DELETE FROM t WHERE id = 1; DELETE FROM t WHERE id = 77");
        rig.sql("INSERT INTO t VALUES (1, 'name1', NULL, NULL); ALTER TABLE t SET TBLPROPERTIES ('owner' = 'me')");
        rig.compact("t");
        assertThat(rig.fail(entry))
                .hasMessageContainingAll("rolled the table back", "DELETE FROM default.t WHERE false");
        if (accepts) {
            rig.sql("DELETE FROM default.t WHERE false");
            rig.load(entry);
        } else {
            rig.loadFull(entry);
        }
        assertThat(ids()).isEqualTo(accepts ? upTo(14, 13) : upTo(14));

        // The doubt is settled, so a partition that is dropped from now on simply stays out.
        other(engine -> engine.table
                .newDelete()
                .deleteFromRowFilter(Expressions.equal("name", "name2"))
                .commit());
        insert(15);
        rig.load(entry);
        assertThat(ids()).contains(15).doesNotContain(2);
    }

    @Test
    void aPartitionThatAnotherEngineDropsStaysOut() {
        rig.load(APPEND + BY_MONTH);
        other(engine -> {
            engine.table.newDelete().deleteFile(engine.scan().get(0).file()).commit();
            engine.expireAll();
        });
        insert(13);
        rig.load(APPEND + BY_MONTH);
        assertThat(ids()).hasSize(9).contains(13);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAppendNoticesRowsThatAreDeletedFromAnEarlierLayout(boolean compacted) {
        rig.load(APPEND);
        insert(13);
        rig.load(APPEND + BY_MONTH);
        other(engine -> engine.deleteWhere("id", 5));
        insert(14);
        if (compacted) {
            rig.compact("t");
        }
        assertThat(rig.fail(APPEND + BY_MONTH))
                .hasMessageContainingAll(
                        "earlier layout of default.t hold 11 rows, but the last run left 12",
                        "DELETE FROM default.t WHERE false");
        rig.sql("DELETE FROM default.t WHERE false");
        rig.load(APPEND + BY_MONTH);
        assertThat(ids()).isEqualTo(upTo(14, 5));
    }

    /** Spark writes what it keeps of a file under the current partitions, so the earlier layout may be left with no file. */
    @ParameterizedTest
    @CsvSource({"'', false", "'', true", "', retain: {p: 45d}', false"})
    void anEarlierLayoutThatIsRewrittenWholeIsNoDroppedPartition(String retain, boolean deletes) {
        rig.load(APPEND);
        insert(13);
        rig.load(APPEND + BY_MONTH);
        other(engine -> {
            FileScanTask old = engine.scan().stream()
                    .filter(task -> task.spec().isUnpartitioned())
                    .findFirst()
                    .orElseThrow();
            OverwriteFiles rewrite = engine.table.newOverwrite().deleteFile(old.file());
            Schema columns = engine.table.schema().select("id", "name");
            for (int month = 0; month < 3; month++) {
                List<List<Object>> rows = new ArrayList<>();
                for (int id = 3 - (3 - month) % 3; id <= 12; id += 3) {
                    if (!deletes || id != 5) {
                        rows.add(List.of(id, "name" + id));
                    }
                }
                PartitionData partition = new PartitionData(engine.table.spec().partitionType());
                partition.set(0, (2024 - 1970) * 12 + 10 + month);
                rewrite.addFile(DataFiles.builder(engine.table.spec())
                        .withInputFile(engine.write(columns, rows))
                        .withPartition(partition)
                        .withRecordCount(rows.size())
                        .build());
            }
            rewrite.commit();
        });
        insert(14);
        if (deletes) {
            assertThat(rig.fail(APPEND + BY_MONTH))
                    .hasMessageContainingAll("earlier layout", "left 12", "DELETE FROM default.t WHERE false");
            rig.sql("DELETE FROM default.t WHERE false");
        }
        rig.load(APPEND + BY_MONTH + retain);
        assertThat(ids()).isEqualTo(deletes ? upTo(14, 5) : retain.isEmpty() ? upTo(14) : upTo(14, 3, 6, 9, 12));
    }

    static Stream<Arguments> layouts() {
        String history = "from: t, mode: scd2";
        String byName = APPEND + ", partition-by: [name]";
        return Stream.of(
                arguments(APPEND + BY_MONTH, APPEND + BY_DAY),
                arguments(APPEND, APPEND + BY_MONTH + ", retain: {p: 45d}"),
                arguments(history, history + BY_MONTH),
                arguments(byName, byName + ", mask: {name: {keep-last: 2}}"));
    }

    @ParameterizedTest
    @MethodSource("layouts")
    void aRunThatChangesTheLayoutNoticesRowsThatWereJustDeleted(String before, String after) {
        rig.load(before);
        other(engine -> engine.deletePositions(engine.scan().subList(0, 1), 0));
        insert(13);
        assertThat(rig.fail(after))
                .hasMessageContainingAll("hold 11 rows, but the last run left 12", "DELETE FROM default.t WHERE false");
        rig.sql("DELETE FROM default.t WHERE false");
        rig.load(after);
        assertThat(ids()).contains(13);
    }

    @Test
    void anotherEnginesLayoutHidesNoLossAndMakesNoneOfAStatement() {
        rig.load(APPEND);
        other(engine -> engine.table.updateSpec().addField("name").commit());
        rig.sql("DELETE FROM t WHERE id = 1");
        rig.load(APPEND);
        other(engine -> {
            engine.table.updateSpec().addField("born").commit();
            engine.deleteWhere("id", 2);
        });
        assertThat(rig.fail(APPEND)).hasMessageContaining("hold 10 rows, but the last run left 11");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rowsThatACompactionHasMovedAreStillCounted(boolean deletes) {
        rig.load(APPEND);
        insert(13);
        rig.load(APPEND + BY_MONTH);
        rig.compact("t");
        insert(14);
        if (deletes) {
            other(engine -> engine.deletePositions(engine.scan().subList(0, 1), 0));
            assertThat(rig.fail(APPEND + BY_MONTH)).hasMessageContaining("rows, but the last run left");
        } else {
            rig.load(APPEND + BY_MONTH);
            assertThat(ids()).isEqualTo(upTo(14));
        }
    }

    @Test
    void theWayPastAHiddenRollbackNamesTheOtherLossesThatItAccepts() {
        rig.load(APPEND + BY_MONTH);
        long first = OtherEngine.look(
                rig, "t", engine -> engine.table.currentSnapshot().snapshotId());
        db.execute("INSERT INTO t (id, born) VALUES (13, '2025-06-01')");
        rig.load(APPEND + BY_MONTH);
        other(engine -> {
            engine.table.manageSnapshots().rollbackTo(first).commit();
            engine.deletePositions(engine.scan().subList(0, 1), 0);
            engine.expireAll();
        });
        assertThat(rig.fail(APPEND + BY_MONTH))
                .hasMessageContainingAll("rolled the table back", "holds 3 rows, but the last run left 4");
    }

    @Test
    void rowsThatMoveIntoAPartitionHideNoLossThere() {
        rig.load(APPEND);
        insert(13);
        insert(14);
        rig.load(APPEND + BY_MONTH);
        other(engine -> engine.deletePositions(
                engine.scan().stream()
                        .filter(task -> task.spec().isPartitioned())
                        .toList(),
                0));
        rig.compact("t");
        assertThat(rig.fail(APPEND + BY_MONTH)).hasMessageContaining("hold 1 rows, but the last run left 2");
        rig.loadFull(APPEND + BY_MONTH);
        rig.load(APPEND + BY_MONTH);
        assertThat(ids()).isEqualTo(upTo(14));
    }
}
