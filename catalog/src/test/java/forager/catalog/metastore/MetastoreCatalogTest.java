package forager.catalog.metastore;

import static forager.catalog.Samples.assertFails;
import static forager.catalog.Samples.partition;
import static forager.catalog.Samples.writing;
import static forager.core.ForagerException.Kind.FAILED;
import static forager.core.ForagerException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import forager.catalog.Catalog;
import forager.catalog.CatalogContract;
import forager.catalog.Claim;
import forager.catalog.Samples;
import forager.catalog.TableChange;
import forager.catalog.state.Journal;
import forager.catalog.state.StateStore;
import forager.catalog.state.StateStores;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.StoreSettings;
import forager.core.commit.CommitMetadata;
import forager.core.table.Bucketing;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.SortKey;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.testing.Hive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.PartitionsStatsRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.TableStatsRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a real metastore, with tables that real Hive made. */
class MetastoreCatalogTest extends CatalogContract {
    @TempDir
    static Path folder;

    private static Hive.Metastore metastore;
    private static MetastoreSession raw;

    @BeforeAll
    static void start() {
        metastore = Hive.metastore(folder.resolve("server"));
        raw = new MetastoreSession(metastore.uri(), ClientSettings.from(Map.of("HADOOP_USER_NAME", "someone")));
        hive().run(
                        "CREATE TABLE counted (id INT) STORED AS TEXTFILE",
                        "INSERT INTO counted VALUES (1), (2)",
                        "ANALYZE TABLE counted COMPUTE STATISTICS FOR COLUMNS",
                        "CREATE TABLE parted (id INT) PARTITIONED BY (p STRING) SKEWED BY (id) ON (1) TBLPROPERTIES ('team'='bi')",
                        "INSERT INTO parted VALUES (1, 'a'), (2, 'b')",
                        // This metastore makes its schema on demand, but not for direct SQL.
                        "SET metaconf:hive.metastore.try.direct.sql=false",
                        "DESCRIBE FORMATTED parted PARTITION (p='a') id",
                        "ANALYZE TABLE parted COMPUTE STATISTICS FOR COLUMNS",
                        "CREATE TABLE moving (id INT) PARTITIONED BY (p STRING)",
                        "ALTER TABLE moving ADD PARTITION (p='a')",
                        "CREATE TABLE bucketed (ID INT, b STRING) CLUSTERED BY (ID) SORTED BY (b DESC) INTO 4 BUCKETS STORED AS ORC",
                        "CREATE TABLE old_buckets (id INT) CLUSTERED BY (id) INTO 2 BUCKETS",
                        "ALTER TABLE old_buckets UNSET TBLPROPERTIES ('bucketing_version')",
                        "CREATE TABLE odd (u UNIONTYPE<INT, STRING>)",
                        "CREATE VIEW seen AS SELECT id FROM counted");
    }

    @AfterAll
    static void stop() {
        raw.close();
        metastore.close();
    }

    private static Hive hive() {
        return Hive.in(folder.resolve("client")).withMetastore(metastore.uri());
    }

    @Override
    protected Catalog open(Location warehouse) {
        return MetastoreCatalog.at(metastore.uri());
    }

    @Override
    protected int manyPartitions() {
        return 310;
    }

    @AfterEach
    void close() {
        catalog.close();
    }

    @Test
    void knowsItsVersionOfHive() {
        try (Catalog catalog = MetastoreCatalog.at(metastore.uri())) {
            assertThat(catalog.hiveVersion()).hasValue(4);
        }
    }

    @Test
    @Override
    @Disabled("Hive 4 needs its ACID schema to drop a database, and hive-oracle has none")
    protected void droppingADatabaseDeletesNoFile() throws IOException {
        super.droppingADatabaseDeletesNoFile();
    }

    private Table hives(String name) {
        return catalog.table(new TableName("default", name)).orElseThrow();
    }

    private static org.apache.hadoop.hive.metastore.api.Table stored(Table table) {
        return raw.read(
                        "read",
                        client -> client.table(
                                table.name().database(), table.name().table()))
                .orElseThrow();
    }

    private static Set<String> partitionsWithColumnStatistics() {
        return raw.read(
                        "read",
                        client -> client.get_partitions_statistics_req(
                                new PartitionsStatsRequest("default", "parted", List.of("id"), List.of("p=a", "p=b"))))
                .getPartStats()
                .keySet();
    }

    private static int tableColumnStatistics() {
        return raw.read(
                        "read",
                        client -> client.get_table_statistics_req(
                                new TableStatsRequest("default", "counted", List.of("id"))))
                .getTableStatsSize();
    }

    private static void write(Partition partition, String rows) throws IOException {
        Files.writeString(Files.createDirectories(partition.location().toPath()).resolve("000001_0"), rows);
    }

    @Test
    void hiveSeesEachChangeAtOnce() throws IOException {
        assertThat(tableColumnStatistics()).isOne();
        assertThat(partitionsWithColumnStatistics()).containsOnly("p=a", "p=b");
        Table counted = hives("counted");
        Table parted = hives("parted");
        var before = stored(parted);
        write(partition(counted), "9\n");
        write(partition(parted, "a"), "7\n");
        write(partition(parted, "北 京/1"), "8\n");
        write(partition(orders, "a", "1"), "5000000000\u00011.5\u0001\\N\u0001new\n");

        catalog.apply(writing(counted, partition(counted)));
        catalog.apply(writing(parted, partition(parted, "a"), partition(parted, "北 京/1")));
        catalog.apply(writing(orders, partition(orders, "a", "1")));
        List<Column> wider = new ArrayList<>(orders.columns());
        wider.set(0, new Column("id", HiveType.BIGINT));
        wider.add(new Column("note", HiveType.STRING));
        catalog.apply(TableChange.define(orders.withColumns(wider)));
        catalog.apply(TableChange.define(Samples.view(database, "SELECT id FROM default.counted WHERE id > 5")));

        assertThat(tableColumnStatistics()).isZero();
        assertThat(partitionsWithColumnStatistics()).containsOnly("p=b");
        assertThat(stored(counted).getParameters()).doesNotContainKeys("numRows", "totalSize", "COLUMN_STATS_ACCURATE");
        assertThat(stored(parted).getSd()).isEqualTo(before.getSd());
        assertThat(stored(parted).getOwner()).isEqualTo(before.getOwner());
        assertThat(stored(parted).getParameters()).containsEntry("team", "bi").containsEntry("bucketing_version", "2");
        assertThat(hive().run(
                                "SELECT count(*), max(id) FROM counted",
                                "SELECT count(*), max(id) FROM parted WHERE p = 'a'",
                                "SELECT count(*) FROM parted WHERE p = '北 京/1'",
                                "SELECT id, total, note FROM " + orders.name(),
                                "SELECT * FROM " + database.name() + ".v"))
                .flatMap(Hive.Result::rows)
                .containsExactly(
                        List.of("3", "9"),
                        List.of("2", "7"),
                        List.of("1"),
                        List.of("5000000000", "1.50", "new"),
                        List.of("9"));
    }

    @Test
    void aPartitionWithOlderBucketsNeverPassesForOneWithTheTables() {
        Table rebucketed = orders.withLayout(orders.partitionColumns(), new Bucketing(List.of("id"), 16, 2, List.of()));
        catalog.apply(writing(orders, partition(orders, "a", "1")));
        catalog.apply(TableChange.define(rebucketed));
        Partition old = catalog.partitions(orders.name()).get(0);
        assertThat(old.storage()).isNotNull();

        Partition replaced = partition(rebucketed, "a", "1");
        catalog.apply(writing(rebucketed, replaced));
        assertThat(catalog.partitions(orders.name())).containsExactly(replaced);
        // An undo puts the old partition back, and a rename makes it anew.
        Partition renamed = new Partition(List.of("b", "1"), old.location(), old.storage());
        catalog.apply(writing(rebucketed, old, renamed));
        assertThat(catalog.partitions(orders.name())).containsExactly(old, renamed);

        // Nor does one that has an older format too.
        Table inOrc = rebucketed.withStorage(Format.ORC.storage());
        catalog.apply(writing(inOrc, partition(inOrc, "a", "1")));
        Partition renamedAgain = new Partition(List.of("c", "1"), old.location(), old.storage());
        catalog.apply(writing(inOrc, old, renamedAgain));
        catalog.apply(TableChange.define(rebucketed));
        assertThat(catalog.partitions(orders.name())).containsExactly(old, renamed, renamedAgain);
    }

    @Test
    void itReadsWhatHiveDefined() {
        assertThat(hives("bucketed").bucketing())
                .isEqualTo(new Bucketing(List.of("id"), 4, 2, List.of(new SortKey("b", true))));
        assertThat(hives("bucketed").storage().format()).contains(Format.ORC);
        assertThat(hives("old_buckets").bucketing().version()).isOne();
        assertThat(hives("seen").viewText()).contains("`default`.`counted`");
        assertFails(INVALID, "default.odd: its column u has the type uniontype<int,string>", () -> hives("odd"));
        assertThat(catalog.quickClaims()).extracting(Claim::table).contains("default.odd");
    }

    @Test
    void renamingATableOfHivesMovesNothing() {
        Table moving = hives("moving");
        TableName renamed = new TableName(database.name(), "moved");
        catalog.rename(moving.name(), renamed);

        assertThat(catalog.table(renamed).orElseThrow())
                .extracting(Table::location, Table::properties)
                .containsExactly(moving.location(), moving.properties());
        assertThat(catalog.partitions(renamed)).containsExactly(partition(moving, "a"));
        assertThat(partition(moving, "a").location().toPath()).isDirectory();
    }

    @Test
    void tablesThatTheWriterMustRefuseShowTheirProperties() {
        Map<String, String> properties = Map.of("table_type", "ICEBERG", "storage_handler", "example.Handler");
        var foreign = ToThrift.table(
                Samples.flat(database, "foreign").withProperties(properties), ToThrift.blankTable("someone"));
        foreign.getSd().unsetInputFormat();
        foreign.getSd().unsetOutputFormat();
        raw.write("create", client -> client.create_table(foreign));

        assertThat(catalog.table(new TableName(database.name(), "foreign"))
                        .orElseThrow()
                        .properties())
                .isEqualTo(properties);
    }

    @Test
    void aManagedTableCanBeDefinedTwiceAndKeepsItsOwner() {
        Table flat = Samples.flat(database, "managed");
        Table managed = new Table(
                flat.name(),
                Table.Kind.MANAGED,
                flat.columns(),
                List.of(),
                flat.location(),
                flat.storage(),
                null,
                Map.of(),
                null);
        new MetastoreCatalog(raw).apply(TableChange.define(managed));
        Table first = catalog.table(flat.name()).orElseThrow();
        catalog.apply(TableChange.define(managed));

        assertThat(catalog.table(flat.name())).contains(first);
        assertThat(first.location()).isEqualTo(flat.location());
        assertThat(stored(flat).getOwner()).isEqualTo("someone");
    }

    @Test
    void aPartitionThatTheMetastoreTakesForAnotherIsAnError() {
        Partition plain = partition(orders, "a", "b");
        Partition spaced = partition(orders, "a", "b ");
        catalog.apply(writing(orders, plain));

        assertFails(FAILED, "city=a/shop=b ,", () -> catalog.apply(writing(orders, spaced)));
        catalog.apply(new TableChange(orders.name(), orders, List.of(), List.of(spaced.values())));
        assertThat(catalog.partitions(orders.name())).containsExactly(plain);
    }

    @Test
    void itFailsOverAndReconnects() throws IOException {
        try (Relay first = new Relay(metastore.uri());
                Relay second = new Relay(metastore.uri());
                Catalog relayed = MetastoreCatalog.at(first.uri() + ", " + second.uri())) {
            relayed.apply(TableChange.define(orders));
            first.dropConnections();
            relayed.apply(writing(orders, partition(orders, "a", "1")));
            second.close();
            assertThat(relayed.partitions(orders.name())).hasSize(1);
            first.close();
            assertFails(ForagerException.Kind.TRANSIENT, first.uri(), relayed::databases);
        }
    }

    private Table pointing(String to, String... more) {
        Map<String, String> properties = new HashMap<>(Map.of("pointer", to));
        for (int i = 0; i < more.length; i += 2) {
            properties.put(more[i], more[i + 1]);
        }
        return new Table(
                orders.name(),
                Table.Kind.EXTERNAL,
                List.of(new Column("at", HiveType.INSTANT)),
                List.of(),
                orders.location(),
                orders.storage(),
                null,
                properties,
                null);
    }

    private Map<String, String> properties() {
        return catalog.table(orders.name()).orElseThrow().properties();
    }

    /** On the one session, so that calls take turns: a metastore on Derby deadlocks if two ask for locks at the same moment. */
    private CompletableFuture<Boolean> swapInBackground(Table entry, String expected) {
        return CompletableFuture.supplyAsync(
                () -> new PointerSwap(raw, Duration.ofMinutes(1)).swap(entry, "pointer", expected),
                work -> new Thread(work).start());
    }

    private int locks() {
        return raw.read("list locks", client -> client.show_locks(new ShowLocksRequest()))
                .getLocksSize();
    }

    @Test
    void aSwapNeedsThePointerThatItExpectsAndKeepsWhatOthersHaveSet() {
        assertThat(catalog.swap(pointing("1"), "pointer", "0")).isFalse();
        assertThat(catalog.swap(pointing("1", "team", "bi", "current-snapshot-id", "7"), "pointer", null))
                .isTrue();
        assertThat(catalog.swap(pointing("2"), "pointer", null)).isFalse();
        assertThat(catalog.swap(pointing("2"), "pointer", "0")).isFalse();
        assertThat(catalog.swap(pointing("2"), "pointer", "1")).isTrue();

        assertThat(properties()).isEqualTo(Map.of("pointer", "2", "team", "bi"));
        assertThat(locks()).isZero();
    }

    @Test
    void aSwapWaitsForHivesLockUnlessTheTableHasNoLocks() {
        catalog.swap(pointing("1"), "pointer", null);
        PointerSwap impatient = new PointerSwap(raw, Duration.ZERO);
        CompletableFuture<Boolean> waiting;
        try (MetastoreLock other = new MetastoreLock(raw, orders.name())) {
            other.acquire(Duration.ZERO);
            assertFails(
                    ForagerException.Kind.BUSY,
                    "holds the metastore's lock",
                    () -> impatient.swap(pointing("2"), "pointer", "1"));
            assertThat(locks()).isOne();

            waiting = swapInBackground(pointing("2"), "1");
            while (locks() < 2 && !waiting.isDone()) {
                new Cancellation().sleep(Duration.ofMillis(10));
            }
            assertThat(impatient.swap(pointing("3", "engine.hive.lock-enabled", "false"), "pointer", "1"))
                    .isTrue();
        }
        assertThat(waiting.join()).isFalse();
        assertThat(properties()).containsEntry("pointer", "3");
        assertThat(locks()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "false"})
    void oneOfSeveralSwapsAtOnceWins(String locks) {
        catalog.swap(pointing("0"), "pointer", null);
        List<CompletableFuture<Boolean>> swaps = IntStream.range(0, 4)
                .mapToObj(number -> swapInBackground(pointing("by " + number, "engine.hive.lock-enabled", locks), "0"))
                .toList();
        List<Boolean> won = Lists.map(swaps, CompletableFuture::join);

        assertThat(won).containsOnlyOnce(true);
        assertThat(properties()).containsEntry("pointer", "by " + won.indexOf(true));
    }

    @Test
    void aStoreCommitsToTheMetastoreAndKeepsTheNotes() {
        try (StateStore store = StateStores.open(new StoreSettings(warehouse, null, metastore.uri()))) {
            Journal journal = new Journal(
                    orders.name(), "1", warehouse, List.of(), List.of(), TableChange.drop(orders.name()), Map.of());
            CommitMetadata notes = new CommitMetadata(List.of(new CommitMetadata.Note("cursor", "id", "7")));
            assertFails(FAILED, "undid", () -> store.commit(journal, TableChange.define(orders), notes, null));
            assertThat(catalog.table(orders.name())).isEmpty();

            store.begin(journal);
            store.commit(journal, TableChange.define(orders), notes, null);
            TableName renamed = new TableName(database.name(), "renamed");
            store.catalog().rename(orders.name(), renamed);
            assertThat(store.notes(renamed, "cursor")).isEqualTo(Map.of("id", "7"));
            store.catalog().rename(renamed, orders.name());

            catalog.apply(TableChange.drop(orders.name()));
            assertThat(store.notes(orders.name(), "cursor")).isEmpty();
            store.begin(journal);
            store.commit(journal, TableChange.define(orders), CommitMetadata.NONE, null);
            assertThat(catalog.table(orders.name())).contains(orders);
            assertThat(store.notes(orders.name(), "cursor")).isEmpty();
        }
    }
}
