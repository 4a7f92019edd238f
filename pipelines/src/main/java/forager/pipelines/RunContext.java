package forager.pipelines;

import forager.catalog.Catalog;
import forager.catalog.state.StateStores;
import forager.config.Folder;
import forager.config.FolderTarget;
import forager.config.Input;
import forager.config.Pipeline;
import forager.config.TableJob;
import forager.connectors.Source;
import forager.connectors.files.FileSource;
import forager.connectors.files.LedgerEntries;
import forager.connectors.mysql.MySqlServers;
import forager.connectors.mysql.MySqlSource;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.StoreSettings;
import forager.core.type.Column;
import forager.formats.FormatOptions;
import forager.pipelines.input.FolderFiles;
import forager.warehouse.Warehouse;
import forager.warehouse.publish.PublishStep;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the tables of one run share. The warehouse is opened only when a source is known to be good. */
final class RunContext implements AutoCloseable {
    final Pipeline pipeline;
    final RunListener listener;
    final Cancellation cancellation = new Cancellation();
    final MySqlServers servers;
    final StoreSettings settings;
    volatile @Nullable Cluster cluster;
    final Receipts receipts = new Receipts(this);

    private final Consumer<PublishStep> observer;
    private @Nullable Warehouse warehouse;
    private boolean warehouseFailed;
    private @Nullable Integer hiveVersion;

    RunContext(Pipeline pipeline, RunListener listener, Consumer<PublishStep> observer) {
        this.pipeline = pipeline;
        this.listener = listener;
        this.observer = observer;
        servers = new MySqlServers(pipeline.source(), pipeline.parallelism());
        settings = pipeline.warehouse().store();
        hiveVersion = pipeline.warehouse().hiveVersion();
    }

    /** For a notice that may quote SQL. */
    void notice(String message) {
        listener.notice(pipeline.sqlSecrets().hide(message));
    }

    /** @param progress spares a file source from opening the files that are loaded */
    Source sourceOf(
            TableJob job, Supplier<Optional<Warehouse>> warehouse, Supplier<@Nullable Map<String, String>> progress) {
        if (job.input() instanceof Folder folder) {
            List<String> names = job.columns().isEmpty() && job.folder() != null
                    ? job.folder().columns().stream()
                            .map(FolderTarget.Field::name)
                            .toList()
                    : job.columns();
            return new FolderFiles(folder, warehouse.get(), cancellation, listener::notice)
                    .open(names, /* alwaysByPosition= */ false, /* mayHaveMore= */ false);
        }
        return job.input() instanceof Input.Files files
                ? new FileSource(
                        files, job, Objects.requireNonNullElse(progress.get(), Map.of()), ledgerOf(job, warehouse))
                : withoutSecretNames(new MySqlSource(servers, job), job);
    }

    /** It opens the warehouse only if the job's progress names a ledger, and so there is one. */
    private LedgerEntries.Store ledgerOf(TableJob job, Supplier<Optional<Warehouse>> warehouse) {
        return (ledger, keys) ->
                new LedgerNotes(warehouse.get().orElseThrow().state(), Jobs.targetOf(pipeline, job)).find(ledger, keys);
    }

    /** MySQL names a column that has no alias after its expression, and the catalog would keep that name. */
    private Source withoutSecretNames(Source source, TableJob job) {
        for (String name : job.input() instanceof Input.Query ? Column.names(source.columns()) : List.<String>of()) {
            if (pipeline.sqlSecrets().keepsColumnNames()
                    && !name.matches("[\\p{L}\\p{N}_]+")
                    && !pipeline.sqlSecrets().hide(name).equals(name)) {
                throw ForagerException.invalid(
                        "The column `" + name + "` would keep a variable's value in its name. Give it a name with AS.");
            }
        }
        return source;
    }

    synchronized Warehouse warehouse() {
        if (warehouse == null) {
            warehouseFailed = true;
            warehouse = Warehouse.open(settings, observer);
            warehouseFailed = false;
            warehouse.recover(cancellation);
        }
        return warehouse;
    }

    /** The warehouse, unless that would mean making it. */
    synchronized Optional<Warehouse> existingWarehouse() {
        if (warehouse == null) {
            Optional<Warehouse> found = Warehouse.openExisting(settings);
            if (found.isEmpty()) {
                return Optional.empty();
            }
            found.get().close();
        }
        return Optional.of(warehouse());
    }

    /** The warehouse if it can have tables, as one with a metastore may before its first run. */
    synchronized Optional<Warehouse> warehouseToRead() {
        return settings.metastore() != null ? Optional.of(warehouse()) : existingWarehouse();
    }

    /** The Hive to write for: the one that the pipeline states, or else the metastore's, or else the newest. */
    synchronized int hiveVersion() {
        String metastore = settings.metastore();
        if (hiveVersion == null && metastore != null) {
            try (Catalog catalog = StateStores.metastore(metastore)) {
                hiveVersion = catalog.hiveVersion().orElseThrow();
            }
        }
        return Objects.requireNonNullElse(hiveVersion, FormatOptions.DEFAULT.hiveVersion());
    }

    /** Whether the last try to open the warehouse failed, as it would for every table. */
    synchronized boolean warehouseFailed() {
        return warehouseFailed;
    }

    @Override
    public synchronized void close() {
        try (servers) {
            if (warehouse != null) {
                receipts.close();
                warehouse.close();
            }
        }
    }
}
