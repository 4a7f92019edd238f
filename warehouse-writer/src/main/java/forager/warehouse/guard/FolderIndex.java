package forager.query.context;

import forager.core.table.Location;
import forager.warehouse.FolderOwners;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds things by their folders, with symbolic links resolved. */
public final class FolderIndex<T> {
    /** A folder's key is the start of the keys of all that it holds. */
    private final NavigableMap<String, List<T>> byFolder = new TreeMap<>();

    private FolderIndex() {}

    public static <T> FolderIndex<T> of(Stream<T> things, Function<T, Location> folder) {
        FolderIndex<T> index = new FolderIndex<>();
        things.forEach(thing -> index.byFolder
                .computeIfAbsent(key(FolderOwners.real(folder.apply(thing))), unused -> new ArrayList<>())
                .add(thing));
        return index;
    }

    private static String key(Location folder) {
        return folder.path().equals("/") ? folder.toString() : folder + "/";
    }

    /** Those whose folder this is, holds or lies in. */
    public Stream<T> overlapping(Location folder) {
        Location place = FolderOwners.real(folder);
        List<List<T>> found = new ArrayList<>(
                byFolder.subMap(key(place), key(place) + Character.MAX_VALUE).values());
        for (Location level = place; !level.equals(level.parent()); level = level.parent()) {
            found.add(byFolder.getOrDefault(key(level.parent()), List.of()));
        }
        return found.stream().flatMap(List::stream);
    }
}
