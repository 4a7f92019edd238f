package forager.pipelines.follow;

import static java.util.Objects.requireNonNull;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.source.Input;
import forager.pipelines.run.RunContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The source servers that do not answer a follower. Before a round, each is asked on a thread of its own, and only that thread
 * waits for one that is down or hangs. So the tables of the others go on. For one thread.
 */
final class Outages {
    /** @param login empty for the pipeline's source */
    private record Server(Optional<Login> login) {
        static Server of(Input.Shard shard) {
            return new Server(Optional.ofNullable(shard.login()));
        }
    }

    /** Those whose answer is still to come, as it always is for one that is down. Each ends with why its server cannot be reached, if that is so. */
    private final Map<Server, CompletableFuture<Optional<ForagerException>>> probes = new HashMap<>();

    private final Map<Server, ForagerException> down = new HashMap<>();

    boolean isEmpty() {
        return probes.isEmpty();
    }

    /** Whether the job's table must sit this round out. */
    boolean holdsUp(TableJob job) {
        return shardsOf(job).map(Server::of).anyMatch(probes::containsKey);
    }

    /** Empty while its servers are only slow to answer. */
    Optional<ForagerException> failureOf(TableJob job) {
        return shardsOf(job)
                .flatMap(shard -> Stream.ofNullable(down.get(Server.of(shard))))
                .findFirst();
    }

    /** @param patience for the servers that answered last time. One that takes longer joins a later round */
    void review(RunContext run, List<TableJob> jobs, Duration patience) {
        Map<Server, Input.Shard> servers = new HashMap<>();
        jobs.stream().flatMap(Outages::shardsOf).forEach(shard -> servers.putIfAbsent(Server.of(shard), shard));
        if (servers.size() == 1) {
            // It can keep no other waiting.
            servers.clear();
        }
        probes.keySet().retainAll(servers.keySet());
        down.keySet().retainAll(servers.keySet());

        List<CompletableFuture<?>> asked = new ArrayList<>();
        servers.forEach((server, shard) -> {
            if (!probes.containsKey(server)) {
                probes.put(server, probe(run, shard));
                asked.add(probes.get(server));
            }
        });
        CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();

        servers.forEach((server, shard) -> {
            if (requireNonNull(probes.get(server)).isDone()) {
                Optional<ForagerException> failure =
                        requireNonNull(probes.remove(server)).join();
                down.compute(server, (unused, before) -> failure.orElse(null));
                if (failure.isPresent()) {
                    probes.put(server, probe(run, shard));
                }
            }
        });
    }

    /** For a new run, since the probes used the connections of the last. */
    void askAnew() {
        probes.clear();
    }

    private static Stream<Input.Shard> shardsOf(TableJob job) {
        return job.source().input().tables().stream().flatMap(tables -> tables.shards().stream());
    }

    private static CompletableFuture<Optional<ForagerException>> probe(RunContext run, Input.Shard shard) {
        return CompletableFuture.runAsync(
                        () -> run.sources
                                .describe(new Input.Tables(List.of(shard)))
                                .release(),
                        Outages::inBackground)
                .handle((unused, failure) -> Optional.ofNullable(failure)
                        .map(ForagerException::explained)
                        // A lasting failure is an answer too, and the table's next load tells of it.
                        .filter(explained -> explained.kind() == ForagerException.Kind.TRANSIENT));
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "forager-probe");
        thread.setDaemon(true);
        thread.start();
    }
}
