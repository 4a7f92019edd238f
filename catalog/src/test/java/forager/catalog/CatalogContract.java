package forager.catalog;

import static forager.catalog.Samples.assertFails;
import static forager.catalog.Samples.partition;
import static forager.catalog.Samples.writing;
import static forager.core.ForagerException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import forager.core.table.Database;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.PartitionNames;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every catalog must do. */
public abstract class CatalogContract {
    private static final AtomicInteger DATABASES = new AtomicInteger();

    protected Location warehouse;
    protected Catalog catalog;
    protected Database database;
    protected Table orders;

    protected abstract Catalog open(Location warehouse);

    protected abstract int manyPartitions();

    @BeforeEach
    void createDatabase(@TempDir Path folder) {
        warehouse = Location.of(folder);
        catalog = open(warehouse);
        database = new Database("db" + DATABASES.incrementAndGet(), warehouse.resolve("ods.db"), "for tests");
        catalog.createDatabase(database);
        orders = Samples.orders(database);
    }

    @Test
    void databasesAreCreatedOnceAndDroppedOnlyWhenEmpty() {
        catalog.createDatabase(new Database(database.name(), warehouse.resolve("other"), null));
        assertThat(catalog.database(database.name().toUpperCase(Locale.ROOT))).contains(database);
        assertThat(catalog.databases())
                .contains(database)
                .extracting(Database::name)
                .contains("default")
                .isSorted();

        catalog.apply(TableChange.define(orders));
        assertFails(INVALID, "still has tables", () -> catalog.dropDatabase(database.name()));
        assertFails(INVALID, "default database", () -> catalog.dropDatabase("default"));
        catalog.dropDatabase("nowhere");
        assertThat(catalog.tables("nowhere")).isEmpty();
        Table homeless = Samples.orders(Database.in(warehouse, "nowhere"));
        assertThat(catalog.table(homeless.name())).isEmpty();
        assertFails(INVALID, "does not exist", () -> catalog.apply(TableChange.define(homeless)));
    }

    @Test
    protected void droppingADatabaseDeletesNoFile() throws IOException {
        Path file = Files.writeString(
                Files.createDirectories(database.location().toPath()).resolve("file"), "");
        catalog.dropDatabase(database.name());

        assertThat(catalog.database(database.name())).isEmpty();
        assertThat(file).exists();
    }

    @Test
    void aDefinitionComesBackAsItWasGiven() {
        Table flat = Samples.flat(database, "007");
        catalog.apply(TableChange.define(orders));
        catalog.apply(writing(flat, partition(flat)));

        assertThat(catalog.table(orders.name())).contains(orders);
        assertThat(catalog.table(flat.name())).contains(flat);
        assertThat(catalog.partitions(flat.name())).isEmpty();
        assertThat(catalog.tables(database.name())).containsExactly(flat.name(), orders.name());
    }

    @Test
    void aViewKeepsItsQuery() {
        Table view = Samples.view(database, "SELECT 1 AS id");
        catalog.apply(TableChange.define(view));
        assertThat(catalog.table(view.name()).orElseThrow())
                .extracting(Table::kind, Table::viewText, Table::columns)
                .containsExactly(Table.Kind.VIEW, "SELECT 1 AS id", view.columns());
    }

    @Test
    void tablesClaimTheirFoldersAndThoseOfPartitionsElsewhere() {
        Table purged = Samples.flat(database, "purged").withProperties(Map.of(Table.PURGE, "true"));
        Location far = warehouse.resolve("far away");
        Location beside = database.location().resolve("orders_old/1");
        catalog.apply(TableChange.define(purged));
        catalog.apply(TableChange.define(Samples.view(database, "SELECT 1 AS id")));
        catalog.apply(writing(
                orders,
                partition(orders, "a", "1"),
                new Partition(List.of("b", "1"), far, null),
                new Partition(List.of("c", "1"), beside, null)));
        List<Claim> tables = List.of(
                new Claim(orders.name().toString(), orders.location(), false),
                new Claim(purged.name().toString(), purged.location(), true));
        assertThat(catalog.quickClaims()).containsAll(tables);
        assertThat(catalog.claims())
                .filteredOn(claim -> claim.table().startsWith(database.name() + "."))
                .containsExactlyInAnyOrder(
                        tables.get(0),
                        tables.get(1),
                        new Claim(orders.name().toString(), far, false),
                        new Claim(orders.name().toString(), beside, false));
    }

    @Test
    void aDefinitionCanChangeAndChangeBack() {
        Table changed = orders.withColumns(List.of(
                        new Column("id", HiveType.BIGINT),
                        new Column("total", HiveType.STRING),
                        new Column("note", HiveType.DATE)))
                .withProperties(Map.of("new", "value"));
        catalog.apply(writing(orders, partition(orders, "a", "1")));

        catalog.apply(TableChange.define(changed));
        assertThat(catalog.table(orders.name())).contains(changed);
        catalog.apply(TableChange.define(orders));
        assertThat(catalog.table(orders.name())).contains(orders);
        assertThat(catalog.partitions(orders.name())).containsExactly(partition(orders, "a", "1"));
    }

    @Test
    void partitionValuesAreExact() {
        List<Partition> partitions = Stream.of(
                        " a",
                        "01",
                        "1",
                        "1.0",
                        "A",
                        PartitionNames.DEFAULT,
                        "a",
                        "a b",
                        "a%2Fb",
                        "a'\"\\",
                        "a/b",
                        "a:b=c",
                        "e",
                        "x".repeat(200),
                        "é",
                        "北京",
                        "🌰")
                .map(city -> partition(orders, city, "s"))
                .toList();
        catalog.apply(new TableChange(orders.name(), orders, partitions, List.of()));
        assertThat(catalog.partitions(orders.name())).containsExactlyElementsOf(partitions);

        List<List<String>> odd =
                partitions.stream().skip(1).map(Partition::values).toList();
        catalog.apply(new TableChange(orders.name(), orders, List.of(), odd));
        assertThat(catalog.partitions(orders.name())).containsExactly(partitions.get(0));
    }

    @Test
    void valuesAreNotConfusedAcrossLevelsOrByTrailingSpace() {
        Partition[] partitions = {
            partition(orders, "a", "b/c"), partition(orders, "a ", "b/c"), partition(orders, "a/b", "c")
        };
        catalog.apply(writing(orders, partitions));
        assertThat(catalog.partitions(orders.name())).containsExactly(partitions);
    }

    @Test
    void aChangeCanBeAppliedTwice() {
        catalog.apply(writing(orders, partition(orders, "gone", "1"), partition(orders, "moved", "1")));
        Partition moved = new Partition(List.of("moved", "1"), warehouse.resolve("else where"), Format.ORC.storage());
        TableChange change = new TableChange(
                orders.name(),
                orders,
                List.of(moved, partition(orders, "new", "1")),
                List.of(List.of("gone", "1"), List.of("never", "1"), moved.values()));

        for (int i = 0; i < 2; i++) {
            catalog.apply(change);
            assertThat(catalog.partitions(orders.name())).containsExactlyElementsOf(change.written());
        }
        for (int i = 0; i < 2; i++) {
            catalog.apply(TableChange.drop(orders.name()));
            assertThat(catalog.partitions(orders.name())).isEmpty();
        }
        catalog.apply(TableChange.define(orders));
        assertThat(catalog.partitions(orders.name())).isEmpty();
    }

    @Test
    void oldPartitionsKeepTheirFormat() {
        Partition old = partition(orders, "old", "1");
        Partition rewritten = partition(orders, "rewritten", "1");
        catalog.apply(writing(orders, old, rewritten));

        catalog.apply(writing(orders.withStorage(Format.ORC.storage()), rewritten));
        assertThat(catalog.partitions(orders.name()))
                .containsExactly(new Partition(old.values(), old.location(), orders.storage()), rewritten);
        catalog.apply(writing(orders, rewritten));
        assertThat(catalog.partitions(orders.name())).containsExactly(old, rewritten);
    }

    @Test
    void otherPartitionColumnsStartAnew() {
        catalog.apply(writing(orders, partition(orders, "a", "1")));
        Table flat = Samples.flat(database, "orders");

        catalog.apply(TableChange.define(flat));
        assertThat(catalog.table(orders.name())).contains(flat);
        catalog.apply(writing(orders, partition(orders, "b", "2")));
        assertThat(catalog.partitions(orders.name())).containsExactly(partition(orders, "b", "2"));
    }

    @ParameterizedTest
    @EnumSource(names = {"EXTERNAL", "MANAGED"})
    void renamingAndDroppingTouchNoFile(Table.Kind kind) throws IOException {
        Table table = new Table(
                orders.name(),
                kind,
                orders.columns(),
                orders.partitionColumns(),
                orders.location(),
                orders.storage(),
                null,
                Map.of("external.table.purge", "true"),
                null);
        Partition kept = partition(table, "a", "1");
        Partition dropped = partition(table, "b", "1");
        List<Path> files = new ArrayList<>();
        for (Partition partition : List.of(kept, dropped)) {
            files.add(Files.writeString(
                    Files.createDirectories(partition.location().toPath()).resolve("000000_0"), "1\n"));
        }
        catalog.apply(writing(table, kept, dropped));
        catalog.apply(new TableChange(table.name(), table, List.of(), List.of(dropped.values())));
        Table.Kind kindBefore = catalog.table(table.name()).orElseThrow().kind();
        TableName renamed = new TableName(database.name(), "renamed");

        catalog.rename(table.name(), renamed);
        assertThat(catalog.tables(database.name())).containsExactly(renamed);
        assertThat(catalog.table(renamed).orElseThrow())
                .extracting(Table::name, Table::location, Table::kind)
                .containsExactly(renamed, table.location(), kindBefore);
        assertThat(catalog.partitions(renamed)).containsExactly(kept);

        catalog.apply(TableChange.drop(renamed));
        assertThat(files).allMatch(Files::exists);
    }

    @Test
    void aRenameNeedsASourceAndAFreeTarget() {
        Table flat = Samples.flat(database, "flat");
        catalog.apply(TableChange.define(flat));
        assertFails(INVALID, "orders does not exist", () -> catalog.rename(orders.name(), flat.name()));
        catalog.apply(TableChange.define(orders));
        assertFails(INVALID, "exists already", () -> catalog.rename(orders.name(), flat.name()));
        assertFails(
                INVALID, "nowhere does not exist", () -> catalog.rename(orders.name(), new TableName("nowhere", "t")));
        assertThat(catalog.table(flat.name())).contains(flat);
    }

    @Test
    void manyPartitionsAreAddedRewrittenAndDropped() {
        List<Partition> partitions = IntStream.range(0, manyPartitions())
                .mapToObj(i -> partition(orders, "city " + (100_000 + i), "s"))
                .toList();
        TableChange change = new TableChange(orders.name(), orders, partitions, List.of());
        catalog.apply(change);
        catalog.apply(change);
        assertThat(catalog.partitions(orders.name())).isEqualTo(partitions);

        catalog.apply(new TableChange(
                orders.name(),
                orders,
                List.of(),
                partitions.stream().map(Partition::values).toList()));
        assertThat(catalog.partitions(orders.name())).isEmpty();
    }

    @Test
    void threadsShareIt() {
        List<Table> tables = IntStream.range(0, 6)
                .mapToObj(i -> Samples.flat(database, "t" + i))
                .toList();
        tables.stream()
                .map(table -> CompletableFuture.runAsync(
                        () -> catalog.apply(TableChange.define(table)), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(catalog.tables(database.name()))
                .isEqualTo(tables.stream().map(Table::name).toList());
    }
}
