package forager.pipelines.plan;

import static java.util.stream.Collectors.joining;

import forager.config.FolderTarget;
import forager.config.Layout;
import forager.config.TableJob;
import forager.config.TargetSpec;
import forager.config.yaml.SqlSecrets;
import forager.core.ForagerException;
import forager.core.Suggestions;
import forager.core.source.Increment;
import forager.core.source.SourceColumn;
import forager.core.source.SourceTable;
import forager.core.table.Format;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.transform.ProjectedTable;
import forager.core.transform.TransformedTable;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.text.TextLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job and its source, restated in the target's terms. The user names columns as the source does, while the planner needs
 * them as they are written: after the transforms, and after a folder's {@code columns} or a match by position.
 */
record AlignedJob(TableJob job, SourceTable source, List<String> notices) {
    static AlignedJob of(TableJob stated, SourceTable source, @Nullable Table existing, SqlSecrets secrets) {
        TableJob job = stated.transforms().isEmpty() ? stated : afterTransforms(stated, source);
        FolderTarget folder = job.target().folder();
        if (existing != null && folder == null && job.target().has(TargetSpec.Option.MUST_BE_NEW)) {
            throw ForagerException.invalid(
                    existing.name() + " exists already. To load it all the same, leave out `must-be-new`.");
        }
        if (existing == null) {
            return folder == null ? new AlignedJob(job, source, List.of()) : inFolder(job, source, folder, secrets);
        }
        List<String> notices = new ArrayList<>();
        TableJob adapted = folder != null || job.target().has(TargetSpec.Option.DEFINITION_WINS)
                ? underDefinition(job, existing, notices)
                : job;
        return job.target().has(TargetSpec.Option.BY_POSITION)
                ? byPosition(adapted, source, existing, notices)
                : new AlignedJob(adapted, source, notices);
    }

    /** The job's {@code columns} without those that are dropped, and with those that are added. */
    private static TableJob afterTransforms(TableJob job, SourceTable source) {
        Function<String, Optional<String>> newName = name ->
                TransformedTable.outputName(source, name).map(output -> output.equalsIgnoreCase(name) ? name : output);
        List<String> columns = new ArrayList<>();
        for (String name : job.source().columns()) {
            // The planner refuses a name that the source lacks.
            (TransformedTable.sourceHas(source, name) ? newName.apply(name) : Optional.of(name))
                    .ifPresent(columns::add);
        }
        if (!job.source().columns().isEmpty()) {
            Column.names(source.columns()).stream()
                    .filter(name -> source.column(name).is(SourceColumn.Trait.ADDED))
                    .forEach(columns::add);
            if (columns.isEmpty()) {
                throw ForagerException.invalid("`transforms` drop all of `columns`, so there is nothing to load.");
            }
        }
        return withNewNames(job, source, newName)
                .columns(columns)
                .shardColumn(Optional.ofNullable(job.source().shardColumn())
                        .flatMap(newName)
                        .orElse(null))
                .build();
    }

    private static AlignedJob inFolder(TableJob job, SourceTable source, FolderTarget folder, SqlSecrets secrets) {
        List<Column> selected = new Selection(job, source).selected();
        List<FolderTarget.Field> fields = folder.columns();
        if (!fields.isEmpty() && fields.size() != selected.size()) {
            throw ForagerException.invalid(
                    source.name() + " gives " + selected.size() + " columns, " + Column.names(selected)
                            + ", and the job lists " + fields.size() + " to write. Make the two lists agree.");
        }
        Stream<String> names = fields.isEmpty()
                ? selected.stream()
                        .map(column -> job.source().columns().stream()
                                .filter(column.name()::equalsIgnoreCase)
                                .findFirst()
                                .orElseGet(() -> withoutSecrets(
                                        source.column(column.name()).label(), secrets)))
                : fields.stream().map(FolderTarget.Field::name);
        // An expression makes a name that no file format takes.
        ProjectedTable renamed = renamed(
                source,
                selected,
                names.map(name -> name.replaceAll("[^\\p{L}\\p{N}_]", "_").replaceFirst("^(?=\\d|$)", "_"))
                        .toList());
        Map<String, HiveType> types = new HashMap<>();
        job.target()
                .types()
                .forEach((name, type) -> types.put(required(renamed, name, "types", newNames(renamed)), type));
        for (int i = 0; i < fields.size(); i++) {
            HiveType type = fields.get(i).type();
            if (type != null) {
                types.put(renamed.columns().get(i).name(), type);
            }
        }
        return new AlignedJob(following(job, renamed).types(types).build(), renamed, List.of());
    }

    /** A database names a column that has no alias after its expression, and the folder's notes would keep that name. */
    private static String withoutSecrets(String label, SqlSecrets secrets) {
        return label.matches("[\\p{L}\\p{N}_]+") ? label : secrets.hide(label);
    }

    /** The job without the format and types that it states, since the table would misread such files. */
    private static TableJob underDefinition(TableJob job, Table table, List<String> notices) {
        Layout stated = job.target().layout();
        Format format = Objects.requireNonNullElse(stated.format(), Format.TEXT);
        boolean sameFormat = table.storage().format().equals(Optional.of(format));
        String delimiter = stated.textProperties().get("field.delim");
        boolean otherDelimiter = delimiter != null
                && delimiter.charAt(0) != TextLayout.of(table, table.storage()).fieldDelimiter();
        if (job.target().folder() == null && ((stated.format() != null && !sameFormat) || otherDelimiter)) {
            notices.add(
                    "The table has another format or delimiter than the job names. It is written as the table is defined.");
        }
        List<PartitionRule> rules = new ArrayList<>();
        Map<String, PartitionRule> given = new LinkedHashMap<>();
        stated.partitionBy().forEach(rule -> given.put(rule.name(), rule));
        for (Column column : stated.partitionBy().isEmpty() ? List.<Column>of() : table.partitionColumns()) {
            rules.add(Objects.requireNonNullElse(
                    given.remove(column.name()), new PartitionRule.Dynamic(column.name(), column.name(), null)));
        }
        Layout layout = new Layout(
                null,
                null,
                sameFormat ? stated.compression() : null,
                Map.of(),
                given.isEmpty() ? rules : stated.partitionBy(),
                List.of(),
                0,
                stated.sortBy(),
                stated.maxPartitions(),
                stated.retain(),
                stated.fileExtension());
        // The job knows nothing of the table's other partition columns, so it must not drop their partitions.
        boolean dynamic = job.target().folder() == null
                && job.target().mode() == WriteMode.REPLACE
                && table.partitionColumns().size() > stated.partitionBy().size();
        return job.toBuilder()
                .layout(layout)
                .types(Map.of())
                .mode(dynamic ? WriteMode.REPLACE_PARTITIONS : job.target().mode())
                .build();
    }

    private static AlignedJob byPosition(TableJob job, SourceTable source, Table table, List<String> notices) {
        List<Column> selected = new Selection(job, source).selected();
        List<String> open = new ArrayList<>(Column.names(table.allColumns()));
        job.target().layout().partitionBy().stream()
                .filter(PartitionRule.Static.class::isInstance)
                .forEach(rule -> open.remove(rule.name()));
        List<String> places = placesOf(job, Column.names(selected), table, open);
        if (places.equals(Column.names(selected))) {
            return new AlignedJob(job, source, notices);
        }
        if (selected.size() > places.size()) {
            throw ForagerException.invalid(source.name() + " gives " + selected.size() + " columns, "
                    + Column.names(selected) + ", but " + table.name() + " takes only " + places
                    + ". Select fewer, or add the others to the table.");
        }
        notices.add("Columns go by position: "
                + IntStream.range(0, selected.size())
                        .filter(i -> !places.get(i).equals(selected.get(i).name()))
                        .mapToObj(i -> "`" + selected.get(i).name() + "` to `" + places.get(i) + "`")
                        .collect(joining(", "))
                + ".");
        ProjectedTable renamed = renamed(source, selected, places);
        return new AlignedJob(following(job, renamed).build(), renamed, notices);
    }

    /**
     * The table's columns that take the selected ones, in order. The source's names say nothing if the job writes the
     * columns under others, and Hive finds a file's columns by those only in Parquet.
     */
    private static List<String> placesOf(TableJob job, List<String> selected, Table table, List<String> open) {
        FolderTarget folder = job.target().folder();
        List<String> written = folder != null && folder.columns().size() == selected.size()
                ? folder.columns().stream()
                        .map(field -> field.name().toLowerCase(Locale.ROOT))
                        .toList()
                : selected;
        boolean namesCount =
                written.equals(selected) || table.storage().format().equals(Optional.of(Format.PARQUET));
        return Stream.of(written, selected)
                .filter(names -> namesCount && open.containsAll(names))
                .findFirst()
                .orElse(open.subList(0, Math.min(selected.size(), open.size())));
    }

    /** The selected columns under these names, in order. A name that is taken gets its position as a suffix. */
    private static ProjectedTable renamed(SourceTable source, List<Column> selected, List<String> names) {
        List<String> distinct = new ArrayList<>();
        for (String wanted : names.subList(0, selected.size())) {
            String name = wanted;
            while (distinct.stream().anyMatch(name::equalsIgnoreCase)) {
                name += "_" + (distinct.size() + 1);
            }
            distinct.add(name);
        }
        return ProjectedTable.select(source, selected, distinct);
    }

    private static Function<String, Optional<String>> newNames(ProjectedTable renamed) {
        return name -> renamed.outputNames(List.of(name)).stream().findFirst();
    }

    /** The job that loads all columns of {@code renamed}. */
    private static TableJob.Builder following(TableJob job, ProjectedTable renamed) {
        return withNewNames(job, renamed, newNames(renamed)).columns(List.of()).shardColumn(null);
    }

    /** The job with its key and cursor under their new names. A window's cursor need not be loaded. */
    private static TableJob.Builder withNewNames(
            TableJob job, SourceTable source, Function<String, Optional<String>> newName) {
        TableJob.Builder restated = job.toBuilder()
                .key(job.source().key().stream()
                        .map(name -> required(source, name, "key", newName))
                        .toList());
        Increment increment = job.source().increment();
        if (increment != null) {
            String cursor = increment.cursor();
            restated.increment(increment.withCursor(
                    increment.window() == null
                            ? required(source, cursor, "cursor", newName)
                            : newName.apply(cursor).orElse(cursor)));
        }
        return restated;
    }

    private static String required(
            SourceTable source, String column, String setting, Function<String, Optional<String>> newName) {
        return newName.apply(column)
                .orElseThrow(() -> ForagerException.invalid("`" + column + "` is named in `" + setting
                        + "`, but is not among the columns that are read from " + source.name() + "."
                        + (Column.indexOf(source.columns(), column) >= 0
                                ? " Use the source's own name, as it is before `rename` and `compute`."
                                : Suggestions.hint(column, Column.names(source.columns())))));
    }
}
