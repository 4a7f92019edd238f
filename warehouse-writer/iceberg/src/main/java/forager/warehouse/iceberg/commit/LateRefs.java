package forager.warehouse.iceberg.commit;

import forager.core.ForagerException;
import forager.warehouse.iceberg.catalog.LibraryCalls;
import forager.warehouse.iceberg.catalog.MetadataFiles;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;

/**
 * Finds the tags and branches that were set just before a commit arrived. A REST catalog applies a commit to whatever metadata it
 * has by then, and no request can demand that there is no new tag. If the commit expires a tag's snapshot, the catalog drops the tag.
 * A new branch may stay, and need the files of an expired snapshot.
 */
final class LateRefs {
    private LateRefs() {}

    /**
     * Says why the files that a commit has released may still be needed, if they may.
     *
     * @param base the metadata that the commit was made for
     * @param now the metadata after it
     */
    static Optional<String> between(TableMetadata base, TableMetadata now, FileIO io) {
        List<String> log = MetadataFiles.logged(now);
        String previous = log.isEmpty() ? null : log.get(log.size() - 1);
        if (previous == null || previous.equals(base.metadataFileLocation())) {
            return Optional.empty();
        }
        TableMetadata met;
        try {
            met = LibraryCalls.trying("read " + previous, () -> TableMetadataParser.read(io, previous));
        } catch (ForagerException e) {
            return Optional.of("another program has changed the table meanwhile, and " + previous + " cannot be read");
        }
        List<String> late = met.refs().keySet().stream()
                .filter(ref ->
                        !ref.equals(SnapshotRef.MAIN_BRANCH) && !met.ref(ref).equals(base.ref(ref)))
                .sorted()
                .toList();
        return late.isEmpty()
                ? Optional.empty()
                : Optional.of("another program has set the tags or branches " + late
                        + " meanwhile. If the table now lacks one, " + previous + " still has it");
    }
}
