package forager.cli;

import forager.config.Pipeline;
import forager.core.ForagerException;
import forager.pipelines.Cluster;
import forager.pipelines.RunReport;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a pipeline, as the command line asks for it.
 *
 * @param scheduled the time that a schedule started it for, or null
 */
record Run(
        Pipeline pipeline,
        List<String> tables,
        boolean full,
        @Nullable Instant scheduled,
        boolean json) {
    /** Shows the report and returns the exit code. */
    int execute(Terminal terminal, @Nullable Cluster cluster) {
        RunReport report;
        try {
            report = Runs.watch(pipeline, terminal, runner -> {
                runner.use(cluster);
                return scheduled == null ? runner.run(tables, full) : runner.runScheduled(tables, scheduled);
            });
        } catch (ForagerException e) {
            Webhook.tell(pipeline, e, terminal);
            throw e;
        }
        if (json) {
            JsonOutput.print(terminal, out -> RunJson.write(report, out));
        } else {
            RunSummary.show(report, terminal);
        }
        // A backfill has more runs to come.
        terminal.out().flush();
        if (report.exitCode() != 0) {
            Webhook.tell(pipeline, report, terminal);
        }
        return report.exitCode();
    }
}
