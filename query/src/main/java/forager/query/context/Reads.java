package forager.query.context;

import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.query.plan.QueryContext;
import forager.query.plan.TableSource;
import forager.warehouse.TableSnapshot;
import forager.warehouse.Warehouse;
import forager.warehouse.layout.DataFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The tables that one statement reads. No publish can change them until this is closed. */
public final class Reads implements QueryContext, AutoCloseable {
    private final Workspace workspace;
    private final Cancellation cancellation;
    private final Map<TableName, Optional<TableSource>> sources = new LinkedHashMap<>();
    private final List<TableSnapshot> snapshots = new ArrayList<>();

    Reads(Workspace workspace, Cancellation cancellation) {
        this.workspace = workspace;
        this.cancellation = cancellation;
    }

    /** The tables and views that were asked for, also through views. */
    public Set<TableName> names() {
        return sources.keySet();
    }

    @Override
    public synchronized Optional<TableSource> table(TableName name) {
        return sources.computeIfAbsent(name, this::open);
    }

    private Optional<TableSource> open(TableName name) {
        Optional<Warehouse> home = workspace.readableHomeOf(name);
        if (home.isEmpty()) {
            return workspace
                    .table(name)
                    .map(table -> source(
                            table,
                            () -> table.isPartitioned()
                                    ? workspace.partitions(name)
                                    : List.of(Partition.in(table, List.of()))));
        }
        return home.get().read(name, cancellation).map(snapshot -> {
            snapshots.add(snapshot);
            return source(snapshot.table(), snapshot::partitions);
        });
    }

    private TableSource source(Table table, Supplier<List<Partition>> partitions) {
        return new Held(workspace.settings().appliedTo(table), partitions);
    }

    private record Held(Table table, Supplier<List<Partition>> lister) implements TableSource {
        @Override
        public List<Partition> partitions() {
            return lister.get();
        }

        @Override
        public List<DataFile> files(Partition partition) {
            try {
                return DataFile.list(partition);
            } catch (IOException e) {
                throw ForagerException.io("list the files of " + table.name(), e);
            }
        }
    }

    @Override
    public String database() {
        return workspace.database();
    }

    @Override
    public Optional<String> setting(String name) {
        return workspace.settings().get(name);
    }

    @Override
    public boolean restricted() {
        return workspace.options().restricted();
    }

    @Override
    public long memory() {
        return workspace.options().memory();
    }

    @Override
    public Path scratch() {
        return workspace.scratch();
    }

    @Override
    public List<Path> resources() {
        return List.copyOf(workspace.resources());
    }

    @Override
    public synchronized void close() {
        snapshots.forEach(TableSnapshot::close);
        snapshots.clear();
    }
}
