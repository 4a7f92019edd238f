package forager.pipelines.schedule;

import forager.config.Pipeline;
import forager.core.ForagerException;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.RunReport;
import forager.pipelines.run.Jobs;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes the runs that users ask a server for. They count as {@code forager run} does, and so not as scheduled ones. */
final class RequestedRuns implements AutoCloseable {
    private final Runners runners;
    private final ScheduleListener listener;
    private final PipelineFolder folder;
    private final Consumer<Path> onEnd;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** @param onEnd is told of the file whose run has ended */
    RequestedRuns(Runners runners, ScheduleListener listener, PipelineFolder folder, Consumer<Path> onEnd) {
        this.folder = folder;
        this.onEnd = onEnd;
        this.runners = runners;
        this.listener = listener;
    }

    synchronized ServedRun start(Definition definition, @Nullable LocalDate date, List<String> tables) {
        String name = definition.pipeline().name();
        if (definition.pipeline().follow() != null) {
            throw new ForagerException(
                    ForagerException.Kind.BUSY, name + " follows the log, so it is running already.", null);
        }
        LocalDate today = LocalDate.now(definition.pipeline().zone());
        if (date != null && date.isAfter(today)) {
            // Runs for the days up to it would then count as backfills, and leave their tables as they are.
            throw ForagerException.invalid(
                    "The run date " + date + " lies ahead: for " + name + ", today is " + today + ".");
        }
        for (ServedRun other : runners.of(name)) {
            if (!other.hasEnded()) {
                throw new ForagerException(
                        ForagerException.Kind.BUSY,
                        name + " is running already, as " + other.id() + ". Wait for that run, or cancel it.",
                        null);
            }
        }
        Pipeline pipeline = definition.on(date == null ? today : date);
        Jobs.checkNames(pipeline, tables);
        Prerequisite.refusal(pipeline, folder).ifPresent(reason -> {
            throw new ForagerException(ForagerException.Kind.BUSY, reason + " Run that first.", null);
        });
        if (pipeline.runDate().isBefore(today)) {
            EarlierDates.refusal(definition, pipeline, tables).ifPresent(reason -> {
                throw ForagerException.invalid(reason);
            });
        }
        ServedRun run = runners.add(pipeline);
        threads.execute(() -> {
            make(run, tables);
            onEnd.accept(definition.file());
        });
        return run;
    }

    private void make(ServedRun run, List<String> tables) {
        Pipeline pipeline = run.pipeline();
        RunListener notices = new RunListener() {
            @Override
            public void notice(String message) {
                listener.notice(Level.WARNING, pipeline.name(), message);
            }
        };
        listener.notice(
                Level.INFO,
                pipeline.name(),
                "starting the run " + run.id() + " of " + pipeline.runDate() + " on request.");
        try {
            RunReport report = runners.run(run, notices, runner -> runner.runUnattended(tables));
            if (report.exitCode() == 0 || !run.wasCancelled()) {
                listener.finished(pipeline, report);
                return;
            }
        } catch (RuntimeException | Error e) {
            if (!run.wasCancelled()) {
                listener.failed(pipeline, ForagerException.explained(e));
                return;
            }
        }
        listener.notice(Level.INFO, pipeline.name(), "the run " + run.id() + " was cancelled.");
    }

    /** Waits for the runs, which the caller has stopped. */
    @Override
    public void close() {
        threads.shutdown();
        try {
            var unused = threads.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
