package forager.warehouse.hive.publish;

import forager.catalog.TableChange;
import forager.catalog.state.Journal;
import forager.catalog.state.StateStore;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.storage.Storage;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.warehouse.PublishStep;
import forager.warehouse.hive.DirectoryFormat;
import forager.warehouse.hive.guard.Claims;
import forager.warehouse.hive.version.KeptFolders;
import forager.warehouse.hive.version.VersionPlan;
import forager.warehouse.hive.version.VersionPlanner;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes updates: pass the deletion guard, save a journal, rename, then commit catalog and notes in one transaction
 * that also removes the journal. Whoever finds a journal undoes its publish, so a failure and a crash take the same way
 * back.
 */
public final class Publisher {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

    private final StateStore state;
    private final Claims claims;
    private final Storage storage;
    private final Consumer<PublishStep> observer;

    public Publisher(StateStore state, Claims claims, Consumer<PublishStep> observer) {
        this.claims = claims;
        storage = claims.storage();
        this.state = state;
        this.observer = observer;
    }

    /** Whether an update leaves files and catalog as they are, so that {@link #publishNotes} will do. */
    public boolean changesOnlyNotes(TableUpdate update, Optional<Table> current) throws IOException {
        TableChange change = update.change();
        boolean same = DirectoryFormat.isKey(change.name())
                || (current.isPresent()
                        && current.get().equals(change.table())
                        && change.written().isEmpty()
                        && change.dropped().isEmpty());
        for (TableUpdate.Folder folder : update.folders()) {
            same = same
                    && folder.removed().isEmpty()
                    && folder.added().isEmpty()
                    && !folder.dropped()
                    && storage.exists(folder.location());
        }
        return same;
    }

    /** Readers see no difference, so this does not wait for them, and a metastore keeps its statistics. */
    public void publishNotes(
            TableName table,
            CommitMetadata notes,
            Optional<Table> expected,
            VersionPlan versions,
            Committer committer) {
        observer.accept(PublishStep.FILES_READY);
        committer.cancellation().check();
        CommitBase.checkCurrent(expected.orElse(null), table, state.catalog());
        committer.lock().ensureHeld();
        state.saveNotes(table, notes, versions.edit());
        committed(versions, committer);
    }

    private void committed(VersionPlan versions, Committer committer) {
        observer.accept(PublishStep.COMMITTED);
        new KeptFolders(storage, state).delete(versions.discarded(), committer.notices());
    }

    /**
     * @param base has the definition that the update was made from, and the partitions as they are now
     * @param workFolder exists, and is on the table's file system
     */
    public void publish(
            TableUpdate update, CommitBase base, Location workFolder, VersionPlanner planner, Committer committer)
            throws IOException {
        TableName table = update.change().name();
        Cancellation cancellation = committer.cancellation();
        CommitBase.checkCurrent(base.table(), table, state.catalog());
        base.checkPartitions(update);
        committer.scope().guard(claims, table).check(update, base);
        VersionPlan versions = planner.plan(update, base, workFolder);
        Journal journal = new JournalBuilder(storage, update, workFolder, versions).build(base);
        Permissions permissions = new Permissions(storage, update, journal);
        permissions.giveToFiles();
        storage.sync(workFolder);
        storage.sync(workFolder.parent());
        observer.accept(PublishStep.FILES_READY);
        try (StateStore.Lock gate =
                new TableReadWriteLock(state, table, cancellation).closeAndDrain(committer.notices())) {
            cancellation.check();
            committer.lock().ensureHeld();
            state.begin(journal);
            try {
                observer.accept(PublishStep.JOURNAL_SAVED);
                permissions.createFolders();
                move(journal, gate, cancellation);
                prune(update, base);
                syncFolders(journal);
                for (Journal.Move kept : versions.moves()) {
                    storage.sync(kept.to());
                }
                observer.accept(PublishStep.ALL_MOVED);
                // Once more, since waiting for readers and moving files may have taken long.
                CommitBase.checkCurrent(base.table(), table, state.catalog());
                gate.ensureHeld();
                state.commit(journal, update.change(), update.notes(), versions.edit());
            } catch (IOException | RuntimeException failure) {
                if (!undoAfter(failure, journal, gate)) {
                    throw failure;
                }
            }
        }
        claims.committed(update.change());
        LOG.debug("Committed {} with {} renames", table, journal.moves().size());
        committed(versions, committer);
    }

    /** Holds off publishes until the lock is closed. A publish that was cut short is undone first. */
    public StateStore.Lock beginReading(TableName table, Cancellation cancellation) throws IOException {
        TableReadWriteLock gate = new TableReadWriteLock(state, table, cancellation);
        try (StateStore.Lock unused = gate.close()) {
            undoPending(table);
            return gate.takeSeat();
        }
    }

    /** Waits for the table's readers, who would find no partitions under the old name. */
    public void rename(TableName from, TableName to, Committer committer) {
        try (StateStore.Lock unused =
                new TableReadWriteLock(state, from, committer.cancellation()).closeAndDrain(committer.notices())) {
            state.catalog().rename(from, to);
            claims.expire();
        }
    }

    /** Call it with the gate held. A publish saves its journal only once the readers have left, so undoing it disturbs none. */
    private void undoPending(TableName table) throws IOException {
        Optional<Journal> pending = state.journal(table);
        if (pending.isPresent() && state.isReadOnly()) {
            throw ForagerException.invalid(
                    "A publish of " + table + " was cut short, so the table may be half changed,"
                            + " and this user may not write the warehouse. Any run or query by a user who may will put it in order.");
        }
        if (pending.isPresent()) {
            undo(pending.get());
        }
    }

    /** Removes a dropped partition's folder, and the levels above it, as far as they are empty. */
    private void prune(TableUpdate update, CommitBase base) throws IOException {
        Table table = update.change().table() != null ? update.change().table() : base.table();
        for (TableUpdate.Folder folder : update.folders()) {
            Location level = folder.location();
            while (folder.dropped()
                    && table != null
                    && table.location().contains(level.parent())
                    && storage.deleteIfEmpty(level)) {
                level = level.parent();
            }
        }
    }

    private void move(Journal journal, StateStore.Lock gate, Cancellation cancellation) throws IOException {
        for (Journal.Move move : journal.moves()) {
            cancellation.check();
            gate.ensureHeld();
            storage.rename(move.from(), move.to());
            observer.accept(PublishStep.FILE_MOVED);
        }
    }

    /** Undoes a publish that failed, unless the commit got through and only its answer was lost. Says if it did. */
    private boolean undoAfter(Exception failure, Journal journal, StateStore.Lock gate) {
        try {
            // Without the gate, someone else may be undoing it or may have done so.
            gate.ensureHeld();
            if (state.journal(journal.table()).isEmpty()) {
                return true;
            }
            undo(journal);
            return false;
        } catch (IOException | RuntimeException e) {
            failure.addSuppressed(e);
            throw new ForagerException(
                    ForagerException.Kind.FAILED,
                    "The publish of " + journal.table() + " was cut short: " + failure.getMessage()
                            + "\nNo file was deleted. The next run or query puts the table in order.",
                    failure);
        }
    }

    /** Safe to repeat from any point. */
    private void undo(Journal journal) throws IOException {
        new Rollback(storage, journal).run();
        syncFolders(journal);
        state.abandon(journal);
    }

    private void syncFolders(Journal journal) throws IOException {
        Stream<Location> moved = journal.moves().stream().flatMap(move -> Stream.of(move.from(), move.to()));
        for (Location folder : Stream.concat(moved, journal.newFolders().stream())
                .map(Location::parent)
                .distinct()
                .toList()) {
            if (storage.exists(folder)) {
                storage.sync(folder);
            }
        }
    }
}
