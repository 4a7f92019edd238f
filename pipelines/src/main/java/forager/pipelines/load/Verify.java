package forager.pipelines.load;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.batch.RowSink;
import forager.core.change.TableChanges;
import forager.core.commit.DataFile;
import forager.core.commit.TableFormat;
import forager.core.commit.TableSnapshot;
import forager.core.source.ClockColumns;
import forager.core.source.ColumnGuess;
import forager.core.source.Increment;
import forager.core.source.ScanRequest;
import forager.core.source.SourceScan;
import forager.core.source.SourceTable;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.pipelines.increment.ExpiredRunDates;
import forager.pipelines.increment.LogCursor;
import forager.pipelines.plan.JobModes;
import forager.pipelines.plan.Precedent;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.plan.TablePlanner;
import forager.pipelines.report.TableProgress;
import forager.pipelines.report.Verification;
import forager.pipelines.run.Attempt;
import forager.pipelines.run.OpenScan;
import forager.pipelines.run.RunContext;
import forager.pipelines.run.SplitReader;
import forager.pipelines.run.TableTask;
import forager.warehouse.Warehouse;
import forager.warehouse.WriteSpec;
import forager.warehouse.check.Comparison;
import forager.warehouse.check.Difference;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The steps of comparing one table with its source.
 *
 * @param position where a captured table stood in the log before the source was read
 */
public record Verify(
        Attempt attempt,
        TableFormat format,
        Table planned,
        Comparison comparison,
        long rowsExcused,
        TablePlan plan,
        Map<String, String> position,
        SourceScan scan,
        List<SplitReader.Assignment> splits)
        implements OpenScan {

    /** Looks at both ends, takes the snapshot and cuts the splits. */
    public static Verify scan(TableTask task) {
        Attempt attempt = task.begin();
        RunContext run = attempt.run();
        TableJob job = attempt.job();
        TableName table = attempt.table();
        SourceTable source = attempt.describeSource(() -> null, ColumnGuess.forbidden());
        Warehouse warehouse = run.existingWarehouse().orElseThrow(() -> notLoaded(table));
        Map<String, String> position =
                job.source().isCaptured() ? LogCursor.position(run.pipeline, job, warehouse.metadata(table)) : Map.of();
        if (job.source().isCaptured()
                && job.target().mode() == WriteMode.APPEND
                && job.target().layout().retain() != null) {
            throw ForagerException.invalid(table
                    + " keeps only the latest changes, because of `retain`, so it cannot be compared with its source.");
        }
        TableFormat format = warehouse.formats().of(table, job.target().tableFormat());
        Table stored;
        try (TableSnapshot snapshot = format.read(table, run.cancellation).orElse(null)) {
            stored = snapshot == null ? null : snapshot.table();
        }
        TablePlan plan = new TablePlanner(run.storage, run.pipeline, run.hiveVersion(), job, source, /* full= */ false)
                .plan(format, table, stored, Precedent.ofTable(format.metadata(table)));
        if (!plan.exists()) {
            throw notLoaded(table);
        }
        if (!plan.ruleChange().changes().isEmpty()) {
            // The differences would show the stored values.
            throw ForagerException.invalid(table + " was loaded under other column rules. Run the pipeline first.");
        }
        WriteSpec.Guards guards =
                WriteSpec.Guards.allowing(job.checks().badRows().rows());
        WriteSpec spec = plan.spec(run.storage, run.pipeline, guards, warehouse.scratchFolder());
        Comparison comparison = new Comparison(spec, varying(plan), task.share(), run.cancellation);
        attempt.atEnd(comparison::close);
        SourceScan scan = plan.source().open(ExpiredRunDates.rowsToCompare(run.pipeline, plan, spec));
        attempt.beginReading(scan, () -> new Attempt.Counts(comparison.rowsRead(), scan.estimatedRows(), 0, 0));
        return new Verify(
                attempt,
                format,
                Objects.requireNonNullElse(stored, plan.table()),
                comparison,
                ExpiredRunDates.rowsExcused(run.pipeline, plan, spec),
                plan,
                position,
                scan,
                SplitReader.Assignment.of(scan.splits(), comparison.sink()).toList());
    }

    /** A column that shows the time of the reading cannot equal what an earlier reading stored. */
    private static Set<String> varying(TablePlan plan) {
        Increment increment = plan.job().source().increment();
        ClockColumns clock = plan.source()
                .clockColumns(
                        increment != null
                                        && plan.stores(
                                                List.of(increment.cursor().toLowerCase(Locale.ROOT)))
                                ? List.of(increment.cursor())
                                : plan.key());
        return plan.mode() == WriteMode.APPEND ? clock.varying() : clock.stamps();
    }

    /** Which stored rows may be there although the source does not give them now. */
    private static Comparison.Surplus surplus(TableJob job) {
        if (job.target().keepsHistory()) {
            return Comparison.Surplus.ENDED_VERSIONS;
        }
        if (job.target().mode() == WriteMode.APPEND) {
            return job.source().increment() != null && job.source().increment().window() == null
                    ? Comparison.Surplus.EARLIER_VERSIONS
                    : Comparison.Surplus.ANY;
        }
        boolean selects = job.source().where() != null
                || job.source().input().tableName().isEmpty()
                || job.source().dated();
        return job.target().mode() == WriteMode.REPLACE_PARTITIONS && selects
                ? Comparison.Surplus.OTHER_PARTITIONS
                : Comparison.Surplus.NONE;
    }

    /** Only now is the table held still, so that a slow source never delays a commit. */
    public Verification compare() {
        attempt.releaseSource();
        attempt.enter(TableProgress.Phase.COMPARING);
        TableJob job = attempt.job();
        TableName table = attempt.table();
        if (comparison.rowsRead() != scan.countedRows()) {
            throw ForagerException.failed(attempt.sourceName() + " counts " + scan.countedRows() + " rows, but "
                    + comparison.rowsRead() + " were read.");
        }
        try (TableSnapshot snapshot =
                format.read(planned, attempt.run().cancellation).orElseThrow(() -> notLoaded(table))) {
            if (!snapshot.table().allColumns().equals(planned.allColumns())) {
                throw new ForagerException(
                        ForagerException.Kind.TRANSIENT,
                        "The columns of " + table + " changed while its source was read.",
                        null);
            }
            boolean acrossRunDates = job.target().mode() == WriteMode.APPEND && JobModes.isIncremental(job);
            leaveOutChanged();
            List<Difference> found = unexcused(comparison.compare(snapshot, acrossRunDates, surplus(job)));
            return new Verification(
                    attempt.sourceName(),
                    table,
                    comparison.rowsRead(),
                    comparison.badRows(),
                    comparison.rowsUnsettled(),
                    found,
                    snapshot.strayFiles().stream().map(DataFile::location).toList(),
                    null);
        }
    }

    /** The source and the table show two moments. The log from before both until after both names all rows in which those differ. */
    private void leaveOutChanged() {
        if (position.isEmpty()) {
            return;
        }
        TableChanges changes = attempt.task().changesUntilNow(position);
        List<Column> identity = Lists.map(
                comparison.identity(), column -> plan.input().get(Column.indexOf(plan.input(), column.name())));
        ScanRequest request = new ScanRequest(
                identity,
                plan.storedKey(),
                1,
                null,
                ScanRequest.Extent.of(changes, (image, sequence) -> true),
                Set.of());
        try (SourceScan images = plan.source().open(request)) {
            RowSink sink = comparison.unsettled();
            images.splits().forEach(split -> split.read(sink));
        }
    }

    /** None, if the table only lacks rows, and no more than {@code retain} has removed. */
    private List<Difference> unexcused(List<Difference> found) {
        boolean onlyLacks = found.stream()
                .allMatch(each -> each.changed().isEmpty()
                        && each.extra().isEmpty()
                        && each.damaged().isEmpty()
                        && each.sourceRows() > each.storedRows());
        return onlyLacks
                        && found.stream()
                                        .mapToLong(each -> each.sourceRows() - each.storedRows())
                                        .sum()
                                <= rowsExcused
                ? List.of()
                : found;
    }

    /** The report of a table whose last attempt has failed. */
    public static Verification failed(TableTask task, ForagerException failure) {
        Attempt last = task.latest();
        return new Verification(last.sourceName(), last.table(), last.rowsRead(), 0, 0, List.of(), List.of(), failure);
    }

    private static ForagerException notLoaded(TableName table) {
        return ForagerException.invalid("The warehouse has no table " + table + " yet. Run the pipeline first.");
    }
}
