import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Hive's planner and readers, for queries that need no job. Arguments: a label, then databases. It opens the metastore's
 * database itself, since Hive 2.1's Thrift client does not run on Java 17.
 */
public final class HiveEngine implements Engine {
    private final HiveConf settings = Metastore.settings();

    public static void main(String[] arguments) throws Exception {
        Judge.run(arguments[0], new HiveEngine(), List.of(arguments).subList(1, arguments.length));
    }

    private HiveEngine() {
        String folder = System.getProperty("user.dir");
        settings.set("hive.exec.scratchdir", folder + "/scratch");
        settings.set("hive.exec.local.scratchdir", folder + "/local");
        settings.set("hive.downloaded.resources.dir", folder + "/resources");
        settings.set("hive.optimize.index.filter", "true");
        settings.set("hive.cbo.enable", "false");
        settings.set("hive.fetch.task.conversion", "more");
        SessionState.start(settings);
    }

    @Override
    public Optional<String> name(String database, Table table) {
        return Optional.of(database + "." + table.name());
    }

    @Override
    public List<List<Object>> query(String sql) throws Exception {
        // A query leaves its filter in the settings, where the next would find it.
        Driver driver = new Driver(new HiveConf(settings));
        try {
            CommandProcessorResponse response = driver.run(sql);
            if (response.getResponseCode() != 0) {
                throw new IllegalStateException(response.getErrorMessage(), response.getException());
            }
            List<List<Object>> rows = new ArrayList<>();
            for (List<Object> batch = new ArrayList<>(); driver.getResults(batch); batch.clear()) {
                batch.forEach(row -> rows.add(cells(row.toString())));
            }
            return rows;
        } finally {
            driver.close();
        }
    }

    /** A row is an id and at most one other cell, which may have tabs of its own. */
    private static List<Object> cells(String row) {
        return Arrays.stream(row.split("\t", 2))
                .<Object>map(cell -> cell.equals("NULL") ? null : cell)
                .toList();
    }

    /** Hive reads only that bucket's file, and keeps the rows that have its hash. */
    @Override
    public Optional<String> bucket(String name, int number) {
        return Optional.of("SELECT id FROM " + name + " TABLESAMPLE(BUCKET " + number + " OUT OF " + Table.BUCKETS + ")");
    }
}
