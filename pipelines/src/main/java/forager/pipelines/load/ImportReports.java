package forager.pipelines.load;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.source.SourceScan;
import forager.core.source.WindowProgress;
import forager.core.table.Location;
import forager.core.table.WriteMode;
import forager.pipelines.increment.LoadContext;
import forager.pipelines.increment.LogCursor;
import forager.pipelines.plan.JobModes;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.report.CaptureReport;
import forager.pipelines.report.TableProgress;
import forager.pipelines.report.TableReport;
import forager.pipelines.run.Attempt;
import forager.pipelines.run.TableTask;
import forager.warehouse.Warehouse;
import forager.warehouse.write.WriteResult;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The report of each way in which an {@link Import} can end. */
public final class ImportReports {
    private ImportReports() {}

    static TableReport committed(Import.Approved approved, WriteResult result, OptionalLong tableBytes) {
        Import.Read read = approved.read();
        Import.Planned load = read.load();
        CaptureReport capture =
                load.policy().logCursor().flatMap(LogCursor::report).orElse(null);
        SourceScan scan = read.scan();
        Attempt attempt = load.attempt();
        TablePlan plan = load.context().plan();
        return new TableReport(
                attempt.sourceName(),
                attempt.table(),
                attempt.target(),
                shownMode(attempt.job(), load.context().occasion()),
                result,
                null,
                tableBytes,
                read.consistency(),
                scan.zeroDates(),
                result.rejected() > 0 ? rejectFile(attempt) : null,
                Stream.of(
                                capture == null ? laterMoment(attempt.task()) : List.<String>of(),
                                plan.notices(),
                                load.policy().notices(),
                                scan.notices(),
                                approved.pending().notices())
                        .flatMap(List::stream)
                        .toList(),
                attempt.checks(),
                WindowProgress.lastValueIn(scan.progress()),
                capture,
                attempt.task().attempts(),
                attempt.task().history().elapsed());
    }

    private static List<String> laterMoment(TableTask task) {
        if (task.hasLaterSnapshot()) {
            return List.of("It was tried again, so it has a later snapshot than the pipeline's other tables.");
        }
        return task.wouldOvertakeLog()
                ? List.of("Until the next run, it is from a later moment than the pipeline's other tables.")
                : List.of();
    }

    private static WriteMode shownMode(TableJob job, LoadContext.Occasion occasion) {
        return job.target().shown(JobModes.modeOf(job, occasion.full()));
    }

    /** The report of a table whose last attempt has failed. */
    public static TableReport failed(Import.Request request, ForagerException cause) {
        Attempt attempt = request.task().latest();
        TableProgress.Phase phase = attempt.phase();
        boolean planning = phase == TableProgress.Phase.PLANNING;
        // A look at files reads their first rows, but a look at a database reads only definitions.
        if (!request.task().wasLocked()
                && attempt.job().source().input().needsSource()
                && cause.summary().isEmpty()) {
            cause.withSummary(cause.getMessage());
        }
        // A commit that fails says for itself how it left the table.
        String state = planning || phase == TableProgress.Phase.PUBLISHING ? "" : "\nNothing was published.";
        String place = planning
                        && cause.kind() == ForagerException.Kind.INVALID
                        && !attempt.run().warehouseFailed()
                ? attempt.job().origin() + ": "
                : "";
        return unloaded(
                request,
                null,
                new ForagerException(cause.kind(), place + cause.getMessage() + state, cause),
                List.of());
    }

    static TableReport unloaded(
            Import.Request request,
            @Nullable WriteResult result,
            @Nullable ForagerException failure,
            List<String> notices) {
        Attempt attempt = request.task().latest();
        return new TableReport(
                attempt.sourceName(),
                attempt.table(),
                attempt.target(),
                shownMode(attempt.job(), request.occasion()),
                result,
                failure,
                OptionalLong.empty(),
                "",
                0,
                null,
                notices,
                attempt.checks(),
                null,
                null,
                request.task().attempts(),
                request.task().history().elapsed());
    }

    static Location rejectFile(Attempt attempt) {
        return Warehouse.rejectFile(
                attempt.run().pipeline.warehouse().path(),
                attempt.table(),
                attempt.task().history().id());
    }
}
