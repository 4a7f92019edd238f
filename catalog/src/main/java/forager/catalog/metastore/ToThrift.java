package forager.catalog.metastore;

import forager.core.Lists;
import forager.core.table.Bucketing;
import forager.core.table.Partition;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import forager.core.type.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Order;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.jspecify.annotations.Nullable;

/** Writes Forager's definitions over the metastore's objects, so that what Forager does not model stays. */
final class ToThrift {
    private ToThrift() {}

    static org.apache.hadoop.hive.metastore.api.Table blankTable(String owner) {
        var table = new org.apache.hadoop.hive.metastore.api.Table();
        table.setOwner(owner);
        table.setParameters(new HashMap<>());
        return table;
    }

    static org.apache.hadoop.hive.metastore.api.Table table(
            Table table, org.apache.hadoop.hive.metastore.api.Table old) {
        var changed = old.deepCopy();
        changed.setDbName(table.name().database());
        changed.setTableName(table.name().table());
        changed.setPartitionKeys(fields(table.partitionColumns()));
        changed.setSd(files(table, old));
        changed.setParameters(parameters(table));

        boolean translated = table.kind() == Table.Kind.MANAGED
                && FromThrift.properties(old.getParameters()).containsKey(Table.TRANSLATED);
        if (translated) {
            changed.putToParameters(Table.TRANSLATED, "TRUE");
            changed.getParameters().putIfAbsent(Table.PURGE, "TRUE");
        }
        if (translated || table.kind() == Table.Kind.EXTERNAL) {
            makeExternal(changed);
        } else if (!old.isSetTableType() || FromThrift.kind(old) != table.kind()) {
            changed.setTableType(table.kind() == Table.Kind.VIEW ? "VIRTUAL_VIEW" : "MANAGED_TABLE");
        }
        if (!FromThrift.viewText(old).equals(table.viewText())) {
            changed.setViewOriginalText(table.viewText());
            changed.setViewExpandedText(table.viewText());
        }
        return changed;
    }

    /** The metastore goes by the property and overrules the type. */
    static void makeExternal(org.apache.hadoop.hive.metastore.api.Table table) {
        table.setTableType("EXTERNAL_TABLE");
        table.putToParameters(FromThrift.EXTERNAL, "TRUE");
    }

    /** A partition whose files are new: it takes the table's columns, and buckets unless it has a layout of its own, and loses its statistics. */
    static org.apache.hadoop.hive.metastore.api.Partition partition(
            Partition partition,
            org.apache.hadoop.hive.metastore.api.Table table,
            org.apache.hadoop.hive.metastore.api.Partition old) {
        StorageDescriptor tables = table.getSd();
        StorageDescriptor files = (old.isSetSd() ? old.getSd() : tables).deepCopy();
        files.setLocation(partition.location().qualified());
        files.setCols(tables.getCols());
        if (partition.storage() == null) {
            files.setNumBuckets(tables.getNumBuckets());
            files.setBucketCols(tables.getBucketCols());
            files.setSortCols(tables.getSortCols());
        } else if (FromThrift.isAlike(files, tables)) {
            // It may have had other buckets before an undo or a rename. Readers that took them for the table's would
            // skip rows.
            removeBuckets(files);
        }
        setStorage(files, Objects.requireNonNullElse(partition.storage(), FromThrift.storage(tables)));

        var changed = old.deepCopy();
        changed.setDbName(table.getDbName());
        changed.setTableName(table.getTableName());
        changed.setValues(partition.values());
        changed.setSd(files);
        changed.setParameters(afterChange(old.getParameters()));
        return changed;
    }

    private static Map<String, String> parameters(Table table) {
        Map<String, String> parameters = afterChange(table.properties());
        parameters.remove(FromThrift.EXTERNAL);
        Bucketing bucketing = table.bucketing();
        if (bucketing != null) {
            parameters.put(FromThrift.BUCKETING_VERSION, String.valueOf(bucketing.version()));
        } else if (table.kind() != Table.Kind.VIEW) {
            parameters.putIfAbsent(FromThrift.BUCKETING_VERSION, "2");
        }
        return parameters;
    }

    /** The metastore sets the time of the change where there is none. */
    private static Map<String, String> afterChange(@Nullable Map<String, String> before) {
        Map<String, String> parameters = FromThrift.properties(before);
        parameters.keySet().removeIf(key -> Statistics.isStatistic(key) || key.equals(FromThrift.DDL_TIME));
        return parameters;
    }

    private static StorageDescriptor files(Table table, org.apache.hadoop.hive.metastore.api.Table old) {
        StorageDescriptor files = old.isSetSd() ? old.getSd().deepCopy() : new StorageDescriptor();
        files.setCols(fields(table.columns()));
        if (table.kind() != Table.Kind.VIEW) {
            files.setLocation(table.location().qualified());
        }
        setStorage(files, table.storage());
        Bucketing bucketing = table.bucketing();
        if (bucketing != null) {
            files.setNumBuckets(bucketing.count());
            files.setBucketCols(bucketing.columns());
            files.setSortCols(
                    Lists.map(bucketing.sortedBy(), key -> new Order(key.column(), key.descending() ? 0 : 1)));
        } else if (!old.isSetSd() || FromThrift.bucketing(files, Map.of()) != null) {
            removeBuckets(files);
        }
        return files;
    }

    private static void removeBuckets(StorageDescriptor files) {
        files.setNumBuckets(-1);
        files.setBucketCols(List.of());
        files.setSortCols(List.of());
    }

    private static void setStorage(StorageDescriptor files, StorageFormat storage) {
        SerDeInfo serde = files.isSetSerdeInfo() ? files.getSerdeInfo() : new SerDeInfo();
        serde.setSerializationLib(orNull(storage.serde()));
        serde.setParameters(storage.serdeProperties());
        files.setSerdeInfo(serde);
        files.setInputFormat(orNull(storage.inputFormat()));
        files.setOutputFormat(orNull(storage.outputFormat()));
    }

    private static List<FieldSchema> fields(List<Column> columns) {
        return Lists.map(
                columns, column -> new FieldSchema(column.name(), column.type().toString(), column.comment()));
    }

    private static @Nullable String orNull(String className) {
        return className.isEmpty() ? null : className;
    }
}
