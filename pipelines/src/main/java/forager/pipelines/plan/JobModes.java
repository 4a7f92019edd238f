package forager.pipelines.plan;

import forager.config.TableJob;
import forager.config.TargetSpec;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import org.jspecify.annotations.Nullable;

/** How the runs of a job build on each other. */
public final class JobModes {
    private JobModes() {}

    /** Whether runs of the job depend on what earlier ones loaded. */
    public static boolean isIncremental(TableJob job) {
        return job.source().increment() != null
                || job.source().isCaptured()
                || (job.target().mode() == WriteMode.APPEND
                        && (job.source().input().hasLedger() || job.target().has(TargetSpec.Option.NEW_ROWS_ONLY)));
    }

    /** Whether each run date has partitions of its own. */
    public static boolean isDated(TableJob job) {
        return !Precedent.staticFolders(job, PartitionRule.Static::dated).isEmpty();
    }

    public static WriteMode modeOf(TableJob job, boolean full) {
        WriteMode stated = job.target().mode();
        // No run could read the changes again, so --full adds a snapshot to them.
        if (stated == WriteMode.APPEND && job.source().isCaptured()) {
            return stated;
        }
        return stated == null || (full && (isIncremental(job) || stated == WriteMode.MERGE))
                ? WriteMode.REPLACE
                : stated;
    }

    /** The same, but {@code --full} never replaces a history. */
    static WriteMode modeOf(TableJob job, boolean full, @Nullable Table existing, Precedent precedent) {
        return HistoryRules.continues(job, existing, precedent) ? WriteMode.MERGE : modeOf(job, full);
    }
}
