package forager.warehouse.iceberg.commit;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.storage.Storage;
import forager.core.table.Location;
import forager.core.table.TableName;
import forager.warehouse.PublishStep;
import forager.warehouse.iceberg.catalog.LibraryCalls;
import forager.warehouse.iceberg.catalog.MetadataFiles;
import forager.warehouse.iceberg.state.NoteFiles;
import forager.warehouse.iceberg.state.NoteLog;
import forager.warehouse.iceberg.state.SavedNotes;
import forager.warehouse.iceberg.state.StateKeys;
import forager.warehouse.iceberg.state.TableState;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/**
 * Takes one change to the catalog. Files are written under their final names, where nothing refers to them until the catalog
 * swaps the table's metadata. If another engine has committed meanwhile, both commits stand only where they cannot disagree.
 * Otherwise this one fails as transient, and its run begins again from what the other left.
 */
final class IcebergTransaction implements AutoCloseable {
    private static final int ATTEMPTS = 4;
    private static final int LOOKUPS = 4;
    private static final Pattern ID = Pattern.compile("[0-9a-f]{32}");

    final String id = UUID.randomUUID().toString().replace("-", "");
    final String tableUuid;
    private final IcebergLock lock;
    private final TableName name;
    private final Storage storage;
    private final @Nullable TableMetadata base;
    private CommitIntent intent;
    private int noteFiles;
    private boolean journalled;
    private boolean hasDataFolder;

    /** Whether the catalog has taken the commit, or may have. */
    private boolean keepsFiles;

    /** @param base null to create the table in {@code location} */
    IcebergTransaction(
            IcebergLock lock, @Nullable TableMetadata base, Location location, Map<String, String> properties) {
        this.lock = lock;
        this.base = base;
        name = lock.name;
        storage = lock.warehouse.storage();
        tableUuid = base == null ? lock.catalog.newUuid(name) : base.uuid();
        intent = new CommitIntent(
                id,
                tableUuid,
                Location.parse(properties.getOrDefault(TableProperties.WRITE_DATA_LOCATION, "data"), location)
                        .resolve(id),
                Location.parse(properties.getOrDefault(TableProperties.WRITE_METADATA_LOCATION, "metadata"), location),
                NoteFiles.folderOf(lock.warehouse.path(), tableUuid),
                lock.leftovers.journal().writer(),
                base == null ? "" : base.property(StateKeys.COMMIT, ""),
                Instant.now(),
                null,
                base == null ? StateKeys.NO_SNAPSHOT : StateKeys.currentId(base),
                List.of());
    }

    IcebergTransaction(IcebergLock lock, TableMetadata base) {
        this(lock, base, Location.parse(base.location()), base.properties());
    }

    static boolean isDataFolder(Location folder) {
        return ID.matcher(folder.name()).matches();
    }

    Location dataFile(String name) {
        return intent.dataFolder().resolve(name);
    }

    /** Call it before writing a {@link #dataFile}. */
    synchronized Location makeDataFolder() throws IOException {
        if (!hasDataFolder) {
            journal();
            storage.createFolders(intent.dataFolder());
            hasDataFolder = true;
        }
        return intent.dataFolder();
    }

    private synchronized void journal() {
        if (!journalled) {
            lock.leftovers.journal().save(name, intent);
            journalled = true;
        }
    }

    Location newNoteFile() {
        return intent.notesFolder().resolve(id + "-" + noteFiles++ + ".json.gz");
    }

    /** A change, which may be made again on newer metadata. */
    interface Change {
        /** Adds it to a draft that starts from the table as it is, and gives the files that the table then no longer needs. */
        Set<String> applyTo(Draft draft);
    }

    /**
     * @param initial the metadata of a table that does not exist yet
     * @param onlyAdds whether the change does not depend on the table's files, so that another engine may compact them meanwhile
     */
    void commit(Supplier<TableMetadata> initial, boolean onlyAdds, Change change) {
        lock.warehouse.observer().accept(PublishStep.FILES_READY);
        journal();
        TableMetadata current = base;
        for (int attempt = 1; ; attempt++) {
            TableMetadata from = current;
            TableMetadata updated = LibraryCalls.trying("publish " + name, () -> prepare(from, initial, change));
            Optional<TableMetadata> stored =
                    from != null && lock.catalog.isOutdated(name, from) ? Optional.empty() : send(from, updated);
            current = stored.isPresent() ? stored.get() : lookUp(null).orElse(null);
            // A client may have repeated a request that had got through.
            if (current != null && (stored.isPresent() || StateKeys.hasCommit(current, id))) {
                lock.committed(current);
                lock.warehouse.observer().accept(PublishStep.COMMITTED);
                finish(from, current);
                sweepAfterCommit();
                return;
            }
            keepsFiles = false;
            if (from == null || current == null || attempt == ATTEMPTS || !leavesRoom(from, current, onlyAdds)) {
                throw new ForagerException(
                        ForagerException.Kind.TRANSIENT,
                        "Another program changed " + name
                                + " during this write. Its change stands, and nothing was published.",
                        null);
            }
            discardSideFiles();
        }
    }

    private void finish(@Nullable TableMetadata from, TableMetadata now) {
        Optional<String> doubt =
                from == null || intent.unneeded().isEmpty() ? Optional.empty() : LateRefs.between(from, now, lock.io);
        doubt.ifPresent(reason -> lock.notices.accept("The files of the snapshots that have just expired from " + name
                + " were kept, since " + reason + "."));
        lock.leftovers.finish(doubt.isEmpty() ? intent : intent.sending(intent.base(), List.of()));
    }

    private void sweepAfterCommit() {
        try {
            lock.leftovers.sweep(lock::isOpen);
        } catch (ForagerException e) {
            // The journal cannot be read now, which must not fail a commit that has taken effect.
        }
    }

    private TableMetadata prepare(@Nullable TableMetadata from, Supplier<TableMetadata> initial, Change change)
            throws IOException {
        Draft draft = new Draft(from != null ? from : initial.get(), lock.io, id);
        Set<String> unneeded = new HashSet<>(change.applyTo(draft));
        keepOwn(unneeded, from != null ? from : draft.current());
        draft.change(builder -> builder.setProperties(Map.of(StateKeys.COMMIT, id)));
        if (from != null) {
            Set<String> notes = new HashSet<>(SavedNotes.filesIn(from));
            notes.removeAll(SavedNotes.filesIn(draft.current()));
            unneeded.addAll(notes);
        }
        syncFolders(from == null);
        intent = intent.sending(from == null ? StateKeys.NO_SNAPSHOT : StateKeys.currentId(from), unneeded);
        lock.leftovers.journal().save(name, intent);
        lock.warehouse.observer().accept(PublishStep.JOURNAL_SAVED);
        lock.ensureHeld();
        lock.warehouse.observer().accept(PublishStep.ALL_MOVED);
        return draft.current();
    }

    /**
     * A file that was added from elsewhere, as Spark's {@code add_files} does, may still be another table's. One under an earlier
     * {@code write.data.path} counts as this table's only while the commit that wrote it is known.
     */
    private void keepOwn(Set<String> files, TableMetadata table) {
        if (!files.isEmpty()) {
            List<Location> folders = Lists.map(
                    List.of(
                            Location.parse(table.location()),
                            intent.dataFolder().parent(),
                            intent.metadataFolder(),
                            intent.notesFolder()),
                    this::plain);
            files.removeIf(path -> {
                Location file = plain(Location.parse(path));
                return folders.stream().noneMatch(folder -> folder.contains(file))
                        && !StateKeys.hasCommit(table, file.parent().name());
            });
        }
    }

    /** Engines spell one bucket as s3 or s3a. */
    private Location plain(Location location) {
        return storage.isObjectStore(location)
                ? new Location("s3://" + location.authority(), location.path())
                : location;
    }

    /** After a power cut, the catalog must not name a file whose folder has forgotten it. */
    private void syncFolders(boolean isNew) throws IOException {
        Location metadata = intent.metadataFolder();
        storage.createFolders(metadata);
        List<Location> folders = new ArrayList<>(List.of(metadata, metadata.parent()));
        if (hasDataFolder) {
            folders.addAll(List.of(intent.dataFolder(), intent.dataFolder().parent()));
        }
        if (isNew) {
            folders.add(metadata.parent().parent());
        }
        for (Location folder : folders) {
            storage.sync(folder);
        }
    }

    private Optional<TableMetadata> send(@Nullable TableMetadata from, TableMetadata updated) {
        keepsFiles = true;
        try {
            return lock.catalog.commit(name, from, updated, lock.io, id);
        } catch (RuntimeException e) {
            ForagerException failure = LibraryCalls.explained("publish " + name, e);
            if (failure.kind() == ForagerException.Kind.INVALID || failure.kind() == ForagerException.Kind.BUSY) {
                keepsFiles = false;
                throw failure;
            }
            for (int lookup = 1; ; lookup++) {
                Optional<TableMetadata> found = lookUp(failure).filter(metadata -> StateKeys.hasCommit(metadata, id));
                if (found.isPresent()) {
                    return found;
                }
                if (!lock.catalog.isShared() || lookup == LOOKUPS) {
                    throw unknown(failure);
                }
                lock.cancellation.sleep(Duration.ofMillis(100L << lookup));
            }
        }
    }

    /** @param failure why the outcome is in doubt, if it is */
    private Optional<TableMetadata> lookUp(@Nullable ForagerException failure) {
        try {
            return lock.reload();
        } catch (ForagerException e) {
            throw failure == null ? e : unknown(failure);
        }
    }

    private ForagerException unknown(ForagerException failure) {
        return new ForagerException(
                ForagerException.Kind.FAILED,
                failure.getMessage() + "\nThe catalog has not confirmed the commit, so " + name
                        + " is either as it was or wholly changed. No file was deleted. The next run finds out which, and goes on from there.",
                failure);
    }

    /** Whether what others have done since leaves this change as right as it was. */
    private static boolean leavesRoom(TableMetadata from, TableMetadata now, boolean onlyAdds) {
        long snapshot = StateKeys.currentId(from);
        long reached = StateKeys.currentId(now);
        for (Snapshot newer : StateKeys.ancestry(now, reached)) {
            if (reached != snapshot
                    && onlyAdds
                    && DataOperations.REPLACE.equals(newer.operation())
                    && newer.snapshotId() == reached) {
                reached = Objects.requireNonNullElse(newer.parentId(), reached);
            }
        }
        return reached == snapshot
                && from.uuid().equals(now.uuid())
                && from.formatVersion() == now.formatVersion()
                && MetadataFiles.folderOf(from).equals(MetadataFiles.folderOf(now))
                && TableState.of(from, NoteLog.EMPTY).isDefinedLike(TableState.of(now, NoteLog.EMPTY))
                && Objects.equals(
                        from.properties().get(StateKeys.COMMIT),
                        now.properties().get(StateKeys.COMMIT));
    }

    private void discardSideFiles() {
        ForagerException.trying("clear up in " + name, () -> lock.leftovers.deleteSideFiles(intent));
    }

    @Override
    public synchronized void close() {
        if (journalled && !keepsFiles) {
            journalled = false;
            lock.leftovers.discard(intent);
        }
        lock.ended(this);
    }
}
