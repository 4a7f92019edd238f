package forager.query.insert;

import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.OutputOptions;
import forager.core.commit.TableSnapshot;
import forager.core.commit.WriteRequest;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.formats.FileFormat;
import forager.formats.LiveRows;
import forager.query.context.Execution;
import forager.query.context.LockedTable;
import forager.warehouse.Upkeep;
import forager.warehouse.check.ManifestNotes;
import forager.warehouse.write.BatchWriter;
import forager.warehouse.write.Rewrite;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A commit that adds no row to a table that keeps snapshots. It removes rows, or only gives the table a definition. */
public final class SnapshotWrite implements AutoCloseable {
    private final LockedTable target;
    private final BatchWriter writer;

    /** @param table the definition that the table has afterwards */
    public SnapshotWrite(Execution run, LockedTable target, Table table) {
        this.target = target;
        WriteRequest request =
                new WriteRequest(table, WriteMode.APPEND, List.copyOf(table.partitionRules()), OutputOptions.DEFAULT);
        writer = TableWrite.writer(run, target, request, table.allColumns(), new Upkeep(Upkeep.Compacts.NEVER, null));
    }

    public static void define(Execution run, LockedTable target, Table table) {
        try (SnapshotWrite write = new SnapshotWrite(run, target, table)) {
            write.writer.commit(target.signed(CommitMetadata.NONE));
        }
    }

    /** The table that the commit builds on. */
    public TableSnapshot base() {
        return writer.base().snapshot().orElseThrow();
    }

    /** Commits the removal of all rows of these partitions, and returns their number. */
    public long empty(List<Partition> partitions, CommitMetadata notes) {
        FileFormat format = writer.spec().newFormat();
        Map<DataFile, BitSet> rows = new LinkedHashMap<>();
        for (DataFile file : writer.base().filesOf(partitions)) {
            BitSet all = new BitSet();
            all.set(
                    0,
                    Math.toIntExact(
                            ForagerException.trying("read " + file.location(), () -> LiveRows.count(format, file))));
            rows.put(file, all);
        }
        return delete(rows, notes);
    }

    /** The same for the rows at these positions. Pipelines are told that they go on purpose. */
    long delete(Map<DataFile, BitSet> rows, CommitMetadata notes) {
        CommitMetadata waiver = ManifestNotes.waive(
                target.lock().metadata(),
                writer.spec().table(),
                rows.keySet().stream().map(DataFile::partition).toList());
        return writer.finish()
                .deleting(rows)
                .write(Rewrite.NONE)
                .check(0)
                .commit(target.signed(waiver.and(notes)))
                .deleted();
    }

    @Override
    public void close() {
        writer.close();
    }
}
