package forager.pipelines;

import static java.util.Objects.requireNonNull;

import forager.catalog.state.Notes;
import forager.catalog.state.StateStore;
import forager.config.Conventions;
import forager.config.Increment;
import forager.config.TableJob;
import forager.connectors.ReadRequest;
import forager.connectors.Reading;
import forager.connectors.Source;
import forager.connectors.mysql.MySqlSource;
import forager.core.ForagerException;
import forager.core.table.Location;
import forager.core.table.WriteMode;
import forager.pipelines.increment.Checkpoint;
import forager.pipelines.increment.LoadContext;
import forager.pipelines.increment.LoadPolicy;
import forager.pipelines.plan.Precedent;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.plan.TablePlanner;
import forager.warehouse.TableLock;
import forager.warehouse.Warehouse;
import forager.warehouse.load.Load;
import forager.warehouse.load.LoadResult;
import forager.warehouse.load.LoadSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps of loading one table. */
final class Import extends Attempt {
    private final LoadContext.Occasion occasion;

    private final Location rejectFile;
    private final Runnable onLocked;
    private @Nullable TableLock lock;
    private @Nullable TablePlan plan;
    private @Nullable LoadPolicy policy;
    private Precedent precedent = Precedent.NONE;
    private @Nullable String skipped;
    private @Nullable String missed;
    private volatile @Nullable Load load;
    private @Nullable LoadResult result;
    private String consistency = "";

    Import(RunContext run, TableJob job, LoadContext.Occasion occasion, String id, Runnable onLocked) {
        super(run, job);
        this.occasion = occasion;

        this.onLocked = onLocked;
        rejectFile = Warehouse.rejectFile(run.pipeline.warehouse().path(), table(), id);
    }

    @Override
    void plan() {
        Source source = lookUpSource(
                () -> checkpoint(run.existingWarehouse().map(Warehouse::state).orElse(null))
                        .progress());
        Warehouse warehouse = run.warehouse();
        lock = warehouse.lock(table(), run.cancellation, run::notice);
        run.receipts.ensureCurrent();
        onLocked.run();
        precedent = Precedent.read(warehouse.state(), table(), run.pipeline, job);
        plan = new TablePlanner(run.pipeline, run.hiveVersion(), job, source, occasion.full())
                .plan(table(), lock.table().orElse(null), precedent)
                .placedIn(warehouse);
        LoadSpec.Guards guards = new LoadSpec.Guards(
                job.layout().maxPartitions(),
                job.badRows().rows(),
                rejectFile,
                job.allowEmpty(),
                run.pipeline.name(),
                job.mode() == null);
        load = lock.load(plan.spec(run.pipeline, guards, warehouse.scratchFolder()));
        policy = LoadPolicy.of(new LoadContext(
                run.pipeline,
                source,
                plan,
                precedent,
                checkpoint(warehouse.state()),
                load.holdings(),
                warehouse,
                occasion));
        skipped = policy.begin().orElse(null);
        if (skipped == null) {
            open(readingOf(plan.source(), policy.request()));
        }
    }

    private Checkpoint checkpoint(@Nullable StateStore state) {
        return Checkpoint.read(run.pipeline, job, occasion.full(), table(), state);
    }

    private Reading readingOf(Source source, ReadRequest request) {
        Cluster cluster = run.cluster;
        if (cluster == null) {
            return source.open(request);
        }
        Increment increment = job.increment();
        boolean matches = planned().mode() == WriteMode.MERGE
                || (job.mode() == WriteMode.APPEND
                        && increment != null
                        && (!occasion.full() || TablePlanner.isDated(job)));
        String reason;
        if (job.folder() != null
                || !job.conventions().equals(Conventions.NONE)
                || (increment != null && increment.window() != null)) {
            reason = "it has a plain folder, a window or another tool's conventions";
        } else if (!(source instanceof MySqlSource mysql)) {
            reason = "its source is files";
        } else if (planned().migration().isNeeded()
                || (matches && load().holdings().hasFiles())) {
            reason = "its rows must be matched with the stored ones";
        } else {
            return cluster.open(job, mysql, request, load());
        }
        run.listener.notice(target() + " is loaded on this machine, since " + reason + ".");
        return source.open(request);
    }

    @Override
    List<Task> tasks() {
        List<Task> tasks = new ArrayList<>();
        if (skipped == null) {
            List<Task> rows = tasksOf(reading().splits(), load().sink());
            policy().extras(reading(), load()).forEach(extra -> tasks.addAll(tasksOf(extra.splits(), extra.sink())));
            tasks.addAll(rows);
        }
        return tasks;
    }

    /** Whether there is something to publish. */
    private boolean goesOn() {
        return skipped == null && missed == null;
    }

    /** Why this attempt has given way to one that reads every row, if it has. */
    Optional<String> missed() {
        return Optional.ofNullable(missed);
    }

    void fanOut() {
        if (goesOn()) {
            consistency = reading().consistency();
            releaseSource();
            load().checkBadRows(job.badRows());
            phase = Phase.WRITING;
            missed = policy().match(reading(), load()).orElse(null);
        }
        if (goesOn()) {
            load().fanOut(policy().rewrite(load()));
        }
    }

    void check() {
        if (goesOn()) {
            load().check(reading().countedRows());
        }
    }

    void publish() {
        if (goesOn()) {
            Notes notes = policy().notes(reading(), load())
                    .and(precedent.after(run.pipeline, planned()))
                    .and(FolderNotes.after(planned().table(), run.warehouse()))
                    .and(run.receipts.of(job));
            phase = Phase.PUBLISHING;
            result = load().publish(
                            planned().table(), new LedgerNotes(run.warehouse().state(), table()).setApart(notes));
        }
    }

    TableReport report(@Nullable ForagerException failure, int attempts, Duration duration) {
        boolean done = result != null;
        return new TableReport(
                sourceName,
                table(),
                target(),
                TablePlanner.modeOf(job, occasion.full()),
                skipped != null && failure == null ? LoadResult.NOTHING : result,
                done || failure == null ? null : withOutcome(failure),
                consistency,
                done ? reading().zeroDates() : 0,
                result != null && result.rejected() > 0 ? rejectFile : null,
                done
                        ? Stream.of(
                                        planned().notices(),
                                        policy().notices(),
                                        reading().notices(),
                                        load().notices())
                                .flatMap(List::stream)
                                .toList()
                        : Stream.ofNullable(skipped).toList(),
                done ? reading().progress().get(Reading.LAST_VALUE) : null,
                attempts,
                duration);
    }

    private LoadPolicy policy() {
        return requireNonNull(policy);
    }

    private ForagerException withOutcome(ForagerException cause) {
        // A publish that fails says for itself how it left the table.
        String state = phase == Phase.PLANNING || phase == Phase.PUBLISHING ? "" : "\nNothing was published.";
        String place =
                phase == Phase.PLANNING && cause.kind() == ForagerException.Kind.INVALID && !run.warehouseFailed()
                        ? job.origin() + ": "
                        : "";
        return new ForagerException(cause.kind(), place + cause.getMessage() + state, cause);
    }

    private TablePlan planned() {
        return requireNonNull(plan);
    }

    private Load load() {
        return requireNonNull(load);
    }

    @Override
    public long rowsRead() {
        Load open = load;
        Cluster cluster = run.cluster;
        return Math.max(open == null ? 0 : open.rowsRead(), cluster == null ? 0 : cluster.rowsRead());
    }

    /** A cluster writes the files within the step that reads the rows. */
    @Override
    public Phase phase() {
        return filesOnCluster().isPresent() ? Phase.WRITING : phase;
    }

    private Optional<Integer> filesOnCluster() {
        return Optional.ofNullable(run.cluster).flatMap(Cluster::filesWritten);
    }

    @Override
    public int filesWritten() {
        Load open = load;
        return filesOnCluster().orElse(open == null ? 0 : open.filesWritten());
    }

    @Override
    public int filesPlanned() {
        Load open = load;
        return open == null ? 0 : open.filesPlanned();
    }

    @Override
    void release() {
        Optional.ofNullable(load).ifPresent(Load::close);
        Optional.ofNullable(lock).ifPresent(TableLock::close);
    }
}
