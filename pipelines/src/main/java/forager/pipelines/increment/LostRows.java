package forager.pipelines.increment;

import forager.core.ForagerException;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.pipelines.plan.JobModes;
import forager.warehouse.check.FileManifest;
import java.util.List;

/** The errors of an append or a history table, whose history cannot be read from the source again. */
final class LostRows {
    private LostRows() {}

    static void refuse(LoadContext context, FileManifest.Changes changes) {
        if (!context.checkpoint().saved().isEmpty()) {
            refuseRollback(context, changes);
        }
        List<FileManifest.Loss> losses = changes.lost();
        if (losses.isEmpty()) {
            return;
        }
        Table table = context.plan().table();
        boolean dated = JobModes.isDated(context.job());
        throw ForagerException.invalid(describe(table, losses) + " An append cannot read its history again."
                + "\n" + wayBack(table)
                + (dated && context.job().source().increment() != null
                        ? ", or run with --date for that day to load its rows again. If several days are damaged, truncate them first."
                        : ".")
                + (table.isPartitioned()
                        ? " To accept the loss, "
                        : " To keep what is left and add what the source has, ")
                + wayOn(table, losses.get(0))
                + (dated ? "" : " --full replaces all rows with those that the source has now."));
    }

    static void refuseInHistory(LoadContext context, FileManifest.Changes changes) {
        refuseRollback(context, changes);
        List<FileManifest.Loss> losses = changes.lost();
        if (!losses.isEmpty()) {
            Table table = context.plan().table();
            throw ForagerException.invalid(describe(table, losses) + " Earlier versions cannot be read again.\n"
                    + wayBack(table) + ". To accept the loss, " + wayOn(table, losses.get(0)));
        }
    }

    private static void refuseRollback(LoadContext context, FileManifest.Changes changes) {
        if (changes.mayBeRolledBack()) {
            Table table = context.plan().table();
            TableName name = table.name();
            throw ForagerException.invalid(
                    name + " lacks partitions that the last run left. Another program has dropped them"
                            + " or rolled the table back, and the snapshots that would tell which have expired."
                            // The statement below accepts these losses as well.
                            + (changes.lost().isEmpty() ? "" : "\n" + describe(table, changes.lost()))
                            + "\nTo load their rows again, set the cursor back with `forager cursor`."
                            + " To go on without them, run: forager sql -e 'DELETE FROM " + name + " WHERE false'.");
        }
    }

    static String describe(Table table, List<FileManifest.Loss> losses) {
        FileManifest.Loss first = losses.get(0);
        return (first.partition().isKnown()
                        ? first.partition().location() + " holds "
                        : "The files from an earlier layout of " + table.name() + " hold ")
                + first.rowsNow() + " rows, but the last run left "
                + first.rowsBefore() + " there"
                + (losses.size() > 1
                        ? ", and " + (losses.size() - 1) + " more of the partitions of " + table.name() + " lost rows."
                        : ".");
    }

    private static String wayOn(Table table, FileManifest.Loss loss) {
        if (!loss.partition().isKnown()) {
            return "run: forager sql -e 'DELETE FROM " + table.name() + " WHERE false'.";
        }
        return table.isPartitioned()
                ? "drop, truncate or overwrite the partition in `forager sql`."
                : "run: forager sql -e 'INSERT OVERWRITE TABLE " + table.name() + " SELECT * FROM " + table.name()
                        + "'.";
    }

    private static String wayBack(Table table) {
        return table.hidesPartitions()
                ? "Roll the table back with the program that removed them"
                : "Put the files back";
    }

    static ForagerException notByDate(LoadContext context, String reason) {
        return ForagerException.invalid("A range of dates cannot be loaded into "
                + context.plan().table().name()
                + ", since " + reason + ". The rows would not be in the partitions of their dates."
                + " Partition by a date column, select the rows with a `where` on ${run.date} and no cursor,"
                + " or leave the table out with --table.");
    }
}
