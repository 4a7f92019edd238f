package forager.pipelines.increment;

import forager.core.source.SourceScan;
import forager.core.transform.AuditColumns;
import forager.core.type.Column;
import forager.formats.FileFormat;
import forager.pipelines.plan.JobModes;
import forager.pipelines.plan.TablePlan;
import forager.warehouse.match.Repeats;
import forager.warehouse.write.StagedRows;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns by which an append knows a row that it reads again. */
final class RowIdentity {
    static final String FIRST_COLUMNS = "identity";

    private final LoadContext context;
    private final Repeats.Identity now;
    private final @Nullable String firstColumns;

    RowIdentity(LoadContext context) {
        this.context = context;
        TablePlan plan = context.plan();
        // With --full, the rows of other run dates stay as they were loaded.
        firstColumns = (JobModes.isDated(plan.job())
                        ? context.checkpoint().committed()
                        : context.checkpoint().saved())
                .get(FIRST_COLUMNS);
        List<String> narrow = Stream.concat(plan.storedKey().stream(), Stream.of(context.cursor()))
                .distinct()
                .toList();
        // A cursor in the key cannot move, so each row comes once. Under any other, each change is a new version.
        now = new Repeats.Identity(
                narrow,
                plan.storedKey().contains(context.cursor())
                        ? narrow
                        : Stream.concat(narrow.stream(), steadyColumns(context).stream())
                                .distinct()
                                .toList());
    }

    static List<String> steadyColumns(LoadContext context) {
        TablePlan plan = context.plan();
        Set<String> varying = context.job().source().increment() == null || !plan.stores(List.of(context.cursor()))
                ? AuditColumns.namesIn(plan.job().transforms())
                : plan.source().clockColumns(List.of(context.cursor())).varying();
        return plan.sourceTypes().keySet().stream()
                .filter(column -> !varying.contains(column))
                .toList();
    }

    Repeats.Identity now() {
        return now;
    }

    /** The columns of {@link #now} that every stored row has a value for. Saves what later runs need to tell. */
    List<String> sinceFirstRun() {
        List<String> all = allSinceFirstRun();
        context.checkpoint().put(FIRST_COLUMNS, String.join(",", all));
        if (firstColumns == null && !context.plan().storedKey().isEmpty()) {
            return now.narrow();
        }
        return now.wide().stream()
                .filter(column -> all.contains(column) || now.narrow().contains(column))
                .toList();
    }

    /** The columns that every run has loaded, since a row from before a column came does not hold its value. */
    List<String> allSinceFirstRun() {
        return steadyColumns(context).stream()
                .filter(column -> firstColumns == null
                        || column.equals(context.cursor())
                        || List.of(firstColumns.split(",", -1)).contains(column))
                .toList();
    }

    FileFormat.@Nullable Floor floorOf(SourceScan.Overlap overlap) {
        int column = Column.indexOf(context.plan().table().columns(), context.cursor());
        return overlap.lowest() == null || column < 0 ? null : new FileFormat.Floor(column, overlap.lowest());
    }

    /** Leaves out the rows that the table keeps unchanged. */
    static void skipEqualRows(LoadContext context, StagedRows rows) {
        rows.repeats().skipStored(steadyColumns(context), null, file -> true);
    }
}
