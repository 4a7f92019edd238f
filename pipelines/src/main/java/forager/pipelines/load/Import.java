package forager.pipelines.load;

import forager.config.TableJob;
import forager.config.TargetSpec;
import forager.core.ForagerException;
import forager.core.batch.RowSink;
import forager.core.commit.CommitMetadata;
import forager.core.commit.TableFormat;
import forager.core.commit.TableLock;
import forager.core.commit.TableMetadata;
import forager.core.source.Increment;
import forager.core.source.ScanRequest;
import forager.core.source.SourceScan;
import forager.core.source.SourceTable;
import forager.core.table.TableName;
import forager.core.table.WriteMode;
import forager.pipelines.check.TableChecks;
import forager.pipelines.increment.Checkpoint;
import forager.pipelines.increment.LoadContext;
import forager.pipelines.increment.LoadPolicy;
import forager.pipelines.increment.LogCursor;
import forager.pipelines.plan.EarlierColumns;
import forager.pipelines.plan.JobModes;
import forager.pipelines.plan.Precedent;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.plan.TablePlanner;
import forager.pipelines.report.TableProgress;
import forager.pipelines.report.TableReport;
import forager.pipelines.run.Attempt;
import forager.pipelines.run.Cluster;
import forager.pipelines.run.LedgerNotes;
import forager.pipelines.run.OpenScan;
import forager.pipelines.run.RunContext;
import forager.pipelines.run.SplitReader;
import forager.pipelines.run.TableTask;
import forager.warehouse.FormatRegistry;
import forager.warehouse.Warehouse;
import forager.warehouse.WriteSpec;
import forager.warehouse.write.BatchWriter;
import forager.warehouse.write.CheckedCommit;
import forager.warehouse.write.StagedRows;
import forager.warehouse.write.WriteResult;
import forager.warehouse.write.WrittenFiles;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** The steps of loading one table. Each returns the input of the next, and {@code Routes} joins them. */
public final class Import {
    private Import() {}

    /** A table to load. A step that returns one of these asks for a new attempt. */
    public record Request(TableTask task, LoadContext.Occasion occasion) implements MatchOutcome, CommitOutcome {}

    /** {@link Planned}, or {@link Skipped}. */
    public sealed interface PlanOutcome {}

    /** {@link Matched}, or a {@link Request} to read every row after all. */
    public sealed interface MatchOutcome {}

    /** {@link Committed}, or a {@link Request} for the snapshot that follows the changes of a history. */
    public sealed interface CommitOutcome {}

    public record Committed(TableReport report) implements CommitOutcome {}

    /** Looks at the source, locks the table, and decides which rows to read. */
    public static PlanOutcome plan(Request request) {
        Attempt attempt = request.task().begin();
        RunContext run = attempt.run();
        TableJob job = attempt.job();
        TableName table = attempt.table();
        SourceTable today = attempt.describeSource(
                () -> new Checkpoint(
                                run.pipeline,
                                job,
                                request.occasion().full(),
                                run.existingWarehouse()
                                        .map(found -> found.metadata(table))
                                        .orElse(TableMetadata.NONE))
                        .progress(),
                request.task().columnGuess());
        Warehouse warehouse = run.warehouse();
        FormatRegistry.Locked locked =
                warehouse.formats().lock(table, job.target().tableFormat(), run.cancellation, run::notice);
        TableFormat format = locked.format();
        TableLock lock = locked.lock();
        attempt.atEnd(lock::close);
        run.tokens.ensureCurrent(job, lock.metadata());
        request.task().onLocked();
        Precedent precedent = Precedent.read(lock.metadata(), run.pipeline, job);
        Optional<SourceTable> earlier = EarlierColumns.of(
                job,
                today,
                precedent,
                () -> LogCursor.waiting(
                        request.task(), LogCursor.position(run.pipeline, job, lock.metadata()), request.occasion()));
        SourceTable source = earlier.orElse(today);
        // Those columns fit only the changes before the gap, so --full takes these first.
        LoadContext.Occasion occasion =
                earlier.isPresent() && request.occasion().full() ? LoadContext.Occasion.USUAL : request.occasion();
        boolean full = occasion.full();
        TablePlanner planner = new TablePlanner(run.storage, run.pipeline, run.hiveVersion(), job, source, full);
        TablePlan plan = planner.plan(format, table, lock.table().orElse(null), precedent);
        if (request.task().columnGuess().isMade() && new StoredRows(attempt, plan, lock).mustChange()) {
            // Those commits could not be taken back if the guess proved wrong.
            throw ForagerException.invalid("The stored rows of " + table + " cannot follow columns that are a guess.");
        }
        if (new StoredRows(attempt, plan, lock).follow()) {
            precedent = Precedent.read(lock.metadata(), run.pipeline, job);
            plan = planner.plan(format, table, lock.table().orElse(null), precedent);
        }
        WriteSpec.Guards guards = new WriteSpec.Guards(
                job.target().layout().maxPartitions(),
                job.checks().badRows().rows(),
                ImportReports.rejectFile(attempt),
                job.checks().allowEmpty(),
                run.pipeline.name(),
                job.target().mode() == null);
        WriteSpec spec = plan.spec(run.storage, run.pipeline, guards, warehouse.scratchFolder());
        new StoredRows(attempt, plan, lock).relayOut(spec);
        BatchWriter writer = new BatchWriter(lock, spec, request.task().share(), run.cancellation);
        attempt.atEnd(writer::close);
        LoadContext context = new LoadContext(
                run.pipeline,
                source,
                plan,
                precedent,
                new Checkpoint(run.pipeline, job, full, lock.metadata()),
                writer.base(),
                warehouse,
                occasion);
        TableChecks.beforeReading(attempt, context);
        LoadPolicy policy = LoadPolicy.of(context);
        Optional<String> skipped = policy.begin()
                .or(() -> policy.readLog(request.task()) ? Optional.empty() : Optional.of("It needs a snapshot."));
        if (skipped.isPresent()) {
            return new Skipped(request, skipped.get());
        }
        policy.logCursor().ifPresent(log -> log.refuseLateColumns(source, () -> run.sources.describe(job, () -> null)));
        return new Planned(request, attempt, context, policy, writer);
    }

    /** The table stays as it is. */
    public record Skipped(Request request, String reason) implements PlanOutcome {
        public TableReport report() {
            return ImportReports.unloaded(request, WriteResult.NOTHING, null, List.of(reason));
        }
    }

    /** @param request its occasion is the context's, unless --full is put off until the next attempt */
    public record Planned(Request request, Attempt attempt, LoadContext context, LoadPolicy policy, BatchWriter writer)
            implements PlanOutcome {

        boolean precedesSnapshot() {
            return policy.logCursor()
                    .filter(log -> log.precedesSnapshot(request.occasion()))
                    .isPresent();
        }

        /** Takes the snapshot and cuts the splits. */
        public Scanning scan() {
            RowSink sink = policy.prepare(writer);
            SourceScan scan = open(context.plan().source(), policy.request());
            attempt.beginReading(
                    scan,
                    () -> new Attempt.Counts(
                            writer.rowsRead(), scan.estimatedRows(), writer.filesWritten(), writer.filesPlanned()));
            List<SourceScan.Split> rows = scan.splits();
            Stream<SplitReader.Assignment> extras = policy.extras(scan, writer).stream()
                    .flatMap(extra -> SplitReader.Assignment.of(extra.splits(), extra.sink()));
            return new Scanning(
                    this,
                    scan,
                    Stream.concat(extras, SplitReader.Assignment.of(rows, sink)).toList());
        }

        private SourceScan open(SourceTable source, ScanRequest request) {
            Cluster cluster = attempt.run().cluster;
            if (cluster == null) {
                return source.open(request);
            }
            TableJob job = attempt.job();
            TablePlan plan = context.plan();
            Increment increment = job.source().increment();
            boolean matches = plan.mode() == WriteMode.MERGE
                    || (job.target().mode() == WriteMode.APPEND
                            && increment != null
                            && (!context.occasion().full() || JobModes.isDated(job)));
            String reason;
            if (job.target().folder() != null
                    || !Set.of(TargetSpec.Option.KEEP_HISTORY)
                            .containsAll(job.target().options())
                    || (increment != null && increment.window() != null)) {
                reason = "it has a plain folder, a window or such keys as `by-position`";
            } else if (job.source().isCaptured() || !cluster.canRead(source)) {
                reason = "only this machine can read its source";
            } else if (plan.migration().isNeeded() || (matches && writer.base().hasFiles())) {
                reason = "its rows must be matched with the stored ones";
            } else {
                return cluster.open(job, source, request, writer);
            }
            attempt.run().notice(attempt.target() + " is loaded on this machine, since " + reason + ".");
            return source.open(request);
        }
    }

    public record Scanning(Planned load, SourceScan scan, List<SplitReader.Assignment> splits) implements OpenScan {
        @Override
        public Attempt attempt() {
            return load.attempt();
        }

        /** Once all splits are staged: matches their rows with the stored ones. */
        public MatchOutcome match() {
            Attempt attempt = load.attempt();
            String consistency = scan.consistency();
            attempt.releaseSource();
            StagedRows rows = load.writer().finish();
            rows.checkBadRows(attempt.job().checks().badRows());
            attempt.enter(TableProgress.Phase.WRITING);
            Optional<String> missed = load.policy().match(scan, rows);
            if (missed.isPresent()) {
                return new Request(attempt.task(), load.context().occasion().rereading(missed.get()));
            }
            if (!load.precedesSnapshot()) {
                attempt.task().leaveSnapshot();
            }
            return new Matched(new Read(load, scan, consistency, rows));
        }
    }

    /** What the reading of the source has given. */
    public record Read(Planned load, SourceScan scan, String consistency, StagedRows rows) {}

    public record Matched(Read read) implements MatchOutcome {
        /** Writes the new files where no reader sees them. */
        public Written write() {
            return new Written(read, read.rows().write(read.load().policy().rewrite(read.rows())));
        }
    }

    public record Written(Read read, WrittenFiles files) {
        public Checked check() {
            return new Checked(read, files.check(read.scan().countedRows()));
        }
    }

    public record Checked(Read read, CheckedCommit pending) {
        /** Runs the job's own checks on the table as it would be. */
        public Approved runChecks() {
            Planned load = read.load();
            return new Approved(
                    read, pending, TableChecks.beforeCommit(load.attempt(), load.context(), load.policy(), pending));
        }
    }

    /** @param checked what the checks save for the next load */
    public record Approved(Read read, CheckedCommit pending, CommitMetadata checked) {
        public CommitOutcome commit() {
            Planned load = read.load();
            SourceScan scan = read.scan();
            Attempt attempt = load.attempt();
            RunContext run = attempt.run();
            TablePlan plan = load.context().plan();
            CommitMetadata metadata = load.policy()
                    .notes(scan, read.rows(), pending)
                    .and(load.context().precedent().after(run.pipeline, plan))
                    .and(checked)
                    .and(run.tokens.of(attempt.job()))
                    .and(attempt.task().versioning());
            OptionalLong tableBytes = pending.tableBytes();
            attempt.enter(TableProgress.Phase.PUBLISHING);
            WriteResult result =
                    pending.commit(new LedgerNotes(load.context().base().metadata()).setApart(metadata));
            load.policy()
                    .logCursor()
                    .ifPresent(log -> log.refuseGap(load.request().occasion()));
            return load.precedesSnapshot()
                    ? load.request()
                    : new Committed(ImportReports.committed(this, result, tableBytes));
        }
    }
}
