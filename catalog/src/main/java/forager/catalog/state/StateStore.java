package forager.catalog.state;

import forager.catalog.Catalog;
import forager.catalog.TableChange;
import forager.core.commit.CommitMetadata;
import forager.core.commit.TableMetadata;
import forager.core.table.Location;
import forager.core.table.TableName;
import java.time.LocalDate;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What Forager remembers between runs. Safe for many threads. Failures are {@code ForagerException}s. */
public interface StateStore extends AutoCloseable {
    /** Made with the store and never changed, so that a warehouse can tell its own store from another. */
    String id();

    /**
     * Call this just before writing {@link #id} into a warehouse that bears no id yet. It fails if the store belongs to
     * another warehouse, or describes data that this one cannot have. A warehouse that bears the id needs no such
     * check, and so may be mounted at any path. A store opened only for reading checks, but records nothing.
     */
    void adoptWarehouse();

    /** The files on this machine that hold the store and its locks. None for a database server. */
    List<Location> files();

    /** The catalog: the metastore that the store was opened with, or else the store's own tables. */
    Catalog catalog();

    /**
     * The same store, for what is kept under a name that no catalog holds: commits change no catalog, and notes need no
     * table. It is closed with this one.
     */
    StateStore withoutCatalog();

    /** Takes a lock if no process and no other caller in this one has it. A dead process's locks free themselves. */
    Optional<Lock> tryLock(String name);

    /** Who has a lock, for a message: a process, or a connection to MySQL. Empty if it is free, or that is unknown. */
    Optional<String> holder(String name);

    /** Whether this user may only read the store's files. Its locks then keep writers out, but not others like it. */
    boolean isReadOnly();

    /** The publish of this table that was begun and neither committed nor abandoned. */
    Optional<Journal> journal(TableName table);

    /** The tables that have such a publish. */
    List<TableName> journals();

    /** Saves a journal durably. Fails if the table has one already. */
    void begin(Journal journal);

    /**
     * The commit point of a publish. One transaction applies the change, updates notes and versions and removes the journal; a
     * metastore is changed just before it. Fails if the journal is no longer there. After any other failure, only
     * {@link #journal} can tell whether it took effect.
     */
    void commit(Journal journal, TableChange change, CommitMetadata notes, @Nullable VersionEdit versions);

    /** Commits a publish that changes nothing but notes, and so needs no journal. */
    void saveNotes(TableName table, CommitMetadata notes, @Nullable VersionEdit versions);

    VersionStore versions();

    /**
     * Removes a journal once its files are back. If its publish got as far as changing a metastore, that is taken back
     * first, without touching what others have changed there since.
     */
    void abandon(Journal journal);

    /** What publishes noted about a table under one topic, by key. Dropping the table drops its notes. */
    default Map<String, String> notes(TableName table, String topic) {
        return Collections.unmodifiableMap(new TreeMap<>(unsortedNotes(table, topic)));
    }

    /** The same in any order. */
    Map<String, String> unsortedNotes(TableName table, String topic);

    /** Those of the keys that have a note. The cost follows the keys, and not the size of the topic. It does not ask a metastore whether the table still exists. */
    Map<String, String> notes(TableName table, String topic, Collection<String> keys);

    /** Both ways to read one table's notes. */
    default TableMetadata metadata(TableName table) {
        return new TableMetadata() {
            @Override
            public Map<String, String> topic(String topic) {
                return notes(table, topic);
            }

            @Override
            public Map<String, String> unsorted(String topic) {
                return unsortedNotes(table, topic);
            }

            @Override
            public Map<String, String> find(String topic, Collection<String> keys) {
                return notes(table, topic, keys);
            }

            @Override
            public Set<String> restorable(String topic, String key) {
                return versions().restorable(table, topic, key);
            }
        };
    }

    /** Whether the table has any note, as each one has that a pipeline loads. */
    boolean hasNotes(TableName table);

    /** Adds a run to the history, or updates the one with the same id. Each table's oldest runs make way. */
    default void record(TableRun run) {
        record(List.of(run));
    }

    /** The same for several, in one transaction. */
    void record(List<TableRun> runs);

    /** The latest runs, newest first. A null filter matches all. */
    List<TableRun> history(@Nullable String pipeline, @Nullable String table, int limit);

    /** The lines of one run, newest first. */
    List<TableRun> linesOf(String runId);

    Optional<ScheduleMark> scheduleMark(String pipeline);

    void saveScheduleMark(String pipeline, ScheduleMark mark);

    /** A pipeline's outcomes for the run dates from one to another, both included, oldest first. */
    List<DateOutcome> outcomes(String pipeline, LocalDate from, LocalDate to);

    /** Changes the outcome of a run date in one transaction. An empty result leaves it as it is. */
    void updateOutcome(String pipeline, LocalDate runDate, UnaryOperator<Optional<DateOutcome>> update);

    @Override
    void close();

    interface Lock extends AutoCloseable {
        /** Throws if the lock was lost, as when its connection dropped. */
        void ensureHeld();

        @Override
        void close();
    }
}
