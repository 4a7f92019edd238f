package forager.pipelines.increment;

import forager.config.TableJob;
import forager.config.TargetSpec;
import forager.core.ForagerException;
import forager.core.batch.RowSink;
import forager.core.commit.CommitMetadata;
import forager.core.source.ScanRequest;
import forager.core.source.SourceScan;
import forager.core.source.Watermarks;
import forager.core.table.WriteMode;
import forager.pipelines.plan.JobModes;
import forager.pipelines.plan.Precedent;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.run.TableTask;
import forager.warehouse.check.FileManifest;
import forager.warehouse.write.BatchWriter;
import forager.warehouse.write.CheckedCommit;
import forager.warehouse.write.Rewrite;
import forager.warehouse.write.StagedRows;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a load goes on from the earlier ones. This class serves the loads that read the same rows whatever went before,
 * and its subclasses the increments. Call its methods in the order in which they stand here.
 */
public class LoadPolicy {
    /** Splits beside the scan's own, and where their rows go. */
    public record Extra(List<SourceScan.Split> splits, RowSink sink) {}

    final LoadContext context;
    final Checkpoint checkpoint;
    final TablePlan plan;
    final List<String> notices = new ArrayList<>();

    /** Null unless a partition follows the run date. */
    final @Nullable RunDates dates;

    /** The files that the cursor was saved with. Null unless the policy depends on them. */
    final @Nullable FileManifest manifest;

    LoadPolicy(LoadContext context, String datesOwner, @Nullable FileManifest manifest) {
        this.manifest = manifest;
        this.context = context;
        checkpoint = context.checkpoint();
        plan = context.plan();
        dates = JobModes.isDated(plan.job()) ? new RunDates(context, datesOwner) : null;
    }

    LoadPolicy(LoadContext context, @Nullable FileManifest manifest) {
        this(context, Precedent.keyOf(context.pipeline(), context.job()), manifest);
    }

    public static LoadPolicy of(LoadContext context) {
        ShardServers.refuseRenamed(context);
        TableJob job = context.job();
        if (context.base().isRunDateExpired()) {
            return new ExpiredDatePolicy(context);
        }
        ExpiredRunDates.refuseReload(context);
        if (job.source().isCaptured()) {
            LogCursor.followTwin(context.checkpoint(), context.pipeline(), job);
            return job.target().mode() == WriteMode.APPEND
                    ? new CapturedAppendPolicy(context)
                    : new CapturedMergePolicy(context);
        }
        if (job.target().has(TargetSpec.Option.NEW_ROWS_ONLY)) {
            return WholeAppendPolicy.create(context);
        }
        if (job.target().mode() == WriteMode.MERGE) {
            return new MergePolicy(context);
        }
        if (job.target().mode() != WriteMode.APPEND || !JobModes.isIncremental(job)) {
            return new LoadPolicy(context, null);
        }
        if (context.checkpoint().hasWindow()) {
            return new WindowPolicy(context);
        }
        return job.source().increment() == null ? new FileAppendPolicy(context) : CursorAppendPolicy.create(context);
    }

    /** Compares the table with what was saved, and throws if the load cannot go on. Says why to skip it, if so. */
    public Optional<String> begin() {
        // The source has only today's rows, and the partition holds the only copy of that day's.
        return dates == null
                        || context.occasion().full()
                        || context.job().source().dated()
                        || !context.base().hasFilesToReplace()
                ? Optional.empty()
                : dates.later()
                        .map(later -> context.base().runDateFolder() + " was left as it is: " + later
                                + " is loaded already, and the source cannot give the rows of an earlier date."
                                + " To put today's rows there, run with --full.");
    }

    /** For a captured table: gets its changes. Says false if it needs a snapshot, and the occasion allows none. */
    public boolean readLog(TableTask task) {
        return true;
    }

    /** Empty unless the table is captured. */
    public Optional<LogCursor> logCursor() {
        return Optional.empty();
    }

    /** Does what must come before the scan, and says where its rows go. */
    public RowSink prepare(BatchWriter writer) {
        return writer.sink();
    }

    public ScanRequest request() {
        return request(checkpoint.progress(), ScanRequest.Extent.OPEN);
    }

    final ScanRequest request(@Nullable Map<String, String> progress, ScanRequest.Extent extent) {
        return new ScanRequest(plan.input(), plan.key(), context.pipeline().parallelism(), progress, extent, Set.of());
    }

    /** Once the scan's splits are cut. */
    public List<Extra> extras(SourceScan scan, BatchWriter writer) {
        return List.of();
    }

    /** Once all rows are in: matches them with the stored ones. Says why all rows must be read after all, if so. */
    public Optional<String> match(SourceScan scan, StagedRows rows) {
        return Optional.empty();
    }

    /** The old files to write anew. Throws where that would destroy values which no run could bring back. */
    public final Rewrite rewrite(StagedRows rows) {
        Set<String> erased = plan.migration().takenOut().stream()
                .filter(rows::keepsValuesOf)
                .collect(Collectors.toCollection(TreeSet::new));
        if (!erased.isEmpty()
                && !context.occasion().full()
                && (plan.mode() != WriteMode.MERGE
                        || dates != null
                        || context.job().target().keepsHistory())) {
            throw ForagerException.invalid("The job no longer loads " + erased + ", but earlier rows of "
                    + plan.table().name() + " still hold values there, which no run could bring back."
                    + "\nTo keep them, load the column again. To remove them, overwrite them with NULL in `forager sql`, or run with --full"
                    + (dates == null && JobModes.isIncremental(plan.job()) && plan.mode() != WriteMode.MERGE
                            ? ", which replaces the rows with those that the source has now."
                            : "."));
        }
        erased.forEach(column -> notices.add("Removed the values of `" + column + "` from the stored rows."));
        // A job that has saved no shape may have widened a column and left the old files as they were.
        boolean unknown = context.precedent().own()
                && context.precedent().shape() == null
                && (plan.mode() != WriteMode.REPLACE || dates != null)
                && rows.areLocal();
        return new Rewrite(
                plan.migration().widened() || (unknown && context.base().hasNarrowerFiles()), erased);
    }

    /** Once the files are checked: what to commit with them. */
    public final CommitMetadata notes(SourceScan scan, StagedRows rows, CheckedCommit commit) {
        save(scan, rows, commit);
        return checkpoint
                .notes()
                .and(ShardServers.notes(context))
                .and(dates == null ? CommitMetadata.NONE : dates.notes())
                .and(ExpiredRunDates.notes(context, commit))
                .and(manifest == null ? CommitMetadata.NONE : commit.tracking(manifest));
    }

    void save(SourceScan scan, StagedRows rows, CheckedCommit commit) {
        scan.progress().forEach(checkpoint::put);
        if (dates != null) {
            dates.record(
                    new RunDates.Entry(context.pipeline().runDate(), rows.rowsRead(), Watermarks.NONE),
                    dates.later().isEmpty());
        }
    }

    /** The last run date that went into each dated folder, such as {@code dt=2025-01-31}, before this load. */
    public final Map<String, LocalDate> datesLoaded() {
        return dates == null
                ? Map.of()
                : dates.all().entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().date()));
    }

    /** What the user should know. */
    public final List<String> notices() {
        return notices;
    }

    static void refuseStampAsCursor(LoadContext context, Set<String> stamps) {
        if (stamps.contains(context.cursor())) {
            throw ForagerException.invalid("The cursor `" + context.cursor()
                    + "` shows the time of the reading, so every row would look new in every run."
                    + " Choose a column that is stored with the row.");
        }
    }
}
