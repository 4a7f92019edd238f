package forager.cli.run;

import forager.cli.console.Terminal;
import forager.config.Pipeline;
import forager.core.ForagerException;
import forager.pipelines.FailedStart;
import forager.pipelines.report.RunReport;
import forager.pipelines.run.Cluster;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One run of a pipeline, as the command line asks for it.
 *
 * @param inRange whether it is one of several, for a range of dates
 * @param scheduled the time that a schedule started it for, or null
 */
public record Run(
        Pipeline pipeline,
        List<String> tables,
        boolean full,
        boolean skipChecks,
        boolean inRange,
        @Nullable Instant scheduled,
        boolean json) {
    /** Shows the report and returns the exit code. */
    public int execute(Terminal terminal, @Nullable Cluster cluster) {
        RunReport report;
        AtomicBoolean begun = new AtomicBoolean();
        try {
            report = Runs.watch(pipeline, terminal, runner -> {
                begun.set(true);
                runner.use(cluster);
                if (skipChecks) {
                    runner.skipChecks();
                }
                if (inRange) {
                    return runner.runInRange(tables);
                }
                return scheduled == null ? runner.run(tables, full) : runner.runScheduled(tables, scheduled);
            });
        } catch (RuntimeException | Error e) {
            ForagerException failure = ForagerException.explained(e);
            if (begun.get()) {
                new Alerts(terminal).failedWithoutReport(pipeline, failure);
            } else {
                failedToStart(failure, terminal);
            }
            throw e;
        }
        if (json) {
            terminal.showJson(RunJson.FULL.of(report));
        } else {
            RunSummary.show(report, terminal);
        }
        // In a backfill, show each date's report before the next run starts.
        terminal.out().flush();
        new Alerts(terminal).finished(pipeline, report);
        return report.exitCode();
    }

    /** Records a run that could not begin in the history, and tells the webhook. */
    public void failedToStart(ForagerException failure, Terminal terminal) {
        failedStart().save(failure);
        new Alerts(terminal).failedWithoutReport(pipeline, failure);
    }

    public FailedStart failedStart() {
        return new FailedStart(pipeline, !tables.isEmpty(), scheduled != null);
    }
}
