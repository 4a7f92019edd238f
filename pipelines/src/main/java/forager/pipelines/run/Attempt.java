package forager.pipelines.run;

import forager.catalog.state.CheckResult;
import forager.config.TableJob;
import forager.core.source.ColumnGuess;
import forager.core.source.SourceScan;
import forager.core.source.SourceTable;
import forager.core.table.TableName;
import forager.pipelines.report.TableProgress;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One try at one table. The route's steps pass values to each other; this holds what outlives a step: the progress that
 * others poll, and the locks, files and connections to release at the end.
 */
public final class Attempt implements TableProgress, AutoCloseable {
    private final RunContext run;
    private final TableTask task;
    private final Deque<Runnable> resources = new ConcurrentLinkedDeque<>();
    private final Queue<Runnable> source = new ConcurrentLinkedQueue<>();
    private final SplitReader reader;
    private final List<CheckResult> checks = new CopyOnWriteArrayList<>();

    private volatile Phase phase = Phase.PLANNING;
    private volatile Supplier<Counts> counts = () -> new Counts(0, 0, 0, 0);
    private volatile String sourceName;

    /** @param rowsExpected 0 while unknown */
    public record Counts(long rowsRead, long rowsExpected, int filesWritten, int filesPlanned) {}

    Attempt(RunContext run, TableTask task) {
        this.run = run;
        this.task = task;
        sourceName = job().source().input().label();
        reader = new SplitReader(task.share(), this::releaseSource);
    }

    public RunContext run() {
        return run;
    }

    public TableTask task() {
        return task;
    }

    public TableJob job() {
        return task.job();
    }

    public TableName table() {
        return Jobs.targetOf(run.pipeline, job());
    }

    public String sourceName() {
        return sourceName;
    }

    public SplitReader reader() {
        return reader;
    }

    /** Looks the source up, in the pipeline's snapshot if this is the first try. */
    public SourceTable describeSource(Supplier<@Nullable Map<String, String>> progress, ColumnGuess guess) {
        run.cancellation.check();
        SourceTable table = task.snapshot()
                .map(snapshot -> run.sources.describe(job(), snapshot, progress, guess))
                .orElseGet(() -> run.sources.describe(job(), progress, guess));
        source.add(table::release);
        sourceName = table.name();
        return table;
    }

    /** Begins to read. From here on, a stop closes the scan. */
    public void beginReading(SourceScan scan, Supplier<Counts> progress) {
        source.add(scan::close);
        run.cancellation.check();
        counts = progress;
        phase = Phase.READING;
    }

    public void addCheck(CheckResult result) {
        checks.add(result);
    }

    /** The results so far, which a failure's report needs too. */
    public List<CheckResult> checks() {
        return List.copyOf(checks);
    }

    public void enter(Phase next) {
        phase = next;
    }

    /** Runs this when the attempt ends, before whatever was given earlier. */
    public void atEnd(Runnable release) {
        resources.push(release);
    }

    /** Also from another thread, to make the splits end soon. */
    public void releaseSource() {
        source.forEach(Runnable::run);
    }

    @Override
    public String target() {
        return Jobs.describeTarget(run.pipeline, job());
    }

    /** A cluster writes the files within the step that reads the rows. */
    @Override
    public Phase phase() {
        return phase == Phase.READING && filesOnCluster().isPresent() ? Phase.WRITING : phase;
    }

    private Optional<Integer> filesOnCluster() {
        return Optional.ofNullable(run.cluster).flatMap(Cluster::filesWritten);
    }

    @Override
    public long rowsRead() {
        Cluster cluster = run.cluster;
        return Math.max(counts.get().rowsRead(), cluster == null ? 0 : cluster.rowsRead());
    }

    @Override
    public long rowsExpected() {
        return counts.get().rowsExpected();
    }

    @Override
    public int filesWritten() {
        return filesOnCluster().orElseGet(() -> counts.get().filesWritten());
    }

    @Override
    public int filesPlanned() {
        return counts.get().filesPlanned();
    }

    @Override
    public void close() {
        releaseSource();
        source.clear();
        // The listener may keep this object, which must not keep a finished table's buffers alive.
        Counts last = counts.get();
        counts = () -> last;
        for (Runnable release = resources.poll(); release != null; release = resources.poll()) {
            release.run();
        }
    }
}
