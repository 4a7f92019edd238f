package forager.warehouse.upkeep;

import forager.core.commit.CommitMetadata;
import forager.core.commit.RowChanges;
import forager.core.table.Partition;
import forager.core.table.SortKey;
import forager.formats.FileFormat;
import java.util.List;
import java.util.Map;

/**
 * What one commit does beside adding and deleting rows.
 *
 * @param extension ends the names of the files that are no compaction's
 * @param compactions each with how to write its file
 * @param expired the partitions that go
 * @param notices what was left alone, and why
 */
public record UpkeepPlan(
        String extension,
        Map<RowChanges.Compaction, Output> compactions,
        List<Partition> expired,
        List<String> notices,
        CommitMetadata notes) {
    /** @param checksValues whether the values may be ones that the format cannot write */
    public record Output(FileFormat format, List<SortKey> sortBy, boolean checksValues) {}
}
