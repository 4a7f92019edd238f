package forager.catalog.state;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One table's part in one run of a pipeline.
 *
 * @param table the target, such as {@code ods.orders}
 * @param finished null while it runs, and for ever if the process was killed
 * @param counts figures by name, such as {@code rows-read}
 * @param error null unless it failed
 */
public record TableRun(
        String id,
        String pipeline,
        String table,
        LocalDate runDate,
        Instant started,
        @Nullable Instant finished,
        Status status,
        Map<String, Long> counts,
        @Nullable String error) {
    public enum Status {
        RUNNING,
        SUCCEEDED,
        FAILED;

        /** For users. The store cannot tell a run that goes on from one that was killed. */
        @Override
        public String toString() {
            return this == RUNNING ? "unfinished" : name().toLowerCase(Locale.ROOT);
        }
    }

    public TableRun {
        counts = Collections.unmodifiableMap(new TreeMap<>(counts));
    }
}
