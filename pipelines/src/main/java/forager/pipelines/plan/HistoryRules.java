package forager.pipelines.plan;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.table.Bucketing;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.Validity;
import forager.core.table.WriteMode;
import forager.core.transform.ChangeColumns;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What keeps the earlier versions in a table of {@code mode: scd2} safe. No run could read them again. */
final class HistoryRules {
    static final String ANEW = "To begin a new history, load into another table with `to`, or drop this one.";

    private HistoryRules() {}

    /** Whether the load adds to a history, which it then never replaces. Rows that another mode left have no times, and are none. */
    static boolean continues(TableJob job, @Nullable Table existing, Precedent precedent) {
        return job.target().keepsHistory()
                && existing != null
                && Validity.isIn(existing)
                && !precedent.lastLoadedWithout(job, Validity.TO);
    }

    /** @param reason completes "since …" */
    static ForagerException cannotRebuild(Table table, String reason) {
        return ForagerException.invalid("New versions would not agree with the history in " + table.name() + ", since "
                + reason + ". Change it back. " + ANEW);
    }

    static void refuseOtherMode(TableJob job, Table existing, Precedent precedent) {
        String keeper = null;
        if (!job.target().keepsHistory() && Validity.isIn(existing) && wasAdded(Validity.TO, precedent)) {
            keeper = "`mode: scd2`";
        } else if (job.target().mode() != WriteMode.APPEND
                && wasAdded(ChangeColumns.COLUMNS.get(0).name(), precedent)) {
            keeper = "`capture` with `mode: append`";
        }
        if (keeper != null) {
            throw ForagerException.invalid(
                    existing.name() + " holds the history that " + keeper + " has kept, which another mode would"
                            + " destroy. Change the mode back, load into another table with `to`, or give the history up with --full.");
        }
    }

    private static boolean wasAdded(String column, Precedent precedent) {
        return precedent.types().containsKey(column)
                && precedent.lineageOf(column).isAdded();
    }

    static void checkChangeColumns(TablePlan plan) {
        for (Column wanted : ChangeColumns.COLUMNS) {
            HiveType type = plan.input()
                    .get(Column.indexOf(plan.input(), wanted.name()))
                    .type();
            if (type.kind() != wanted.type().kind()) {
                throw ForagerException.invalid("With `capture`, `" + wanted.name() + "` must be a " + wanted.type()
                        + ", and not " + type + ".");
            }
        }
    }

    /** The two times change with every version, and a version must stay where its row is. */
    static void checkLayout(TablePlan plan) {
        Bucketing buckets = plan.table().bucketing();
        Stream<String> placing = Stream.of(
                        plan.key().stream(),
                        buckets == null ? Stream.<String>empty() : buckets.columns().stream(),
                        plan.partitionBy().stream()
                                .flatMap(rule -> rule instanceof PartitionRule.Dynamic dynamic
                                        ? Stream.of(dynamic.column())
                                        : Stream.empty()))
                .flatMap(names -> names);
        placing.filter(name -> Validity.COLUMNS.contains(name.toLowerCase(Locale.ROOT)))
                .findFirst()
                .ifPresent(name -> {
                    throw ForagerException.invalid(
                            "With `mode: scd2`, `" + name + "` cannot be in the key, the partitions or the buckets.");
                });
        for (Column column : plan.table().columns()) {
            if (Validity.COLUMNS.contains(column.name()) && column.type().kind() != HiveType.Kind.TIMESTAMP) {
                throw ForagerException.invalid("With `mode: scd2`, `" + column.name()
                        + "` must be a timestamp, and not " + column.type() + ".");
            }
        }
        if (JobModes.isDated(plan.job())) {
            throw ForagerException.invalid(
                    "With `mode: scd2`, a partition cannot follow the run date, since each date would begin"
                            + " a history of its own. Take that partition out.");
        }
    }
}
