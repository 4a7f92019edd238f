package forager.warehouse;

import forager.catalog.state.TableRun;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.commit.TableFormat;
import forager.core.commit.TableLock;
import forager.core.commit.TableVersion;
import forager.core.table.Location;
import forager.core.table.TableName;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Undoes and redoes the changes of one table or plain folder, in any format.
 *
 * @param label what the user calls it
 */
public record Undo(Warehouse warehouse, TableName name, String label) {
    /** @param target {@code DATABASE.TABLE}, a table of the default database, or a folder's path with a slash in it */
    public static Undo of(Warehouse warehouse, String target) {
        if (target.contains("/")) {
            Location folder = warehouse.storage().real(Location.parse(target));
            return new Undo(warehouse, TableName.ofFolder(folder, warehouse.path()), folder.toString());
        }
        int dot = target.indexOf('.');
        TableName name = new TableName(
                dot < 0 ? TableName.DEFAULT_DATABASE : target.substring(0, dot), target.substring(dot + 1));
        return new Undo(warehouse, name, name.toString());
    }

    /** See {@link TableFormat#versions}. */
    public List<TableVersion> versions() {
        return warehouse.formats().of(name).versions(name);
    }

    /** What names a version for {@link #undo} and {@link #redo}. */
    public static String idOf(TableVersion version) {
        return Objects.requireNonNullElse(version.run(), version.id());
    }

    /** Takes back the last change, or all since the one with this id began. Returns them, newest first. */
    public List<TableVersion> undo(@Nullable String id, Cancellation cancellation, Consumer<String> notices) {
        return reverse(/* redo= */ false, id, cancellation, notices);
    }

    /** Takes back the last undo, or all up to that of this id. Returns the changes that stand again, oldest first. */
    public List<TableVersion> redo(@Nullable String id, Cancellation cancellation, Consumer<String> notices) {
        return reverse(/* redo= */ true, id, cancellation, notices);
    }

    private List<TableVersion> reverse(
            boolean redo, @Nullable String id, Cancellation cancellation, Consumer<String> notices) {
        Instant started = Instant.now();
        List<TableVersion> reversed;
        try (TableLock lock = warehouse.formats().of(name).lock(name, cancellation, notices)) {
            List<TableVersion> all = versions();
            List<TableVersion> side = new ArrayList<>(all);
            side.removeIf(version -> version.undone() != redo);
            if (redo) {
                Collections.reverse(side);
            }
            if (side.isEmpty()) {
                throw nothingKept(redo, !all.isEmpty(), lock.table().isPresent());
            }
            reversed = side.subList(0, id == null ? 1 : countUpTo(id, side, redo));
            lock.restore(reversed.get(reversed.size() - 1));
        }
        record(redo ? "(redo)" : "(undo)", started, notices);
        return reversed;
    }

    private int countUpTo(String id, List<TableVersion> side, boolean redo) {
        // A line of the history has its run's id with a position after it.
        String run = id.replaceFirst("-\\d{1,7}$", "");
        List<String> ids = Lists.map(side, Undo::idOf);
        int last = Math.max(ids.lastIndexOf(id), ids.lastIndexOf(run));
        if (last < 0) {
            throw ForagerException.invalid("No change of " + label + " by `" + id + "` can be "
                    + (redo ? "redone" : "undone") + ". It changed no rows there, or is no longer kept. These can: "
                    + String.join(", ", ids) + ".");
        }
        return last + 1;
    }

    private ForagerException nothingKept(boolean redo, boolean hasOthers, boolean exists) {
        if (redo) {
            return ForagerException.invalid("There is nothing to redo in " + label
                    + ". An undo can be taken back until the table changes again.");
        }
        String reason;
        if (hasOthers) {
            reason = "all that is kept has been undone. To take the last undo back, add --redo.";
        } else if (exists || name.database().equals(TableName.FOLDERS)) {
            reason = "no earlier version is kept.";
        } else {
            reason = "the warehouse " + warehouse.path() + " has no such table.";
        }
        return ForagerException.invalid("There is nothing to undo in " + label + ": " + reason);
    }

    /** Without a line of its own, the history would show a load whose rows are not there. */
    private void record(String what, Instant started, Consumer<String> notices) {
        try {
            warehouse
                    .state()
                    .record(new TableRun(
                            HexFormat.of()
                                            .toHexDigits(
                                                    ThreadLocalRandom.current().nextInt()) + "-1",
                            what,
                            label,
                            LocalDate.ofInstant(started, ZoneId.systemDefault()),
                            started,
                            Instant.now(),
                            TableRun.Status.SUCCEEDED,
                            Map.of(),
                            null,
                            false,
                            List.of(),
                            null,
                            null));
        } catch (ForagerException e) {
            notices.accept("The history of " + label + " was not saved. " + e.getMessage());
        }
    }
}
