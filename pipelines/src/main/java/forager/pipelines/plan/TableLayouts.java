package forager.pipelines.plan;

import static java.util.stream.Collectors.joining;

import forager.config.Layout;
import forager.core.ForagerException;
import forager.core.table.Bucketing;
import forager.core.table.Database;
import forager.core.table.Ddl;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.PartitionRule;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import forager.formats.text.TextLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Turns a job's layout into a new table, or holds it against an existing one. */
public final class TableLayouts {
    private TableLayouts() {}

    public static Table create(
            TableName name,
            Layout layout,
            Location warehouse,
            int hiveVersion,
            List<Column> columns,
            List<Column> partitionColumns) {
        StorageFormat storage = Objects.requireNonNullElseGet(
                layout.customFormat(),
                () -> Objects.requireNonNullElse(layout.format(), Format.PARQUET)
                        .storage());
        if (storage.serde().equals(Format.TEXT.storage().serde())
                && storage.serdeProperties().isEmpty()) {
            storage = storage.withSerdeProperties(
                    overlaid(TextLayout.LOSSLESS, layout).serdeProperties());
        }
        Bucketing bucketing = layout.bucketColumns().isEmpty()
                ? null
                : new Bucketing(
                        layout.bucketColumns(), layout.bucketCount(), hiveVersion == 2 ? 1 : 2, layout.sortBy());
        Location location = Database.in(warehouse, name.database()).location().resolve(name.table());
        Table table = new Table(
                name, Table.Kind.EXTERNAL, columns, partitionColumns, location, storage, bucketing, Map.of(), null);
        return FileFormats.declare(table, new FormatOptions(layout.compression(), hiveVersion));
    }

    private static TextLayout overlaid(TextLayout base, Layout layout) {
        Map<String, String> properties = new HashMap<>(base.serdeProperties());
        properties.putAll(layout.textProperties());
        return TextLayout.of(properties);
    }

    /** An existing table in a new layout. What the job does not state stays as it is, if it can. */
    static Table changed(Table existing, Table stated, Layout layout) {
        boolean otherFormat = layout.customFormat() != null
                || (layout.format() != null && !existing.storage().format().equals(Optional.of(layout.format())))
                || !layout.textProperties().isEmpty();
        Bucketing buckets = stated.bucketing();
        Bucketing old = existing.bucketing();
        if (buckets == null && old != null && Column.names(stated.columns()).containsAll(old.columns())) {
            buckets = new Bucketing(
                    old.columns(),
                    old.count(),
                    old.version(),
                    layout.sortBy().isEmpty() ? old.sortedBy() : layout.sortBy());
        }
        return new Table(
                existing.name(),
                existing.kind(),
                stated.columns(),
                stated.partitionColumns(),
                existing.location(),
                otherFormat ? stated.storage() : existing.storage(),
                buckets,
                existing.properties(),
                null);
    }

    /** Where a job states something other than what the table has, a line for each. */
    static List<String> differences(Table table, Layout layout, int hiveVersion) {
        List<String> differences = new ArrayList<>();
        String format = table.storage()
                .format()
                .map(Format::toString)
                .orElse(table.storage().inputFormat());
        if (layout.format() != null) {
            compare("format", format, layout.format().toString(), differences);
        }
        StorageFormat custom = layout.customFormat();
        if (custom != null) {
            compare("format", table.storage().outputFormat(), custom.outputFormat(), differences);
        }
        if (!layout.textProperties().isEmpty()
                && table.storage().serde().equals(Format.TEXT.storage().serde())) {
            TextLayout own = TextLayout.of(table, table.storage());
            compare("text", spelled(own), spelled(overlaid(own, layout)), differences);
        }
        if (!layout.partitionBy().isEmpty()) {
            compare(
                    "partition-by",
                    Column.names(table.partitionColumns()),
                    layout.partitionBy().stream().map(PartitionRule::name).toList(),
                    differences);
        }
        Bucketing buckets = table.bucketing();
        if (!layout.bucketColumns().isEmpty()) {
            compare(
                    "bucket-by",
                    buckets == null ? "none" : buckets.columns() + " into " + buckets.count(),
                    layout.bucketColumns() + " into " + layout.bucketCount(),
                    differences);
        }
        if (buckets != null && !buckets.sortedBy().isEmpty() && !layout.sortBy().isEmpty()) {
            compare("sort-by", buckets.sortedBy(), layout.sortBy(), differences);
        }
        differences.addAll(HiddenLayouts.differences(table, layout));
        if (buckets != null && hiveVersion == 2 && !table.hidesPartitions()) {
            compare("bucket hash (by `hive-version`)", buckets.version(), 1, differences);
        }
        return differences;
    }

    /** @param own whether --full would replace the table */
    static ForagerException refusal(Table table, List<String> differences, boolean own) {
        return ForagerException.invalid(table.name() + " exists with another layout:\n" + String.join("\n", differences)
                + "\nMake the pipeline agree, or load into another table with `to`. If an ALTER TABLE has just changed the table, `forager undo` takes that back."
                + (own ? " A run with --full that replaces the whole table takes the new layout." : ""));
    }

    private static String spelled(TextLayout layout) {
        return layout.serdeProperties().entrySet().stream()
                .map(entry -> entry.getKey() + "=" + Ddl.text(entry.getValue()))
                .collect(joining(" "));
    }

    private static void compare(String setting, Object own, Object stated, List<String> differences) {
        if (!own.equals(stated)) {
            differences.add("  " + setting + ": " + own + " in the table, " + stated + " in the pipeline");
        }
    }
}
