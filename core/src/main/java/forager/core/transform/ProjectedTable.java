package forager.core.transform;

import static java.util.Objects.requireNonNull;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.batch.BytesVector;
import forager.core.source.SourceColumn;
import forager.core.source.SourceColumn.Trait;
import forager.core.source.SourceTable;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A table with columns dropped, renamed, converted or added. Each method returns a new table, whose columns the next call
 * sees. The source's key, splits and cursor stay, and a column that nothing needs is not read.
 */
public final class ProjectedTable extends TransformedTable {
    /**
     * @param label its name with the letter case that files keep
     * @param from the input column that it stands for, or null if it is added
     * @param computation null if the input gives its values
     */
    private record Output(
            Column column,
            String label,
            @Nullable String from,
            @Nullable Computation computation,
            boolean oneToOne) {}

    private final Map<String, Output> outputs = new LinkedHashMap<>();
    private final List<Column> columns;

    private ProjectedTable(SourceTable input, List<Output> columns) {
        super(input);
        for (Output output : columns) {
            if (outputs.put(output.column().name(), output) != null) {
                throw ForagerException.invalid(
                        "`transforms` would give " + input.name() + " two columns named `" + output.label() + "`.");
            }
        }
        this.columns = Lists.map(columns, Output::column);
    }

    /** The table as it is. */
    public static ProjectedTable of(SourceTable input) {
        return new ProjectedTable(input, unchanged(input));
    }

    /** Only these columns of the table, under the names at the same positions. */
    public static ProjectedTable select(SourceTable input, List<Column> columns, List<String> names) {
        List<Output> selected = new ArrayList<>();
        columns.forEach(column -> selected.add(renamed(column, names.get(selected.size()))));
        return new ProjectedTable(input, selected);
    }

    public ProjectedTable drop(String column) {
        Column dropped = SourceColumn.find(this, column, "transforms");
        return new ProjectedTable(
                this,
                unchanged(this).stream()
                        .filter(own -> !own.column().equals(dropped))
                        .toList());
    }

    public ProjectedTable rename(String column, String name) {
        return replace(column, own -> renamed(own.column(), name));
    }

    /** @param type that of the values which the conversion makes */
    public ProjectedTable convert(String column, HiveType type, Conversion conversion) {
        return replace(column, own -> {
            String name = own.column().name();
            Column converted = new Column(name, type, own.column().comment());
            return new Output(converted, own.label(), name, conversion.of(name), conversion.oneToOne());
        });
    }

    /** Adds a column after the others. */
    public ProjectedTable add(Column column, Computation computation) {
        computation.inputs().forEach(needed -> SourceColumn.find(this, needed.name(), "transforms"));
        // Every question about a column passes through all layers, so hundreds of added columns should share one.
        boolean beside = Column.indexOf(input.columns(), column.name()) < 0
                && computation.inputs().stream().allMatch(needed -> passesOn(needed.name()));
        List<Output> changed = beside ? new ArrayList<>(outputs.values()) : unchanged(this);
        changed.add(new Output(renamed(column, column.name()).column(), column.name(), null, computation, false));
        return new ProjectedTable(beside ? input : this, changed);
    }

    private boolean passesOn(String column) {
        Output output = output(column);
        return output.computation() == null && output.column().name().equals(output.from());
    }

    private ProjectedTable replace(String column, UnaryOperator<Output> change) {
        Column changed = SourceColumn.find(this, column, "transforms");
        return new ProjectedTable(
                this,
                unchanged(this).stream()
                        .map(own -> own.column().equals(changed) ? change.apply(own) : own)
                        .toList());
    }

    private static List<Output> unchanged(SourceTable table) {
        List<Output> same = new ArrayList<>();
        for (Column own : table.columns()) {
            String label = table instanceof ProjectedTable projected
                    ? projected.output(own.name()).label()
                    : table.column(own.name()).label();
            same.add(new Output(own, label, own.name(), null, true));
        }
        return same;
    }

    private static Output renamed(Column own, String name) {
        return new Output(
                new Column(name.toLowerCase(Locale.ROOT), own.type(), own.comment()), name, own.name(), null, true);
    }

    private Output output(String column) {
        return requireNonNull(outputs.get(column.toLowerCase(Locale.ROOT)), column);
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    protected String inputName(String column) {
        return Optional.ofNullable(output(column).from()).orElse(column);
    }

    @Override
    protected Optional<Computation> computation(Column wanted) {
        Output output = output(wanted.name());
        return Optional.ofNullable(output.computation())
                .map(computation -> computation.cast(output.column().type(), wanted.type()));
    }

    @Override
    public Optional<String> unmappedType(String column) {
        Output output = outputs.get(column.toLowerCase(Locale.ROOT));
        return output == null || output.computation() != null
                ? Optional.empty()
                : input.unmappedType(inputName(column));
    }

    @Override
    protected boolean isOneToOne(Column column) {
        return output(column.name()).oneToOne();
    }

    @Override
    public SourceColumn column(String name) {
        Output output = output(name);
        SourceColumn before = output.from() == null ? new SourceColumn(name, Set.of(Trait.ADDED)) : super.column(name);
        Set<Trait> traits = before.traits();
        if (output.computation() != null) {
            traits = new HashSet<>(traits);
            traits.retainAll(Set.of(Trait.ADDED));
            traits.addAll(output.column().type().isText() ? Set.of(Trait.TEXT) : Set.of());
        }
        return new SourceColumn(output.label(), traits, before.renamedFrom());
    }

    /** The source's collation says nothing about values that it did not give. */
    @Override
    public Optional<UnaryOperator<BytesVector>> collation(String column) {
        return output(column).computation() == null ? super.collation(column) : Optional.empty();
    }
}
