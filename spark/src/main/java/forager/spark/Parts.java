package forager.spark;

import forager.config.Input;
import forager.config.TableJob;
import forager.core.Login;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Divides a job among readers, each with one connection. */
final class Parts {
    private Parts() {}

    static boolean hasShards(TableJob job) {
        return job.input() instanceof Input.Tables tables && tables.shards().size() > 1;
    }

    /** Whole shards, for at most {@code perServer} readers on each server. */
    static List<TableJob> ofShards(TableJob job, int perServer) {
        Map<Optional<Login>, List<Input.Shard>> servers = ((Input.Tables) job.input())
                .shards().stream()
                        .collect(Collectors.groupingBy(
                                shard -> Optional.ofNullable(shard.login()), LinkedHashMap::new, Collectors.toList()));
        // The servers take turns, since Spark starts tasks in order.
        List<Input> inputs = new ArrayList<>();
        for (int reader = 0; reader < perServer; reader++) {
            for (List<Input.Shard> shards : servers.values()) {
                List<Input.Shard> own = IntStream.iterate(reader, i -> i < shards.size(), i -> i + perServer)
                        .mapToObj(shards::get)
                        .toList();
                if (!own.isEmpty()) {
                    inputs.add(new Input.Tables(own));
                }
            }
        }
        return of(job, inputs);
    }

    /** The same table for each reader. They divide its ranges among themselves. */
    static List<TableJob> ofOneTable(TableJob job, int readers) {
        return of(job, Collections.nCopies(readers, job.input()));
    }

    private static List<TableJob> of(TableJob job, List<Input> inputs) {
        long pace = job.maxRowsPerSecond() == 0 ? 0 : Math.max(1, job.maxRowsPerSecond() / inputs.size());
        return inputs.stream()
                .map(input ->
                        job.toBuilder().input(input).maxRowsPerSecond(pace).build())
                .toList();
    }
}
