package forager.pipelines.plan;

import forager.config.TableJob;
import forager.core.commit.TableFormat;
import forager.core.source.SourceColumn;
import forager.core.source.SourceTable;
import forager.core.table.PartitionRule;
import forager.core.transform.AuditColumns;
import forager.core.transform.ColumnRules;
import forager.core.transform.ComputedColumns;
import forager.core.transform.Mask;
import forager.core.transform.TransformedTable;
import forager.core.transform.ValidityColumns;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that a job loads, and what each is made from: a column of the source, a mask or an expression. */
final class ColumnOrigins {
    final ColumnRules rules;
    private final TableJob job;
    private final SourceTable source;
    private final Selection selection;
    private final Map<String, Column> loaded = new LinkedHashMap<>();

    /** The partitions that take their values from a column of another name. They follow that column's mask. */
    private final Map<String, PartitionRule.Dynamic> derivedPartitions = new HashMap<>();

    ColumnOrigins(TableJob job, SourceTable source, TableFormat format) {
        this.job = job;
        this.source = source;
        rules = ColumnRules.of(job.transforms());
        selection = new Selection(job, source, format);
        selection.selected().forEach(column -> loaded.put(column.name(), column));
        for (PartitionRule rule : job.target().layout().partitionBy()) {
            if (rule instanceof PartitionRule.Dynamic dynamic
                    && !loaded.containsKey(rule.name())
                    && !Selection.movesColumn(rule)
                    && Column.indexOf(source.columns(), dynamic.column()) >= 0) {
                derivedPartitions.put(rule.name(), dynamic);
            }
        }
    }

    /** Whether a transform may change or copy values in a way that no lineage tells. */
    boolean hasOpaqueTransforms() {
        return !job.transforms().stream()
                .allMatch(transform -> transform instanceof ColumnRules
                        || transform instanceof ComputedColumns
                        || transform instanceof AuditColumns
                        || transform instanceof ValidityColumns);
    }

    Map<String, Column> loaded() {
        return loaded;
    }

    /** The names of the loaded columns, and of the partitions that are derived from one. */
    List<String> names() {
        return Stream.concat(loaded.keySet().stream(), derivedPartitions.keySet().stream())
                .toList();
    }

    /** The column that the job gives under one of the {@link #names}, or null for any other name. */
    @Nullable
    Column given(String name) {
        PartitionRule partition = derivedPartitions.get(name);
        return partition != null ? selection.partitionColumn(partition) : loaded.get(name);
    }

    /** The source's name of a loaded column, or null if a transform added it. */
    @Nullable
    String sourceNameOf(String column) {
        SourceColumn known = source.column(column);
        return known.is(SourceColumn.Trait.ADDED) ? null : Objects.requireNonNullElse(known.renamedFrom(), column);
    }

    /** What other transforms call a column is their own matter. */
    String originOf(String column) {
        if (derivedPartitions.containsKey(column)) {
            return column;
        }
        String name = sourceNameOf(column);
        if (name == null) {
            return ColumnLineage.ADDED + column;
        }
        return rules.newName(name).filter(column::equalsIgnoreCase).isPresent() ? name : column;
    }

    /** @param column one of the source, by its name in the table */
    Optional<Mask> maskOf(String column) {
        return Optional.ofNullable(sourceNameOf(column)).flatMap(rules::mask);
    }

    HiveType typeInSource(String name, HiveType stored) {
        List<Column> columns = TransformedTable.sourceOf(source).columns();
        int index = Column.indexOf(columns, originOf(takenFrom(name)));
        return index < 0 || columns.get(index).type().isNested() || stored.isNested()
                ? stored
                : columns.get(index).type();
    }

    /** The column whose values a loaded column or a partition holds. */
    String takenFrom(String name) {
        PartitionRule.Dynamic partition = derivedPartitions.get(name);
        return partition == null ? name : partition.column().toLowerCase(Locale.ROOT);
    }

    Set<String> inputsOf(String column) {
        if (derivedPartitions.containsKey(column)) {
            return sourceNameOf(takenFrom(column)) == null ? Set.of(takenFrom(column)) : Set.of();
        }
        return JobShape.computedBy(job).stream()
                .filter(rule -> rule.column().equals(column))
                .flatMap(rule -> Column.names(source.columns()).stream()
                        .filter(name -> ColumnRules.mentions(rule.expression(), name)))
                .collect(Collectors.toSet());
    }
}
