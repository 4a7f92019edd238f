package forager.warehouse.hive;

import forager.core.ForagerException;
import forager.core.commit.DataFile;
import forager.core.storage.Storage;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a table's files as Hive does. */
public final class HiveFiles {
    private static final Pattern BUCKET = Pattern.compile("(\\d{1,9})_\\d+.*");

    private HiveFiles() {}

    public static List<DataFile> list(Storage storage, Partition partition) throws IOException {
        return storage.dataFiles(partition.location()).stream()
                .map(entry -> fileOf(partition, entry))
                .toList();
    }

    /** The same, with a failure explained. */
    public static List<DataFile> list(Storage storage, Table table, Partition partition) {
        return ForagerException.trying("list the files of " + table.label(), () -> list(storage, partition));
    }

    /** Refuses to add rows to a partition whose folder has these files. */
    public static void checkAppendable(Table table, Partition partition, boolean registered, List<DataFile> files) {
        if (!registered && !files.isEmpty()) {
            throw ForagerException.invalid(
                    partition.location() + " holds files that the catalog does not know as part of " + table.name()
                            + ". Adding to them could repeat rows. Register them, move them away, or replace them.");
        }
        if (partition.storage() != null
                && (table.bucketing() != null || !partition.storage().equals(table.storage()))) {
            throw ForagerException.invalid(
                    "The partition " + table.nameOf(partition) + " of " + table.name()
                            + " has another format or other buckets than the table, as after SET FILEFORMAT, so rows cannot be added to it."
                            + "\nConvert it with an INSERT OVERWRITE of its own rows in `forager sql`, or give the table the partition's format again.");
        }
    }

    static DataFile fileOf(Partition partition, Storage.Entry entry) {
        return new DataFile(partition, entry.location(), entry.size(), entry.modifiedMillis());
    }

    /** The bucket that a file's name gives, if it is named as Hive names them. */
    public static OptionalInt bucketOf(Location file) {
        Matcher name = BUCKET.matcher(file.name());
        return name.matches() ? OptionalInt.of(Integer.parseInt(name.group(1))) : OptionalInt.empty();
    }
}
