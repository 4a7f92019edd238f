package forager.catalog.state;

import forager.catalog.TableChange;
import forager.core.table.Location;
import forager.core.table.TableName;
import java.util.List;

/**
 * All that is needed to undo a publish.
 *
 * @param workFolder holds the new files before they move in, and the old ones after they move out
 * @param moves in order
 * @param newFolders the folders that the publish makes, parents first
 * @param undo puts the catalog back
 */
public record Journal(
        TableName table,
        String id,
        Location workFolder,
        List<Move> moves,
        List<Location> newFolders,
        TableChange undo) {
    public record Move(Location from, Location to) {}

    public Journal {
        moves = List.copyOf(moves);
        newFolders = List.copyOf(newFolders);
    }
}
