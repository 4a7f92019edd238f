package forager.pipelines;

import static java.util.Objects.requireNonNull;

import forager.catalog.state.Notes;
import forager.config.Conventions;
import forager.config.TableJob;
import forager.connectors.ReadRequest;
import forager.connectors.Reading;
import forager.connectors.Source;
import forager.connectors.mysql.MySqlSource;
import forager.core.ForagerException;
import forager.core.table.Location;
import forager.core.table.PartitionRule;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.formats.FileFormat;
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
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps of loading one table. */
final class Import extends Attempt {
    private final boolean full;

    private final Location rejectFile;
    private final Runnable onLocked;
    private @Nullable TableLock lock;
    private @Nullable TablePlan plan;
    private @Nullable Progress progress;
    private Map<String, String> typesBefore = Map.of();
    private volatile @Nullable Load load;
    private @Nullable LoadResult result;
    private String consistency = "";

    Import(RunContext run, TableJob job, boolean full, String id, Runnable onLocked) {
        super(run, job);
        this.full = full;

        this.onLocked = onLocked;
        rejectFile = Warehouse.rejectFile(run.pipeline.warehouse().path(), table(), id);
    }

    @Override
    void plan() {
        Source source = lookUpSource(() -> new Progress(run.pipeline, job, full, run.existingWarehouse()).saved());
        Warehouse warehouse = run.warehouse();
        lock = warehouse.lock(table(), run.cancellation);
        run.receipts.ensureCurrent();
        onLocked.run();
        typesBefore = warehouse.state().notes(table(), TablePlan.SOURCE_TYPES);
        plan = new TablePlanner(run.pipeline, job, source, full)
                .plan(table(), lock.table().orElse(null), typesBefore);
        progress = new Progress(run.pipeline, job, full, Optional.of(warehouse));
        LoadSpec.Guards guards = new LoadSpec.Guards(
                job.layout().maxPartitions(),
                job.maxBadRows(),
                rejectFile,
                job.allowEmpty(),
                run.pipeline.name(),
                job.mode() == null);
        load = lock.load(plan.spec(run.pipeline, guards, warehouse.scratchFolder()));
        progress.startAnewIfEmpty(load.holdings());
        open(readingOf(
                plan.source(),
                new ReadRequest(plan.input(), plan.key(), run.pipeline.parallelism(), progress.saved())));
    }

    private Reading readingOf(Source source, ReadRequest request) {
        Cluster cluster = run.cluster;
        if (cluster == null) {
            return source.open(request);
        }
        WriteMode mode = planned().mode();
        boolean matches =
                mode == WriteMode.MERGE || (mode == WriteMode.APPEND && job.increment() != null) || reloadsOneRunDate();
        String reason;
        if (job.folder() != null
                || !job.conventions().equals(Conventions.NONE)
                || requireNonNull(progress).hasWindow()) {
            reason = "it has a plain folder, a window or another tool's conventions";
        } else if (!(source instanceof MySqlSource mysql)) {
            reason = "its source is files";
        } else if (matches && load().holdings().hasFiles()) {
            reason = "its rows must be matched with the stored ones";
        } else {
            return cluster.open(job, mysql, request, load());
        }
        run.listener.notice(target() + " is loaded on this machine, since " + reason + ".");
        return source.open(request);
    }

    @Override
    List<Task> tasks() {
        List<Task> tasks = new ArrayList<>(tasksOf(reading().splits(), load().sink()));
        if (job.applyDeletes()
                && planned().mode() == WriteMode.MERGE
                && (planned().exists() || table().isFolder())) {
            tasks.addAll(0, tasksOf(reading().keySplits(), load().keySink()));
        }
        return tasks;
    }

    void fanOut() {
        consistency = reading().consistency();
        releaseSource();
        phase = Phase.WRITING;
        Optional<Reading.Overlap> overlap = reading().overlap();
        if (overlap.isPresent() && job.mode() == WriteMode.APPEND) {
            String cursor = requireNonNull(planned().job().increment()).cursor().toLowerCase(Locale.ROOT);
            List<String> identity = requireNonNull(progress).identity(planned(), cursor);
            int column = Column.indexOf(planned().table().columns(), cursor);
            Object lowest = overlap.get().lowest();
            if (planned().mode() == WriteMode.APPEND) {
                load().skipRepeats(
                                identity,
                                lowest == null || column < 0 ? null : new FileFormat.Floor(column, lowest),
                                progress::mayRepeat);
            }
        }
        if (reloadsOneRunDate()) {
            // The source may be another one now, so an equal key proves nothing.
            load().skipRepeats(List.copyOf(planned().sourceTypes().keySet()), null, file -> true);
        }
        load().fanOut();
    }

    /** Whether all rows are read anew while the partitions of the other run dates keep theirs. */
    private boolean reloadsOneRunDate() {
        return full
                && job.mode() == WriteMode.APPEND
                && TablePlanner.isIncremental(job)
                && planned().partitionBy().stream()
                        .anyMatch(rule -> rule instanceof PartitionRule.Static fixed && fixed.dated());
    }

    void check() {
        load().check(reading().countedRows());
    }

    void publish() {
        phase = Phase.PUBLISHING;
        Map<String, String> types = planned().sourceTypes();
        List<Notes.Note> typeNotes = Stream.concat(typesBefore.keySet().stream(), types.keySet().stream())
                .distinct()
                .filter(column -> !Objects.equals(typesBefore.get(column), types.get(column)))
                .map(column -> new Notes.Note(TablePlan.SOURCE_TYPES, column, types.get(column)))
                .toList();
        result = load().publish(
                        planned().table(),
                        requireNonNull(progress)
                                .after(reading(), load().newFiles())
                                .and(new Notes(typeNotes))
                                .and(FolderNotes.after(planned().table(), run.warehouse()))
                                .and(run.receipts.of(job)));
    }

    TableReport report(@Nullable ForagerException failure, int attempts, Duration duration) {
        boolean done = result != null;
        return new TableReport(
                sourceName,
                table(),
                target(),
                TablePlanner.modeOf(job, full),
                result,
                done ? null : withOutcome(requireNonNull(failure)),
                consistency,
                done ? reading().zeroDates() : 0,
                result != null && result.rejected() > 0 ? rejectFile : null,
                done
                        ? Stream.concat(planned().notices().stream(), reading().notices().stream())
                                .toList()
                        : List.of(),
                done ? reading().progress().get(Reading.LAST_VALUE) : null,
                attempts,
                duration);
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
