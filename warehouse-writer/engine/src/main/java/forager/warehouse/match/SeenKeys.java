package forager.warehouse.match;

import forager.core.batch.Batch;
import forager.core.commit.DataFile;
import forager.core.table.Location;
import forager.core.type.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The bounds of the keys that a merge has read in stored files and in its new rows. Safe for many threads. */
public final class SeenKeys {
    private final int[] integerColumns;
    private final Map<Location, KeyBounds> stored = new ConcurrentHashMap<>();
    private final Map<List<String>, KeyBounds> incoming = new ConcurrentHashMap<>();

    /** @param files those that will be read to their end, as will all new rows */
    SeenKeys(List<Column> key, List<DataFile> files) {
        integerColumns = KeyRanges.integerColumns(key);
        files.forEach(file -> stored.put(file.location(), KeyBounds.EMPTY));
    }

    void addStored(DataFile file, Batch keys) {
        stored.merge(file.location(), KeyBounds.of(keys, integerColumns), KeyBounds::and);
    }

    void addIncoming(List<String> partition, Batch keys) {
        incoming.merge(partition, KeyBounds.of(keys, integerColumns), KeyBounds::and);
    }

    /** Empty unless all of these files were read. */
    public Optional<KeyBounds> inFiles(List<DataFile> files) {
        KeyBounds all = KeyBounds.EMPTY;
        for (DataFile file : files) {
            KeyBounds own = stored.get(file.location());
            if (own == null) {
                return Optional.empty();
            }
            all = all.and(own);
        }
        return Optional.of(all);
    }

    public KeyBounds inNewRows(List<String> partition) {
        return incoming.getOrDefault(partition, KeyBounds.EMPTY);
    }
}
