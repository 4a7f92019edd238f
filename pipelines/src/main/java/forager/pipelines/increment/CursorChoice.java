package forager.pipelines.increment;

import static java.util.Objects.requireNonNull;

import forager.config.TableJob;
import forager.config.TargetSpec;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.source.Increment;
import forager.core.source.SavedProgress;
import forager.core.source.SourceSession;
import forager.core.source.SourceTable;
import forager.core.table.TableName;
import forager.core.table.WriteMode;
import forager.core.transform.ColumnRules;
import forager.core.type.Column;
import forager.pipelines.plan.JobModes;
import forager.pipelines.run.Jobs;
import forager.pipelines.run.RunContext;
import forager.warehouse.FormatRegistry;
import forager.warehouse.WarehouseView;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Picks each table's cursor from a list. A merge takes the first that the table has today, since it can always read
 * everything again. An append keeps to what it began with: its stored rows have no value in a column that came later,
 * so a new cursor could not recognise them.
 */
public final class CursorChoice {
    private final RunContext run;
    private final FormatRegistry formats;
    private final boolean full;
    private @Nullable Map<String, List<String>> localColumns;

    private CursorChoice(RunContext run, FormatRegistry formats, boolean full) {
        this.run = run;
        this.formats = formats;
        this.full = full;
    }

    /** The jobs, each with one cursor or none. */
    public static List<TableJob> resolve(RunContext run, List<TableJob> jobs, boolean full) {
        if (jobs.stream().noneMatch(CursorChoice::hasList)) {
            return jobs;
        }
        try (WarehouseView view = WarehouseView.open(run.storage, run.settings)) {
            CursorChoice choice = new CursorChoice(run, view.formats(), full);
            return Lists.map(jobs, job -> hasList(job) ? choice.of(job) : job);
        }
    }

    private static boolean hasList(TableJob job) {
        Increment increment = job.source().increment();
        return increment != null && !increment.choices().isEmpty();
    }

    private TableJob of(TableJob job) {
        Increment increment = requireNonNull(job.source().increment());
        List<String> columns = columnsOf(job).orElse(null);
        if (columns == null) {
            return job;
        }
        List<String> loaded = job.source().columns().isEmpty() || increment.window() != null
                ? columns
                : job.source().columns();

        TableName table = Jobs.targetOf(run.pipeline, job);
        boolean appends = job.target().mode() == WriteMode.APPEND;
        // With --full, an append keeps the rows of other run dates.
        String before = full && !(appends && JobModes.isDated(job))
                ? null
                : new Checkpoint(
                                run.pipeline,
                                job,
                                /* full= */ false,
                                formats.of(table).metadata(table))
                        .cursorName()
                        .orElse(null);
        // An append that hides the cursor it began with keeps it, and so is refused before any stored value is masked.
        ColumnRules rules = ColumnRules.of(job.transforms());
        List<String> usable = increment.choices().stream()
                .filter(name -> has(columns, name) && has(loaded, name))
                .filter(name -> !rules.hides(name) || (appends && name.equalsIgnoreCase(before)))
                .toList();
        Optional<String> chosen = usable.stream().findFirst();
        boolean changes = before != null && !before.equalsIgnoreCase(chosen.orElse(""));
        String target = Jobs.describeTarget(run.pipeline, job);
        if (changes && appends && (has(usable, before) || !has(columns, before))) {
            chosen.ifPresent(first -> run.notice(target + " does not take up the cursor `" + first
                    + "`, since an append keeps to the way that it began."));
            chosen = usable.stream()
                    .filter(name -> name.equalsIgnoreCase(before))
                    .findFirst();
        }

        if (chosen.isPresent()) {
            return job.toBuilder()
                    .increment(increment.withCursor(chosen.get()))
                    .option(TargetSpec.Option.NEW_CURSOR, changes && !appends)
                    .build();
        }
        if (appends && increment.window() != null) {
            // A window's files may have been moved on, so nothing says which rows are new. The table fails on the
            // missing column.
            return job.toBuilder()
                    .increment(increment.withCursor(Objects.requireNonNullElse(before, increment.cursor())))
                    .build();
        }
        if (usable.isEmpty()) {
            run.notice(
                    target + " is read whole, since its source has none of the cursors " + increment.choices() + ".");
        }
        return job.toBuilder()
                .increment(null)
                .option(TargetSpec.Option.NEW_ROWS_ONLY, appends)
                .build();
    }

    private static boolean has(List<String> columns, @Nullable String name) {
        return columns.stream().anyMatch(column -> column.equalsIgnoreCase(name));
    }

    /** Empty if the source cannot be read. The table's own load then says why, and the others go on. */
    private Optional<List<String>> columnsOf(TableJob job) {
        SourceSession session = run.sources.of(job.source());
        String local = job.source().input().localTable().orElse(null);
        if (local != null) {
            localColumns = localColumns != null ? localColumns : session.columnNames();
            if (localColumns.containsKey(local)) {
                return Optional.of(localColumns.get(local));
            }
        }
        try {
            SourceTable source = session.describe(job.source(), SavedProgress.NONE);
            source.release();
            return Optional.of(Column.names(source.columns()));
        } catch (ForagerException e) {
            if (e.kind() != ForagerException.Kind.INVALID) {
                throw run.pipeline.sqlSecrets().hide(e);
            }
            return Optional.empty();
        }
    }
}
