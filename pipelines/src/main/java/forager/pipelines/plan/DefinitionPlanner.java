package forager.pipelines.plan;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.commit.TableFormat;
import forager.core.commit.WriteRequest;
import forager.core.source.SourceTable;
import forager.core.table.Location;
import forager.core.table.MergeStyle;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out the definition that a table has after a load, and which columns the load reads for it. */
final class DefinitionPlanner {
    private final TableFormat format;
    private final Location warehouse;
    private final int hiveVersion;
    private final TableJob job;
    private final SourceTable source;
    private final boolean full;
    private final Selection selection;
    private final List<String> notices;

    /** @param notices gets what the user should know */
    DefinitionPlanner(
            TableFormat format,
            Location warehouse,
            int hiveVersion,
            AlignedJob aligned,
            boolean full,
            List<String> notices) {
        this.format = format;
        this.warehouse = warehouse;
        this.hiveVersion = hiveVersion;
        this.full = full;
        this.notices = notices;
        job = aligned.job();
        source = aligned.source();
        selection = new Selection(job, source, format);
    }

    /** @param precedent as if the earlier loads had had the job's column rules */
    TablePlan plan(
            TableName name, @Nullable Table stored, Precedent precedent, RuleChange change, RuleDecision decision) {
        // The stored table under those rules.
        Table existing = stored == null ? null : decision.definition();
        List<Column> loaded = selection.loaded();
        List<PartitionRule> rules = job.target().layout().partitionBy();
        if (existing != null) {
            format.check(new WriteRequest(existing, JobModes.modeOf(job, full), rules, FolderLayouts.output(job)));

            rules = rules.isEmpty() ? rulesOf(existing) : rules;
        }
        List<Column> partitionColumns =
                rules.stream().map(selection::partitionColumn).toList();
        boolean hidden = format.partitioning().isHidden();
        List<Column> data = dataColumns(loaded, rules, hidden);
        UnaryOperator<Table> arranged = arranger(rules, partitionColumns);
        refuseUnstatedMode(rules);
        List<String> key = selection.key();
        JobShape shape = JobShape.of(job, key, rules, sourceTypes(loaded, rules));
        Supplier<Table> stated = () -> withProperties(
                TableLayouts.create(name, job.target().layout(), warehouse, hiveVersion, data, partitionColumns),
                source.comment().map(comment -> Map.of("comment", comment)).orElse(Map.of()),
                /* replacesAll= */ true);
        FormatOptions options = new FormatOptions(job.target().layout().compression(), hiveVersion);
        TableEvolution.Outcome outcome = existing == null
                ? new TableEvolution.Outcome(
                        defined(
                                job.target().folder() != null
                                        ? FolderLayouts.table(name, job, source, data)
                                        : arranged.apply(stated.get())),
                        JobModes.modeOf(job, full),
                        Migration.NONE)
                : new TableEvolution(format, job, source, existing, precedent, shape, full, notices)
                        .decide(
                                decision.rebuild(),
                                change,
                                loaded,
                                data,
                                hiveVersion,
                                () -> FileFormats.declare(
                                        TableLayouts.changed(
                                                existing,
                                                stated.get(),
                                                job.target().layout()),
                                        options));
        Table defined = stored == null ? outcome.table() : format.redefine(stored, arranged.apply(outcome.table()));
        List<Column> input = inputOf(defined, loaded, rules, key);
        Table table = withProperties(
                defined, source.properties(input), outcome.mode() == WriteMode.REPLACE && shape.isWhole());
        TablePlan plan = new TablePlan(
                job,
                source,
                format,
                table,
                options,
                existing != null || format.peek(table).isPresent(),
                outcome.mode(),
                input,
                key,
                rules,
                shape,
                outcome.migration(),
                change,
                decision.rewritesFirst(),
                notices);
        new PlanValidation(job, source, selection, notices).check(plan);
        return plan;
    }

    private UnaryOperator<Table> arranger(List<PartitionRule> rules, List<Column> levels) {
        if (format.partitioning().isHidden()) {
            return table -> HiddenLayouts.arrange(table, job, rules, levels, format.partitioning());
        }
        if (job.target().mergeStyle() == MergeStyle.MERGE_ON_READ) {
            notices.add(
                    "`merge-style` was passed over, since only a table of `table-format: iceberg` has delete files.");
        }
        return table -> table;
    }

    private Table defined(Table proposed) {
        Table table = format.define(proposed);
        if (!table.location().equals(proposed.location())) {
            notices.add("The table goes in " + table.location() + ", since another table has " + proposed.location()
                    + (format.partitioning().isHidden() ? " or the catalog chose so." : "."));
        }
        return table;
    }

    /** With no `partition-by`, an existing table's partition columns come from the source columns of the same names. */
    private List<PartitionRule> rulesOf(Table existing) {
        for (PartitionRule.Dynamic rule : existing.partitionRules()) {
            if (Column.indexOf(source.columns(), rule.column()) < 0) {
                throw ForagerException.invalid(existing.name() + " is partitioned by "
                        + Column.names(existing.partitionColumns()) + ", and " + source.name() + " has no `"
                        + rule.column() + "`. Say in `partition-by` where the values come from.");
            }
        }
        return List.copyOf(existing.partitionRules());
    }

    private List<Column> dataColumns(List<Column> loaded, List<PartitionRule> rules, boolean hidden) {
        List<Column> data = new ArrayList<>(loaded);
        for (PartitionRule rule : rules) {
            if (data.removeIf(column -> column.name().equals(rule.name())) && !Selection.movesColumn(rule)) {
                throw ForagerException.invalid("The partition `" + rule.name() + "` has the name of a column of "
                        + source.name() + ", whose values would be lost. Give the partition another name.");
            }
        }
        if (hidden) {
            return loaded;
        }
        if (data.isEmpty()) {
            throw ForagerException.invalid("Every column is a partition column, and Hive needs at least one other.");
        }
        return data;
    }

    private void refuseUnstatedMode(List<PartitionRule> rules) {
        if (job.target().mode() == null
                && (job.source().where() != null || job.source().input().isQuery())
                && rules.stream().anyMatch(PartitionRule.Dynamic.class::isInstance)) {
            throw ForagerException.invalid(
                    "With dynamic partitions and `" + (job.source().where() != null ? "where" : "query")
                            + "`, `mode` must be stated:"
                            + " `replace-partitions` keeps the partitions that get no rows, and `replace` drops them.");
        }
    }

    private Map<String, String> sourceTypes(List<Column> loaded, List<PartitionRule> rules) {
        Map<String, String> types = new LinkedHashMap<>();
        loaded.forEach(column -> types.put(column.name(), column.type().toString()));
        rules.stream()
                .filter(Selection::movesColumn)
                .forEach(rule -> types.put(
                        rule.name(), selection.partitionColumn(rule).type().toString()));
        return types;
    }

    /** The loaded columns, and those that only name a row or its partition. */
    private List<Column> inputOf(Table table, List<Column> loaded, List<PartitionRule> rules, List<String> key) {
        Set<String> names = new LinkedHashSet<>(Column.names(loaded));
        for (PartitionRule rule : rules) {
            if (rule instanceof PartitionRule.Dynamic dynamic) {
                names.add(selection.column(dynamic.column(), "partition-by").name());
            }
        }
        names.addAll(key);
        List<Column> stored = new ArrayList<>(table.columns());
        IntStream.range(0, rules.size())
                .filter(i -> Selection.movesColumn(rules.get(i)))
                .forEach(i -> stored.add(table.partitionColumns().get(i)));
        return names.stream()
                .map(name -> Column.indexOf(stored, name) >= 0
                        ? stored.get(Column.indexOf(stored, name))
                        : selection.column(name, "key"))
                .toList();
    }

    private static Table withProperties(Table table, Map<String, String> recorded, boolean replacesAll) {
        Map<String, String> properties = new HashMap<>(table.properties());
        recorded.forEach((name, value) -> {
            String before = properties.put(name, value);
            if (before != null && !before.equals(value) && !replacesAll) {
                throw ForagerException.invalid(
                        table.name() + " was loaded with " + name + " " + before + ", and now it is " + value
                                + ", so old and new rows would not agree. Set it as it was, or replace the whole table with --full.");
            }
        });
        return table.withProperties(properties);
    }
}
