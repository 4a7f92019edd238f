package forager.pipelines.plan;

import static java.util.stream.Collectors.joining;

import forager.config.Layout;
import forager.config.WarehouseConfig;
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
import forager.formats.storage.Storage;
import forager.formats.text.TextLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns a job's layout into a new table, or holds it against an existing one. */
final class TableLayouts {
    private TableLayouts() {}

    static Table create(
            TableName name,
            Layout layout,
            WarehouseConfig warehouse,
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
                        layout.bucketColumns(),
                        layout.bucketCount(),
                        warehouse.hiveVersion() == 2 ? 1 : 2,
                        layout.sortBy());
        Location location = Database.in(Storage.qualified(warehouse.path()), name.database())
                .location()
                .resolve(name.table());
        Table table = new Table(
                name, Table.Kind.EXTERNAL, columns, partitionColumns, location, storage, bucketing, Map.of(), null);
        return FileFormats.declare(table, new FormatOptions(layout.compression(), warehouse.hiveVersion()));
    }

    private static TextLayout overlaid(TextLayout base, Layout layout) {
        Map<String, String> properties = new HashMap<>(base.serdeProperties());
        properties.putAll(layout.textProperties());
        return TextLayout.of(properties);
    }

    /** An existing table keeps its layout, so a job may only state what it has. */
    static void refuseOther(Table table, Layout layout, int hiveVersion) {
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
        if (buckets != null && hiveVersion == 2) {
            compare("bucket hash (by `hive-version`)", buckets.version(), 1, differences);
        }
        if (!differences.isEmpty()) {
            throw ForagerException.invalid(
                    table.name() + " exists with another layout:\n" + String.join("\n", differences)
                            + "\nMake the pipeline agree, load into another table with `to`, or drop the table first.");
        }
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
