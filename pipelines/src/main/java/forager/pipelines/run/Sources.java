package forager.pipelines.run;

import forager.catalog.state.FileLedgers;
import forager.config.FolderTarget;
import forager.config.Pipeline;
import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.Plugins;
import forager.core.change.ChangeLog;
import forager.core.source.ColumnGuess;
import forager.core.source.Connector;
import forager.core.source.Folder;
import forager.core.source.Input;
import forager.core.source.SavedProgress;
import forager.core.source.ShardPattern;
import forager.core.source.SourceConfig;
import forager.core.source.SourceContext;
import forager.core.source.SourceSession;
import forager.core.source.SourceSnapshot;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.type.Column;
import forager.pipelines.input.KnownFolder;
import forager.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The connectors that one run uses. Each is opened on first use. */
public final class Sources implements AutoCloseable {
    private final Pipeline pipeline;
    private final Supplier<Optional<Warehouse>> warehouse;
    private final SourceContext context;
    private final Plugins plugins;
    private final Map<Connector, SourceSession> sessions = new LinkedHashMap<>();
    private final Map<SourceSession, ChangeLog> logs = new ConcurrentHashMap<>();

    /** @param warehouse is asked for only by connectors that read its folders or its notes */
    public Sources(RunContext run, Supplier<Optional<Warehouse>> warehouse) {
        this.warehouse = warehouse;
        pipeline = run.pipeline;
        plugins = run.storage.classLoader();
        context = new SourceContext(
                pipeline.source(),
                pipeline.parallelism(),
                run.cancellation,
                run::notice,
                run.storage,
                paths -> warehouse.get().flatMap(open -> KnownFolder.lock(paths, open, run.cancellation)),
                () -> Objects.requireNonNullElseGet(
                        pipeline.stagingDir(), () -> run.warehouse().scratchFolder()));
    }

    /** The session of the pipeline's {@code source}. */
    public SourceSession ofPipeline() {
        SourceConfig source = pipeline.source();
        if (source == null) {
            throw ForagerException.invalid("The pipeline has no `source`.");
        }
        return session(source.login().url());
    }

    public SourceSession of(SourceSpec spec) {
        return spec.input().url().map(this::session).orElseGet(this::ofPipeline);
    }

    public synchronized SourceSession session(String url) {
        Connector connector = Connector.choose(plugins.all(Connector.class), url);
        return sessions.computeIfAbsent(connector, found -> found.open(context));
    }

    /** It is kept, with its connections, for as long as the session. */
    ChangeLog changeLog(SourceSession session) {
        return logs.computeIfAbsent(session, SourceSession::changeLog);
    }

    /** From any thread: makes the reading of logs end soon. */
    void closeLogs() {
        logs.values().forEach(ChangeLog::close);
    }

    /** The job with the shards that its patterns have now. */
    public TableJob withShards(TableJob job) {
        Input.Tables tables = job.source().input().tables().orElse(null);
        if (tables == null || tables.patterns().isEmpty() || !tables.found().isEmpty()) {
            return job;
        }
        List<Input.Shard> found = new ArrayList<>();
        for (ShardPattern pattern : tables.patterns()) {
            List<Input.Shard> own = of(job.source()).shards(pattern);
            if (own.isEmpty()) {
                throw ForagerException.invalid(job.origin() + ": no table matches `"
                        + pattern.written().label() + "`.");
            }
            List<String> names = Lists.map(own, Input.Shard::table);
            own.stream()
                    .filter(shard -> !job.source().isCaptured() || !ShadowTables.isShadow(shard.table(), names))
                    .forEach(found::add);
        }
        return job.toBuilder()
                .input(new Input.Tables(tables.listed(), tables.patterns(), found))
                .build();
    }

    /** Looks up all rows of an input that is no job's, such as an export's. */
    public SourceTable describe(Input input) {
        SourceSpec spec = SourceSpec.of(input);
        return of(spec).describe(spec, SavedProgress.NONE);
    }

    /** Looks a job's source up by itself, and applies the job's transforms. */
    public SourceTable describe(TableJob job, Supplier<@Nullable Map<String, String>> progress) {
        return describe(job, progress, ColumnGuess.forbidden());
    }

    SourceTable describe(TableJob job, Supplier<@Nullable Map<String, String>> progress, ColumnGuess guess) {
        return describe(withShards(job), (spec, saved) -> of(spec).describe(spec, saved), progress, guess);
    }

    /** @param progress what the job's earlier runs saved. It is asked for only if the connector needs it. */
    SourceTable describe(
            TableJob job,
            SourceSnapshot snapshot,
            Supplier<@Nullable Map<String, String>> progress,
            ColumnGuess guess) {
        job.checkSupportedBy(of(job.source()));
        FolderTarget folder = job.target().folder();
        SourceSpec spec = job.source();
        if (folder != null) {
            List<String> names =
                    folder.columns().stream().map(FolderTarget.Field::name).toList();
            spec = spec.part(spec.input().filling(new Folder.Fill(names, false, false)), spec.maxRowsPerSecond());
        }
        SourceTable found = snapshot.describe(spec, new SavedProgress() {
            @Override
            public Map<String, String> entries() {
                return Objects.requireNonNullElse(progress.get(), Map.of());
            }

            @Override
            public Map<String, String> find(String ledger, Collection<String> keys) {
                return warehouse
                        .get()
                        .orElseThrow()
                        .metadata(Jobs.targetOf(pipeline, job))
                        .find(FileLedgers.topic(ledger), keys);
            }

            @Override
            public ColumnGuess columnGuess() {
                return guess;
            }
        });
        try {
            refuseSecretNames(found, job);
            return job.transform(found);
        } catch (RuntimeException e) {
            found.release();
            throw e;
        }
    }

    /** A database names a column that has no alias after its expression, and the catalog would keep that name. */
    private void refuseSecretNames(SourceTable source, TableJob job) {
        for (String name : job.source().input().isQuery() ? Column.names(source.columns()) : List.<String>of()) {
            if (pipeline.sqlSecrets().keepsColumnNames()
                    && !name.matches("[\\p{L}\\p{N}_]+")
                    && !pipeline.sqlSecrets().hide(name).equals(name)) {
                throw ForagerException.invalid(
                        "The column `" + name + "` would keep a variable's value in its name. Give it a name with AS.");
            }
        }
    }

    @Override
    public synchronized void close() {
        closeLogs();
        sessions.values().forEach(SourceSession::close);
    }
}
