import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Spark in local mode, reading by path. Arguments: a label, the warehouse's folder, databases. */
public record SparkEngine(SparkSession spark, String warehouse) implements Engine {
    public static void main(String[] arguments) throws Exception {
        SparkSession spark = SparkSession.builder()
                .master("local[1]")
                .config("spark.ui.enabled", "false")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .getOrCreate();
        spark.sparkContext().setLogLevel("WARN");
        Judge.run(arguments[0], new SparkEngine(spark, arguments[1]), List.of(arguments).subList(2, arguments.length));
    }

    /** Text does not name its columns. */
    @Override
    public Optional<String> name(String database, Table table) {
        if (table.format().equals("text")) {
            return Optional.empty();
        }
        return Optional.of(table.format() + ".`" + warehouse + "/" + database + ".db/" + table.name() + "`");
    }

    @Override
    public List<List<Object>> query(String sql) {
        return spark.sql(sql).collectAsList().stream()
                .map(row -> IntStream.range(0, row.size()).mapToObj(row::get).toList())
                .toList();
    }
}
