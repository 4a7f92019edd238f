package forager.pipelines.follow;

import static java.util.Objects.requireNonNull;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.change.TableChanges;
import forager.core.source.SourceSpec;
import forager.core.transform.AuditColumns;
import forager.pipelines.ChangeRounds;
import forager.pipelines.load.SavedPositions;
import forager.pipelines.report.CaptureReport;
import forager.pipelines.report.TableReport;
import forager.pipelines.run.Jobs;
import forager.pipelines.run.RunChanges;
import forager.pipelines.run.RunContext;
import forager.pipelines.run.RunRecorder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where a follower's tables stand in the log, and one round of bringing them up to date. For one thread. */
final class FollowedTables {
    /** A table with no changes saves its position this often, so that a purge of the log never overtakes it. */
    private static final Duration SAVE_QUIET = Duration.ofMinutes(10);

    /** Of those, so many in a round, which they would otherwise hold up all at once. */
    private static final int MOST_QUIET = 20;

    /** How often it saves how far it has come, which a run that needs it may be waiting for. */
    private static final Duration SAVE_STANDING = Duration.ofSeconds(10);

    /** A round waits this long for a server's first answer, or for a fifth of the interval. */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(1);

    private record Key(String target, SourceSpec source) {}

    private final SideRuns aside;
    private final FollowListener listener;
    private final Map<Key, RunChanges.Position> positions = new HashMap<>();
    private final Map<Key, Instant> loaded = new HashMap<>();
    private final Map<String, SummedLine> lines = new HashMap<>();
    private final Outages outages = new Outages();
    private Map<String, ForagerException> lastFailures = Map.of();
    private @Nullable RunRecorder linesOf;
    private @Nullable Set<String> behind;
    private Instant stood = Instant.MIN;

    FollowedTables(SideRuns aside, FollowListener listener) {
        this.aside = aside;
        this.listener = listener;
    }

    /** After an edit, every table is loaded once, so that new rules reach the quiet ones too. */
    void loadAllAgain() {
        loaded.clear();
    }

    /** Whether some tables wait for their server while the others go on. */
    boolean hasOutage(ChangeRounds rounds) {
        if (outages.isEmpty()) {
            askServers(rounds);
        }
        return !outages.isEmpty();
    }

    private void askServers(ChangeRounds rounds) {
        Duration interval = requireNonNull(rounds.run().pipeline.follow());
        outages.review(
                rounds.run(), rounds.lastJobs(), Collections.max(List.of(LEAST_PATIENCE, interval.dividedBy(5))));
    }

    /** Says what has failed for a passing reason, if anything. The next round tries that again. */
    Optional<ForagerException> round(ChangeRounds rounds, RunRecorder history) {
        if (!history.equals(linesOf)) {
            lines.clear();
            behind = null;
            outages.askAnew();
            linesOf = history;
        }
        RunContext run = rounds.run();
        Instant begun = Instant.now();
        AuditColumns audit = new AuditColumns(history.runId, begun);
        Map<TableJob, Key> keys = new LinkedHashMap<>();
        askServers(rounds);
        // Matching patterns would ask the server that is down.
        (outages.isEmpty() ? rounds.jobs() : rounds.lastJobs())
                .forEach(job ->
                        keys.put(job.stampedBy(audit), new Key(Jobs.describeTarget(run.pipeline, job), job.source())));
        Set<String> targets = keys.values().stream().map(Key::target).collect(Collectors.toSet());
        lookUpPositions(run, keys);
        Map<TableJob, RunChanges.Position> starts = new LinkedHashMap<>();
        Map<TableJob, ForagerException> unread = new HashMap<>();
        Set<String> waiting = new HashSet<>();
        keys.forEach((job, key) -> {
            if (outages.holdsUp(job)) {
                waiting.add(key.target());
                // A table that has failed goes on failing until its server answers.
                outages.failureOf(job)
                        .or(() -> Optional.ofNullable(lastFailures.get(key.target())))
                        .ifPresent(failure -> unread.put(job, failure));
            } else {
                starts.put(job, requireNonNull(positions.get(key)));
            }
        });
        Function<String, SummedLine> lineOf =
                target -> lines.computeIfAbsent(target, unused -> new SummedLine(history.next(target)));
        Map<String, ForagerException> failures = new HashMap<>();
        BiConsumer<String, ForagerException> fail = (target, failure) -> {
            run.cancellation.check();
            if (failure.kind() == ForagerException.Kind.TRANSIENT || failure.kind() == ForagerException.Kind.BUSY) {
                lineOf.apply(target).failed(failure);
                failures.put(target, failure);
            } else {
                aside.add(target);
            }
        };
        aside.startDue(targets);
        try (RunChanges changes = new RunChanges(run.sources, starts)) {
            List<TableJob> due = due(keys, changes, lineOf, unread);
            unread.forEach(
                    (job, failure) -> fail.accept(requireNonNull(keys.get(job)).target(), failure));
            Map<TableJob, SummedLine> own = due.stream()
                    .collect(Collectors.toMap(
                            job -> job,
                            job -> lineOf.apply(requireNonNull(keys.get(job)).target())));
            List<TableReport> reports = due.isEmpty()
                    ? List.of()
                    : rounds.load(
                            due, changes, job -> requireNonNull(own.get(job)).next());
            due.stream().map(keys::get).forEach(key -> {
                positions.remove(key);
                loaded.put(key, Instant.now());
            });
            for (TableReport report : reports) {
                CaptureReport capture = report.capture();
                if (report.failure() != null) {
                    fail.accept(report.target(), report.failure());
                } else if (capture == null) {
                    aside.add(report.target());
                } else if (capture.changes().total() > 0) {
                    listener.committed(run.pipeline, report);
                }
            }
        }
        aside.startDue(targets);
        rounds.clashes().forEach((target, clash) -> lineOf.apply(target).failed(clash));
        Set<String> late = new HashSet<>(rounds.clashes().keySet());
        targets.stream()
                .filter(target -> aside.has(target) || waiting.contains(target) || failures.containsKey(target))
                .forEach(late::add);
        stand(begun, late);
        lastFailures = failures;
        return failures.values().stream().findFirst();
    }

    /** Tells the pipelines that need this one. */
    private void stand(Instant asOf, Set<String> now) {
        if (linesOf != null && (!now.equals(behind) || stood.plus(SAVE_STANDING).isBefore(asOf))) {
            linesOf.standing(now, asOf);
            stood = asOf;
            behind = now;
        }
    }

    /** Leaves in {@code keys} only the tables that can be followed now. */
    private void lookUpPositions(RunContext run, Map<TableJob, Key> keys) {
        keys.values().removeIf(key -> aside.has(key.target()));
        positions.keySet().retainAll(Set.copyOf(keys.values()));
        loaded.keySet().retainAll(Set.copyOf(keys.values()));
        SavedPositions.of(
                        run,
                        keys.keySet().stream()
                                .filter(job -> !positions.containsKey(keys.get(job)))
                                .toList())
                .forEach((job, position) -> positions.put(requireNonNull(keys.get(job)), position));
        keys.values().stream().filter(key -> !positions.containsKey(key)).forEach(key -> aside.add(key.target()));
        keys.values().removeIf(key -> aside.has(key.target()));
        // A table that comes back gets a line that is newer than that of its run.
        lines.keySet().removeIf(aside::has);
    }

    /** @param unread gets the tables whose changes cannot be read */
    private List<TableJob> due(
            Map<TableJob, Key> keys,
            RunChanges changes,
            Function<String, SummedLine> lineOf,
            Map<TableJob, ForagerException> unread) {
        List<TableJob> due = new ArrayList<>();
        int quiet = 0;
        for (Map.Entry<TableJob, Key> table : keys.entrySet()) {
            if (!changes.follows(table.getKey())) {
                continue;
            }
            Key key = table.getValue();
            Map<String, String> saved = requireNonNull(positions.get(key)).saved();
            TableChanges found;
            try {
                found = changes.of(table.getKey(), saved, null, /* retries= */ 0);
            } catch (ForagerException e) {
                unread.put(table.getKey(), e);
                continue;
            }
            Instant last = loaded.get(key);
            if (found.counts().total() > 0
                    || found.gap().isPresent()
                    || last == null
                    || (last.plus(SAVE_QUIET).isBefore(Instant.now()) && quiet++ < MOST_QUIET)) {
                due.add(table.getKey());
            } else {
                positions.put(key, new RunChanges.Position(saved, found.progress()));
                lineOf.apply(key.target()).unchanged();
            }
        }
        return due;
    }
}
