package forager.pipelines;

import java.time.Duration;
import forager.core.ForagerException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import java.util.TreeMap;

/**
 * How the HiveQL under {@code after} ended.
 *
 * @param statements those that succeeded
 */
public record AfterReport(long statements, long rowsWritten, @Nullable ForagerException failure, Duration duration) {
    /** The figures by name, as the history keeps them. */
    public Map<String, Long> counts() {
        return new TreeMap<>(Map.of("statements", statements, "rows-written", rowsWritten));
    }
}
