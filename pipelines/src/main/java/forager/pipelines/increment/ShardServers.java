package forager.pipelines.increment;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.source.Increment;
import forager.core.source.Input;
import forager.core.source.Watermarks;
import forager.core.table.WriteMode;
import forager.pipelines.plan.JobModes;
import forager.pipelines.plan.Precedent;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a shard's server goes by a new name, as after a change of its host. The name is part of the shard
 * column and of the saved cursor, so every row of the shard would look new.
 */
final class ShardServers {
    private static final String TOPIC = "servers";

    private ShardServers() {}

    static void refuseRenamed(LoadContext context) {
        TableJob job = context.job();
        boolean keepsOtherDates = job.target().mode() == WriteMode.APPEND && JobModes.isDated(job);
        if (!recognisesRowsByShard(job)
                || (!keepsOtherDates
                        && (context.occasion().full() || !context.base().hasFiles()))) {
            return;
        }
        Set<String> now = namesIn(job);
        Set<String> before = saved(context);
        Optional<String> gone =
                before.stream().filter(name -> !now.contains(name)).findFirst();
        Optional<String> come =
                now.stream().filter(name -> !before.contains(name)).findFirst();
        if (gone.isPresent() && come.isPresent()) {
            throw ForagerException.invalid(
                    "The shards on " + label(gone.get()) + " are gone and those on " + label(come.get())
                            + " are new. If they are the same, their rows would be loaded twice. Give them a `url` and `name: \""
                            + gone.get() + "\"`"
                            + (job.source().increment() == null ? "" : ", and run `forager cursor` with --keep")
                            + ". If they are others, add the new ones in one run and take out the old in another, or run with --full.");
        }
    }

    private static String label(String server) {
        return server.isEmpty() ? "the pipeline's source" : server;
    }

    private static boolean recognisesRowsByShard(TableJob job) {
        Increment increment = job.source().increment();
        WriteMode mode = job.target().mode();
        boolean matches = mode == WriteMode.APPEND
                ? JobModes.isIncremental(job)
                : mode != null && mode != WriteMode.REPLACE && mode != WriteMode.REPLACE_PARTITIONS;
        return matches && (job.source().shardColumn() != null || (increment != null && increment.window() == null));
    }

    private static Set<String> namesIn(TableJob job) {
        return job.source().input().tables().stream()
                .flatMap(tables -> tables.written().stream())
                .map(Input.Shard::serverName)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Set<String> saved(LoadContext context) {
        String note = note(context);
        // With no note, the cursor tells: it names each shard as SERVER/DATABASE.TABLE.
        Stream<String> names = note != null
                ? Stream.of(note.split("/", -1))
                : Watermarks.in(context.checkpoint().committed()).low().keySet().stream()
                        .map(shard -> shard.substring(0, Math.max(0, shard.indexOf('/'))));
        return names.collect(Collectors.toCollection(TreeSet::new));
    }

    private static @Nullable String note(LoadContext context) {
        return context.base().metadata().topic(TOPIC).get(Precedent.keyOf(context.pipeline(), context.job()));
    }

    /** To commit with the rows. An ordinary table of the pipeline's source gets no note. */
    static CommitMetadata notes(LoadContext context) {
        TableJob job = context.job();
        String now = String.join("/", namesIn(job));
        String before = note(context);
        return now.equals(before)
                        || (before == null && now.isEmpty() && job.source().shardColumn() == null)
                ? CommitMetadata.NONE
                : CommitMetadata.of(TOPIC, Map.of(Precedent.keyOf(context.pipeline(), job), now));
    }
}
