package forager.pipelines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import forager.testing.Hive;
import forager.testing.MiniHdfs;
import forager.testing.TestDatabase;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Forager and real Hive take turns on one real metastore: Forager loads, Hive looks and makes tables of its own, Forager
 * loads again, and Hive looks again. The tests read what was seen.
 */
class MetastoreTest {
    private static final String ORDERS = "from: orders, partition-by: [region], bucket-by: {columns: [id], count: 4}";
    private static final String COUNT = "select count(*) from ods.%s";
    private static final String ONE_ID = "select id, note from ods.%s where id = 1007";
    private static final List<String> FIRST_LOADS = List.of(
            ORDERS,
            ORDERS + ", to: orders_orc, format: orc",
            "from: orders, to: flat, format: text",
            "from: orders, to: added_to, format: avro, mode: append, partition-by: [region]");

    private static final Map<String, List<String>> BEFORE = new HashMap<>();
    private static final Map<String, List<String>> AFTER = new HashMap<>();

    @TempDir
    static Path folder;

    private static Hive.Metastore metastore;
    private static MiniHdfs hdfs;
    private static TestDatabase state;
    private static Rig rig;
    private static String appendToOtherFormat;

    @BeforeAll
    static void takeTurns() {
        metastore = Hive.metastore(folder.resolve("metastore"));
        hdfs = MiniHdfs.start(folder);
        state = TestDatabase.create();
        rig = new Rig(folder);
        rig.warehouseKeys = ", database: ods, metastore: '" + metastore.uri() + "'";
        rig.db.execute("CREATE TABLE orders (id INT PRIMARY KEY, note TEXT, region VARCHAR(9))");
        rig.fill("orders", 100, "n, CONCAT('note ', n), ELT(1 + n % 3, 'a:b/c', '中', 'gone')");
        Rig.succeeded(rig.run(FIRST_LOADS.toArray(String[]::new)));
        ask(BEFORE, firstTurn());

        rig.db.execute("DELETE FROM orders");
        rig.fill("orders", 60, "1000 + n, CONCAT('note ', n), ELT(1 + n % 2, 'a:b/c', 'new')");
        Rig.succeeded(rig.run(FIRST_LOADS.toArray(String[]::new)));
        rig.load("from: orders, to: theirs, columns: [id, note], mode: append");
        rig.load("from: orders, to: theirs_v1, columns: [id, note], mode: append");
        appendToOtherFormat = rig.fail("from: orders, to: mixed, mode: append").getMessage();
        rig.load("from: orders, to: mixed, mode: replace-partitions");
        rig.load("from: orders, to: piped, mode: append");
        Rig remote = new Rig(folder, rig.db);
        remote.warehouse = hdfs.location("/warehouse");
        remote.warehouseKeys = rig.warehouseKeys + HdfsTest.stateKeys(state);
        remote.load(ORDERS + ", to: remote, format: orc");
        ask(AFTER, secondTurn());
    }

    private static List<String> firstTurn() {
        String columns = " (id int, note string) ";
        String byRegion = "partitioned by (region string) ";
        String bucketed = "clustered by (id) sorted by (id) into 4 buckets stored as orc";
        return List.of(
                COUNT.formatted("orders"),
                "select * from ods.orders where id = 3",
                "show partitions ods.orders",
                "set hive.execution.engine=mr",
                "analyze table ods.orders compute statistics noscan",
                "analyze table ods.flat compute statistics",
                "analyze table ods.added_to partition (region) compute statistics",
                "analyze table ods.orders_orc partition (region) compute statistics noscan",
                "create table ods.theirs" + columns + bucketed,
                "create table ods.theirs_v1" + columns + bucketed + " tblproperties ('bucketing_version'='1')",
                "create table ods.mixed" + columns + byRegion + "stored as textfile",
                "create table ods.piped" + columns + byRegion + "row format delimited fields terminated by '|'",
                "alter table ods.mixed add partition (region='new') location '" + folder + "/elsewhere/mixed'",
                "alter table ods.piped add partition (region='new') location '" + folder + "/elsewhere/piped'",
                """
                from (select * from ods.flat where id <= 20) f
                insert into ods.theirs select id, note
                insert into ods.theirs_v1 select id, note
                insert into ods.mixed partition (region='new') select id, note where id = 1
                insert into ods.mixed partition (region='old') select id, note where id = 2
                insert into ods.piped partition (region='new') select id, note where id = 3""",
                "alter table ods.mixed set fileformat orc",
                "create view ods.a_view as select * from ods.flat",
                "create external table ods.handled" + columns
                        + "stored by 'org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler'");
    }

    private static List<String> secondTurn() {
        List<String> statements = new ArrayList<>(
                List.of("show partitions ods.orders", "select * from ods.mixed", "select * from ods.piped"));
        for (String table : List.of("orders", "orders_orc", "flat", "added_to", "theirs", "remote")) {
            statements.add(COUNT.formatted(table));
        }
        for (String table : List.of("theirs", "theirs_v1")) {
            statements.add("select id, input__file__name from ods." + table);
        }
        statements.add("select id, murmur_hash(id), hash(id) from ods.theirs");
        statements.addAll(List.of("set hive.fetch.task.conversion=none", "set hive.tez.bucket.pruning=true"));
        for (String table : List.of("orders", "theirs", "remote")) {
            statements.addAll(List.of(ONE_ID.formatted(table), "explain extended " + ONE_ID.formatted(table)));
        }
        return statements;
    }

    private static void ask(Map<String, List<String>> answers, List<String> statements) {
        List<String> script = new ArrayList<>(List.of("set hive.compute.query.using.stats=true"));
        script.addAll(statements);
        List<Hive.Result> results =
                Hive.in(folder.resolve("hive")).withMetastore(metastore.uri()).run(script);
        for (int i = 0; i < script.size(); i++) {
            List<List<String>> rows = Objects.requireNonNullElse(results.get(i).rows(), List.of());
            answers.put(
                    script.get(i),
                    rows.stream().map(row -> String.join("|", row)).toList());
        }
    }

    @AfterAll
    static void stop() {
        Stream.of(metastore, hdfs, state, rig).filter(Objects::nonNull).forEach(MetastoreTest::close);
    }

    private static void close(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void hiveQueriesWithNoRepair() {
        assertThat(BEFORE.get(COUNT.formatted("orders"))).containsExactly("100");
        assertThat(BEFORE.get("select * from ods.orders where id = 3")).containsExactly("3|note 3|a:b/c");
        assertThat(BEFORE.get("show partitions ods.orders")).hasSize(3);
        assertThat(AFTER.get("show partitions ods.orders")).hasSize(2).contains("region=new");
    }

    @ParameterizedTest
    @CsvSource({"orders, 60", "orders_orc, 60", "flat, 60", "added_to, 160", "theirs, 80", "remote, 60"})
    void countIsRightAfterASecondRun(String table, String count) {
        assertThat(AFTER.get(COUNT.formatted(table))).containsExactly(count);
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "theirs", "remote"})
    void hivePrunesBucketsAndStillFindsTheRow(String table) {
        assertThat(AFTER.get("explain extended " + ONE_ID.formatted(table)))
                .anyMatch(line -> line.contains("buckets included"));
        assertThat(AFTER.get(ONE_ID.formatted(table))).containsExactly("1007|note 7");
    }

    @ParameterizedTest
    @CsvSource({"theirs, 1", "theirs_v1, 2"})
    void appendsToHivesBucketsByHivesHash(String table, int hashColumn) {
        Map<String, Integer> expected = new HashMap<>();
        for (String row : AFTER.get("select id, murmur_hash(id), hash(id) from ods.theirs")) {
            String[] cells = row.split("\\|", -1);
            expected.put(cells[0], (Integer.parseInt(cells[hashColumn]) & Integer.MAX_VALUE) % 4);
        }
        Map<String, Integer> found = new HashMap<>();
        for (String row : AFTER.get("select id, input__file__name from ods." + table)) {
            String file = row.substring(row.lastIndexOf('/') + 1);
            found.put(row.substring(0, row.indexOf('|')), Integer.valueOf(file.substring(0, 6)));
        }
        assertThat(found).hasSize(80).isEqualTo(expected);
    }

    @Test
    void followsAPartitionsOwnLocationAndTheTablesDelimiter() {
        assertThat(AFTER.get("select * from ods.piped"))
                .hasSize(61)
                .contains("3|note 3|new", "1001|note 1|new", "1002|note 2|a:b/c");
        assertThat(folder.resolve("elsewhere/piped/000000_0_copy_1")).content().contains("1001|note 1\n");
    }

    @Test
    void partitionsKeepTheirOwnFormatUntilTheyAreReplaced() {
        assertThat(appendToOtherFormat).contains("region=new of ods.mixed has another format");
        assertThat(AFTER.get("select * from ods.mixed")).hasSize(61).contains("2|note 2|old", "1001|note 1|new");
        assertThat(rig.rows("mixed")).containsExactlyInAnyOrderElementsOf(AFTER.get("select * from ods.mixed"));
        assertThat(folder.resolve("elsewhere/mixed/000000_0")).binaryContent().startsWith("ORC".getBytes(UTF_8));
    }

    @ParameterizedTest
    @CsvSource({"a_view, a view", "handled, a storage-handler table"})
    void refusesTablesThatAreMoreThanFiles(String table, String kind) {
        assertThat(rig.fail("from: orders, mode: append, to: " + table))
                .hasMessageContaining("ods." + table + " is " + kind);
    }

    /** This Hive has neither transactions nor Iceberg, so these are made with the call that a full one would send. */
    @ParameterizedTest
    @CsvSource({
        "acid,        transactional=true,                                       an ACID (transactional) table",
        "insert_only, transactional=true transactional_properties=insert_only,  an ACID (transactional) table",
        "iceberg,     EXTERNAL=TRUE table_type=ICEBERG,                         an Iceberg table"
    })
    void refusesTablesThatKeepVersions(String name, String properties, String kind) throws TException {
        URI address = URI.create(metastore.uri());
        try (TSocket socket = new TSocket(address.getHost(), address.getPort())) {
            socket.open();
            ThriftHiveMetastore.Client client = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
            var table =
                    client.get_table_req(new GetTableRequest("ods", "theirs")).getTable();
            table.unsetId();
            table.getSd().unsetLocation();
            table.getSd().setSortCols(List.of());
            table.setTableName(name);
            table.setTableType(properties.contains("EXTERNAL") ? "EXTERNAL_TABLE" : "MANAGED_TABLE");
            table.setParameters(Stream.of(properties.split(" ", -1))
                    .map(property -> property.split("=", -1))
                    .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
            CreateTableRequest request = new CreateTableRequest(table);
            request.setProcessorCapabilities(List.of("HIVEFULLACIDWRITE", "HIVEMANAGEDINSERTWRITE", "EXTWRITE"));
            client.create_table_req(request);
        }
        assertThat(rig.fail("from: orders, mode: append, to: " + name))
                .hasMessageContaining("ods." + name + " is " + kind);
    }
}
