package forager.catalog.metastore;

import forager.catalog.Claim;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.table.Bucketing;
import forager.core.table.Database;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.SortKey;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.jspecify.annotations.Nullable;

/** Reads the metastore's objects as Forager's. */
final class FromThrift {
    static final String EXTERNAL = "EXTERNAL";
    static final String BUCKETING_VERSION = "bucketing_version";
    static final String DDL_TIME = "transient_lastDdlTime";

    /** For what has no files. No storage accepts it, so nothing can be deleted there by mistake. */
    private static final Location NOWHERE = new Location("none://", "/none");

    private FromThrift() {}

    static Database database(org.apache.hadoop.hive.metastore.api.Database database) {
        return new Database(database.getName(), location(database.getLocationUri()), database.getDescription());
    }

    static Table table(org.apache.hadoop.hive.metastore.api.Table table) {
        TableName name = new TableName(table.getDbName(), table.getTableName());
        StorageDescriptor files = table.isSetSd() ? table.getSd() : new StorageDescriptor();
        Map<String, String> properties = properties(table.getParameters());
        Bucketing bucketing = bucketing(files, properties);
        boolean isVersion2 = "2".equals(properties.get(BUCKETING_VERSION));
        properties.keySet().removeIf(Statistics::isStatistic);
        properties.keySet().removeAll(Set.of(EXTERNAL, BUCKETING_VERSION, DDL_TIME));
        Table.Kind kind = kind(table);
        // TABLESAMPLE hashes even an unbucketed table by it. Unstated, it is 1 in a metastore and 2 in a Table.
        if (bucketing == null && kind != Table.Kind.VIEW && !isVersion2) {
            properties.put(BUCKETING_VERSION, "1");
        }
        return new Table(
                name,
                kind,
                columns(name, files.getCols()),
                columns(name, table.getPartitionKeys()),
                location(files.getLocation()),
                storage(files),
                bucketing,
                properties,
                kind == Table.Kind.VIEW ? viewText(table) : null);
    }

    /** A view has no files, but a materialized one has. */
    static Optional<Claim> claim(org.apache.hadoop.hive.metastore.api.Table table) {
        return Optional.ofNullable(table.getSd())
                .map(StorageDescriptor::getLocation)
                .map(folder -> new Claim(
                        table.getDbName() + "." + table.getTableName(),
                        location(folder),
                        kind(table).ownsFiles(properties(table.getParameters()))));
    }

    static Table.Kind kind(org.apache.hadoop.hive.metastore.api.Table table) {
        return switch (String.valueOf(table.getTableType())) {
            case "EXTERNAL_TABLE" -> Table.Kind.EXTERNAL;
            case "VIRTUAL_VIEW", "MATERIALIZED_VIEW" -> Table.Kind.VIEW;
            default -> Table.Kind.MANAGED;
        };
    }

    /** The expanded text names each table's database, so it means the same wherever it is used. */
    static String viewText(org.apache.hadoop.hive.metastore.api.Table view) {
        return Objects.toString(view.getViewExpandedText(), Objects.toString(view.getViewOriginalText(), ""));
    }

    static Partition partition(org.apache.hadoop.hive.metastore.api.Partition partition, StorageDescriptor tables) {
        if (!partition.isSetSd()) {
            return new Partition(partition.getValues(), NOWHERE, null);
        }
        StorageDescriptor own = partition.getSd();
        return new Partition(
                partition.getValues(), location(own.getLocation()), isAlike(own, tables) ? null : storage(own));
    }

    /** Whether a partition has its table's format and buckets. ALTER TABLE ... CLUSTERED BY leaves older ones as they were. */
    static boolean isAlike(StorageDescriptor own, StorageDescriptor tables) {
        return storage(own).equals(storage(tables))
                && (bucketing(tables, Map.of()) == null
                        || (tables.getNumBuckets() == own.getNumBuckets()
                                && tables.getBucketCols().equals(own.getBucketCols())));
    }

    static StorageFormat storage(StorageDescriptor files) {
        SerDeInfo serde = files.isSetSerdeInfo() ? files.getSerdeInfo() : new SerDeInfo();
        return new StorageFormat(
                Objects.toString(files.getInputFormat(), ""),
                Objects.toString(files.getOutputFormat(), ""),
                Objects.toString(serde.getSerializationLib(), ""),
                properties(serde.getParameters()));
    }

    static @Nullable Bucketing bucketing(StorageDescriptor files, Map<String, String> properties) {
        if (files.getNumBuckets() <= 0 || files.getBucketColsSize() == 0) {
            return null;
        }
        return new Bucketing(
                files.getBucketCols().stream().map(FromThrift::lower).toList(),
                files.getNumBuckets(),
                "2".equals(properties.get(BUCKETING_VERSION)) ? 2 : 1,
                Lists.map(
                        orEmpty(files.getSortCols()),
                        order -> new SortKey(lower(order.getCol()), order.getOrder() == 0)));
    }

    static List<String> partitionColumnNames(org.apache.hadoop.hive.metastore.api.Table table) {
        return Lists.map(orEmpty(table.getPartitionKeys()), key -> lower(key.getName()));
    }

    /** A copy that may be changed. */
    static Map<String, String> properties(@Nullable Map<String, String> properties) {
        return properties == null ? new HashMap<>() : new HashMap<>(properties);
    }

    private static List<Column> columns(TableName table, @Nullable List<FieldSchema> fields) {
        List<Column> columns = new ArrayList<>();
        for (FieldSchema field : orEmpty(fields)) {
            try {
                columns.add(new Column(lower(field.getName()), HiveType.parse(field.getType()), field.getComment()));
            } catch (ForagerException e) {
                throw ForagerException.invalid(
                        "Forager cannot use the table " + table + ": its column " + field.getName() + " has the type "
                                + field.getType() + ", which Forager lacks. Use a table without that column.",
                        e);
            }
        }
        return columns;
    }

    static Location location(@Nullable String text) {
        return text == null || text.isEmpty() ? NOWHERE : Location.parse(text);
    }

    private static <T> List<T> orEmpty(@Nullable List<T> list) {
        return list == null ? List.of() : list;
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
