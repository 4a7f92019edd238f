package forager.pipelines.increment;

import static java.util.Objects.requireNonNull;

import forager.config.Pipeline;
import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.source.Increment;
import forager.core.source.ScanRequest;
import forager.core.source.SourceTable;
import forager.core.source.Watermarks;
import forager.core.table.PartitionNames;
import forager.core.table.PartitionRule;
import forager.core.table.WriteMode;
import forager.pipelines.plan.JobModes;
import forager.pipelines.plan.RetentionMark;
import forager.pipelines.plan.TablePlan;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.WriteSpec;
import forager.warehouse.layout.Expiry;
import forager.warehouse.write.CheckedCommit;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An append into partitions by run date has rows that do not show their age. Once {@code retain} has removed a date,
 * the source may still give its rows. A cursor tells which they are. Where none does, only their number is known.
 */
public final class ExpiredRunDates {
    private ExpiredRunDates() {}

    private static boolean applies(TableJob job) {
        return job.target().layout().retain() != null
                && job.target().mode() == WriteMode.APPEND
                && JobModes.isIncremental(job)
                && JobModes.isDated(job)
                && !job.source().dated();
    }

    private static boolean followsCursor(TableJob job) {
        Increment increment = job.source().increment();
        return applies(job) && increment != null && increment.window() == null;
    }

    /** Throws if {@code --full} would put the rows of removed dates into today's partition. */
    static void refuseReload(LoadContext context) {
        TablePlan plan = context.plan();
        if (!context.occasion().full() || !applies(context.job())) {
            return;
        }
        BaseSnapshot base = context.base();
        Checkpoint checkpoint = checkpoint(context.pipeline(), plan, context.source());
        boolean placed = !firstPositionsKept(checkpoint, plan, base.expiry().orElseThrow())
                .isEmpty();
        // The positions say nothing about another source, or about one whose ids were used again.
        boolean cursorHolds = placed
                && context.occasion().reread() == null
                && context.source().continues(checkpoint.committed());
        if (!cursorHolds && (placed || rowsGone(context.pipeline(), plan, base) > 0)) {
            throw ForagerException.invalid("--full would bring back the rows that `retain` has removed from "
                    + plan.table().name()
                    + ", since nothing says which they were. To load them again, take `retain` out for this run.");
        }
    }

    /** To commit with a load. */
    static CommitMetadata notes(LoadContext context, CheckedCommit commit) {
        BaseSnapshot base = context.base();
        if (base.expiry().isEmpty()) {
            return context.occasion().full()
                    ? RetentionMark.read(context.plan(), context.pipeline()).forgotten()
                    : CommitMetadata.NONE;
        }
        RetentionMark mark = RetentionMark.read(context.plan(), context.pipeline());
        // As after TRUNCATE, which asks for all rows again.
        boolean startsAnew = context.checkpoint().committed().isEmpty() && !base.hasFiles();
        boolean counts = applies(context.job())
                && firstPositionsKept(
                                context.checkpoint(),
                                context.plan(),
                                base.expiry().get())
                        .isEmpty();
        return (startsAnew ? mark.withNothingRemoved() : mark).notes(counts ? base.rowsOf(commit.expired()) : 0);
    }

    /** For a comparison: all of the source's rows but those that the cursor had given to dates which are gone. */
    public static ScanRequest rowsToCompare(Pipeline pipeline, TablePlan plan, WriteSpec spec) {
        Map<String, String> progress = null;
        ScanRequest.Extent extent = ScanRequest.Extent.OPEN;
        if (followsCursor(plan.job())) {
            Checkpoint checkpoint = checkpoint(pipeline, plan, plan.source());
            Map<String, BigInteger> low = firstPositionsKept(
                    checkpoint, plan, requireNonNull(spec.upkeep().expiry()));
            if (!low.isEmpty()) {
                progress = new Watermarks(low, Watermarks.in(checkpoint.saved()).high()).into(checkpoint.saved());
                extent = new ScanRequest.Extent(
                        null, Map.of(), /* withUnplaced= */ false, 0, /* mayStartAnew= */ false, null);
            }
        }
        return new ScanRequest(plan.input(), plan.key(), pipeline.parallelism(), progress, extent, Set.of());
    }

    private static Checkpoint checkpoint(Pipeline pipeline, TablePlan plan, SourceTable source) {
        Checkpoint checkpoint = new Checkpoint(
                pipeline,
                plan.job(),
                /* full= */ false,
                plan.tableFormat().metadata(plan.table().name()));
        if (followsCursor(plan.job())) {
            checkpoint.followTwin(source);
        }
        return checkpoint;
    }

    /**
     * By shard, the lowest position of the cursor that reaches no expired date's rows. Empty if no such date has its
     * range recorded, as is so for those that version 0.1.0 loaded.
     */
    private static Map<String, BigInteger> firstPositionsKept(Checkpoint checkpoint, TablePlan plan, Expiry expiry) {
        Map<String, BigInteger> low = new HashMap<>();
        if (followsCursor(plan.job())) {
            RunDates.saved(plan.tableFormat().metadata(plan.table().name()), checkpoint.name())
                    .forEach((folder, entry) -> {
                        if (entry.rows() > 0 && expiry.covers(valuesIn(folder, plan))) {
                            entry.raise(low);
                        }
                    });
        }
        return low;
    }

    /** @param folder the levels that follow the run date, as a path */
    private static List<String> valuesIn(String folder, TablePlan plan) {
        Iterator<String> levels = List.of(folder.split("/", -1)).iterator();
        return plan.partitionBy().stream()
                .map(rule -> rule instanceof PartitionRule.Static fixed && fixed.dated() && levels.hasNext()
                        ? PartitionNames.unescape(levels.next().replaceFirst("[^=]*=", ""))
                        : "")
                .toList();
    }

    /** For a comparison: how many of the source's rows the table may lack, where nothing says which. */
    public static long rowsExcused(Pipeline pipeline, TablePlan plan, WriteSpec spec) {
        return applies(plan.job()) && rowsToCompare(pipeline, plan, spec).progress() == null
                ? rowsGone(
                        pipeline,
                        plan,
                        new BaseSnapshot(spec, plan.tableFormat().peek(plan.table())))
                : 0;
    }

    /** Those that were removed, and those that have expired and are still there. */
    private static long rowsGone(Pipeline pipeline, TablePlan plan, BaseSnapshot base) {
        return RetentionMark.read(plan, pipeline).rowsRemoved() + base.rowsExpired();
    }
}
