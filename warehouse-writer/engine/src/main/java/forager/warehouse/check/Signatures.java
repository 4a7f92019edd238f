package forager.warehouse.check;

import forager.core.commit.DataFile;
import forager.core.commit.PartitionPlan;
import forager.core.commit.PendingCommit;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.warehouse.match.Fingerprints;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * A partition's signature changes with the name, the size and the time of each of its files. It is saved, so it must stay as it is. It is
 * a sum of plain hashes, since a merge makes one for each of many thousand partitions, and it need only show accidents.
 */
final class Signatures {
    private static final long FACTOR = 0x9E3779B97F4A7C15L;

    private Signatures() {}

    /** Every signature has the same length. */
    static String of(Partition partition, Iterable<DataFile> files) {
        Location folder = partition.location();
        long sum = 0;
        for (DataFile file : files) {
            String path = file.location().path();
            long hash = mix(mix(FACTOR, file.size()), file.modifiedMillis());
            // Without the folder, which moves with its warehouse.
            for (int i = folder.contains(file.location()) ? folder.path().length() : 0; i < path.length(); i++) {
                hash = mix(hash, path.charAt(i));
            }
            sum += mix(hash, 0);
        }
        return HexFormat.of().toHexDigits(sum);
    }

    /** Of what a commit makes of these files. */
    static String after(List<DataFile> files, PartitionPlan plan, PendingCommit pending) {
        Map<Location, DataFile> left = new HashMap<>();
        files.forEach(file -> left.put(file.location(), file));
        plan.removed().forEach(file -> left.remove(file.location()));
        plan.thinned().forEach(file -> left.put(file.location(), file));
        for (PartitionPlan.NewFile file : plan.added()) {
            PendingCommit.WrittenFile done = pending.written(file);
            left.put(
                    file.location(),
                    new DataFile(plan.partition(), file.location(), done.size(), done.modifiedMillis()));
        }
        return of(plan.partition(), left.values());
    }

    private static long mix(long hash, long word) {
        return Fingerprints.fold(hash ^ word, FACTOR);
    }
}
