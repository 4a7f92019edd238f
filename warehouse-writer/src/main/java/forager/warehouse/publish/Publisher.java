package forager.warehouse.publish;

import forager.catalog.TableChange;
import forager.catalog.state.Journal;
import forager.catalog.state.StateStore;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.formats.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Publishes edits: save a journal, rename, then commit catalog and notes in one transaction that also removes the
 * journal. Whoever finds a journal undoes its publish, so a failure and a crash take the same way back.
 */
public final class Publisher {
    private final StateStore state;
    private final Consumer<PublishStep> observer;

    public Publisher(StateStore state, Consumer<PublishStep> observer) {
        this.state = state;
        this.observer = observer;
    }

    /** For the holder of the table's lock. {@code workFolder} exists, and is on the table's file system. */
    public void publish(Edit edit, Location workFolder, StateStore.Lock tableLock, Cancellation cancellation)
            throws IOException {
        TableName table = edit.change().name();
        Journal journal = journalOf(edit, workFolder);
        Storage storage = Storage.of(workFolder);
        storage.sync(workFolder);
        storage.sync(workFolder.parent());
        observer.accept(PublishStep.FILES_READY);
        try (StateStore.Lock gate = new Gate(state, table, cancellation).closeAndDrain()) {
            cancellation.check();
            tableLock.ensureHeld();
            state.begin(journal);
            try {
                observer.accept(PublishStep.JOURNAL_SAVED);
                move(journal, gate, cancellation);
                prune(edit);
                syncFolders(journal);
                observer.accept(PublishStep.ALL_MOVED);
                gate.ensureHeld();
                state.commit(journal, edit.change(), edit.notes());
            } catch (IOException | RuntimeException failure) {
                if (!undoAfter(failure, journal, gate)) {
                    throw failure;
                }
            }
        }
        observer.accept(PublishStep.COMMITTED);
    }

    /** Holds off publishes until the lock is closed. A publish that was cut short is undone first. */
    public StateStore.Lock beginReading(TableName table, Cancellation cancellation) throws IOException {
        Gate gate = new Gate(state, table, cancellation);
        try (StateStore.Lock unused = gate.close()) {
            undoPending(table);
            return gate.takeSeat();
        }
    }

    /** Waits for the table's readers, who would find no partitions under the old name. */
    public void rename(TableName from, TableName to, Cancellation cancellation) {
        try (StateStore.Lock unused = new Gate(state, from, cancellation).closeAndDrain()) {
            state.catalog().rename(from, to);
        }
    }

    /** Undoes the table's publish if one was cut short. */
    public void recover(TableName table, Cancellation cancellation) throws IOException {
        if (state.journal(table).isPresent()) {
            beginReading(table, cancellation).close();
        }
    }

    /** A journal is only ever saved behind a drained gate, so whoever finds one there knows that nobody reads. */
    private void undoPending(TableName table) throws IOException {
        Optional<Journal> pending = state.journal(table);
        if (pending.isPresent()) {
            undo(pending.get());
        }
    }

    private Journal journalOf(Edit edit, Location workFolder) throws IOException {
        List<Journal.Move> moves = new ArrayList<>();
        Set<Location> taken = new HashSet<>();
        Set<Location> newFolders = new LinkedHashSet<>();
        for (Edit.Folder folder : edit.folders()) {
            if (!folder.location().fileSystem().equals(workFolder.fileSystem())) {
                throw ForagerException.invalid(folder.location() + " is on another file system than the rest of "
                        + edit.change().name() + ", so it cannot be published to by renaming.");
            }
            Table table = edit.change().table();
            Location top = table != null && table.location().contains(folder.location())
                    ? table.location()
                    : folder.location();
            for (Location removed : withChecksums(folder)) {
                refuseLinks(top, removed);
                if (taken.add(removed)) {
                    moves.add(new Journal.Move(removed, workFolder.resolve("old-" + moves.size())));
                }
            }
            moves.addAll(folder.added());
            if (!folder.dropped()) {
                addMissing(folder.location(), newFolders);
            }
        }
        return new Journal(
                edit.change().name(),
                workFolder.name(),
                workFolder,
                moves,
                List.copyOf(newFolders),
                inverse(edit.change()));
    }

    /** A file behind a link to a folder lies elsewhere, and may be anyone's. */
    private static void refuseLinks(Location top, Location removed) {
        for (Location at = removed.parent(); at.isLocal() && top.contains(at) && !at.equals(top); at = at.parent()) {
            if (Files.isSymbolicLink(at.toPath())) {
                throw ForagerException.invalid(at + " is a symbolic link, and Forager removes no file through one."
                        + " Remove the link, or put the folder itself in its place.");
            }
        }
    }

    /** Hadoop's local file system keeps a checksum file beside each file, and a stale one makes Hive refuse the new file. */
    private static Set<Location> withChecksums(Edit.Folder folder) throws IOException {
        Set<String> stale = Stream.concat(
                        folder.removed().stream(), folder.added().stream().map(Journal.Move::to))
                .map(file -> "." + file.name() + ".crc")
                .collect(Collectors.toSet());
        Set<Location> removed = new LinkedHashSet<>(folder.removed());
        if (folder.location().isLocal() && !stale.isEmpty()) {
            Storage.of(folder.location()).list(folder.location()).stream()
                    .map(Storage.Entry::location)
                    .filter(file -> stale.contains(file.name()))
                    .forEach(removed::add);
        }
        return removed;
    }

    /** Removes a dropped partition's folder, and the levels above it, as far as they are empty. */
    private static void prune(Edit edit) throws IOException {
        Table table = edit.change().table();
        for (Edit.Folder folder : edit.folders()) {
            Location level = folder.location();
            while (folder.dropped()
                    && table != null
                    && table.location().contains(level.parent())
                    && Storage.of(level).deleteIfEmpty(level)) {
                level = level.parent();
            }
        }
    }

    private static void addMissing(Location folder, Set<Location> missing) throws IOException {
        if (!missing.contains(folder) && Storage.of(folder).entry(folder).isEmpty()) {
            addMissing(folder.parent(), missing);
            missing.add(folder);
        }
    }

    private TableChange inverse(TableChange change) {
        Optional<Table> before =
                change.name().isFolder() ? Optional.empty() : state.catalog().table(change.name());
        if (before.isEmpty()) {
            return TableChange.drop(change.name());
        }
        Set<List<String>> added =
                change.written().stream().map(Partition::values).collect(Collectors.toCollection(LinkedHashSet::new));
        Set<List<String>> dropped = new HashSet<>(change.dropped());
        List<Partition> restored = new ArrayList<>();
        for (Partition partition : state.catalog().partitions(change.name())) {
            if (added.remove(partition.values()) || dropped.contains(partition.values()) || change.table() == null) {
                restored.add(partition);
            }
        }
        return new TableChange(change.name(), before.get(), restored, List.copyOf(added));
    }

    private void move(Journal journal, StateStore.Lock gate, Cancellation cancellation) throws IOException {
        Storage storage = Storage.of(journal.workFolder());
        for (Location folder : journal.newFolders()) {
            storage.createFolders(folder);
        }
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
        Location work = journal.workFolder();
        Storage storage = Storage.of(work);
        if (storage.entry(work).isEmpty()) {
            throw ForagerException.invalid("A publish of " + journal.table() + " was cut short, and " + work
                    + ", which holds the table's old files, is missing."
                    + " Put that folder back. If it is lost, make it anew, empty, and reload the table with --full.");
        }
        for (int i = journal.moves().size() - 1; i >= 0; i--) {
            Journal.Move move = journal.moves().get(i);
            if (storage.entry(move.from()).isEmpty() && storage.entry(move.to()).isPresent()) {
                storage.createFolders(move.from().parent());
                storage.rename(move.to(), move.from());
            }
        }
        for (int i = journal.newFolders().size() - 1; i >= 0; i--) {
            storage.deleteIfEmpty(journal.newFolders().get(i));
        }
        syncFolders(journal);
        if (!journal.table().isFolder()) {
            state.catalog().apply(journal.undo());
        }
        state.abandon(journal);
    }

    private static void syncFolders(Journal journal) throws IOException {
        Storage storage = Storage.of(journal.workFolder());
        Stream<Location> moved = journal.moves().stream().flatMap(move -> Stream.of(move.from(), move.to()));
        for (Location folder : Stream.concat(moved, journal.newFolders().stream())
                .map(Location::parent)
                .distinct()
                .toList()) {
            if (storage.entry(folder).isPresent()) {
                storage.sync(folder);
            }
        }
    }
}
