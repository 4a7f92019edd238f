package forager.pipelines;

import forager.catalog.state.TableRun;
import forager.core.ForagerException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps a run's tables in the warehouse's history. A failure to do so never fails the run. */
final class History {
    private final RunContext run;
    private final String runId;

    History(RunContext run, String runId) {
        this.run = run;
        this.runId = runId;
    }

    /** One line of the history. {@code position} tells apart two jobs that load the same table. */
    final class Entry {
        final String id;
        private final String table;
        private final Instant started = Instant.now();

        Entry(int position, String table) {
            this.id = runId + "-" + position;
            this.table = table;
        }

        Duration elapsed() {
            return Duration.between(started, Instant.now());
        }

        void running() {
            save(null, TableRun.Status.RUNNING, Map.of(), null);
        }

        void ended(Map<String, Long> counts, @Nullable ForagerException failure) {
            save(
                    Instant.now(),
                    failure == null ? TableRun.Status.SUCCEEDED : TableRun.Status.FAILED,
                    counts,
                    failure == null ? null : failure.getMessage());
        }

        private void save(
                @Nullable Instant finished, TableRun.Status status, Map<String, Long> counts, @Nullable String error) {
            if (run.warehouseFailed()) {
                return;
            }
            try {
                TableRun line = new TableRun(
                        id,
                        run.pipeline.name(),
                        table,
                        run.pipeline.runDate(),
                        started,
                        finished,
                        status,
                        counts,
                        error);
                run.existingWarehouse().ifPresent(warehouse -> warehouse.state().record(line));
            } catch (ForagerException e) {
                if (error == null) {
                    run.listener.notice("The history of " + table + " was not saved. " + e.getMessage());
                }
            }
        }
    }
}
