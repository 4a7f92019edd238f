package forager.cli.run;

import forager.cli.console.Failures;
import forager.cli.console.Terminal;
import forager.cli.console.Wording;
import forager.config.Pipeline;
import forager.config.parse.BrokenPipeline;
import forager.core.ForagerException;
import forager.pipelines.report.RunReport;
import forager.pipelines.report.TableReport;
import forager.pipelines.schedule.ScheduleListener;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Logs what a server's schedules do, and tells the webhooks. */
public record ServeLog(Terminal terminal) implements ScheduleListener {
    @Override
    public void notice(String message) {
        terminal.say(message);
    }

    @Override
    public void notice(Level level, @Nullable String pipeline, String message) {
        terminal.log().write(level, pipeline, message);
    }

    @Override
    public void finished(Pipeline pipeline, RunReport report) {
        long written = 0;
        for (TableReport table : report.tables()) {
            written += table.counts().getOrDefault("rows-written", 0L);
            table.notices().forEach(notice -> notice(Level.WARNING, pipeline.name(), table.target() + ": " + notice));
        }
        RunSummary.failures(report).forEach(step -> logFailure(pipeline, step.getKey() + ": ", step.getValue()));
        boolean succeeded = report.exitCode() == 0;
        notice(
                succeeded ? Level.INFO : Level.ERROR,
                pipeline.name(),
                (succeeded ? "succeeded" : "failed") + " after " + Wording.time(report.duration()) + ", with "
                        + Wording.count(written, "row") + " written.");
        new Alerts(terminal).finished(pipeline, report);
    }

    private void logFailure(Pipeline pipeline, String prefix, ForagerException failure) {
        notice(Level.ERROR, pipeline.name(), prefix + failure.getMessage());
        Failures.trace(failure, terminal);
    }

    @Override
    public void failed(Pipeline pipeline, ForagerException failure) {
        logFailure(pipeline, "", failure);
        new Alerts(terminal).failedWithoutReport(pipeline, failure);
    }

    @Override
    public void roundFailed(Pipeline pipeline, ForagerException failure) {
        logFailure(pipeline, "", failure);
        new Alerts(terminal)
                .failedWithoutReport(
                        pipeline, new ForagerException(failure.kind(), RunJson.withoutValues(failure), null));
    }

    /** On a thread of its own, since a slow webhook must not keep the other files from being read. */
    @Override
    public void broken(BrokenPipeline pipeline, ForagerException mistake) {
        new Thread(() -> new Alerts(terminal).broken(pipeline, mistake), "alert").start();
    }
}
