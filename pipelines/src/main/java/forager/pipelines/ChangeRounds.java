package forager.pipelines;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.pipelines.increment.LoadContext;
import forager.pipelines.report.TableReport;
import forager.pipelines.run.HistoryLine;
import forager.pipelines.run.RunChanges;
import forager.pipelines.run.RunContext;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Loads the changes of captured tables again and again, over connections that stay open. For one thread. */
public final class ChangeRounds {
    private final PipelineRunner runner;
    private final Collection<String> only;
    private final Consumer<ForagerException> onLeftOut;
    private List<TableJob> jobs = List.of();
    private Map<String, ForagerException> clashes = Map.of();

    /**
     * @param onLeftOut hears, whenever patterns are matched, of each table that Hive cannot name or that shares its
     *     target with another. The others go on.
     */
    public ChangeRounds(PipelineRunner runner, Collection<String> only, Consumer<ForagerException> onLeftOut) {
        this.onLeftOut = onLeftOut;
        this.runner = runner;
        this.only = only;
    }

    public RunContext run() {
        return runner.run;
    }

    /** Patterns are matched anew each time that their servers answer. */
    public List<TableJob> jobs() {
        if (jobs.isEmpty() || run().pipeline.tables().stream().anyMatch(ChangeRounds::hasPattern)) {
            try {
                Map<String, ForagerException> found = new LinkedHashMap<>();
                jobs = runner.jobs(only, /* full= */ false, onLeftOut, found::put);
                clashes = found;
                found.values().forEach(onLeftOut);
            } catch (ForagerException e) {
                // One server that is down must not keep the others' tables from their round.
                if (jobs.isEmpty() || e.kind() != ForagerException.Kind.TRANSIENT) {
                    throw e;
                }
            }
            QueryModule.requireForCompute(jobs);
            QueryModule.requireForChecks(jobs);
        }
        return jobs;
    }

    /** As {@link #jobs} last gave them. */
    public List<TableJob> lastJobs() {
        return jobs;
    }

    /** The targets that {@link #jobs} last left out, since several tables would be loaded into each. */
    public Map<String, ForagerException> clashes() {
        return clashes;
    }

    private static boolean hasPattern(TableJob job) {
        return job.source()
                .input()
                .tables()
                .map(tables -> !tables.patterns().isEmpty())
                .orElse(true);
    }

    /** A table that needs a snapshot is left as it is, and its report has neither a failure nor changes. */
    public List<TableReport> load(List<TableJob> due, RunChanges changes, Function<TableJob, HistoryLine> lines) {
        TableQueue queue = new TableQueue(
                run(), due, LoadContext.Occasion.CHANGES_ONLY, (position, job) -> lines.apply(job), changes);
        runner.routes().load(queue);
        return queue.reports();
    }
}
