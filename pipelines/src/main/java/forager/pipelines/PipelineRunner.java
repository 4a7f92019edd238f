package forager.pipelines;

import forager.config.ExportJob;
import forager.config.Pipeline;
import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.transform.AuditColumns;
import forager.pipelines.check.TableChecks;
import forager.pipelines.increment.CursorChoice;
import forager.pipelines.increment.LoadContext;
import forager.pipelines.load.FolderJobs;
import forager.pipelines.load.Previewer;
import forager.pipelines.load.SavedCursors;
import forager.pipelines.load.SavedPositions;
import forager.pipelines.report.AfterReport;
import forager.pipelines.report.ExportPreview;
import forager.pipelines.report.ExportReport;
import forager.pipelines.report.Preview;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.RunReport;
import forager.pipelines.report.TableReport;
import forager.pipelines.report.Verification;
import forager.pipelines.run.Cluster;
import forager.pipelines.run.Jobs;
import forager.pipelines.run.RuleCoverage;
import forager.pipelines.run.RunChanges;
import forager.pipelines.run.RunContext;
import forager.pipelines.run.RunRecorder;
import forager.warehouse.PublishStep;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs, previews or verifies one pipeline. Tables load side by side, and share the threads and memory. A table's
 * failure is in its report and does not stop the others; what would fail all of them is thrown.
 */
public final class PipelineRunner implements AutoCloseable {
    final RunContext run;
    private final Pipeline pipeline;
    private final Exports exports;
    private @Nullable Routes routes;
    private boolean inRange;
    private String nextId = RunRecorder.newId();

    public PipelineRunner(Pipeline pipeline, RunListener listener) {
        this(pipeline, listener, step -> {});
    }

    /** @param observer is told of each step of each publish, and fails the publish by throwing */
    public PipelineRunner(Pipeline pipeline, RunListener listener, Consumer<PublishStep> observer) {
        this.pipeline = pipeline;
        run = new RunContext(pipeline, listener, observer);
        exports = new Exports(run);
    }

    /** Lets a cluster take over the tables that it can. With null, this machine loads them all. */
    public void use(@Nullable Cluster cluster) {
        run.cluster = cluster;
    }

    /** Publishes without the tables' `checks` and `on-schema-change`. The reports and the history list them as skipped. */
    public void skipChecks() {
        run.skipsChecks = true;
    }

    /** The run of one date in a range. A table fails if its rows would not be that date's. */
    public RunReport runInRange(Collection<String> only) {
        inRange = true;
        return run(only, /* full= */ false);
    }

    /**
     * @param only names of tables, or none for all
     * @param full whether to load anew what would otherwise be loaded in increments
     */
    public RunReport run(Collection<String> only, boolean full) {
        return run(only, full, /* scheduled= */ false);
    }

    /** A run that a server was asked for. Nobody watches it, so its failure is recorded as a scheduled run's is. */
    public RunReport runUnattended(Collection<String> only) {
        return run(only, /* full= */ false, /* scheduled= */ true);
    }

    /** Gives the next run an id that its caller has handed out already. See {@link RunRecorder#newId}. */
    public void nameNextRun(String id) {
        nextId = id;
    }

    private RunReport run(Collection<String> only, boolean full, boolean scheduled) {
        String id = nextId;
        nextId = RunRecorder.newId();
        try (RunRecorder history = new RunRecorder(id, pipeline, run.listener, !only.isEmpty(), scheduled)) {
            try {
                Instant asOf = run.tokens.scheduledTime().orElseGet(Instant::now);
                history.begun();
                RunReport report = runSteps(only, full, history);
                history.endedIfIdle();
                history.ended(report, asOf);
                return report;
            } catch (RuntimeException | Error e) {
                history.failed(ForagerException.explained(e));
                throw e;
            }
        }
    }

    private RunReport runSteps(Collection<String> only, boolean full, RunRecorder history) {
        Instant started = Instant.now();
        AuditColumns audit = new AuditColumns(history.runId, started);
        List<TableJob> chosen = Lists.map(jobsWithRetries(only, full), job -> job.stampedBy(audit));
        List<ExportJob> exportJobs = Jobs.exportsNamed(pipeline, chosen, only);
        QueryModule.requireFor(run, only.isEmpty() && !pipeline.after().isEmpty(), exportJobs);
        QueryModule.requireForCompute(chosen);
        QueryModule.requireForChecks(run.skipsChecks ? List.of() : chosen);
        List<TableJob> jobs = run.tokens.stillToLoad(chosen);
        List<TableReport> reports;
        try (RunChanges changes = new RunChanges(run.sources, SavedPositions.of(run, full ? List.of() : jobs))) {
            TableQueue queue = new TableQueue(
                    run,
                    jobs,
                    new LoadContext.Occasion(full, inRange, null, /* changesOnly= */ false),
                    (position, job) -> history.new Entry(position + 1, Jobs.describeTarget(pipeline, job)),
                    changes);
            routes().load(queue);
            if (queue.wasHalted()) {
                history.failed(ForagerException.failed("The run ended before it had begun every table."));
            }
            reports = queue.reports();
        }
        run.tokens.refuseToAppendTwice(reports, only.isEmpty(), exportJobs);
        AfterReport transformed = after(only, reports, history);
        boolean fresh = reports.stream().allMatch(report -> report.failure() == null)
                && (transformed == null || transformed.failure() == null);
        List<ExportReport> exported = exports.run(exportJobs, routes(), history, fresh);
        return new RunReport(
                history.runId,
                pipeline.name(),
                pipeline.runDate(),
                reports,
                transformed,
                exported,
                Duration.between(started, Instant.now()));
    }

    /** Null if the pipeline has no HiveQL, or if not all of its tables were loaded. */
    private @Nullable AfterReport after(Collection<String> only, List<TableReport> tables, RunRecorder history) {
        if (pipeline.after().isEmpty()) {
            return null;
        }
        if (!only.isEmpty() || tables.stream().anyMatch(table -> table.failure() != null)) {
            run.listener.notice("`after` was skipped, since not every table was loaded.");
            return null;
        }
        return new After(run).run(history.next("after"));
    }

    /**
     * The run of one scheduled time. It leaves out the tables that an earlier try has loaded, and fails as busy while
     * another scheduled run of the pipeline is under way.
     */
    public RunReport runScheduled(Collection<String> only, Instant time) {
        run.tokens.giveFor(time);
        RunReport report = run(only, /* full= */ false, /* scheduled= */ true);
        if (only.isEmpty() && report.exitCode() == 0) {
            run.tokens.settle(time);
        }
        return report;
    }

    public List<Verification> verify(Collection<String> only) {
        List<Verification> results = new ArrayList<>();
        for (TableJob job : jobsWithRetries(only, /* full= */ false)) {
            Verification result;
            try (RunChanges changes = new RunChanges(run.sources, Map.of())) {
                result = routes().verify(job, changes);
            }
            run.cancellation.check();
            run.listener.verified(result);
            results.add(result);
        }
        return results;
    }

    /** Validates, connects and plans, and writes nothing. */
    public List<Preview> preview(Collection<String> only) {
        return hidingSecrets(() -> {
            QueryModule.requireFor(run, !pipeline.after().isEmpty(), List.of());
            if (!pipeline.after().isEmpty()) {
                After.check(run);
            }
            List<TableJob> jobs = jobs(only);
            QueryModule.requireForCompute(jobs);
            QueryModule.requireForChecks(jobs);
            try (Previewer previewer = new Previewer(run)) {
                List<Preview> previews = jobs.stream().map(previewer::preview).toList();
                TableChecks.validate(run, Lists.map(previews, Preview::plan));
                return previews;
            }
        });
    }

    /**
     * The saved cursor of each table that has one, by shard.
     *
     * @param keep whether to go on from it although the source's address has changed, or its rows look like others
     */
    public Map<String, Map<String, String>> cursors(Collection<String> only, boolean keep) {
        return hidingSecrets(() -> new SavedCursors(run).of(jobs(only), keep));
    }

    /** Makes the next run of one table read from this value, in one shard or with null in all. */
    public Map<String, Map<String, String>> setCursor(Collection<String> only, @Nullable String shard, String value) {
        return hidingSecrets(() -> new SavedCursors(run).set(jobs(only), shard, value));
    }

    public List<ExportPreview> previewExports(Collection<String> only) {
        List<ExportJob> chosen = Jobs.exportsNamed(pipeline, only.isEmpty() ? List.of() : jobs(only), only);
        QueryModule.requireFor(run, /* runsAfter= */ false, chosen);
        return hidingSecrets(() -> exports.preview(chosen));
    }

    private <T> T hidingSecrets(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw pipeline.sqlSecrets().hide(ForagerException.explained(e));
        }
    }

    /** Makes the run end within seconds, from any thread. A publish that is under way is undone or completed. */
    public void stop() {
        run.stop();
    }

    private List<TableJob> jobsWithRetries(Collection<String> only, boolean full) {
        // Camel and the driver each take a while to load, so the first connection is made meanwhile.
        CompletableFuture<List<TableJob>> early =
                CompletableFuture.supplyAsync(() -> jobs(only, full), task -> new Thread(task).start());
        Queue<Supplier<List<TableJob>>> first = new ArrayDeque<>(List.of(early::join));
        List<TableJob> jobs = new ArrayList<>();
        routes().retrying(() -> {
            run.cancellation.check();
            jobs.addAll(first.isEmpty() ? jobs(only, full) : first.remove().get());
        });
        return jobs;
    }

    private List<TableJob> jobs(Collection<String> only) {
        return jobs(only, /* full= */ false);
    }

    private List<TableJob> jobs(Collection<String> only, boolean full) {
        Consumer<ForagerException> refuse = failure -> {
            throw failure;
        };
        return jobs(only, full, refuse, (target, clash) -> refuse.accept(clash));
    }

    List<TableJob> jobs(
            Collection<String> only,
            boolean full,
            Consumer<ForagerException> onBadName,
            BiConsumer<String, ForagerException> onClash) {
        // A warehouse that cannot be used is refused before any source is asked.
        run.storage.qualified(pipeline.warehouse().path());
        List<TableJob> jobs =
                Jobs.withoutClashes(pipeline, Jobs.expand(pipeline, only, run.sources::ofPipeline, onBadName), onClash);
        if (jobs.stream().anyMatch(job -> job.source().input().needsSource())) {
            run.sources.ofPipeline().connect();
        }
        RuleCoverage.check(run, jobs, () -> Jobs.expand(pipeline, List.of(), run.sources::ofPipeline, unused -> {}));
        return CursorChoice.resolve(run, FolderJobs.resolve(run, Lists.map(jobs, run.sources::withShards)), full);
    }

    Routes routes() {
        routes = routes != null ? routes : new Routes(run);
        return routes;
    }

    @Override
    public void close() {
        try (run) {
            Optional.ofNullable(routes).ifPresent(Routes::close);
        }
    }
}
