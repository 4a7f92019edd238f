package forager.catalog.state;

import forager.core.Lists;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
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
 * @param partial whether the run was asked for only some of the pipeline's tables
 * @param checks the result of each check that the load came to
 * @param source what the rows were read from, if the step came that far
 * @param progress how far it had come when it was last saved. Null once it has ended, and in its first second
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
        @Nullable String error,
        boolean partial,
        List<CheckResult> checks,
        @Nullable String source,
        @Nullable StepProgress progress) {
    /** Ends the target of a line about a run as a whole, such as {@code ods.*}. */
    public static final String EVERY_TABLE = ".*";

    public enum Status {
        RUNNING,
        SUCCEEDED,
        FAILED;

        /** For users. */
        @Override
        public String toString() {
            return this == RUNNING ? "unfinished" : name().toLowerCase(Locale.ROOT);
        }
    }

    public TableRun {
        counts = Collections.unmodifiableMap(new TreeMap<>(counts));
        checks = List.copyOf(checks);
    }

    /** A line's id is its run's, with a position after it. */
    public String runId() {
        return id.substring(0, Math.max(0, id.lastIndexOf('-')));
    }

    /** The line of a failed load with another error, and without the rows that its checks have quoted. */
    public TableRun withoutValues(String reason) {
        return with(status, reason, Lists.map(checks, CheckResult::withoutValues), progress);
    }

    TableRun asFailed(String reason) {
        return with(Status.FAILED, reason, checks, null);
    }

    private TableRun with(Status state, String reason, List<CheckResult> results, @Nullable StepProgress reached) {
        return new TableRun(
                id, pipeline, table, runDate, started, finished, state, counts, reason, partial, results, source,
                reached);
    }
}
