package forager.warehouse.hive;

import static java.util.Objects.requireNonNull;

import forager.catalog.state.Journal;
import forager.catalog.state.StateStore;
import forager.catalog.state.VersionLog;
import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.commit.TableCommit;
import forager.core.commit.TableLock;
import forager.core.commit.TableMetadata;
import forager.core.commit.TableVersion;
import forager.core.commit.Versioning;
import forager.core.commit.WriteRequest;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.warehouse.hive.guard.DeletionGuard;
import forager.warehouse.hive.publish.CommitBase;
import forager.warehouse.hive.publish.Committer;
import forager.warehouse.hive.publish.TableUpdate;
import forager.warehouse.hive.version.Reversal;
import forager.warehouse.hive.version.VersionPlan;
import forager.warehouse.hive.version.VersionPlanner;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The right to change one table or directory. Beside commits of rows, it publishes any renames and catalog changes. */
public final class FolderLock implements TableLock {
    private final FolderFormat format;
    private final TableName name;
    private final StateStore.Lock lock;

    private final Committer committer;
    private @Nullable Location workFolder;
    private boolean workFolderUsed;
    private boolean baseKnown;
    private Optional<Table> base = Optional.empty();

    /** As they were last read, unless there has been a commit since. */
    private volatile @Nullable List<Partition> partitions;

    private FolderLock(FolderFormat format, TableName name, Committer committer) {
        this.format = format;
        this.name = name;
        this.committer = committer;
        lock = committer.lock();
    }

    /** Undoes a publish of the table that was cut short. */
    static FolderLock of(FolderFormat format, TableName name, Committer committer) {
        FolderLock held = new FolderLock(format, name, committer);
        boolean ready = false;
        try {
            Optional<Journal> pending = format.state().journal(name);
            if (pending.isPresent()) {
                format.publisher().beginReading(name, committer.cancellation()).close();
                held.discard(pending.get().workFolder().parent());
            }
            ready = true;
            return held;
        } catch (IOException e) {
            throw ForagerException.io("undo the interrupted publish of " + name, e);
        } finally {
            if (!ready) {
                held.lock.close();
            }
        }
    }

    @Override
    public Optional<Table> table() {
        if (!baseKnown) {
            base = format.table(name);
            baseKnown = true;
        }
        return base;
    }

    /** What the catalog holds now. Only a metastore is asked again, since nothing else can change past this lock. */
    public CommitBase current() {
        if (format.warehouse.settings().metastore() != null) {
            partitions = null;
        }
        return asLastRead();
    }

    /** Spares a reading of a metastore where nothing is deleted on the strength of the answer. */
    CommitBase asLastRead() {
        List<Partition> known = partitions;
        CommitBase found = known != null
                ? new CommitBase(table().orElse(null), known)
                : CommitBase.of(table(), format.state().catalog());
        partitions = found.partitions();
        return found;
    }

    @Override
    public TableMetadata metadata() {
        return format.metadata(name);
    }

    @Override
    public TableCommit begin(WriteRequest request) {
        format.check(request);
        return new FolderCommit(format, this, request);
    }

    @Override
    public void commit(CommitMetadata metadata) {
        if (metadata.versioning().erases() && workFolder == null) {
            // A killed run may have left old files there.
            table().ifPresent(table -> discard(WorkFolders.of(name, table.location())));
        }
        format.publisher()
                .publishNotes(
                        name, metadata, table(), planner(metadata, List.of()).plan(metadata), committer);
    }

    private VersionPlanner planner(CommitMetadata metadata, List<VersionLog.Entry> reversed) {
        Versioning versioning =
                CommitMetadata.of(committer.versioning()).and(metadata).versioning();
        return new VersionPlanner(format.storage, format.state(), format.warehouse.path(), name, versioning, reversed);
    }

    @Override
    public void restore(TableVersion version) {
        Optional<Table> before = table();
        Reversal reversal = new Reversal(format.storage, format.state(), name, current(), version);
        try {
            TableUpdate update = reversal.update();
            publish(update, planner(update.notes(), reversal.entries()));
            if (update.change().table() == null && !update.folders().isEmpty()) {
                format.storage.deleteIfEmpty(before.orElseThrow().location());
            }
        } catch (IOException e) {
            throw ForagerException.io("put back an earlier version of " + name, e);
        }
    }

    /** If there is no table of this name, deletes what an earlier one has left to undo or redo. */
    public void forgetVersions() {
        VersionPlan plan = planner(CommitMetadata.NONE, List.of()).forgetAll();
        if (table().isEmpty() && plan.edit() != null) {
            format.publisher().publishNotes(name, CommitMetadata.NONE, Optional.empty(), plan, committer);
        }
    }

    /** The guard that {@link #publish} passes, for those who want to ask it beforehand. */
    public DeletionGuard guard() {
        return committer.scope().guard(format.claims(), name);
    }

    /** An empty folder for the files of the next {@link #publish}. It goes when the lock is closed. */
    public Location newWorkFolder(Location tableLocation) throws IOException {
        format.storage.requireRenames(tableLocation);
        return newWorkFolder(tableLocation, /* forNewFiles= */ true);
    }

    private Location newWorkFolder(Location tableLocation, boolean forNewFiles) throws IOException {
        Location parent = format.workFolder(name, tableLocation);
        if (workFolder != null) {
            discard(workFolder.parent());
        }
        if (format.storage.exists(parent)) {
            discard(parent);
        }
        workFolder = WorkFolders.create(format.storage, parent, tableLocation, forNewFiles);
        workFolderUsed = false;
        return workFolder;
    }

    /** Makes the update whole or not at all. Its new files come from the latest {@link #newWorkFolder}. */
    public void publish(TableUpdate update) {
        update.folders().forEach(folder -> format.storage.requireRenames(folder.location()));
        try {
            if (format.publisher().changesOnlyNotes(update, table())) {
                commit(update.notes());
            } else {
                publish(update, planner(update.notes(), List.of()));
            }
        } catch (IOException e) {
            throw ForagerException.io("publish " + name, e);
        }
    }

    private void publish(TableUpdate update, VersionPlanner versions) throws IOException {
        Optional<Table> expected = table();
        Location folder = workFolderFor(update);
        workFolderUsed = true;
        CommitBase before = current();
        try {
            format.publisher().publish(update, before, folder, versions, committer);
        } finally {
            partitions = null;
        }
        // A metastore may store a new definition in its own way.
        baseKnown = expected.equals(Optional.ofNullable(update.change().table()));
    }

    private Location workFolderFor(TableUpdate update) throws IOException {
        if (workFolder != null && !workFolderUsed) {
            return workFolder;
        }
        // For a change of the definition alone, the table's own folder may be missing or read-only.
        Location beside = update.folders().isEmpty()
                ? format.warehouse.path().resolve(name.table())
                : table().orElseGet(() -> requireNonNull(update.change().table()))
                        .location();
        return newWorkFolder(beside, /* forNewFiles= */ false);
    }

    /** Gives the table the name that another lock holds. No file moves. */
    public void renameTo(FolderLock target) {
        lock.ensureHeld();
        target.lock.ensureHeld();
        target.forgetVersions();
        format.publisher().rename(name, target.name, committer);
        baseKnown = false;
        target.baseKnown = false;
        partitions = null;
        target.partitions = null;
    }

    /** Deletes a work folder, unless a journal still needs the files in it. What stays is cleared by a later run. */
    void discard(Location folder) {
        try {
            lock.ensureHeld();
            if (format.state().journal(name).isEmpty()) {
                format.storage.delete(folder);
            }
        } catch (IOException | ForagerException e) {
            // A failure to tidy up must not fail a publish that is committed, or hide why another one failed.
        }
    }

    /** Deletes what {@link #newWorkFolder} gave, unless a later one has taken its place. */
    void release(Location folder) {
        if (folder.equals(workFolder)) {
            discard(folder.parent());
            workFolder = null;
        }
    }

    @Override
    public void close() {
        try (lock) {
            Optional.ofNullable(workFolder).ifPresent(this::release);
        }
    }
}
