package forager.cli.run;

import forager.cli.console.StopSignal;
import forager.cli.console.Terminal;
import forager.cli.console.Wording;
import forager.cli.webhook.Message;
import forager.cli.webhook.WebhookClient;
import forager.config.Pipeline;
import forager.config.Webhook;
import forager.config.parse.BrokenPipeline;
import forager.core.ForagerException;
import forager.pipelines.report.AfterReport;
import forager.pipelines.report.ExportReport;
import forager.pipelines.report.RunReport;
import forager.pipelines.report.TableReport;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells a pipeline's webhooks how a run has ended. A webhook that fails is logged, and changes no exit code. */
public record Alerts(Terminal terminal) {
    /** Starts every message, since a chat's robot may be set to take only those with a keyword. */
    private static final String SENDER = "Forager: ";

    void finished(Pipeline pipeline, RunReport report) {
        boolean succeeded = report.exitCode() == 0;
        Webhook hook = succeeded
                ? pipeline.webhooks().onSuccess()
                : pipeline.webhooks().onFailure();
        if (hook == null) {
            return;
        }
        List<String> lines = new ArrayList<>();
        RunSummary.failures(report)
                .forEach(step -> lines.add(step.getKey() + ": " + RunJson.withoutValues(step.getValue())));
        lines.add(Wording.count(count(report, "rows-written"), "row") + " written in " + Wording.time(report.duration())
                + ", by the run " + report.id() + ".");
        long rejected = count(report, "rows-rejected");
        if (rejected > 0) {
            lines.add(Wording.count(rejected, "bad row") + " set aside.");
        }
        send(
                succeeded ? "on-success" : "on-failure",
                hook,
                pipeline.name(),
                new Message(
                        SENDER + pipeline.name() + (succeeded ? " succeeded for " : " failed for ") + report.runDate()
                                + ".",
                        lines,
                        RunJson.FOR_WEBHOOK.of(report)));
    }

    private static long count(RunReport report, String name) {
        return Stream.of(
                        report.tables().stream().map(TableReport::counts),
                        Stream.ofNullable(report.after()).map(AfterReport::counts),
                        report.exports().stream().map(ExportReport::counts))
                .flatMap(counts -> counts)
                .mapToLong(counts -> counts.getOrDefault(name, 0L))
                .sum();
    }

    /** The message is sent whole, so it must quote no row. */
    public void failedWithoutReport(Pipeline pipeline, ForagerException failure) {
        send(
                "on-failure",
                pipeline.webhooks().onFailure(),
                pipeline.name(),
                new Message(
                        SENDER + pipeline.name() + " could not run for " + pipeline.runDate() + ".",
                        List.of(failure.getMessage()),
                        RunJson.ofFailedStart(pipeline, failure)));
    }

    /** For a pipeline that cannot be run at all. */
    public void broken(BrokenPipeline pipeline, ForagerException failure) {
        send(
                "on-failure",
                pipeline.onFailure(),
                pipeline.name(),
                new Message(
                        SENDER + pipeline.name() + " cannot run.",
                        List.of(failure.getMessage()),
                        RunJson.ofBroken(pipeline.name(), failure)));
    }

    private void send(String key, @Nullable Webhook hook, String pipeline, Message message) {
        if (hook != null && !StopSignal.wasReceived()) {
            WebhookClient.send(hook, message)
                    .ifPresent(
                            failure -> terminal.log().write(Level.WARNING, pipeline, "The `" + key + "` " + failure));
        }
    }
}
