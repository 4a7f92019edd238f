package forager.pipelines.follow;

import static java.util.Objects.requireNonNull;

import forager.catalog.state.StateStore;
import forager.config.Pipeline;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.pipelines.ChangeRounds;
import forager.pipelines.FailedStart;
import forager.pipelines.PipelineRunner;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.TableReport;
import forager.pipelines.run.RunRecorder;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a pipeline's tables up with their source's log until it is stopped. Each round commits the tables that have changed.
 * The rounds of ten minutes make one run in the history. No failure ends it: what fails is told once, and tried again.
 */
public final class Follower {
    private static final Duration ONE_RUN = Duration.ofMinutes(10);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    private final Collection<String> only;
    private final FollowListener listener;
    private final Cancellation stopping = new Cancellation();
    private final SideRuns aside;
    private final FollowedTables tables;
    private final Set<String> leftOutTold = ConcurrentHashMap.newKeySet();
    private volatile Supplier<Pipeline> definition;
    private volatile Pipeline pipeline;
    private volatile @Nullable PipelineRunner runner;
    private boolean failing;
    private boolean standsBy;

    /**
     * @param definition gives the pipeline for today, at the start of each run
     * @param only names of tables, or none for all
     */
    public Follower(Supplier<Pipeline> definition, Collection<String> only, FollowListener listener) {
        this.definition = definition;
        this.only = only;
        this.listener = listener;
        pipeline = definition.get();
        aside = new SideRuns(() -> pipeline, listener);
        tables = new FollowedTables(aside, listener);
    }

    /** From any thread: goes on under an edited pipeline. A snapshot that is under way ends as it began. */
    public void redefine(Supplier<Pipeline> edited) {
        definition = edited;
    }

    /** Throws what no later try could mend, such as a wrong password or table name. */
    public void check() {
        try (PipelineRunner own = new PipelineRunner(pipeline, RunListener.NONE)) {
            ChangeRounds rounds = new ChangeRounds(own, only, toldLater -> {});
            rounds.jobs();
            rounds.clashes().values().stream().findFirst().ifPresent(clash -> {
                throw clash;
            });
        } catch (ForagerException e) {
            if (e.kind() == ForagerException.Kind.INVALID) {
                throw pipeline.sqlSecrets().hide(e);
            }
        }
    }

    /** Returns once {@link #stop} has been called. */
    public void follow() {
        try (aside) {
            for (Supplier<Pipeline> served = definition; !stopping.isRequested(); ) {
                Supplier<Pipeline> now = definition;
                try {
                    pipeline = now.get();
                    if (!now.equals(served)) {
                        tables.loadAllAgain();
                        aside.hurry();
                        served = now;
                    }
                    oneRun(now);
                } catch (RuntimeException | Error e) {
                    ForagerException failure = pipeline.sqlSecrets().hide(ForagerException.explained(e));
                    if (!failing && !stopping.isRequested()) {
                        FailedStart.ofScheduled(pipeline).save(failure);
                    }
                    tell(Optional.of(failure), listener::failed);
                    pauseUntil(Instant.now().plus(Collections.min(List.of(interval(), LONGEST_PAUSE))));
                }
            }
        }
    }

    private void oneRun(Supplier<Pipeline> served) {
        RunListener notices = noticesTo(listener, pipeline);
        try (PipelineRunner own = new PipelineRunner(pipeline, notices);
                RunRecorder history = new RunRecorder(RunRecorder.newId(), pipeline, notices, !only.isEmpty(), true)) {
            runner = own;
            stopping.check();
            ChangeRounds rounds = new ChangeRounds(own, only, this::tellOfLeftOut);
            // The source is asked first, so that a wrong address leaves no warehouse behind.
            rounds.jobs();
            try (StateStore.Lock lock = awaitTurn(rounds.run().warehouse().state(), served)) {
                for (Instant end = Instant.now().plus(ONE_RUN);
                        lock != null
                                && isCurrent(served)
                                && (Instant.now().isBefore(end) || outlastsOutage(rounds, served)); ) {
                    Instant next = Instant.now().plus(interval());
                    lock.ensureHeld();
                    tell(tables.round(rounds, history), listener::roundFailed);
                    // An edit must not wait for the end of a long interval.
                    while (isCurrent(served) && Instant.now().isBefore(next)) {
                        pauseUntil(Collections.min(List.of(next, Instant.now().plusSeconds(1))));
                    }
                }
            }
        }
    }

    /** A new run would ask every server, so it is put off while one is down, but not into another day. */
    private boolean outlastsOutage(ChangeRounds rounds, Supplier<Pipeline> served) {
        return tables.hasOutage(rounds) && served.get().runDate().equals(pipeline.runDate());
    }

    /** Null if it is stopped or edited first. */
    private StateStore.@Nullable Lock awaitTurn(StateStore state, Supplier<Pipeline> served) {
        while (isCurrent(served)) {
            Optional<StateStore.Lock> lock = state.tryLock("follow " + pipeline.name() + String.join(" ", only));
            if (lock.isEmpty() && !standsBy) {
                listener.notice(
                        Level.INFO,
                        pipeline.name(),
                        "another process follows the log. This one takes over when that ends.");
            }
            standsBy = lock.isEmpty();
            if (lock.isPresent()) {
                return lock.get();
            }
            pauseUntil(Instant.now().plusSeconds(1));
        }
        return null;
    }

    private boolean isCurrent(Supplier<Pipeline> served) {
        return served.equals(definition) && !stopping.isRequested();
    }

    private Duration interval() {
        return requireNonNull(pipeline.follow());
    }

    private void tell(Optional<ForagerException> failure, BiConsumer<Pipeline, ForagerException> onFailure) {
        if (failing != failure.isPresent() && !stopping.isRequested()) {
            failure.ifPresentOrElse(
                    cause -> onFailure.accept(pipeline, cause),
                    () -> listener.notice(Level.INFO, pipeline.name(), "follows the log again."));
        }
        failing = failure.isPresent();
    }

    private void tellOfLeftOut(ForagerException failure) {
        if (leftOutTold.add(failure.getMessage())) {
            listener.failed(pipeline, failure);
        }
    }

    private void pauseUntil(Instant time) {
        try {
            stopping.sleep(Collections.max(List.of(Duration.ZERO, Duration.between(Instant.now(), time))));
        } catch (ForagerException e) {
            // It was stopped, which its loops see for themselves.
            stopping.request();
        }
    }

    static RunListener noticesTo(FollowListener listener, Pipeline pipeline) {
        return new RunListener() {
            @Override
            public void notice(String message) {
                listener.notice(Level.WARNING, pipeline.name(), message);
            }

            @Override
            public void finished(TableReport report) {
                // The listener gets the reports of snapshots whole.
                if (report.capture() != null) {
                    report.notices().forEach(text -> notice(report.target() + ": " + text));
                }
                if (report.rejectFile() != null) {
                    notice(report.target() + ": bad rows were set aside in " + report.rejectFile() + ".");
                }
            }
        };
    }

    /** From any thread. A commit that is under way is undone or completed. */
    public void stop() {
        stopping.request();
        aside.stop();
        Optional.ofNullable(runner).ifPresent(PipelineRunner::stop);
    }
}
