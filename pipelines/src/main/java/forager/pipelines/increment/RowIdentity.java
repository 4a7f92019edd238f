package forager.pipelines.increment;

import forager.connectors.Reading;
import forager.core.type.Column;
import forager.formats.FileFormat;
import forager.pipelines.plan.TablePlan;
import forager.warehouse.load.Load;
import forager.warehouse.load.Repeats;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns by which an append knows a row that it reads again. */
final class RowIdentity {
    private static final String FIRST_COLUMNS = "identity";

    private final LoadContext context;
    private final Repeats.Identity now;

    RowIdentity(LoadContext context) {
        this.context = context;
        TablePlan plan = context.plan();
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

    private static List<String> steadyColumns(LoadContext context) {
        TablePlan plan = context.plan();
        Set<String> varying = context.job().increment() == null || !plan.stores(List.of(context.cursor()))
                ? Set.of()
                : plan.source().clockColumns(List.of(context.cursor())).varying();
        return plan.sourceTypes().keySet().stream()
                .filter(column -> !varying.contains(column))
                .toList();
    }

    Repeats.Identity now() {
        return now;
    }

    /** Without the columns that came later, since rows from before do not hold their values. Saves them for later runs. */
    List<String> sinceFirstRun() {
        Checkpoint checkpoint = context.checkpoint();
        String first = checkpoint.saved().get(FIRST_COLUMNS);
        checkpoint.put(FIRST_COLUMNS, first != null ? first : String.join(",", now.wide()));
        if (first == null) {
            return context.plan().storedKey().isEmpty() ? now.wide() : now.narrow();
        }
        List<String> known = List.of(first.split(",", -1));
        return now.wide().stream()
                .filter(column -> known.contains(column) || now.narrow().contains(column))
                .toList();
    }

    FileFormat.@Nullable Floor floorOf(Reading.Overlap overlap) {
        int column = Column.indexOf(context.plan().table().columns(), context.cursor());
        return overlap.lowest() == null || column < 0 ? null : new FileFormat.Floor(column, overlap.lowest());
    }

    /** Leaves out the rows that the table keeps unchanged. After {@code --full}, an equal key alone proves nothing. */
    static void skipEqualRows(LoadContext context, Load load) {
        load.repeats().skipStored(steadyColumns(context), null, file -> true);
    }
}
