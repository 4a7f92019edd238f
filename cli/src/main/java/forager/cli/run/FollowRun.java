package forager.cli.run;

import static java.util.Objects.requireNonNull;

import forager.cli.console.StopSignal;
import forager.cli.console.Terminal;
import forager.cli.console.Wording;
import forager.config.Pipeline;
import forager.config.parse.BrokenPipeline;
import forager.config.parse.PipelineFile;
import forager.config.yaml.Document;
import forager.core.ForagerException;
import forager.pipelines.follow.FollowListener;
import forager.pipelines.follow.Follower;
import forager.pipelines.report.RunReport;
import forager.pipelines.report.TableReport;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows one pipeline until SIGTERM or Ctrl-C, and logs each commit. */
public final class FollowRun implements FollowListener {
    private final Terminal terminal;
    private final ServeLog log;

    public FollowRun(Terminal terminal) {
        this.terminal = terminal;
        log = new ServeLog(terminal);
    }

    /** The file is read once, so an edit takes effect at the next start. */
    public int execute(Path file, Map<String, String> set, List<String> tables) {
        Supplier<Pipeline> today;
        Pipeline pipeline;
        try {
            Document document = PipelineFile.document(file, set, terminal.env(), unused -> {});
            today = () -> PipelineFile.load(document, set, terminal.env(), null);
            pipeline = today.get();
        } catch (ForagerException e) {
            new Alerts(terminal).broken(BrokenPipeline.read(file, set, terminal.env()), e);
            throw e;
        }
        if (pipeline.follow() == null) {
            throw ForagerException.invalid(file + " has no `follow`. Add how often to commit, such as `follow: 10s`.");
        }
        Follower follower = new Follower(today, tables, this);
        try {
            follower.check();
        } catch (ForagerException e) {
            new Alerts(terminal).failedWithoutReport(pipeline, e);
            throw e;
        }
        notice(Level.INFO, pipeline.name(), "follows the log, until it is stopped.");
        try (StopSignal unused = StopSignal.calls(follower::stop)) {
            follower.follow();
        }
        return 0;
    }

    @Override
    public void notice(Level level, @Nullable String pipeline, String message) {
        log.notice(level, pipeline, message);
    }

    @Override
    public void finished(Pipeline pipeline, RunReport report) {
        log.finished(pipeline, report);
    }

    @Override
    public void failed(Pipeline pipeline, ForagerException failure) {
        log.failed(pipeline, failure);
    }

    @Override
    public void roundFailed(Pipeline pipeline, ForagerException failure) {
        log.roundFailed(pipeline, failure);
    }

    @Override
    public void committed(Pipeline pipeline, TableReport report) {
        notice(
                Level.INFO,
                pipeline.name(),
                report.target() + ": " + RunSummary.changes(requireNonNull(report.capture())) + ", in "
                        + Wording.time(report.duration()) + ".");
    }
}
