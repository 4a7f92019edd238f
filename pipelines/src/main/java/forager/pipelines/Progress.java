package forager.pipelines;

import static java.util.stream.Collectors.joining;

import forager.catalog.state.Notes;
import forager.config.Increment;
import forager.config.Input;
import forager.config.Pipeline;
import forager.config.TableJob;
import forager.connectors.Reading;
import forager.core.table.Location;
import forager.core.table.PartitionNames;
import forager.core.table.PartitionRule;
import forager.core.table.WriteMode;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.plan.TablePlanner;
import forager.warehouse.Warehouse;
import forager.warehouse.load.Holdings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a job's earlier runs saved about how far they read, kept among the table's notes. */
final class Progress {
    private static final String TOPIC = "progress";
    private static final String IDENTITY = "identity";

    private final TableJob job;
    private final @Nullable WindowFiles windowFiles;
    private final String prefix;
    private final Map<String, String> stored = new HashMap<>();

    private final Set<String> forgotten = new HashSet<>();
    private final Map<String, String> own = new HashMap<>();

    Progress(Pipeline pipeline, TableJob job, boolean full, Optional<Warehouse> warehouse) {
        this.job = job;
        Map<String, String> notes = warehouse
                .map(found -> found.state().notes(Jobs.targetOf(pipeline, job), TOPIC))
                .orElse(Map.of());
        // Loaded files stay loaded under any pipeline's name. Two pipelines may each follow a cursor into one table.
        Stream<String> owner = Stream.of(job.input() instanceof Input.Files ? "" : pipeline.name());
        // An append goes on from the earlier run dates. A merge sees only its own, which must get every row.
        boolean acrossRunDates = job.mode() != WriteMode.MERGE || hasWindow();
        Stream<String> scope = staticFolders(fixed -> !(fixed.dated() && acrossRunDates));
        prefix = Stream.concat(owner, scope).collect(joining("/", "", "\n"));
        notes.forEach((key, value) -> {
            if (key.startsWith(prefix)) {
                stored.put(key.substring(prefix.length()), value);
            }
        });
        if (hasWindow() && !full && job.mode() != WriteMode.APPEND && job.mode() != WriteMode.MERGE) {
            stored.remove(Reading.WINDOW_MARK);
        } else if (TablePlanner.modeOf(job, full) == WriteMode.REPLACE) {
            startAnew();
            // Another's cursor is void too, if all of its rows are replaced.
            List<String> replaced = staticFolders(fixed -> true).toList();
            notes.keySet().stream()
                    .filter(key -> List.of(key.substring(0, key.indexOf('\n')).split("/", -1))
                            .containsAll(replaced))
                    .forEach(forgotten::add);
        }
        windowFiles = hasWindow() && job.mode() == WriteMode.APPEND ? new WindowFiles(stored) : null;
    }

    boolean hasWindow() {
        Increment increment = job.increment();
        return increment != null && increment.window() != null;
    }

    /** Whether a file can hold rows that this run reads again. */
    boolean mayRepeat(Location file) {
        return windowFiles == null || windowFiles.has(file);
    }

    private Stream<String> staticFolders(Predicate<PartitionRule.Static> wanted) {
        return job.layout().partitionBy().stream()
                .flatMap(rule -> rule instanceof PartitionRule.Static fixed && wanted.test(fixed)
                        ? Stream.of(PartitionNames.folder(fixed.name(), fixed.value()))
                        : Stream.empty());
    }

    /** Hive's TRUNCATE, or rm, empties a table and leaves its cursor. A folder or a window may be drained on purpose. */
    void startAnewIfEmpty(Holdings holdings) {
        if (job.increment() != null && job.folder() == null && !hasWindow() && !holdings.hasFiles()) {
            startAnew();
        }
    }

    private void startAnew() {
        stored.keySet().forEach(key -> forgotten.add(prefix + key));
        stored.clear();
    }

    /** For {@code ReadRequest.progress}. */
    @Nullable
    Map<String, String> saved() {
        return windowFiles != null ? windowFiles.usable() : TablePlanner.isIncremental(job) ? stored : null;
    }

    /**
     * The columns by which an append knows a row again. With no key they are all that the first run had, since rows
     * from before a column was added do not hold its value.
     */
    List<String> identity(TablePlan plan, String cursor) {
        if (!plan.storedKey().isEmpty()) {
            return Stream.concat(plan.storedKey().stream(), Stream.of(cursor))
                    .distinct()
                    .toList();
        }
        String first = stored.getOrDefault(
                IDENTITY, String.join(",", plan.sourceTypes().keySet()));
        own.put(IDENTITY, first);
        return Stream.of(first.split(","))
                .filter(plan.sourceTypes()::containsKey)
                .toList();
    }

    Notes after(Reading reading, List<Location> newFiles) {
        Map<String, String> reached = reading.progress();
        Map<String, @Nullable String> changes = new HashMap<>();
        forgotten.forEach(key -> changes.put(key, null));
        own.forEach((key, value) -> changes.put(prefix + key, value));
        reached.forEach((key, value) -> changes.put(prefix + key, value));
        if (windowFiles != null) {
            windowFiles
                    .changes(reached, newFiles, reading.overlap().isPresent())
                    .forEach((key, value) -> changes.put(prefix + key, value));
        }
        return new Notes(changes.entrySet().stream()
                .map(change -> new Notes.Note(TOPIC, change.getKey(), change.getValue()))
                .toList());
    }
}
