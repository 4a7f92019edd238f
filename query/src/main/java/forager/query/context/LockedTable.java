package forager.query.context;

import forager.catalog.CatalogRules;
import forager.catalog.TableChange;
import forager.catalog.state.FileLedgers;
import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.commit.TableFormat;
import forager.core.commit.TableLock;
import forager.core.commit.TableMetadata;
import forager.core.commit.Versioning;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.warehouse.Warehouse;
import forager.warehouse.check.ManifestNotes;
import forager.warehouse.hive.FolderLock;
import forager.warehouse.hive.publish.TableUpdate;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A table that this statement alone may change. Each change is whole or not at all. */
public record LockedTable(Warehouse home, TableName name, TableFormat format, TableLock lock, Versioning versioning)
        implements AutoCloseable {
    private static final String PROGRESS = TableMetadata.PROGRESS;

    /** Whether its own metadata says which files count, so that no statement may treat it as a folder of rows. */
    public boolean keepsSnapshots() {
        return !(lock instanceof FolderLock);
    }

    /** Refuses a statement that {@linkplain #keepsSnapshots such a table} cannot take. */
    public ForagerException refusal(String what) {
        return ForagerException.invalid("Forager does not support " + what + " for " + name + ", which is STORED BY "
                + format.name().toUpperCase(Locale.ROOT) + ".");
    }

    public FolderLock folderLock() {
        if (lock instanceof FolderLock folders) {
            return folders;
        }
        throw refusal("this statement");
    }

    /** With what {@code undo} shows of the statement. A folder's lock adds that by itself. */
    public CommitMetadata signed(CommitMetadata notes) {
        return keepsSnapshots() ? notes.and(CommitMetadata.of(versioning)) : notes;
    }

    public boolean exists() {
        return lock.table().isPresent();
    }

    public Table table() {
        return lock.table().orElseThrow(() -> CatalogRules.missingTable(name));
    }

    /** An unpartitioned table has one, with no values. */
    public List<Partition> partitions() {
        return lock.table().map(home.catalog()::partitionsOrWhole).orElse(List.of());
    }

    /** Whether a pipeline has loaded the table. */
    public boolean isLoaded() {
        return home.state().hasNotes(name);
    }

    /** Whether a pipeline has noted which of its source's columns the table holds. */
    public boolean followsSource() {
        return !lock.metadata().topic(TableMetadata.SOURCE_TYPES).isEmpty() || hasCursor();
    }

    /** Whether a pipeline's next run builds on the stored rows. */
    public boolean hasCursor() {
        return !lock.metadata().topic(PROGRESS).isEmpty();
    }

    /** Makes pipelines load the table anew, and programs send their messages again. */
    public CommitMetadata forgetProgress() {
        Map<String, String> progress = lock.metadata().topic(PROGRESS);
        return CommitMetadata.removing(PROGRESS, progress.keySet())
                .and(FileLedgers.forget(lock.metadata(), progress))
                .and(lock.metadata().forgetMessages());
    }

    /** Tells pipelines that these partitions lose their rows on purpose. With no partitions, the table starts anew. */
    public CommitMetadata emptied(List<Partition> partitions) {
        return table().isPartitioned() ? ManifestNotes.waive(lock.metadata(), table(), partitions) : forgetProgress();
    }

    /** Changes the definition alone. The table's own folder may be missing or read-only. */
    public void redefine(TableChange change) {
        publish(change, List.of(), CommitMetadata.NONE);
    }

    public void publish(TableChange change, List<TableUpdate.Folder> folders, CommitMetadata notes) {
        folderLock().publish(new TableUpdate(change, folders, notes));
    }

    @Override
    public void close() {
        lock.close();
    }
}
