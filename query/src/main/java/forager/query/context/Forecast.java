package forager.query.context;

import static java.util.Objects.requireNonNull;

import forager.catalog.Catalog;
import forager.core.ForagerException;
import forager.core.commit.ColumnFilter;
import forager.core.commit.DataFile;
import forager.core.storage.Storage;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.query.function.UserFunction;
import forager.query.plan.QueryContext;
import forager.query.plan.TableSource;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets another thread type a query before its turn. It answers from the session as it is now, takes no lock, and notes each
 * answer. If they all {@link #comesTrue still hold} in the query's turn, it passes every later question on to the query's own reads.
 */
public final class Forecast implements QueryContext {
    private final String database;
    private final Map<String, String> settings;
    private final Map<String, Optional<String>> settingsAsked = new HashMap<>();
    private final Map<TableName, Table> tablesAsked = new LinkedHashMap<>();
    private final Set<FunctionName> functionsAsked = new HashSet<>();
    private @Nullable Catalog catalog;
    private @Nullable Reads reads;

    private record FunctionName(String name, String database) {}

    /** Call it on the session's thread. */
    public Forecast(Workspace workspace) {
        database = workspace.database();
        settings = Map.copyOf(workspace.settings().all());
        catalog = workspace.openCatalog().orElse(null);
    }

    /** Locks the query's tables, as typing it would. Call it on the session's thread, once the other has finished. */
    public boolean comesTrue(Reads actual) {
        // A served query must be typed within its limits.
        boolean holds = !actual.restricted()
                && database.equals(actual.database())
                && settingsAsked.entrySet().stream()
                        .allMatch(asked -> actual.setting(asked.getKey()).equals(asked.getValue()))
                && functionsAsked.stream()
                        .allMatch(asked ->
                                actual.function(asked.name(), asked.database()).isEmpty())
                && tablesAsked.entrySet().stream()
                        .allMatch(asked -> actual.table(asked.getKey())
                                .filter(source -> source.table().equals(asked.getValue()))
                                .isPresent());
        reads = holds ? actual : null;
        return holds;
    }

    /** Not before a statement has opened the warehouse. */
    public synchronized boolean knowsTables() {
        return catalog != null;
    }

    /** Once this returns, the catalog is used no more, and may be closed. */
    public synchronized void abandon() {
        catalog = null;
    }

    @Override
    public String database() {
        return database;
    }

    @Override
    public Optional<String> setting(String name) {
        return reads != null
                ? reads.setting(name)
                : settingsAsked.computeIfAbsent(name, asked -> Optional.ofNullable(settings.get(asked)));
    }

    @Override
    public synchronized Optional<TableSource> table(TableName name) {
        Catalog source = catalog;
        Table table = source == null
                ? null
                : tablesAsked.computeIfAbsent(name, asked -> source.table(asked).orElse(null));
        return table == null ? Optional.empty() : Optional.of(new Expected(table));
    }

    @Override
    public Optional<UserFunction> function(String name, String database) {
        functionsAsked.add(new FunctionName(name, database));
        return Optional.empty();
    }

    @Override
    public Instant now() {
        throw ForagerException.invalid("The query has not started yet.");
    }

    /** A call such as {@code in_file('a', 'b')} is evaluated as it is typed, and must wait for the statements before it. */
    @Override
    public boolean restricted() {
        return reads == null;
    }

    @Override
    public long memory() {
        return requireNonNull(reads).memory();
    }

    @Override
    public Path scratch() {
        return requireNonNull(reads).scratch();
    }

    @Override
    public List<Path> resources() {
        return requireNonNull(reads).resources();
    }

    /** A definition, whose files are known only in the query's turn. */
    private final class Expected implements TableSource {
        private final Table table;

        Expected(Table table) {
            this.table = table;
        }

        private TableSource actual() {
            return requireNonNull(reads).table(table.name()).orElseThrow();
        }

        @Override
        public Table table() {
            return table;
        }

        @Override
        public Storage storage() {
            return actual().storage();
        }

        @Override
        public List<Partition> partitions() {
            return actual().partitions();
        }

        @Override
        public List<DataFile> files(Partition partition) {
            return actual().files(partition);
        }

        @Override
        public List<DataFile> filesWhere(List<ColumnFilter> filters) {
            return actual().filesWhere(filters);
        }
    }
}
