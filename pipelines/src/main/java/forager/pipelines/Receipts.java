package forager.pipelines;

import forager.catalog.state.Notes;
import forager.catalog.state.ScheduleMark;
import forager.catalog.state.StateStore;
import forager.config.ExportMode;
import forager.config.Pipeline;
import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.table.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Notes for which scheduled time each job was loaded. They are saved with the rows, so a run that is made again after
 * a kill or a failure never loads those twice.
 */
final class Receipts implements AutoCloseable {
    private static final String TOPIC = "scheduled";
    private static final Pattern APPENDING =
            Pattern.compile("(?i)\\b(insert|load)(\\s++|--.*+|/\\*(?s:.*?)\\*/)++(into|data)\\b");

    private final RunContext run;
    private final Map<TableJob, Notes> notes = new HashMap<>();
    private @Nullable Instant time;
    private StateStore.@Nullable Lock lock;

    Receipts(RunContext run) {
        this.run = run;
    }

    /** Without this call the run is not a scheduled one, and loads every job. */
    void giveFor(Instant scheduled) {
        time = scheduled;
    }

    List<TableJob> stillToLoad(List<TableJob> jobs) {
        if (time == null) {
            return jobs;
        }
        String name = run.pipeline.name();
        StateStore state = run.warehouse().state();
        lock = state.tryLock("run " + name)
                .orElseThrow(() -> new ForagerException(
                        ForagerException.Kind.BUSY,
                        "Another scheduled run of " + name + " is under way. Try again when it has finished.",
                        null));
        Map<TableName, Integer> jobsOfTable = new HashMap<>();
        for (TableJob job : jobs) {
            TableName table = Jobs.targetOf(run.pipeline, job);
            String key = name + "\n" + jobsOfTable.merge(table, 1, Integer::sum);
            if (time.toString().equals(state.notes(table, TOPIC).get(key))) {
                run.listener.notice(
                        Jobs.describeTarget(run.pipeline, job) + " was already loaded by an earlier try of this run.");
            } else {
                notes.put(job, new Notes(List.of(new Notes.Note(TOPIC, key, time.toString()))));
            }
        }
        return jobs.stream().filter(notes::containsKey).toList();
    }

    /** Call it with the job's table locked. Once the run's lock is lost, another server may have loaded that table. */
    void ensureCurrent() {
        try {
            Optional.ofNullable(lock).ifPresent(StateStore.Lock::ensureHeld);
        } catch (ForagerException e) {
            // Only a new try of the whole run reads the receipts again.
            throw new ForagerException(ForagerException.Kind.FAILED, e.getMessage(), e);
        }
    }

    /** Call it before `after` and the exports. What those add has no receipt, so they get only one try. */
    void refuseToAppendTwice(List<TableReport> tables) {
        Pipeline pipeline = run.pipeline;
        boolean appends = pipeline.exports().stream().anyMatch(export -> export.mode() == ExportMode.APPEND)
                || pipeline.after().stream()
                        .anyMatch(script -> APPENDING.matcher(script.text()).find());
        if (time == null || !appends || tables.stream().anyMatch(table -> table.failure() != null)) {
            return;
        }
        ensureCurrent();
        StateStore state = run.warehouse().state();
        String key = pipeline.name() + "\nafter";
        ScheduleMark begun = new ScheduleMark(String.valueOf(pipeline.schedule()), time);
        if (state.scheduleMark(key).equals(Optional.of(begun))) {
            throw ForagerException.invalid(
                    "The tables are loaded, but an earlier try of this run began `after` or `exports`, which add rows."
                            + " Another try could add them twice. See `forager history` for how far it got, and finish the rest yourself.");
        }
        state.saveScheduleMark(key, begun);
    }

    /** Tells servers that the run has succeeded, so that none makes up for what a CronJob has done. */
    void settle(Instant scheduled) {
        String name = run.pipeline.name();
        try {
            StateStore state = run.warehouse().state();
            if (state.scheduleMark(name)
                    .filter(mark -> mark.time().isAfter(scheduled))
                    .isEmpty()) {
                state.saveScheduleMark(name, new ScheduleMark(String.valueOf(run.pipeline.schedule()), scheduled));
            }
        } catch (ForagerException e) {
            run.listener.notice("The run has succeeded, but that was not saved. " + e.getMessage());
        }
    }

    /** To publish with the job's rows. */
    Notes of(TableJob job) {
        return notes.getOrDefault(job, Notes.NONE);
    }

    @Override
    public void close() {
        Optional.ofNullable(lock).ifPresent(StateStore.Lock::close);
    }
}
