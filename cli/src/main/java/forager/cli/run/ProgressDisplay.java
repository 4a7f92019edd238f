package forager.cli.run;

import forager.cli.console.Failures;
import forager.cli.console.Terminal;
import forager.cli.console.Wording;
import forager.core.ForagerException;
import forager.pipelines.report.AfterReport;
import forager.pipelines.report.ExportReport;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.TableProgress;
import forager.pipelines.report.TableReport;
import forager.pipelines.report.Verification;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Shows a run on standard error: one line that is redrawn on a terminal, and a plain line now and then elsewhere. */
final class ProgressDisplay implements RunListener, AutoCloseable {
    private static final String CLEAR_LINE = "\r\033[K";
    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration BETWEEN_LOG_LINES = Duration.ofSeconds(10);

    private final Terminal terminal;
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();

    /** The tables that are under way, by target, the longest-running first. */
    private final Map<String, ProgressLine> lines = new LinkedHashMap<>();

    private Duration lastLogged = Duration.ZERO;

    ProgressDisplay(Terminal terminal) {
        this.terminal = terminal;
        var unused = clock.scheduleWithFixedDelay(this::tick, TICK.toMillis(), TICK.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public synchronized void started(TableProgress progress) {
        if (lines.isEmpty()) {
            lastLogged = now();
        }
        // A later attempt takes over the table's line.
        if (lines.put(progress.target(), new ProgressLine(progress)) == null) {
            log(progress.target() + ": started");
        }
    }

    @Override
    public synchronized void notice(String message) {
        erase();
        terminal.warn(message);
    }

    @Override
    public synchronized void finished(AfterReport report) {
        ForagerException failure = report.failure();
        if (failure != null) {
            Failures.report(failure, terminal);
        }
    }

    @Override
    public synchronized void finished(TableReport report) {
        report.notices().forEach(notice -> notice(report.target() + ": " + notice));
        ended(report.target(), report.failure());
        if (report.result() != null) {
            log(report.target() + ": done, " + Wording.count(report.result().read(), "row") + " in "
                    + Wording.time(report.duration()) + " (" + report.consistency() + ")");
        }
    }

    @Override
    public synchronized void finished(ExportReport report) {
        report.notices().forEach(notice -> notice(report.target() + ": " + notice));
        ended(report.target(), report.failure());
        if (report.failure() == null) {
            log(report.target() + ": done, " + Wording.count(report.read(), "row") + " in "
                    + Wording.time(report.duration()));
        }
    }

    @Override
    public synchronized void verified(Verification verification) {
        ended(verification.table().toString(), verification.failure());
        lines.clear();
    }

    private void ended(String table, @Nullable ForagerException failure) {
        erase();
        lines.remove(table);
        if (failure != null) {
            terminal.error(table + ": " + failure.getMessage());
            Failures.trace(failure, terminal);
        }
    }

    private synchronized void tick() {
        if (lines.isEmpty()) {
            return;
        }
        Duration now = now();
        if (terminal.columns() > 0) {
            String others = lines.size() == 1 ? "" : "(+" + (lines.size() - 1) + ") ";
            String text = others
                    + lines.values().iterator().next().at(now, Math.max(1, terminal.columns() - others.length()));
            terminal.err().print(CLEAR_LINE + text);
            terminal.err().flush();
        } else if (now.minus(lastLogged).compareTo(BETWEEN_LOG_LINES) >= 0) {
            lastLogged = now;
            lines.values().forEach(line -> log(line.at(now, 0)));
        }
    }

    private void log(String text) {
        if (terminal.columns() == 0) {
            terminal.say(text);
        }
    }

    private void erase() {
        if (terminal.columns() > 0 && !lines.isEmpty()) {
            terminal.err().print(CLEAR_LINE);
            terminal.err().flush();
        }
    }

    private static Duration now() {
        return Duration.ofNanos(System.nanoTime());
    }

    @Override
    public synchronized void close() {
        clock.shutdownNow();
        erase();
        lines.clear();
    }
}
