package forager.pipelines.plan;

import static java.util.stream.Collectors.joining;

import forager.config.TableJob;
import forager.config.TargetSpec;
import forager.core.ForagerException;
import forager.core.commit.TableFormat;
import forager.core.source.Increment;
import forager.core.source.SourceColumn;
import forager.core.source.SourceTable;
import forager.core.table.Bucketing;
import forager.core.table.Ddl;
import forager.core.table.Format;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.transform.ColumnRules;
import forager.core.transform.TransformedTable;
import forager.core.type.Column;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides how an existing table follows its source and its job, or refuses what would leave it wrong. */
final class TableEvolution {
    private final TableFormat format;
    private final TableJob job;
    private final SourceTable source;
    private final Table existing;
    private final Precedent precedent;
    private final JobShape shape;
    private final boolean full;
    private final boolean hasHistory;
    /** Whether even --full keeps the stored rows. */
    private final boolean keepsRows;

    private final List<String> notices;

    /** False where the table's definition wins, and for files, whose columns may come and go. */
    private final boolean followsSource;

    /** The table after the load. */
    record Outcome(Table table, WriteMode mode, Migration migration) {}

    TableEvolution(
            TableFormat format,
            TableJob job,
            SourceTable source,
            Table existing,
            Precedent precedent,
            JobShape shape,
            boolean full,
            List<String> notices) {
        this.format = format;
        this.job = job;
        this.source = source;
        this.existing = existing;
        this.precedent = precedent;
        this.shape = shape;
        this.full = full;
        hasHistory = HistoryRules.continues(job, existing, precedent);
        keepsRows = hasHistory || (job.source().isCaptured() && job.target().mode() == WriteMode.APPEND);
        this.notices = notices;
        followsSource = job.target().folder() == null
                && !job.target().has(TargetSpec.Option.DEFINITION_WINS)
                && !job.source().input().hasLedger();
    }

    /**
     * @param byRules why the column rules need the table loaded anew, or null
     * @param loaded the columns that the job asks for, of which {@code data} go into the files
     * @param firstLoad the table with the stated layout and the source's columns
     */
    Outcome decide(
            @Nullable String byRules,
            RuleChange change,
            List<Column> loaded,
            List<Column> data,
            int hiveVersion,
            Supplier<Table> firstLoad) {
        List<String> differences =
                TableLayouts.differences(existing, job.target().layout(), hiveVersion);
        JobShape before = precedent.shape();
        boolean evolves = !differences.isEmpty()
                && !(JobModes.modeOf(job, full, existing, precedent) == WriteMode.REPLACE && shape.isWhole())
                && HiddenLayouts.evolves(existing, job.target().layout(), shape, before);
        List<String> otherLayout = evolves ? List.of() : differences;
        List<String> breaks = new ArrayList<>(
                before == null
                        ? List.of()
                        : shape.breaksWith(
                                before, level -> !evolves || Column.indexOf(existing.columns(), level) >= 0));
        if (hasHistory) {
            Stream.of(
                            Stream.ofNullable(byRules),
                            breaks.stream(),
                            otherLayout.stream().map(unused -> "its layout changed"))
                    .flatMap(reasons -> reasons)
                    .findFirst()
                    .ifPresent(reason -> {
                        throw HistoryRules.cannotRebuild(existing, reason);
                    });
        } else if (job.target().keepsHistory()) {
            breaks.add("the mode is now `scd2`");
        } else if (!full) {
            HistoryRules.refuseOtherMode(job, existing, precedent);
        }
        Optional<String> swap = swappedColumn();
        List<String> replaced = before == null
                ? List.of()
                : before.replacedIn(existing).stream()
                        .filter(shape.columns()::containsKey)
                        .toList();
        Optional<String> lostKey =
                replaced.stream().filter(shape.key()::contains).findFirst();

        WriteMode mode = JobModes.modeOf(job, full, existing, precedent);
        Migration.Rebuild rebuild = null;
        if (mode == WriteMode.MERGE && shape.isWhole() && precedent.own() && followsSource && !hasHistory) {
            rebuild = Stream.of(
                            Stream.ofNullable(byRules),
                            breaks.stream(),
                            swap.stream(),
                            lostKey.map(TableEvolution::replacement).stream(),
                            otherLayout.stream().map(unused -> "its layout changed"))
                    .flatMap(reasons -> reasons)
                    .findFirst()
                    .map(reason -> rebuild(
                            reason,
                            column -> !replaced.contains(column) && (byRules == null || change.leavesAlone(column))))
                    .orElse(null);
            mode = rebuild == null ? mode : WriteMode.REPLACE;
        }
        boolean replacesAll = mode == WriteMode.REPLACE && shape.isWhole();
        if (!replacesAll && !(full && mode == WriteMode.REPLACE)) {
            refuseVanishedColumn();
            refuseReplacedColumn(
                    mode,
                    mode == WriteMode.MERGE && !hasHistory && !hasWindow()
                            ? lostKey
                            : replaced.stream().findFirst());
        }
        boolean redefines =
                (full || rebuild != null) && replacesAll && !precedent.types().isEmpty();

        if (!otherLayout.isEmpty() && !(mode == WriteMode.REPLACE && mayTakeLayout(redefines))) {
            throw TableLayouts.refusal(existing, otherLayout, precedent.own() && !keepsRows);
        }
        if (!breaks.isEmpty() && keepsRows) {
            throw HistoryRules.cannotRebuild(existing, breaks.get(0));
        }
        if (!breaks.isEmpty() && !(mode == WriteMode.REPLACE && (full || !JobModes.isDated(job)))) {
            throw ForagerException.invalid("New rows would not agree with those in " + existing.name() + ", since "
                    + breaks.get(0)
                    + ". Change it back, load into another table with `to`, or load the table anew with "
                    + (JobModes.modeOf(job, /* full= */ true) == WriteMode.REPLACE ? "--full." : "`mode: replace`."));
        }
        if (swap.isPresent() && !redefines) {
            throw ForagerException.invalid("In " + source.name() + ", " + swap.get()
                    + ". If it was renamed, whatever reads the old name would get NULL from now on."
                    + (keepsRows
                            ? "\nTo go on under the old name, use `rename`."
                            : shape.isWhole()
                                    ? "\nTo take the source's columns as they are, replace the table with --full."
                                    : "")
                    + "\nTo keep both columns, run: forager sql -e '" + addition(loaded) + "'");
        }
        if (!otherLayout.isEmpty()) {
            notices.add("The table has the pipeline's new layout and the source's columns.");
            return new Outcome(firstLoad.get(), mode, Migration.only(rebuild));
        }
        if (evolves) {
            notices.add("The table has the pipeline's new layout from now on.");
        }
        return followColumns(loaded, data, mode, redefines, rebuild, swap.isPresent(), evolves);
    }

    /** Added again, it would be NULL in the stored rows. A merge would then not find them by their key, and hold them twice. */
    private void refuseVanishedColumn() {
        for (String name : shape.columns().keySet()) {
            if (existing.hidesPartitions()
                    && followsSource
                    && precedent.ownColumns().contains(name)
                    && precedent.types().containsKey(name)
                    && Column.indexOf(existing.allColumns(), name) < 0) {
                throw ForagerException.invalid("Another program has renamed or dropped the column `" + name + "` of "
                        + existing.name() + ", which this pipeline loads."
                        + "\nIf it was renamed, give it its name back with that program; `rename` in the pipeline can then change it."
                        + " If it was dropped, add it to `drop-columns`. Or " + waysAnew());
            }
        }
    }

    /** @param lost a column whose values the stored rows lack, and which reading the source again would not give them */
    private void refuseReplacedColumn(WriteMode mode, Optional<String> lost) {
        if (lost.isPresent() && (mode == WriteMode.APPEND || mode == WriteMode.MERGE)) {
            throw ForagerException.invalid("The stored rows of " + existing.name()
                    + " have lost values that this pipeline cannot load again, since "
                    + replacement(lost.get()) + ".\nIf the old column was only renamed, give it its name back."
                    + (shape.key().contains(lost.get())
                            ? ""
                            : " To go on without those values, run once with the column in `drop-columns`.")
                    + " Or " + waysAnew());
        }
    }

    private static String replacement(String column) {
        return "the column `" + column + "` was replaced by a new one of that name";
    }

    private boolean hasWindow() {
        Increment increment = job.source().increment();
        return increment != null && increment.window() != null;
    }

    private String waysAnew() {
        return "load into another table with `to`"
                + (shape.isWhole() && JobModes.modeOf(job, /* full= */ true, existing, precedent) == WriteMode.REPLACE
                        ? ", or replace this one with --full."
                        : ".");
    }

    /** A new layout removes every file, so the job must have been one that can make them all again. */
    private boolean mayTakeLayout(boolean redefines) {
        JobShape before = precedent.shape();
        List<String> partitions = Column.names(existing.partitionColumns());
        boolean wasReplacedWhole = before != null
                ? before.mode() == WriteMode.REPLACE && before.isWhole()
                : shape.isWhole() && precedent.types().keySet().containsAll(partitions);
        boolean removesAll =
                shape.isWhole() || !List.copyOf(shape.partitions().keySet()).equals(partitions);
        return precedent.own() && job.target().folder() == null && removesAll && (redefines || wasReplacedWhole);
    }

    /** @param comparable whether the stored values of a column can be matched with the source's */
    private Migration.Rebuild rebuild(String reason, Predicate<String> comparable) {
        JobShape before = precedent.shape();
        if (job.target().applyDeletes() && before != null && before.mode() == WriteMode.MERGE && before.isWhole()) {
            return new Migration.Rebuild(reason, List.of());
        }
        return Stream.of(before == null ? List.<String>of() : before.key(), shape.key())
                .filter(key -> !key.isEmpty()
                        && key.stream().allMatch(comparable)
                        && shape.columns().keySet().containsAll(key)
                        && Column.names(existing.allColumns()).containsAll(key))
                .findFirst()
                .map(key -> new Migration.Rebuild(reason, key))
                .orElseThrow(() -> ForagerException.invalid("The rows of " + existing.name()
                        + " can no longer be matched with the source's, since " + reason
                        + ". Run with --full to replace them."));
    }

    /** A column that goes while another comes has probably been renamed. */
    private Optional<String> swappedColumn() {
        List<String> gone = Column.names(existing.columns()).stream()
                .filter(name -> precedent.ownColumns().contains(name) && !sourceGives(name))
                .filter(name -> !precedent.lineageOf(name).isAdded())
                .toList();
        List<String> come = shape.columns().keySet().stream()
                .filter(name -> Column.indexOf(existing.allColumns(), name) < 0)
                .filter(name -> !source.column(name).is(SourceColumn.Trait.ADDED))
                .toList();
        return followsSource && !gone.isEmpty() && !come.isEmpty()
                ? Optional.of("the column `" + gone.get(0) + "` has gone while `" + come.get(0) + "` has come")
                : Optional.empty();
    }

    /** Also if the job drops it. */
    private boolean sourceGives(String column) {
        String origin = precedent.lineageOf(column).origin();
        return Column.indexOf(source.columns(), column) >= 0
                || (ColumnRules.of(job.transforms()).drops(origin) && TransformedTable.sourceHas(source, origin));
    }

    private String addition(List<Column> loaded) {
        return "ALTER TABLE " + existing.name()
                + loaded.stream()
                        .filter(column -> Column.indexOf(existing.allColumns(), column.name()) < 0)
                        .map(column -> Ddl.name(column.name()) + " " + Ddl.type(column.type()))
                        .collect(joining(", ", " ADD COLUMNS (", ")"));
    }

    private Outcome followColumns(
            List<Column> loaded,
            List<Column> data,
            WriteMode mode,
            boolean redefines,
            Migration.@Nullable Rebuild rebuild,
            boolean swapped,
            boolean evolves) {
        // A table that no pipeline has loaded was defined by someone else, so its types win over the source's.
        boolean tableDecides = precedent.types().isEmpty() || !followsSource;
        SchemaDrift drift = new SchemaDrift(
                existing,
                loaded,
                precedent.types(),
                column -> tableDecides && !job.target().types().containsKey(column),
                (stored, wider) -> format.readsAs(stored, wider) || (mode == WriteMode.REPLACE && shape.isWhole()));
        List<String> takenOut = takenOut();
        List<String> conflicts = new ArrayList<>(drift.conflicts);
        takenOut.stream()
                .filter(this::placesRows)
                .forEach(
                        name -> conflicts.add(
                                "  " + name
                                        + ": no longer in `columns`, but the key or the layout needs it, so it would stay in the files."));
        if (conflicts.isEmpty() && !swapped) {
            notices.addAll(drift.notices);
            return new Outcome(
                    withColumns(drift.columns), mode, new Migration(drift.outdatesFiles, takenOut, rebuild, evolves));
        }
        if (redefines) {
            notices.add("The table's columns are now the source's.");
            return new Outcome(withColumns(data), mode, Migration.only(rebuild));
        }
        throw ForagerException.invalid(
                source.name() + " does not fit " + existing.name() + ":\n" + String.join("\n", conflicts)
                        + (precedent.types().isEmpty()
                                ? ""
                                : keepsRows
                                        ? "\n" + HistoryRules.ANEW
                                        : "\nA run with --full that replaces the whole table takes the source's columns as they are."));
    }

    private List<String> takenOut() {
        // A column is taken out of the files only if the user removed it. That shows if the source still has it, if a
        // query without a cursor no longer gives it, or if a merge no longer lists it. Other jobs keep their history.
        boolean edited = (job.source().input().isQuery() && job.source().increment() == null)
                || (!job.source().columns().isEmpty() && shape.mode() == WriteMode.MERGE && !JobModes.isDated(job));
        // A merge that has saved no JobShape does not know its former columns, so any of the table's may be one.
        boolean unknown = precedent.shape() == null && precedent.own() && shape.mode() == WriteMode.MERGE;
        return Column.names(existing.columns()).stream()
                .filter(name -> followsSource
                        && !shape.columns().containsKey(name)
                        && (edited || sourceGives(name))
                        && !precedent.lineageOf(name).isAdded()
                        && (unknown || precedent.ownColumns().contains(name)))
                .toList();
    }

    private boolean placesRows(String column) {
        Bucketing buckets = existing.bucketing();
        return shape.key().contains(column)
                || (buckets != null && buckets.columns().contains(column))
                || job.target().layout().partitionBy().stream()
                        .anyMatch(rule -> rule instanceof PartitionRule.Dynamic dynamic
                                && dynamic.column().equalsIgnoreCase(column));
    }

    private Table withColumns(List<Column> columns) {
        return withColumns(existing, existing.columns(), columns);
    }

    /** Hive needs a further property to read some column types from text. */
    static Table withColumns(Table existing, List<Column> before, List<Column> columns) {
        boolean changedText =
                !columns.equals(before) && existing.storage().format().equals(Optional.of(Format.TEXT));
        return changedText
                ? FileFormats.declare(existing.withColumns(columns), FormatOptions.DEFAULT)
                : existing.withColumns(columns);
    }
}
