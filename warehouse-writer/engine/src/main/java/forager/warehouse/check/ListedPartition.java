package forager.warehouse.check;

import forager.core.commit.DataFile;
import forager.core.table.Partition;
import forager.warehouse.match.KeyBounds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A partition as a {@link FileManifest} sees it. Its entry there is a signature of its files, any {@link NotedBounds}, a space and the
 * number of its rows.
 *
 * @param bounds null if they are unknown
 */
record ListedPartition(
        Partition partition,
        List<DataFile> files,
        String signature,
        long rows,
        @Nullable KeyBounds bounds) {
    static final long UNCOUNTED = -1;

    ListedPartition with(@Nullable KeyBounds others) {
        return new ListedPartition(partition, files, signature, rows, others);
    }

    String entry(NotedBounds noted) {
        return entry(signature, noted.spell(bounds), rows);
    }

    static String entry(String signature, String bounds, long rows) {
        return signature + bounds + " " + rows;
    }

    /** An entry whose signature fits no files. */
    static String ofUnknownFiles(long rows) {
        return entry("?", "", rows);
    }

    static long rowsIn(String entry) {
        int space = entry.indexOf(' ');
        return space < 0 ? UNCOUNTED : Long.parseLong(entry.substring(space + 1));
    }
}
