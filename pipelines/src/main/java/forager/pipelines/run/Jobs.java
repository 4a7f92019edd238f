package forager.pipelines.run;

import forager.config.ExportJob;
import forager.config.FolderTarget;
import forager.config.NameTemplate;
import forager.config.Pipeline;
import forager.config.TableJob;
import forager.config.TargetOverlap;
import forager.core.ForagerException;
import forager.core.StoreSettings;
import forager.core.Suggestions;
import forager.core.source.Input;
import forager.core.source.SourceSession;
import forager.core.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The jobs of one run: each with one target, and none a pattern. */
public final class Jobs {
    private Jobs() {}

    /** A pipeline's warehouse, with the settings and jars that its files are reached by. */
    public static StoreSettings storeOf(Pipeline pipeline) {
        StoreSettings store = pipeline.warehouse().store();
        return store.with(store.storage().withJars(pipeline.jars().paths()).withScratch(pipeline.stagingDir()));
    }

    /**
     * @param only names of targets, or none for all
     * @param onBadName hears of each table that is left out, since Hive cannot take its name
     */
    public static List<TableJob> expand(
            Pipeline pipeline,
            Collection<String> only,
            Supplier<SourceSession> source,
            Consumer<ForagerException> onBadName) {
        Set<String> named = pipeline.tables().stream().flatMap(Jobs::sourceName).collect(Collectors.toSet());
        List<TableJob> jobs = new ArrayList<>();
        for (TableJob job : pipeline.tables()) {
            Input.Match match = job.source().input().pattern().orElse(null);
            if (match != null) {
                List<String> tables = source.get().tables();
                refuseExcludedColumns(pipeline, job, match, tables, source.get());
                List<String> found = tables.stream()
                        .filter(match::matches)
                        .filter(table -> !job.source().isCaptured() || !ShadowTables.isShadow(table, tables))
                        .toList();
                if (found.isEmpty()) {
                    throw ForagerException.invalid(job.origin() + ": no table matches `" + match.glob() + "`.");
                }
                // A table's own entry wins over a pattern.
                found.stream().filter(table -> !named.contains(table)).forEach(table -> jobs.add(oneOf(job, table)));
            } else {
                jobs.add(job);
            }
        }
        if (!only.isEmpty()) {
            Set<TableJob> chosen = new HashSet<>();
            only.forEach(name -> chosen.addAll(named(pipeline, jobs, name)));
            jobs.retainAll(chosen);
        }
        for (TableJob job : List.copyOf(jobs)) {
            try {
                targetOf(pipeline, job);
            } catch (ForagerException e) {
                onBadName.accept(e);
                jobs.remove(job);
            }
        }
        return jobs;
    }

    /** @param onClash hears of each target that is left out, since its jobs would write over each other */
    public static List<TableJob> withoutClashes(
            Pipeline pipeline, List<TableJob> jobs, BiConsumer<String, ForagerException> onClash) {
        Map<String, List<TableJob>> writers = new LinkedHashMap<>();
        jobs.forEach(job -> writers.computeIfAbsent(describeTarget(pipeline, job), unused -> new ArrayList<>())
                .add(job));
        List<TableJob> kept = new ArrayList<>(jobs);
        writers.forEach((target, own) -> {
            try {
                TargetOverlap.refuseOverlap(own);
            } catch (ForagerException e) {
                onClash.accept(target, e);
                kept.removeAll(own);
            }
        });
        // Different targets may still share a folder, or lie in each other.
        TargetOverlap.refuseOverlap(kept);
        return kept;
    }

    /**
     * Whoever names a column in `exclude` wants it kept out, and it would be loaded. In `defaults`, it may be
     * meant for a table that has an entry of its own.
     */
    private static void refuseExcludedColumns(
            Pipeline pipeline, TableJob job, Input.Match match, List<String> tables, SourceSession server) {
        Set<String> loadedWhole = pipeline.tables().stream()
                .filter(other -> other.source().columns().isEmpty())
                .flatMap(Jobs::sourceName)
                .collect(Collectors.toSet());
        for (String exclude : match.excludes()) {
            // A pattern such as *_old is meant for tables even while none fits it.
            if (!exclude.matches("(?s).*[*?].*") && tables.stream().noneMatch(exclude::equalsIgnoreCase)) {
                server.columnNames().forEach((table, columns) -> {
                    if ((match.matches(table) || loadedWhole.contains(table))
                            && columns.stream().anyMatch(exclude::equalsIgnoreCase)) {
                        throw ForagerException.invalid(job.origin() + ": `exclude` leaves out tables, but `" + exclude
                                + "` is a column of " + table + ". Give that table an entry with `columns`.");
                    }
                });
            }
        }
    }

    /**
     * The jobs of the one target that {@code --table} names, which are none if it is an export. With {@code --full} they
     * are replaced, so a name never reaches a second target, such as one that is loaded from the same source table.
     */
    private static List<TableJob> named(Pipeline pipeline, List<TableJob> jobs, String name) {
        List<TableJob> writers =
                jobs.stream().filter(job -> writes(pipeline, job, name)).toList();
        if (!writers.isEmpty()
                || !exportsNamed(pipeline, List.of(), List.of(name)).isEmpty()) {
            return writers;
        }
        List<TableJob> readers = jobs.stream()
                .filter(job -> job.source()
                        .input()
                        .tableName()
                        .filter(name::equalsIgnoreCase)
                        .isPresent())
                .toList();
        // A folder has no name of its own, so it may go by its source.
        if (readers.size() == 1 && readers.get(0).target().folder() != null) {
            return readers;
        }
        List<String> known = Stream.concat(
                        jobs.stream().flatMap(job -> spellings(pipeline, job)),
                        pipeline.exports().stream().map(export -> export.to().table()))
                .toList();
        throw ForagerException.invalid("The pipeline has no table `" + name + "`."
                + (readers.isEmpty()
                        ? Suggestions.hint(name, known)
                        : " Name the target that this source is loaded into: "
                                + readers.stream()
                                        .map(job -> describeTarget(pipeline, job))
                                        .distinct()
                                        .collect(Collectors.joining(" or "))
                                + "."));
    }

    /** The exports that {@code --table} names. A name that one of these jobs writes means that job alone. */
    public static List<ExportJob> exportsNamed(Pipeline pipeline, List<TableJob> jobs, Collection<String> only) {
        List<String> names = only.stream()
                .filter(name -> jobs.stream().noneMatch(job -> writes(pipeline, job, name)))
                .toList();
        return pipeline.exports().stream()
                .filter(export -> only.isEmpty()
                        || names.stream()
                                .anyMatch(name ->
                                        name.equalsIgnoreCase(export.to().table())
                                                || name.equalsIgnoreCase(export.label())))
                .toList();
    }

    private static boolean writes(Pipeline pipeline, TableJob job, String name) {
        return spellings(pipeline, job).anyMatch(job.target().folder() == null ? name::equalsIgnoreCase : name::equals);
    }

    private static TableJob oneOf(TableJob match, String table) {
        FolderTarget folder = match.target().folder();
        if (folder != null && (table.contains("/") || table.startsWith("."))) {
            throw ForagerException.invalid(match.origin() + ": `" + table
                    + "` cannot name a folder. Give it a job of its own, or exclude it.");
        }
        String to = match.target().table();
        return match.toBuilder()
                .input(Input.table(null, table))
                .to(to == null ? null : NameTemplate.fill(to, table))
                .folder(folder == null ? null : folder.at(folder.path().resolve(table)))
                .build();
    }

    /** What to call the target: a table's name, or a plain folder's path. */
    public static String describeTarget(Pipeline pipeline, TableJob job) {
        FolderTarget folder = job.target().folder();
        return folder != null && job.target().table() == null
                ? folder.path().toString()
                : targetOf(pipeline, job).toString();
    }

    public static TableName targetOf(Pipeline pipeline, TableJob job) {
        FolderTarget folder = job.target().folder();
        if (folder != null) {
            // See FolderJobs.
            String[] known = Objects.toString(job.target().table(), "").split("\\.", 2);
            return known.length == 2
                    ? new TableName(known[0], known[1])
                    : TableName.ofFolder(folder.path(), pipeline.warehouse().path());
        }
        String name = names(job).findFirst().orElseThrow();
        if (!TableName.isValid(name)) {
            throw ForagerException.invalid(job.origin() + ": Hive cannot name a table `" + name
                    + "`. Give it an entry of its own with `to`, or exclude it.");
        }
        return new TableName(pipeline.warehouse().database(), name);
    }

    /** What `--table` may call a job's target. Reports give a table with its database. */
    private static Stream<String> spellings(Pipeline pipeline, TableJob job) {
        FolderTarget folder = job.target().folder();
        return folder != null
                ? Stream.of(folder.path().toString())
                : names(job)
                        .limit(1)
                        .flatMap(name -> Stream.of(name, pipeline.warehouse().database() + "." + name));
    }

    private static Stream<String> names(TableJob job) {
        return Stream.concat(Stream.ofNullable(job.target().table()), job.source().input().tableName().stream());
    }

    private static Stream<String> sourceName(TableJob job) {
        return job.source().input().localTable().stream();
    }

    /** Whether {@code --table} may choose this entry, as far as can be told without asking the source. */
    public static boolean mayBeNamed(Pipeline pipeline, TableJob job, Collection<String> only) {
        return only.isEmpty()
                || job.source().input().pattern().isPresent()
                || only.stream()
                        .anyMatch(name -> writes(pipeline, job, name)
                                || (job.target().folder() != null && names(job).anyMatch(name::equalsIgnoreCase)));
    }

    /** Refuses a mistyped {@code --table} before a run, unless only the source could tell. */
    public static void checkNames(Pipeline pipeline, Collection<String> only) {
        if (pipeline.tables().stream()
                .allMatch(job -> job.source().input().pattern().isEmpty())) {
            only.forEach(name -> named(pipeline, pipeline.tables(), name));
        }
    }
}
