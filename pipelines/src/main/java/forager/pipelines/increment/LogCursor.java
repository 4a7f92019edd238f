package forager.pipelines.increment;

import static java.util.Objects.requireNonNull;

import forager.config.Pipeline;
import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.Sha256;
import forager.core.batch.RowSink;
import forager.core.change.Capture;
import forager.core.change.Change;
import forager.core.change.Gap;
import forager.core.change.TableChanges;
import forager.core.commit.TableMetadata;
import forager.core.source.ScanRequest;
import forager.core.source.SourceScan;
import forager.core.source.SourceTable;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.pipelines.plan.NoteFields;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.report.CaptureReport;
import forager.pipelines.run.TableTask;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A captured table's place in its source's log, and the changes that one load takes from there. */
public final class LogCursor {
    /** Marks a checkpoint as that of a captured table, and says of which. */
    static final String CAPTURED = "captured";

    /** A digest of the address of the pipeline's source. */
    private static final String SOURCE = "source address";

    /** Begins the keys of a checkpoint that are the connector's. */
    private static final String LOG = "log ";

    /** Why a snapshot is due, while the changes from before it are applied. */
    private static final String SNAPSHOT_DUE = "snapshot due";

    private final LoadContext context;
    private final Checkpoint checkpoint;
    private final Map<String, String> position;

    /** Null if the load takes a snapshot. */
    private @Nullable TableChanges changes;

    /** Why it does so, or why one is to follow the changes. Null for the first. */
    private @Nullable String reason;

    private boolean mayEmpty;

    LogCursor(LoadContext context) {
        this.context = context;
        checkpoint = context.checkpoint();
        position = context.plan().exists() ? positionIn(checkpoint, context.pipeline(), context.job()) : Map.of();
    }

    /** What the connector has saved for a job. Empty before its first snapshot. */
    public static Map<String, String> position(Pipeline pipeline, TableJob job, TableMetadata saved) {
        return positionIn(new Checkpoint(pipeline, job, /* full= */ false, saved), pipeline, job);
    }

    private static Map<String, String> positionIn(Checkpoint checkpoint, Pipeline pipeline, TableJob job) {
        followTwin(checkpoint, pipeline, job);
        // The rows that a mirror has left are no snapshot for a table of changes to go on from.
        String needed = job.target().mode() == WriteMode.APPEND ? CapturedAppendPolicy.NEXT : CAPTURED;
        return checkpoint.committed().containsKey(needed)
                ? NoteFields.withPrefix(checkpoint.committed(), LOG)
                : Map.of();
    }

    /**
     * Under a new name, a pipeline goes on from its position under the old one. A history does so at a new address too,
     * since the log then shows whether it would have a gap.
     */
    static void followTwin(Checkpoint checkpoint, Pipeline pipeline, TableJob job) {
        checkpoint.followTwin(other -> markOf(job).equals(other.get(CAPTURED))
                && (job.source().capture() == Capture.HISTORY
                        || sourceOf(pipeline).equals(other.get(SOURCE))));
    }

    private static String sourceOf(Pipeline pipeline) {
        return Sha256.hex(
                pipeline.source() == null ? "" : pipeline.source().login().address());
    }

    /** Whether there is a place in the log to go on from. */
    public boolean hasPosition() {
        return !position.isEmpty() && context.plan().mode() != WriteMode.REPLACE;
    }

    private static String markOf(TableJob job) {
        return Sha256.hex(job.source().input().identity());
    }

    /**
     * Decides between the log and a snapshot.
     *
     * @param doubt why the stored rows may not be what the log goes on from
     * @return false if a snapshot is needed, and the occasion allows none
     */
    boolean read(TableTask task, Optional<String> doubt) {
        boolean full = context.occasion().full();
        boolean history = context.job().source().capture() == Capture.HISTORY;
        if (!hasPosition()) {
            return !context.occasion().changesOnly();
        }
        reason = full
                ? "--full asks for it"
                : doubt.orElse(checkpoint.committed().get(SNAPSHOT_DUE));
        if (reason == null) {
            changes = task.changes(position);
        } else if (history && !context.occasion().changesOnly()) {
            changes = unlessFull(full, () -> task.changesToSnapshot(position, full))
                    .orElse(null);
            reason = changes != null ? reason : "the log cannot be read, so the history lacks the changes in it";
        }
        Gap gap = changes == null ? null : changes.gap().orElse(null);
        boolean idle = changes == null || changes.counts().total() == 0;
        if (gap != null && history && idle && !full) {
            throw stop(gap);
        }
        mayEmpty = gap == null ? reason == null : gap.sameSource();
        if (gap != null && (!history || full)) {
            reason = gap.reason();
        }
        if (reason != null && (idle || !history)) {
            changes = null;
        }
        return changes != null || !context.occasion().changesOnly();
    }

    /** The changes after a position, up to the first gap, for a look at them before the load is planned. */
    public static Optional<TableChanges> waiting(
            TableTask task, Map<String, String> position, LoadContext.Occasion asked) {
        return position.isEmpty() ? Optional.empty() : unlessFull(asked.full(), () -> task.changes(position));
    }

    /** Empty if {@code --full} meets a log that no later try could read either. */
    private static Optional<TableChanges> unlessFull(boolean full, Supplier<TableChanges> read) {
        try {
            return Optional.of(read.get());
        } catch (ForagerException e) {
            if (!full || e.kind() == ForagerException.Kind.TRANSIENT) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /**
     * A history goes on across a new column, and would lose its first values if it came between the look-up and the end of the
     * log. A follower reads the log before it looks the table up, and so is safe.
     */
    public void refuseLateColumns(SourceTable planned, Supplier<SourceTable> now) {
        if (context.job().source().capture() == Capture.HISTORY
                && !context.occasion().changesOnly()
                && changes != null
                && changes.counts().total() > 0
                && now.get().columns().size() > planned.columns().size()) {
            throw new ForagerException(
                    ForagerException.Kind.TRANSIENT,
                    planned.name() + " got a new column while its log was read.",
                    null);
        }
    }

    private ForagerException stop(Gap gap) {
        String message =
                "The history in " + context.plan().table().name() + " would have a gap, since " + gap.reason() + ".";
        return ForagerException.invalid(message
                        + " It holds every change before that.\nTo keep it and go on from a new snapshot, run with --table "
                        + context.plan().table().name() + " --full.")
                .withSummary(message);
    }

    Optional<TableChanges> changes() {
        return Optional.ofNullable(changes);
    }

    /** Whether it is the log that says so, if the source has no rows. */
    boolean mayEmpty() {
        return mayEmpty;
    }

    /** For a snapshot that is not the first. */
    Optional<String> notice() {
        return Optional.ofNullable(reason)
                .filter(unused -> changes == null)
                .map(why -> "Read every row again, since " + why + ".");
    }

    ScanRequest snapshot() {
        TablePlan plan = context.plan();
        return new ScanRequest(
                plan.input(),
                plan.key(),
                context.pipeline().parallelism(),
                Map.of(),
                ScanRequest.Extent.OPEN,
                Set.of());
    }

    ScanRequest images(List<Column> columns, Change.Filter filter) {
        return new ScanRequest(
                columns,
                context.plan().key(),
                context.pipeline().parallelism(),
                null,
                ScanRequest.Extent.of(requireNonNull(changes), filter),
                Set.of());
    }

    /** Reads images in the order of the log. */
    void readInOrder(List<Column> columns, Change.Filter filter, RowSink sink) {
        try (SourceScan scan = context.plan().source().open(images(columns, filter))) {
            scan.splits().forEach(split -> split.read(sink));
        }
    }

    /** Puts the new position in place of all that the checkpoint had. The policy's own entries come after it. */
    void save(SourceScan scan) {
        checkpoint.startAnew();
        checkpoint.put(CAPTURED, markOf(context.job()));
        checkpoint.put(SOURCE, sourceOf(context.pipeline()));
        // Under --full the position may now lie beyond a gap, which only this entry shows if the snapshot fails.
        checkpoint.put(SNAPSHOT_DUE, changes == null ? null : reason);
        (changes == null ? scan.progress() : changes.progress())
                .forEach((key, value) -> checkpoint.put(LOG + key, value));
    }

    /** Once the changes are committed: throws if a history ends at a gap, unless --full was asked for. */
    public void refuseGap(LoadContext.Occasion asked) {
        if (!asked.full() && changes != null && changes.gap().isPresent()) {
            throw stop(changes.gap().get());
        }
    }

    /**
     * Whether the load applies changes, and a snapshot of the same moment is to follow.
     *
     * @param asked may have a --full that was put off until these changes are in
     */
    public boolean precedesSnapshot(LoadContext.Occasion asked) {
        return changes != null && (reason != null || asked.full());
    }

    /** Empty after a snapshot. */
    public Optional<CaptureReport> report() {
        return changes()
                .map(applied -> new CaptureReport(
                        applied.counts(),
                        applied.oldest()
                                .map(time -> Duration.between(time, Instant.now()))
                                .filter(lag -> !lag.isNegative())
                                .orElse(Duration.ZERO)));
    }
}
