package forager.api;

import forager.config.Layout;
import forager.config.Pipeline;
import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.commit.TableFormat;
import forager.core.commit.TableLock;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.work.Budget;
import forager.formats.FormatOptions;
import forager.pipelines.plan.TableLayouts;
import forager.pipelines.report.RunListener;
import forager.pipelines.run.RunContext;
import forager.warehouse.Resources;
import forager.warehouse.Upkeep;
import forager.warehouse.Warehouse;
import forager.warehouse.WriteSpec;
import forager.warehouse.write.BatchWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** A warehouse that is open for writing. Safe for many threads. A table's name is {@code database.table}, or the table alone. */
public final class Tables implements AutoCloseable {
    /** How long a message's id is kept, unless {@link TableWriter#rememberIds} says otherwise. */
    public static final Duration REMEMBER_IDS = Duration.ofDays(7);

    private static final Duration LOCK_PATIENCE = Duration.ofMinutes(1);

    private final RunContext run;

    Tables(Pipeline settings) {
        run = new RunContext(settings, RunListener.NONE, step -> {});
    }

    /** Creates the table, and its database and warehouse if need be. A table that exists stays as it is, whatever its columns and format. */
    public void createIfAbsent(String table, TableDefinition definition) {
        TableName name = nameOf(table);
        if (run.warehouse().formats().of(name).table(name).isPresent()) {
            return;
        }
        TableFormat format = run.warehouse().formats().of(name, definition.tableFormat());
        List<Column> columns = new ArrayList<>(definition.columns());
        if (format.partitioning().isHidden()) {
            columns.addAll(definition.partitionColumns());
        }
        Table proposed = TableLayouts.create(
                name,
                Layout.of(definition.format(), null, Map.of(), List.of()),
                run.warehouse().path(),
                run.hiveVersion(),
                columns,
                definition.partitionColumns());
        try (TableLock lock = lock(format, name)) {
            if (lock.table().isEmpty()) {
                try (BatchWriter empty = writer(format, lock, format.define(proposed), WriteMode.APPEND, List.of())) {
                    empty.commit(CommitMetadata.NONE);
                }
            }
        }
    }

    /** Adds rows to a table. */
    public TableWriter append(String table) {
        return open(nameOf(table), WriteMode.APPEND, List.of());
    }

    /** Adds rows to a table, each in place of the stored row with the same values in these columns. */
    public TableWriter merge(String table, String... key) {
        if (key.length == 0) {
            throw ForagerException.invalid("A merge needs the columns that identify a row.");
        }
        return open(nameOf(table), WriteMode.MERGE, List.of(key));
    }

    private TableName nameOf(String table) {
        String[] parts = table.split("\\.", 2);
        return parts.length == 2
                ? new TableName(parts[0], parts[1])
                : new TableName(run.pipeline.warehouse().database(), table);
    }

    private TableWriter open(TableName name, WriteMode mode, List<String> key) {
        Supplier<ForagerException> missing = () -> ForagerException.invalid(
                "The warehouse " + run.pipeline.warehouse().path() + " has no table " + name
                        + ". Create it first: with `createIfAbsent`, or an endpoint's `columns`.");
        TableFormat format =
                run.warehouseToRead().orElseThrow(missing).formats().of(name);
        TableLock lock = lock(format, name);
        try {
            Table table = lock.table().orElseThrow(missing);
            List<String> columns = Column.names(table.allColumns());
            List<String> stored =
                    key.stream().map(column -> column.toLowerCase(Locale.ROOT)).toList();
            if (!columns.containsAll(stored)) {
                throw ForagerException.invalid(
                        "The key " + key + " is not among the columns of " + name + ": " + columns + ".");
            }
            return new TableWriter(lock, writer(format, lock, table, mode, stored));
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    /** A program has no scheduler to try it again, so it waits for the table's other writers. */
    private TableLock lock(TableFormat format, TableName name) {
        Instant giveUp = Instant.now().plus(LOCK_PATIENCE);
        while (true) {
            try {
                return format.lock(name, run.cancellation, run::notice);
            } catch (ForagerException e) {
                if (e.kind() != ForagerException.Kind.BUSY || Instant.now().isAfter(giveUp)) {
                    throw e;
                }
            }
        }
    }

    private BatchWriter writer(TableFormat format, TableLock lock, Table table, WriteMode mode, List<String> key) {
        Pipeline settings = run.pipeline;
        Warehouse warehouse = run.warehouse();
        Resources resources = new Resources(
                settings.parallelism(),
                settings.memory(),
                Objects.requireNonNullElseGet(settings.stagingDir(), warehouse::scratchFolder),
                run.storage);
        WriteSpec plain = WriteSpec.of(format, table, mode, key, resources);
        if (format.partitioning().isHidden()) {
            format.check(plain.request());
        }
        WriteSpec spec = new WriteSpec(
                table,
                plain.input(),
                plain.partitionBy(),
                mode,
                new FormatOptions(null, run.hiveVersion()),
                List.of(),
                key,
                new WriteSpec.Guards(Layout.DEFAULT_MAX_PARTITIONS, 0, null, true, null, false),
                resources,
                plain.output(),
                plain.partitioning(),
                Upkeep.USUAL);
        return new BatchWriter(lock, spec, Budget.alone(settings.parallelism()), run.cancellation);
    }

    /** Close its writers first. */
    @Override
    public void close() {
        run.close();
    }
}
