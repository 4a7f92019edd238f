package forager.query.context;

import static java.util.Objects.requireNonNull;

import forager.catalog.Catalog;
import forager.catalog.CatalogRules;
import forager.core.ForagerException;
import forager.core.table.Database;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.formats.storage.Storage;
import forager.warehouse.Warehouse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows whose folder is whose, so that no LOCATION can make a statement delete what is another's. */
public final class Folders {
    public static final String PURGE = "external.table.purge";
    public static final String TRANSLATED = "TRANSLATED_TO_EXTERNAL";
    private static final String OWN_FOLDER = ".forager";

    private record Claim(TableName table, Location folder, boolean owner) {}

    private final Workspace workspace;
    private final @Nullable LockedTable own;
    private @Nullable Map<Location, String> vital;
    private @Nullable List<Claim> claims;

    /** @param own the table at work, whose folder is no obstacle */
    public Folders(Workspace workspace, @Nullable LockedTable own) {
        this.workspace = workspace;
        this.own = own;
    }

    /** Whether DROP and TRUNCATE delete the table's files. */
    public static boolean ownsFiles(Table table) {
        return table.kind() == Table.Kind.MANAGED
                || (table.kind() == Table.Kind.EXTERNAL
                        && Boolean.parseBoolean(table.properties().get(PURGE)));
    }

    /** Where a table goes that has no LOCATION. */
    public static Location usualPlace(Workspace workspace, Warehouse home, TableName name) {
        Database database = home.path().equals(workspace.path())
                ? workspace.database(name.database()).orElseThrow(() -> CatalogRules.missingDatabase(name.database()))
                : Database.in(home.path(), name.database());
        return database.location().resolve(name.table());
    }

    /** Why no table may lie here, as a clause such as "holds the warehouse". */
    public Optional<String> reserved(Location folder) {
        Location place = real(folder);
        if (real(workspace.path().resolve(OWN_FOLDER)).contains(place)
                && (own == null
                        || own.home().path().equals(workspace.path())
                        || !real(own.home().path()).contains(place))) {
            return Optional.of("is part of Forager's own state");
        }
        return vital().entrySet().stream()
                .filter(entry -> place.contains(entry.getKey()))
                .map(entry -> "holds " + entry.getValue())
                .findFirst();
    }

    /** Why nothing in this folder may be deleted. */
    public Optional<String> obstacle(Location folder) {
        return obstacle(folder, claim -> true);
    }

    /** Why a folder may not be deleted whole, though it may lie within a table. */
    public Optional<String> holdsMoreThanFiles(Location folder) {
        Location place = real(folder);
        return obstacle(folder, claim -> place.contains(claim.folder()));
    }

    /** The other table whose folder this is, lies in or holds. */
    public Optional<TableName> otherTableAt(Location folder) {
        return overlapping(real(folder)).map(Claim::table).findFirst();
    }

    /** Throws unless the files of these partitions of the table at work are its own to replace. */
    public void checkReplaceable(Table table, List<Partition> partitions) {
        // An external table laid over this one's usual folder only looks at its data.
        boolean atHome = table.location()
                .equals(usualPlace(workspace, requireNonNull(own).home(), table.name()));
        Location place = real(table.location());
        Predicate<Claim> counts =
                claim -> !atHome || claim.owner() || !claim.folder().equals(place);
        Stream<Location> elsewhere = partitions.stream()
                .filter(partition -> !partition.equals(Partition.in(table, partition.values())))
                .map(Partition::location);
        Stream.concat(Stream.of(table.location()), elsewhere)
                .forEach(folder -> obstacle(folder, counts).ifPresent(reason -> {
                    throw ForagerException.invalid("The files of " + table.name() + " cannot be deleted: " + folder
                            + " " + reason + ". Give the table a folder of its own.");
                }));
    }

    private Optional<String> obstacle(Location folder, Predicate<Claim> counts) {
        Location place = real(folder);
        return reserved(folder)
                .or(() -> personal(place))
                .or(() -> overlapping(place)
                        .filter(counts)
                        .findFirst()
                        .map(claim -> (claim.folder().equals(place)
                                        ? "is"
                                        : place.contains(claim.folder()) ? "holds" : "lies in")
                                + " the folder of " + claim.table()))
                .or(() ->
                        exists(folder.resolve(OWN_FOLDER)) ? Optional.of("holds another warehouse") : Optional.empty());
    }

    private Optional<String> personal(Location place) {
        if (place.contains(real(Location.of(workspace.options().folder())))) {
            return Optional.of("holds the working folder");
        }
        return place.contains(real(Location.parse(System.getProperty("user.home"))))
                ? Optional.of("holds the home folder")
                : Optional.empty();
    }

    private Stream<Claim> overlapping(Location place) {
        return claims().stream()
                .filter(claim ->
                        place.contains(claim.folder()) || claim.folder().contains(place));
    }

    private Map<Location, String> vital() {
        if (vital == null) {
            Map<Location, String> found = new LinkedHashMap<>();
            found.put(real(workspace.path()), "the warehouse");
            workspace
                    .databases()
                    .forEach(each -> found.putIfAbsent(real(each.location()), "the database " + each.name()));
            vital = found;
        }
        return vital;
    }

    private List<Claim> claims() {
        if (claims == null) {
            List<Claim> found = new ArrayList<>();
            for (Catalog catalog : workspace.catalogs()) {
                boolean home = own != null && own.home().catalog().equals(catalog);
                for (Database database : catalog.databases()) {
                    catalog.tables(database.name()).stream()
                            .filter(name ->
                                    !(home && name.equals(requireNonNull(own).name())))
                            .forEach(name -> claim(catalog, database, name).ifPresent(found::add));
                }
            }
            claims = found;
        }
        return claims;
    }

    private static Optional<Claim> claim(Catalog catalog, Database database, TableName name) {
        try {
            return catalog.table(name)
                    .filter(table -> table.kind() != Table.Kind.VIEW)
                    .map(table -> new Claim(name, real(table.location()), ownsFiles(table)));
        } catch (ForagerException e) {
            if (e.kind() != ForagerException.Kind.INVALID) {
                throw e;
            }
            // A table that Forager cannot use, such as one with a union type, most likely lies in the usual place.
            return Optional.of(new Claim(name, real(database.location().resolve(name.table())), true));
        }
    }

    /** With symbolic links resolved, as far as the folder exists. */
    private static Location real(Location folder) {
        if (!folder.isLocal() || folder.path().equals("/")) {
            return folder;
        }
        try {
            return Location.of(folder.toPath().toRealPath());
        } catch (IOException e) {
            return real(folder.parent()).resolve(folder.name());
        }
    }

    public static Optional<Storage.Entry> entry(Location location) {
        try {
            return Storage.of(location).entry(location);
        } catch (IOException e) {
            throw ForagerException.io("read " + location, e);
        }
    }

    public static boolean exists(Location location) {
        return entry(location).isPresent();
    }

    /** What a folder holds, without the names that Hive skips. */
    public static List<Storage.Entry> visible(Location folder) {
        return list(folder).stream()
                .filter(entry -> !isHidden(entry.location()))
                .toList();
    }

    public static boolean isHidden(Location location) {
        return location.name().startsWith(".") || location.name().startsWith("_");
    }

    /** All that a folder holds but Hadoop's checksum files, which a publish takes away with their data files. */
    public static List<Location> contents(Location folder) {
        Set<Location> all =
                list(folder).stream().map(Storage.Entry::location).collect(Collectors.toCollection(LinkedHashSet::new));
        List.copyOf(all).forEach(file -> all.remove(folder.resolve("." + file.name() + ".crc")));
        return List.copyOf(all);
    }

    public static List<Storage.Entry> list(Location folder) {
        try {
            return Storage.of(folder).list(folder);
        } catch (IOException e) {
            throw ForagerException.io("list " + folder, e);
        }
    }

    public static void create(Location folder) {
        try {
            Storage.of(folder).createFolders(folder);
        } catch (IOException e) {
            throw ForagerException.io("make the folder " + folder, e);
        }
    }
}
