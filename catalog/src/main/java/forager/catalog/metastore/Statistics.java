package forager.catalog.metastore;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.DeleteColumnStatisticsRequest;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.PartitionsStatsRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;

/** Removes statistics that a change makes stale. Hive answers {@code count(*)}, {@code min} and {@code max} from them. */
final class Statistics {
    private static final String ENGINE = "hive";
    private static final Set<String> BASIC = Set.of(
            "COLUMN_STATS_ACCURATE",
            "numFiles",
            "numFilesErasureCoded",
            "numPartitions",
            "numRows",
            "rawDataSize",
            "totalSize",
            "STATS_GENERATED",
            "STATS_GENERATED_VIA_STATS_TASK",
            "impala.lastComputeStatsTime");

    private Statistics() {}

    /** Whether a table's or partition's parameter is a statistic of Hive's, Spark's or Impala's. */
    static boolean isStatistic(String key) {
        return BASIC.contains(key)
                || key.startsWith("spark.sql.statistics.")
                || key.startsWith("impala_intermediate_stats");
    }

    /** Keeps the metastore from listing the files to count them anew. */
    static EnvironmentContext leftAlone() {
        return new EnvironmentContext(new HashMap<>(Map.of("DO_NOT_UPDATE_STATS", "true")));
    }

    /** Removes the column statistics of the named partitions, or of the table itself if there are none. */
    static void removeFromColumns(MetastoreSession session, Table table, List<String> partitions) {
        DeleteColumnStatisticsRequest request =
                new DeleteColumnStatisticsRequest(table.getDbName(), table.getTableName());
        request.setTableLevel(partitions.isEmpty());
        request.setPart_names(partitions);
        session.write("clear the statistics of " + table.getDbName() + "." + table.getTableName(), client -> {
            try {
                ifAny(client, same -> same.delete_column_statistics_req(request));
            } catch (TApplicationException e) {
                MetastoreClient.throwUnlessUnknownCall(e);
                removeBeforeHive41(client, table, partitions);
            }
        });
    }

    /** Naming no column means all of them here. Hive 4.1 still has these calls, but takes it to mean none. */
    private static void removeBeforeHive41(MetastoreClient client, Table table, List<String> partitions)
            throws TException {
        String database = table.getDbName();
        String name = table.getTableName();
        if (partitions.isEmpty()) {
            ifAny(client, same -> same.delete_table_column_statistics(database, name, null, ENGINE));
            return;
        }
        // Asks first, because each partition takes a call of its own.
        List<String> columns =
                table.getSd().getCols().stream().map(FieldSchema::getName).toList();
        PartitionsStatsRequest request = new PartitionsStatsRequest(database, name, columns, partitions);
        for (String partition :
                client.get_partitions_statistics_req(request).getPartStats().keySet()) {
            ifAny(client, same -> same.delete_partition_column_statistics(database, name, partition, null, ENGINE));
        }
    }

    private static void ifAny(MetastoreClient client, MetastoreSession.Write removal) throws TException {
        try {
            removal.to(client);
        } catch (NoSuchObjectException ignored) {
            // There were none.
        }
    }
}
