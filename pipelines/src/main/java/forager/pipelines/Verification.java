package forager.pipelines;

import forager.core.ForagerException;
import forager.core.table.TableName;
import forager.warehouse.load.Difference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one table compares with its source.
 *
 * @param badRows source rows that no load could carry, within the job's {@code max-bad-rows}
 * @param failure set if the comparison could not be made
 */
public record Verification(
        String source,
        TableName table,
        long rows,
        long badRows,
        List<Difference> differences,
        @Nullable ForagerException failure) {
    public static final int DIFFERENT = 3;

    public int exitCode() {
        return failure != null ? failure.kind().exitCode() : differences.isEmpty() ? 0 : DIFFERENT;
    }
}
