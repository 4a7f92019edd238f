package forager.catalog.state;

import forager.catalog.Catalog;
import forager.catalog.TableChange;
import forager.catalog.state.backend.Backend;
import forager.catalog.state.backend.Jdbc;
import forager.catalog.state.backend.SqliteBackend;
import forager.core.ForagerException;
import forager.core.StoreSettings;
import forager.core.commit.CommitMetadata;
import forager.core.table.Location;
import forager.core.table.TableName;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The state store, in SQLite or MySQL. */
final class JdbcStateStore implements StateStore {
    private final Transactions transactions;
    private final String id;
    private final StoreSettings settings;
    private final @Nullable Catalog metastore;
    private final StoreCatalog catalog;
    private final StoredForm form;
    private final History history;
    private final VersionStore versions;

    /** False for {@link #withoutCatalog}. */
    private final boolean catalogued;

    JdbcStateStore(
            Transactions transactions,
            String id,
            StoreSettings settings,
            @Nullable Catalog metastore,
            boolean catalogued) {
        this.catalogued = catalogued;
        this.transactions = transactions;
        this.id = id;
        this.settings = settings;
        this.metastore = metastore;
        catalog = metastore == null
                ? new JdbcCatalog(transactions, settings.warehouse())
                : new OutsideCatalog(metastore, transactions);
        form = new StoredForm(settings.warehouse());
        history = new History(transactions);
        versions = new VersionStore(transactions, form, catalog);
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public void adoptWarehouse() {
        if (settings.state() == null && settings.statePath() == null) {
            // SQLite's file lies in its warehouse and goes wherever that goes.
            return;
        }
        if (!transactions.writable()) {
            transactions.read(this::checkedHome);
            return;
        }
        transactions.write(connection -> connection.execute(
                "UPDATE forager_store SET warehouse = ?",
                checkedHome(connection).toString()));
    }

    private JsonDocument checkedHome(Jdbc connection) throws SQLException {
        Location warehouse = settings.warehouse();
        for (String stored : connection.column("SELECT warehouse FROM forager_store")) {
            Location home = Location.parse(JsonDocument.parse(stored).text("location"));
            if (!home.equals(warehouse)) {
                throw ForagerException.invalid("The warehouse " + warehouse + " cannot use " + transactions.backend()
                        + ", which belongs to the warehouse " + home + ". Give each warehouse a database of its own."
                        + " If the warehouse has moved, bring its .forager folder along.");
            }
            for (Documents documents : List.of(Documents.TABLES, Documents.NOTES, Documents.JOURNALS)) {
                if (!documents.owners(connection).isEmpty()) {
                    throw ForagerException.invalid("The warehouse " + warehouse + " looks new, but "
                            + transactions.backend() + " has tables in it. Mount or restore the warehouse with its"
                            + " .forager folder, or start again with an empty state database.");
                }
            }
        }
        return new JsonDocument().with("location", warehouse.qualified());
    }

    @Override
    public List<Location> files() {
        return settings.state() == null ? SqliteBackend.files(StateStores.sqliteFolder(settings)) : List.of();
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public StateStore withoutCatalog() {
        return new JdbcStateStore(transactions, id, settings, null, /* catalogued= */ false);
    }

    @Override
    public Optional<Lock> tryLock(String name) {
        return transactions.backend().tryLock(name);
    }

    @Override
    public Optional<String> holder(String name) {
        return transactions.backend().holder(name);
    }

    @Override
    public boolean isReadOnly() {
        return transactions.backend().isReadOnly();
    }

    @Override
    public Optional<Journal> journal(TableName table) {
        return transactions
                .read(connection -> Documents.JOURNALS.all(connection, table.toString(), form::journal))
                .stream()
                .findFirst();
    }

    @Override
    public List<TableName> journals() {
        return transactions.read(Documents.JOURNALS::owners).stream()
                .map(owner -> owner.split("\\.", 2))
                .map(parts -> new TableName(parts[0], parts[1]))
                .toList();
    }

    @Override
    public void begin(Journal journal) {
        String owner = journal.table().toString();
        transactions.write(connection -> {
            checkNoJournal(connection, journal.table());
            Documents.JOURNALS.put(connection, owner, Documents.key(journal.id()), form.of(journal, null));
        });
    }

    @Override
    public void commit(Journal journal, TableChange change, CommitMetadata notes, @Nullable VersionEdit edit) {
        transactions.checkWritable();
        if (metastore != null) {
            // A metastore is not part of the transaction, so recovery must know what may have reached it.
            transactions.write(connection -> {
                checkOpen(connection, journal);
                Documents.JOURNALS.put(
                        connection, journal.table().toString(), Documents.key(journal.id()), form.of(journal, change));
            });
        }
        Backend.Update catalogChange = catalogued ? catalog.prepareCommit(change) : connection -> {};
        Backend.Update versionChange = edit != null ? versions.prepareCommit(change.name(), edit) : connection -> {};
        transactions.write(connection -> {
            checkOpen(connection, journal);
            catalogChange.run(connection);
            if (change.table() != null) {
                save(connection, change.name(), notes);
            }
            versionChange.run(connection);
            remove(connection, journal);
        });
    }

    @Override
    public void saveNotes(TableName table, CommitMetadata notes, @Nullable VersionEdit edit) {
        transactions.write(connection -> {
            checkNoJournal(connection, table);
            save(connection, table, notes);
            if (edit != null) {
                versions.apply(connection, table, edit);
            }
        });
    }

    @Override
    public VersionStore versions() {
        return versions;
    }

    @Override
    public void abandon(Journal journal) {
        transactions.checkWritable();
        TableName table = journal.table();
        // The store's own catalog changes only together with the journal's removal, so it has nothing to take back.
        if (metastore != null) {
            transactions
                    .read(connection -> Documents.JOURNALS.get(
                            connection, table.toString(), Documents.key(journal.id()), json -> json))
                    .flatMap(form::metastoreUndo)
                    .ifPresent(undo -> {
                        undo.applyTo(metastore);
                        if (undo.recreates()) {
                            versions.adopt(table);
                        }
                    });
        }
        transactions.write(connection -> {
            if (journal.undo().table() == null && catalogued && isOpen(connection, journal)) {
                // They are those of an earlier table that Hive dropped, and must not pass to one that has the name now.
                Documents.NOTES.removeAll(connection, table.toString());
            }
            remove(connection, journal);
        });
    }

    private static void checkNoJournal(Jdbc connection, TableName table) throws SQLException {
        if (Documents.JOURNALS.hasAny(connection, table.toString())) {
            throw ForagerException.failed(
                    "An earlier publish of " + table + " is unfinished. Run again, which undoes it first.");
        }
    }

    private static boolean isOpen(Jdbc connection, Journal journal) throws SQLException {
        return Documents.JOURNALS.items(connection, journal.table().toString()).contains(Documents.key(journal.id()));
    }

    private static void checkOpen(Jdbc connection, Journal journal) throws SQLException {
        if (!isOpen(connection, journal)) {
            throw ForagerException.failed("Another run undid this publish of " + journal.table()
                    + " before it was committed, as happens when a run loses its lock. Run again.");
        }
    }

    private static void remove(Jdbc connection, Journal journal) throws SQLException {
        Documents.JOURNALS.remove(connection, journal.table().toString(), List.of(Documents.key(journal.id())));
    }

    private static void save(Jdbc connection, TableName table, CommitMetadata notes) throws SQLException {
        Map<String, JsonDocument> kept = new TreeMap<>();
        List<String> removed = new ArrayList<>();
        for (CommitMetadata.Note note : notes.changes()) {
            String item = item(note.topic(), note.key());
            if (note.value() == null) {
                kept.remove(item);
                removed.add(item);
            } else {
                kept.put(item, StoredForm.of(note));
            }
        }
        Documents.NOTES.remove(connection, table.toString(), removed);
        Documents.NOTES.putAll(connection, table.toString(), kept);
    }

    @Override
    public Map<String, String> unsortedNotes(TableName table, String topic) {
        Map<String, String> notes = readNotes(connection ->
                Documents.NOTES.startingWith(connection, table.toString(), topicPrefix(topic), StoredForm::note));
        // Hive can drop a table behind Forager's back, and a cursor without its table would skip rows.
        if (metastore != null && !notes.isEmpty() && metastore.table(table).isEmpty()) {
            return Map.of();
        }
        return notes;
    }

    @Override
    public Map<String, String> notes(TableName table, String topic, Collection<String> keys) {
        List<String> items = keys.stream().map(key -> item(topic, key)).toList();
        return Collections.unmodifiableMap(new TreeMap<>(readNotes(
                connection -> Documents.NOTES.getAll(connection, table.toString(), items, StoredForm::note))));
    }

    @Override
    public boolean hasNotes(TableName table) {
        return transactions.read(connection -> Documents.NOTES.hasAny(connection, table.toString()));
    }

    private Map<String, String> readNotes(Backend.Query<List<Map.Entry<String, String>>> query) {
        List<Map.Entry<String, String>> found = transactions.read(query);
        Map<String, String> notes = new HashMap<>(2 * found.size());
        found.forEach(note -> notes.put(note.getKey(), note.getValue()));
        return Collections.unmodifiableMap(notes);
    }

    private static String item(String topic, String key) {
        return topicPrefix(topic) + Documents.key(key);
    }

    private static String topicPrefix(String topic) {
        return Documents.key(topic) + " ";
    }

    @Override
    public void record(List<TableRun> runs) {
        history.record(runs);
    }

    @Override
    public List<TableRun> history(@Nullable String pipeline, @Nullable String table, int limit) {
        return history.latest(pipeline, table, limit);
    }

    @Override
    public List<TableRun> linesOf(String runId) {
        return history.ofRun(runId);
    }

    @Override
    public Optional<ScheduleMark> scheduleMark(String pipeline) {
        return transactions.read(connection -> Documents.SCHEDULES.get(
                connection,
                "",
                Documents.key(pipeline),
                mark -> new ScheduleMark(mark.text("schedule"), Instant.parse(mark.text("time")))));
    }

    @Override
    public void saveScheduleMark(String pipeline, ScheduleMark mark) {
        JsonDocument stored = new JsonDocument()
                .with("schedule", mark.schedule())
                .with("time", mark.time().toString());
        transactions.write(connection -> Documents.SCHEDULES.put(connection, "", Documents.key(pipeline), stored));
    }

    @Override
    public List<DateOutcome> outcomes(String pipeline, LocalDate from, LocalDate to) {
        return transactions.read(connection -> Documents.SCHEDULES.between(
                connection, Documents.key(pipeline), from.toString(), to.toString(), StoredForm::outcome));
    }

    @Override
    public void updateOutcome(String pipeline, LocalDate runDate, UnaryOperator<Optional<DateOutcome>> update) {
        String owner = Documents.key(pipeline);
        transactions.write(connection -> {
            Optional<DateOutcome> outcome =
                    update.apply(Documents.SCHEDULES.get(connection, owner, runDate.toString(), StoredForm::outcome));
            if (outcome.isPresent()) {
                Documents.SCHEDULES.put(connection, owner, runDate.toString(), StoredForm.of(outcome.get()));
            }
        });
    }

    @Override
    public void close() {
        if (metastore != null) {
            metastore.close();
        }
        transactions.backend().close();
    }
}
