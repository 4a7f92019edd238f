package forager.cli;

import forager.cli.console.Failures;
import forager.cli.console.Terminal;
import forager.cli.console.Wording;
import forager.cli.kubernetes.JobNames;
import forager.cli.run.Alerts;
import forager.cli.run.FolderRun;
import forager.cli.run.FollowRun;
import forager.cli.run.Run;
import forager.cli.run.RunJson;
import forager.config.Pipeline;
import forager.config.Schedule;
import forager.config.parse.BrokenPipeline;
import forager.config.parse.PipelineFile;
import forager.core.ForagerException;
import forager.pipelines.schedule.RunOrder;
import forager.spark.SparkSubmit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Load a pipeline's tables once, or those of a folder's pipelines in order.",
        footer = {
            "%nExamples:",
            "  forager run shop.yaml",
            "  forager run pipelines",
            "  forager run shop.yaml --table orders --full",
            "  forager run shop.yaml --date 2025-01-31 --set REGION=east --json",
            "  forager run shop.yaml --from 2025-01-01 --to 2025-01-31",
            "  forager run mirror.yaml --follow",
            "  forager run shop.yaml --spark-master yarn"
        })
final class RunCommand implements Callable<Integer> {
    private static final int MAX_DATES = 10_000;

    private final Terminal terminal;

    @Mixin
    private final PipelineOptions options = new PipelineOptions();

    @Option(names = "--full", description = "Reload the tables that otherwise get only what is new.")
    private boolean full;

    @Option(
            names = "--skip-checks",
            description = "Publish without running the tables' checks. The history records it.")
    private boolean skipChecks;

    @Option(names = "--skip-needs", description = "Run a file although what it needs has not succeeded.")
    private boolean skipNeeds;

    @Option(names = "--follow", description = "Apply the binary log until stopped, for a pipeline with `follow`.")
    private boolean follow;

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    @Option(names = "--from", paramLabel = "DATE", description = "Run once for each date from this one to --to.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "DATE", description = "The last date to run for.")
    private @Nullable String to;

    @Option(
            names = "--job",
            paramLabel = "NAME",
            description = "The name of a CronJob's Job, which tells the scheduled time.")
    private @Nullable String job;

    @Option(
            names = "--spark-master",
            paramLabel = "URL",
            description = "Read and write on this Spark cluster. Needs SPARK_HOME.")
    private @Nullable String sparkMaster;

    @Option(names = "--spark-conf", paramLabel = "KEY=VALUE", description = "A setting for Spark. May be repeated.")
    private List<String> sparkSettings = new ArrayList<>();

    RunCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        if (terminal.columns() == 0) {
            terminal.log().preferTimes();
        }
        try {
            if (follow) {
                return follow();
            }
            if (from != null || to != null) {
                return backfill();
            }
            return job == null ? runFor(options.date()) : runJob(job);
        } catch (ForagerException e) {
            if (json) {
                terminal.showJson(RunJson.ofFailedStart(null, e));
            }
            throw e;
        }
    }

    private int follow() {
        if (Files.isDirectory(options.file())
                || options.hasDate()
                || from != null
                || to != null
                || job != null
                || sparkMaster != null
                || full
                || skipChecks
                || json) {
            throw ForagerException.invalid(
                    "--follow takes one pipeline's file, and beside it only --table and --set. To follow a folder's pipelines, use `forager serve`.");
        }
        return new FollowRun(terminal).execute(options.file(), options.variables(), options.tables());
    }

    private int backfill() {
        if (from == null || to == null || options.hasDate() || full || job != null) {
            throw ForagerException.invalid("--from and --to go together, and not with --date, --full or --job.");
        }
        LocalDate first = PipelineOptions.parseDate("--from", from);
        LocalDate last = PipelineOptions.parseDate("--to", to);
        if (first.isAfter(last) || last.toEpochDay() - first.toEpochDay() >= MAX_DATES) {
            throw ForagerException.invalid(
                    "--to must not lie before --from, and at most " + Wording.number(MAX_DATES) + " dates can be run.");
        }
        for (LocalDate date = first; !date.isAfter(last); date = date.plusDays(1)) {
            terminal.say("Running for " + date + ".");
            int exitCode = runFor(date);
            if (exitCode != 0) {
                terminal.say("To go on from here, use --from " + date + " --to " + last + ".");
                return exitCode;
            }
        }
        return 0;
    }

    /** @param date null for today */
    private int runFor(@Nullable LocalDate date) {
        if (!Files.isDirectory(options.file())) {
            return runIfNeedsAreMet(load(options.file(), date), null);
        }
        if (!options.tables().isEmpty() || skipNeeds) {
            throw ForagerException.invalid("--table and --skip-needs take one pipeline's file, not a folder.");
        }
        return new FolderRun(
                        new RunOrder(options.file(), options.variables(), terminal.env()),
                        terminal,
                        json,
                        this::load,
                        pipeline -> run(pipeline, null))
                .execute(options.file(), date);
    }

    private Pipeline load(Path file, @Nullable LocalDate date) {
        Map<String, String> variables = options.variables();
        try {
            return PipelineFile.load(file, variables, terminal.env(), date);
        } catch (ForagerException e) {
            new Alerts(terminal).broken(BrokenPipeline.read(file, variables, terminal.env()), e);
            throw e;
        }
    }

    private int runIfNeedsAreMet(Pipeline pipeline, @Nullable Instant scheduled) {
        if (!skipNeeds && !pipeline.needs().isEmpty()) {
            try {
                Path folder = Objects.requireNonNullElse(options.file().getParent(), Path.of("."));
                new RunOrder(folder, options.variables(), terminal.env()).requireNeedsOf(pipeline);
            } catch (ForagerException e) {
                new Alerts(terminal).failedWithoutReport(pipeline, e);
                throw e;
            }
        }
        return run(pipeline, scheduled);
    }

    private int runJob(String name) {
        Pipeline today = load(options.file(), null);
        Schedule schedule = today.schedule();
        if (schedule == null || options.hasDate() || full) {
            throw ForagerException.invalid(
                    "--job needs a pipeline with a `schedule`, and does not go with --date or --full.");
        }
        Instant time = JobNames.scheduledTime(name).orElse(null);
        return runIfNeedsAreMet(time == null ? today : load(options.file(), schedule.dateOf(time)), time);
    }

    private int run(Pipeline pipeline, @Nullable Instant scheduled) {
        Run run = new Run(
                pipeline, options.tables(), full, skipChecks, from != null && !from.equals(to), scheduled, json);
        if (sparkMaster != null) {
            return SparkDriver.submit(
                    new SparkSubmit(sparkMaster, sparkSettings, Failures.isDebugging(terminal)), run, terminal);
        }
        if (!sparkSettings.isEmpty()) {
            throw ForagerException.invalid("--spark-conf needs --spark-master.");
        }
        return run.execute(terminal, null);
    }
}
