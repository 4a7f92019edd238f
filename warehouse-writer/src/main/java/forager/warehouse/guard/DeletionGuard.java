package forager.query.context;

import static forager.warehouse.FolderOwners.real;
import static java.util.Objects.requireNonNull;

import forager.catalog.Claim;
import forager.core.ForagerException;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.PartitionNames;
import forager.core.table.Table;
import forager.warehouse.FolderOwners;
import forager.warehouse.Warehouse;
import forager.warehouse.WorkFolders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a LOCATION from making a statement delete what is another's. A reason is a clause, such as "holds the warehouse". */
public final class DeletionGuard {
    private final Workspace workspace;
    private final Claims claims;
    private final @Nullable LockedTable own;

    DeletionGuard(Workspace workspace, Claims claims, @Nullable LockedTable own) {
        this.workspace = workspace;
        this.claims = claims;
        this.own = own;
    }

    /** Why nothing of a user's may lie here. */
    public Optional<String> foragers(Location folder) {
        Location place = real(folder);
        boolean temporary =
                own != null && !own.home().path().equals(workspace.path()) && claims.isAmongTemporaryTables(place);
        boolean state = real(workspace.path().resolve(Warehouse.OWN_FOLDER)).contains(place) && !temporary;
        return state || place.path().contains("/" + WorkFolders.PREFIX)
                ? Optional.of("is part of Forager's own state")
                : Optional.empty();
    }

    /** Why no table may lie here. */
    public Optional<String> reserved(Location folder) {
        Location place = real(folder);
        return foragers(place)
                .or(() -> claims.vital().entrySet().stream()
                        .filter(entry -> place.contains(entry.getKey()))
                        .map(entry -> "holds " + entry.getValue())
                        .findFirst());
    }

    /** Why this file, or anything in this folder, may not be deleted. */
    public Optional<String> obstacle(Location path) {
        Location place = real(path);
        return untouchable(place).or(() -> describe(place, claims.overlapping(place, own, false)));
    }

    /** Why a file or folder may not be deleted whole, though it may lie within a table. */
    public Optional<String> holdsMoreThanFiles(Location path) {
        Location place = real(path);
        return untouchable(place)
                .or(() -> Folders.isFile(place)
                        ? Optional.empty()
                        : describe(
                                place,
                                claims.overlapping(place, own, false)
                                        .filter(claim -> place.contains(real(claim.folder())))));
    }

    /** The other table whose folder this is, lies in or holds. */
    public Optional<String> otherTableAt(Location folder) {
        return claims.overlapping(real(folder), own, false).map(Claim::table).findFirst();
    }

    /**
     * Throws unless the table at work may replace the files of some of its partitions.
     *
     * @param registered all the partitions that it has
     * @param replaced by their values, whether it has them yet or not
     */
    public void checkReplaceable(Table table, List<Partition> registered, List<List<String>> replaced) {
        Map<List<String>, Partition> others = new HashMap<>();
        registered.forEach(partition -> others.put(partition.values(), partition));
        List<Location> folders = replaced.stream()
                .map(values -> Objects.requireNonNullElse(others.remove(values), Partition.in(table, values))
                        .location())
                .toList();
        FolderIndex<Partition> kept = FolderIndex.of(others.values().stream(), Partition::location);
        Location usual = workspace.usualPlace(requireNonNull(own).home(), table.name());
        for (Location folder : folders) {
            if (Folders.visible(folder).isEmpty()) {
                continue;
            }
            Location place = real(folder);
            boolean atHome = table.location().equals(usual) && real(usual).contains(place);
            kept.overlapping(place)
                    .findFirst()
                    .map(other -> "holds files of the partition "
                            + PartitionNames.path(table.partitionColumns(), other.values()) + " too")
                    .or(() -> atHome ? obstacleAtHome(place) : obstacle(place))
                    .ifPresent(reason -> {
                        throw ForagerException.invalid("The files of " + table.name() + " cannot be deleted: " + folder
                                + " " + reason + ". Give each a folder of its own.");
                    });
        }
    }

    /** An external table that is laid over a table's usual folder only looks at its data. */
    private Optional<String> obstacleAtHome(Location place) {
        return untouchable(place)
                .or(() -> describe(
                        place,
                        claims.overlapping(place, own, true)
                                .filter(claim ->
                                        claim.owned() || !real(claim.folder()).contains(place))));
    }

    /** For the rest of the statement, the table at work has no folders. */
    public void forgetOwn() {
        claims.forget(requireNonNull(own));
    }

    private static Optional<String> describe(Location place, Stream<Claim> found) {
        return found.findFirst().map(claim -> {
            Location folder = real(claim.folder());
            return (folder.equals(place) ? "is" : place.contains(folder) ? "holds" : "lies in") + " a folder of "
                    + claim.table();
        });
    }

    private Optional<String> untouchable(Location place) {
        return reserved(place).or(() -> personal(place)).or(() -> otherWarehouse(place));
    }

    private Optional<String> personal(Location place) {
        if (place.contains(real(Location.of(workspace.options().folder())))) {
            return Optional.of("holds the working folder");
        }
        return place.contains(real(Location.parse(System.getProperty("user.home"))))
                ? Optional.of("holds the home folder")
                : Optional.empty();
    }

    /** Its tables and locks are unknown here. */
    private Optional<String> otherWarehouse(Location place) {
        Location warehouse = real(workspace.path());
        if (claims.isAmongTemporaryTables(place)) {
            return Optional.empty();
        }
        return FolderOwners.warehouseAround(place)
                .filter(found -> !found.equals(warehouse))
                .map(found -> "lies in the warehouse " + found)
                .or(() -> warehouse.contains(place) || Folders.isFile(place)
                        ? Optional.empty()
                        : FolderOwners.warehouseBelow(place).map(found -> "holds the warehouse " + found));
    }
}
