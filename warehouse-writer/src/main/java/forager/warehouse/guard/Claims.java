package forager.query.context;

import forager.catalog.Catalog;
import forager.catalog.Claim;
import forager.core.table.Location;
import forager.warehouse.FolderOwners;
import forager.warehouse.Warehouse;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whose folder is whose. One statement reads each catalog once at most, and only if it asks. */
final class Claims {
    private record Reading(Catalog catalog, boolean quick) {}

    private record Holder(Catalog catalog, String table) {}

    private final Workspace workspace;
    private final Map<Reading, FolderIndex<Claim>> indexes = new HashMap<>();
    private final Set<Holder> dropped = new HashSet<>();
    private final Map<Location, String> vital = new LinkedHashMap<>();

    Claims(Workspace workspace) {
        this.workspace = workspace;
    }

    /** The real folders of the warehouse and the databases, with what to call them. */
    Map<Location, String> vital() {
        if (vital.isEmpty()) {
            vital.put(FolderOwners.real(workspace.path()), "the warehouse");
            workspace
                    .databases()
                    .forEach(each ->
                            vital.putIfAbsent(FolderOwners.real(each.location()), "the database " + each.name()));
        }
        return vital;
    }

    boolean isAmongTemporaryTables(Location place) {
        return workspace
                .temporary()
                .filter(home -> FolderOwners.real(home.path()).contains(place))
                .isPresent();
    }

    /**
     * The claims of all tables but {@code own} on a real folder, in it or around it.
     *
     * @param quick whether {@link Catalog#quickClaims} will do
     */
    Stream<Claim> overlapping(Location place, @Nullable LockedTable own, boolean quick) {
        return Stream.concat(
                        workspace.catalog().filter(unused -> !isAmongTemporaryTables(place)).stream(),
                        workspace.temporary().map(Warehouse::catalog).stream())
                .flatMap(catalog -> indexes.computeIfAbsent(new Reading(catalog, quick), Claims::read)
                        .overlapping(place)
                        .filter(claim -> {
                            Holder holder = new Holder(catalog, claim.table());
                            return !dropped.contains(holder) && (own == null || !holder.equals(holder(own)));
                        }));
    }

    private static FolderIndex<Claim> read(Reading reading) {
        Catalog catalog = reading.catalog();
        return FolderIndex.of((reading.quick() ? catalog.quickClaims() : catalog.claims()).stream(), Claim::folder);
    }

    void forget(LockedTable table) {
        dropped.add(holder(table));
    }

    private static Holder holder(LockedTable table) {
        return new Holder(table.home().catalog(), table.name().toString());
    }
}
