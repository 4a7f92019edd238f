package forager.catalog.state;

import static java.util.stream.Collectors.joining;

import forager.catalog.CatalogRules;
import forager.catalog.Claim;
import forager.catalog.StoredFunction;
import forager.catalog.TableChange;
import forager.catalog.state.backend.Backend;
import forager.catalog.state.backend.Jdbc;
import forager.core.Lists;
import forager.core.table.Database;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Table definitions in the store's own tables. */
final class JdbcCatalog implements StoreCatalog {
    private static final String NO_OWNER = "";
    private static final int MOST_PARSED = 100;

    private final Transactions transactions;
    private final StoredForm form;
    private final Database defaultDatabase;

    /** Definitions by their stored text, which is still read each time. A script asks for the same few again and again. */
    private final Map<String, Table> parsed = new ConcurrentHashMap<>();

    JdbcCatalog(Transactions transactions, Location warehouse) {
        this.transactions = transactions;
        form = new StoredForm(warehouse);
        defaultDatabase = Database.in(warehouse, TableName.DEFAULT_DATABASE);
    }

    @Override
    public List<Database> databases() {
        List<Database> stored =
                transactions.read(connection -> Documents.DATABASES.all(connection, NO_OWNER, form::database));
        return Stream.concat(Stream.of(defaultDatabase), stored.stream())
                .sorted(Comparator.comparing(Database::name))
                .toList();
    }

    @Override
    public Optional<Database> database(String name) {
        return transactions.read(connection -> findDatabase(connection, TableName.checked(name)));
    }

    @Override
    public void createDatabase(Database database) {
        if (database(database.name()).isPresent()) {
            return;
        }
        transactions.write(connection -> {
            if (findDatabase(connection, database.name()).isEmpty()) {
                Documents.DATABASES.put(connection, NO_OWNER, database.name(), form.of(database));
            }
        });
    }

    @Override
    public void dropDatabase(String name) {
        String database = TableName.checked(name);
        transactions.write(connection -> {
            CatalogRules.checkDroppable(database, findTables(connection, database));
            Documents.DATABASES.remove(connection, NO_OWNER, List.of(database));
            Documents.DATABASES.removeAll(connection, database);
        });
    }

    @Override
    public List<TableName> tables(String database) {
        return transactions.read(connection -> findTables(connection, TableName.checked(database)));
    }

    @Override
    public Optional<Table> table(TableName name) {
        return transactions.read(connection -> findTable(connection, name));
    }

    @Override
    public List<Partition> partitions(TableName name) {
        return transactions.read(connection -> {
            Optional<Table> table = findTable(connection, name);
            if (table.isEmpty()) {
                return List.of();
            }
            return Documents.PARTITIONS.all(connection, name.toString(), form::partition).stream()
                    .map(partition -> table.get().storage().equals(partition.storage())
                            ? new Partition(partition.values(), partition.location(), null)
                            : partition)
                    .sorted(CatalogRules.BY_VALUE)
                    .toList();
        });
    }

    @Override
    public List<Claim> claims() {
        return transactions.read(connection -> {
            List<Claim> claims = new ArrayList<>();
            for (String database : Documents.TABLES.owners(connection)) {
                for (Table table : Documents.TABLES.all(connection, database, form::table)) {
                    String name = table.name().toString();
                    if (table.kind() != Table.Kind.VIEW) {
                        List<Location> partitions = table.isPartitioned()
                                ? Documents.PARTITIONS.lacking(
                                        connection, name, form.partitionIn(table), form::location)
                                : List.of();
                        claims.addAll(new Claim(name, table.location(), table.ownsFiles()).withOutliers(partitions));
                    }
                }
            }
            return claims;
        });
    }

    @Override
    public void apply(TableChange change) {
        transactions.write(connection -> applyIn(connection, change));
    }

    @Override
    public boolean swap(Table entry, String property, @Nullable String expected) {
        AtomicBoolean swapped = new AtomicBoolean();
        transactions.write(connection -> {
            Optional<Table> now = findTable(connection, entry.name());
            swapped.set(
                    expected == null
                            ? now.isEmpty()
                            : now.filter(table ->
                                            expected.equals(table.properties().get(property)))
                                    .isPresent());
            if (swapped.get()) {
                applyIn(connection, TableChange.define(entry));
            }
        });
        return swapped.get();
    }

    @Override
    public Backend.Update prepareCommit(TableChange change) {
        return connection -> applyIn(connection, change);
    }

    @Override
    public void rename(TableName from, TableName to) {
        transactions.write(connection -> {
            Table table = findTable(connection, from).orElseThrow(() -> CatalogRules.missingTable(from));
            checkDatabaseExists(connection, to);
            if (findTable(connection, to).isPresent()) {
                throw CatalogRules.takenName(to);
            }
            Documents.TABLES.remove(connection, from.database(), List.of(from.table()));
            JsonDocument renamed =
                    form.of(table).with("database", to.database()).with("table", to.table());
            Documents.TABLES.put(connection, to.database(), to.table(), renamed);
            Documents.PARTITIONS.move(connection, from.toString(), to.toString());
            Documents.NOTES.move(connection, from.toString(), to.toString());
            Documents.NOTES.move(connection, VersionStore.owner(from), VersionStore.owner(to));
        });
    }

    @Override
    public List<StoredFunction> functions() {
        return transactions.read(connection -> {
            List<StoredFunction> functions = new ArrayList<>();
            for (String database : Documents.DATABASES.owners(connection)) {
                if (!database.equals(NO_OWNER)) {
                    functions.addAll(Documents.DATABASES.all(connection, database, StoredForm::function));
                }
            }
            return functions;
        });
    }

    @Override
    public boolean createFunction(StoredFunction function) {
        AtomicBoolean created = new AtomicBoolean();
        transactions.write(connection -> {
            checkDatabaseExists(connection, new TableName(function.database(), function.name()));
            created.set(
                    !Documents.DATABASES.items(connection, function.database()).contains(function.name()));
            if (created.get()) {
                Documents.DATABASES.put(connection, function.database(), function.name(), StoredForm.of(function));
            }
        });
        return created.get();
    }

    @Override
    public void dropFunction(StoredFunction function) {
        transactions.write(
                connection -> Documents.DATABASES.remove(connection, function.database(), List.of(function.name())));
    }

    private void applyIn(Jdbc connection, TableChange change) throws SQLException {
        TableName name = change.name();
        String owner = name.toString();
        Table table = change.table();
        if (table == null) {
            Documents.TABLES.remove(connection, name.database(), List.of(name.table()));
            Documents.PARTITIONS.removeAll(connection, owner);
            Documents.NOTES.removeAll(connection, owner);
            return;
        }
        checkDatabaseExists(connection, name);
        Table old = findTable(connection, name).orElse(table);
        Documents.TABLES.put(connection, name.database(), name.table(), form.of(table));
        if (!old.isPartitionedLike(table)) {
            Documents.PARTITIONS.removeAll(connection, owner);
        } else if (!old.storage().equals(table.storage())) {
            List<Partition> keepingOldFormat = Documents.PARTITIONS.all(connection, owner, form::partition).stream()
                    .filter(partition -> partition.storage() == null)
                    .map(partition -> new Partition(partition.values(), partition.location(), old.storage()))
                    .toList();
            putPartitions(connection, owner, keepingOldFormat);
        }
        if (table.isPartitioned()) {
            Documents.PARTITIONS.remove(connection, owner, Lists.map(change.dropped(), JdbcCatalog::key));
            putPartitions(connection, owner, change.written());
        }
    }

    private void putPartitions(Jdbc connection, String owner, List<Partition> partitions) throws SQLException {
        Map<String, JsonDocument> documents = new TreeMap<>();
        partitions.forEach(partition -> documents.put(key(partition.values()), form.of(partition)));
        Documents.PARTITIONS.putAll(connection, owner, documents);
    }

    private static String key(List<String> values) {
        return Documents.key(values.stream()
                .map(value -> value.replace("%", "%25").replace("/", "%2F"))
                .collect(joining("/")));
    }

    private void checkDatabaseExists(Jdbc connection, TableName name) throws SQLException {
        if (findDatabase(connection, name.database()).isEmpty()) {
            throw CatalogRules.missingDatabase(name.database());
        }
    }

    private Optional<Database> findDatabase(Jdbc connection, String name) throws SQLException {
        return name.equals(TableName.DEFAULT_DATABASE)
                ? Optional.of(defaultDatabase)
                : Documents.DATABASES.get(connection, NO_OWNER, name, form::database);
    }

    private static List<TableName> findTables(Jdbc connection, String database) throws SQLException {
        return Lists.map(Documents.TABLES.items(connection, database), table -> new TableName(database, table));
    }

    private Optional<Table> findTable(Jdbc connection, TableName name) throws SQLException {
        return Documents.TABLES.text(connection, name.database(), name.table()).map(this::parseTable);
    }

    private Table parseTable(String text) {
        if (parsed.size() >= MOST_PARSED) {
            parsed.clear();
        }
        return parsed.computeIfAbsent(text, unknown -> form.table(JsonDocument.parse(text)));
    }
}
