package forager.pipelines.schedule;

import forager.catalog.state.ScheduleMark;
import forager.catalog.state.StateStore;
import forager.config.Pipeline;
import forager.config.Schedule;
import forager.core.ForagerException;
import forager.core.StoreSettings;
import forager.pipelines.FailedStart;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.RunReport;
import forager.pipelines.run.Jobs;
import forager.warehouse.Warehouse;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the runs that one pipeline is owed. The state store decides which those are, and its lock keeps other servers
 * out meanwhile. So {@link #catchUp} may be called at any time, though by one thread at a time.
 */
final class CatchUpRunner {
    private static final int MOST_DATES_MADE_UP = 31;
    private static final int MOST_TRIES = 4;
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(30);

    private final Runners runners;
    private final ScheduleListener listener;
    private final PipelineFolder folder;
    private final Runnable onProgress;

    /** Up to {@link #settled}, this definition is known to be owed nothing. */
    private @Nullable Definition served;

    private Instant settled = Instant.MIN;

    /** The scheduled time whose run failed last. */
    private Instant failed = Instant.MIN;

    private int tries;
    private Instant retryAt = Instant.MIN;

    private volatile boolean running;
    private volatile @Nullable Instant nextTry;
    private volatile @Nullable String holdUp;
    private volatile List<Waiting> waiting = List.of();

    /** @param onProgress is called when a scheduled time has been served */
    CatchUpRunner(Runners runners, ScheduleListener listener, PipelineFolder folder, Runnable onProgress) {
        this.folder = folder;
        this.onProgress = onProgress;
        this.runners = runners;
        this.listener = listener;
    }

    boolean isRunning() {
        return running;
    }

    /** Whoever has this lock makes the pipeline's owed runs. */
    static Optional<StateStore.Lock> tryLock(StateStore state, String pipeline) {
        return state.tryLock("schedule " + pipeline);
    }

    /** The earliest time at which a failed run is tried again, if it will be. */
    @Nullable
    Instant nextTry() {
        return nextTry;
    }

    List<Waiting> waiting() {
        return waiting;
    }

    /** Why the state store cannot be used, if so. */
    @Nullable
    String holdUp() {
        return holdUp;
    }

    void catchUp(Definition definition, Timetable timetable, Instant now) {
        if (runners.isStopping()
                || (definition.equals(served) && timetable.last(settled, now).isEmpty())) {
            return;
        }
        Pipeline pipeline = definition.pipeline();
        try {
            pipeline = definition.on(timetable.schedule().dateOf(now));
            StoreSettings settings = Jobs.storeOf(pipeline).withoutMetastore();
            try (Warehouse warehouse = Warehouse.open(settings);
                    StateStore.Lock lock =
                            tryLock(warehouse.state(), pipeline.name()).orElse(null)) {
                holdUp = null;
                if (lock != null && runOwed(definition, timetable, now, warehouse.state(), lock)) {
                    waiting = List.of();
                    nextTry = null;
                    served = definition;
                    settled = now;
                }
            }
        } catch (RuntimeException e) {
            ForagerException failure = ForagerException.explained(e);
            if (holdUp == null && !runners.isStopping()) {
                if (timetable.last(definition.since(), now).isPresent()) {
                    FailedStart.ofScheduled(pipeline).save(failure);
                }
                listener.failed(pipeline, failure);
            }
            holdUp = failure.getMessage();
        }
    }

    /** Whether nothing is owed any more. */
    private boolean runOwed(
            Definition definition, Timetable timetable, Instant now, StateStore state, StateStore.Lock lock) {
        String name = definition.pipeline().name();
        String schedule = timetable.schedule().toString();
        ScheduleMark mark = state.scheduleMark(name).orElse(null);
        if (mark == null || !mark.schedule().equals(schedule)) {
            // A new schedule owes nothing for the time before it was known.
            mark = new ScheduleMark(
                    schedule,
                    mark != null && mark.time().isAfter(definition.since()) ? mark.time() : definition.since());
            state.saveScheduleMark(name, mark);
        }
        List<Instant> owed = timetable.lastOfEachDate(mark.time(), now, definition.dated() ? MOST_DATES_MADE_UP : 1);
        Instant done = mark.time();
        if (owed.size() == MOST_DATES_MADE_UP) {
            giveUpOlderDates(name, timetable, done, owed.get(0), state);
        }
        for (Instant latest : owed) {
            lock.ensureHeld();
            // After an edit, the dates that remain get the new definition.
            if (!isCurrent(definition)) {
                return false;
            }
            if (madeByHand(definition.pipeline(), latest, state)) {
                listener.notice(
                        Level.INFO,
                        name,
                        "the run of " + timetable.schedule().dateOf(latest) + " has been made by hand.");
                done = latest;
            } else {
                Instant time = readyTime(definition.pipeline(), timetable, done, latest)
                        .orElse(null);
                if (time == null || !settle(definition, timetable.schedule(), time)) {
                    return false;
                }
                done = time;
            }
            state.saveScheduleMark(name, new ScheduleMark(schedule, done));
            onProgress.run();
            if (done.isBefore(latest)) {
                return false;
            }
        }
        return true;
    }

    private boolean isCurrent(Definition definition) {
        return folder.named(definition.pipeline().name()).equals(Optional.of(definition));
    }

    /** Whoever mends a needed pipeline may well run the held one too. A second run could add its rows twice. */
    private static boolean madeByHand(Pipeline pipeline, Instant time, StateStore state) {
        LocalDate date = LocalDate.ofInstant(time, pipeline.zone());
        return !pipeline.needs().isEmpty()
                && state.outcomes(pipeline.name(), date, date).stream()
                        .anyMatch(
                                outcome -> outcome.succeeded() && outcome.asOf().isAfter(time));
    }

    /**
     * The latest owed time of a date that the needed pipelines have reached. That may be an earlier one than {@code latest},
     * or a pipeline would never run if one that it needs is always a little behind.
     */
    private Optional<Instant> readyTime(Pipeline pipeline, Timetable timetable, Instant done, Instant latest) {
        LocalDate date = timetable.schedule().dateOf(latest);
        List<Prerequisite> needed = Prerequisite.allOf(pipeline, date, folder);
        Instant reached = needed.stream()
                .flatMap(one -> Stream.concat(
                        Stream.ofNullable(one.nextOwed()).map(owed -> owed.minusSeconds(1)),
                        Stream.ofNullable(one.followedTo())))
                .filter(latest::isAfter)
                .min(Comparator.naturalOrder())
                .orElse(latest);
        Instant time = timetable
                .last(done, reached)
                .filter(earlier -> timetable.schedule().dateOf(earlier).equals(date))
                .orElse(latest);

        List<Waiting> before = waiting;
        waiting = needed.stream().flatMap(one -> one.holds(time).stream()).toList();
        if (!waiting.isEmpty() && !waiting.equals(before)) {
            listener.notice(Level.INFO, pipeline.name(), "the run of " + date + " waits. " + Waiting.explain(waiting));
        }
        return waiting.isEmpty() ? Optional.of(time) : Optional.empty();
    }

    private void giveUpOlderDates(
            String name, Timetable timetable, Instant mark, Instant oldestOwed, StateStore state) {
        LocalDate from = timetable.schedule().dateOf(timetable.next(mark).orElseThrow());
        LocalDate to = timetable.schedule().dateOf(oldestOwed).minusDays(1);
        if (!from.isAfter(to)) {
            Instant end = to.plusDays(1)
                    .atStartOfDay(timetable.schedule().zone())
                    .toInstant()
                    .minusSeconds(1);
            state.saveScheduleMark(name, new ScheduleMark(timetable.schedule().toString(), end));
            listener.notice(
                    Level.WARNING,
                    name,
                    "only the last " + MOST_DATES_MADE_UP
                            + " missed dates are made up. For the others, use `forager run --from " + from + " --to "
                            + to
                            + "`.");
        }
    }

    /** Whether the run of this time needs no further try. */
    private boolean settle(Definition definition, Schedule schedule, Instant time) {
        if (time.equals(failed) && Instant.now().isBefore(retryAt)) {
            return false;
        }
        int exitCode = run(definition, schedule, time);
        if (exitCode == 0) {
            return true;
        }
        tries = time.equals(failed) ? tries + 1 : 1;
        failed = time;
        retryAt = Instant.now().plus(RETRY_PAUSE);
        if (runners.isStopping()
                || !isCurrent(definition)
                || (exitCode != ForagerException.Kind.INVALID.exitCode() && tries < MOST_TRIES)) {
            nextTry = retryAt;
            return false;
        }
        listener.notice(
                Level.WARNING,
                definition.pipeline().name(),
                "this run is not tried again."
                        + (definition.dated()
                                ? " To fill it in, use `forager run --date " + schedule.dateOf(time) + "`."
                                : ""));
        return true;
    }

    private int run(Definition definition, Schedule schedule, Instant time) {
        String name = definition.pipeline().name();
        Pipeline pipeline = definition.pipeline();
        running = true;
        nextTry = null;
        ServedRun run = null;
        try {
            pipeline = definition.forRunOn(schedule.dateOf(time));
            listener.notice(
                    Level.INFO,
                    name,
                    "starting the run of " + DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atZone(schedule.zone()))
                            + ".");
            RunListener notices = new RunListener() {
                @Override
                public void notice(String message) {
                    listener.notice(Level.WARNING, name, message);
                }
            };
            run = runners.add(pipeline);
            RunReport report = runners.run(run, notices, runner -> runner.runScheduled(List.of(), time));
            if (report.exitCode() != 0 && run.wasCancelled()) {
                return cancelled(name);
            }
            listener.finished(pipeline, report);
            return report.exitCode();
        } catch (RuntimeException | Error e) {
            if (runners.isStopping() || (run != null && run.wasCancelled())) {
                return cancelled(name);
            }
            ForagerException failure = ForagerException.explained(e);
            listener.failed(pipeline, failure);
            return failure.kind().exitCode();
        } finally {
            running = false;
        }
    }

    /** Gives the exit code that gets no further try, as whoever cancels a run does not want it back. One that the server's own stop ends stays owed all the same. */
    private int cancelled(String name) {
        if (!runners.isStopping()) {
            listener.notice(Level.WARNING, name, "the run was cancelled.");
        }
        return ForagerException.Kind.INVALID.exitCode();
    }
}
