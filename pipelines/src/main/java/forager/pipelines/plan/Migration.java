package forager.pipelines.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What must happen to the stored rows, since the source or the job has changed.
 *
 * @param widened whether the old files hold a column in a narrower type
 * @param takenOut columns of the table that the source has and the job no longer loads
 * @param rebuild set if a merge becomes a replace
 * @param evolves whether the table gets another layout and keeps its rows
 */
public record Migration(
        boolean widened, List<String> takenOut, @Nullable Rebuild rebuild, boolean evolves) {
    static final Migration NONE = only(null);

    /** Nothing but the rebuild, if there is one. */
    static Migration only(@Nullable Rebuild rebuild) {
        return new Migration(false, List.of(), rebuild, false);
    }

    /**
     * @param reason completes "since …"
     * @param keptBy the columns by which each stored row must be found in the source; none if rows may be lost
     */
    public record Rebuild(String reason, List<String> keptBy) {}

    public boolean isNeeded() {
        return widened || !takenOut.isEmpty() || rebuild != null;
    }
}
