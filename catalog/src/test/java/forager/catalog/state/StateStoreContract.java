package forager.catalog.state;

import static forager.catalog.Samples.assertFails;
import static forager.catalog.Samples.partition;
import static forager.catalog.Samples.writing;
import static forager.core.ForagerException.Kind.FAILED;
import static forager.core.ForagerException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.catalog.Catalog;
import forager.catalog.CatalogContract;
import forager.catalog.Samples;
import forager.catalog.TableChange;
import forager.core.StoreSettings;
import forager.core.commit.CommitMetadata;
import forager.core.commit.CommitMetadata.Note;
import forager.core.table.Database;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a state store must do in any database. */
abstract class StateStoreContract extends CatalogContract {
    private static final Instant NOON = Instant.parse("2024-05-01T12:00:00.123456789Z");

    StoreSettings settings;
    StateStore store;

    /** Settings under which there is no store yet. */
    abstract StoreSettings fresh(Location warehouse);

    abstract Connection connect(StoreSettings settings) throws SQLException;

    /** The file of SQL statements that make a store as version 1 wrote it. */
    abstract String versionOneDump();

    @Override
    protected Catalog open(Location warehouse) {
        settings = fresh(warehouse);
        store = StateStores.open(settings);
        return store.catalog();
    }

    @Override
    protected int manyPartitions() {
        return 10_000;
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    static Journal journal(Location warehouse, Table table, String id, int moves) {
        Location work = warehouse.resolve(".forager/work/" + id);
        return new Journal(
                table.name(),
                id,
                work,
                IntStream.range(0, moves)
                        .mapToObj(i -> new Journal.Move(
                                work.resolve("new/" + i), table.location().resolve("city=北京/" + i)))
                        .toList(),
                List.of(table.location(), Location.parse("hdfs://namenode:8020/a b")),
                new TableChange(table.name(), table, List.of(partition(table, "a", "1")), List.of(List.of("b", "2"))),
                Map.of());
    }

    void publish(Table table, Note... notes) {
        Journal journal = journal(warehouse, table, "publish", 0);
        store.begin(journal);
        store.commit(journal, TableChange.define(table), new CommitMetadata(List.of(notes)), null);
    }

    static TableRun run(String id, String pipeline, String table, int minute) {
        return new TableRun(
                id,
                pipeline,
                table,
                LocalDate.of(2024, 4, 30),
                NOON.plusSeconds(60L * minute),
                null,
                TableRun.Status.RUNNING,
                Map.of(),
                null,
                false,
                List.of(),
                null,
                null);
    }

    static TableRun failed(TableRun run, String error, CheckResult... checks) {
        return new TableRun(
                run.id(),
                run.pipeline(),
                run.table(),
                run.runDate(),
                run.started(),
                run.started().plusSeconds(5),
                TableRun.Status.FAILED,
                Map.of("rows-read", Long.MAX_VALUE),
                error,
                false,
                List.of(checks),
                null,
                null);
    }

    @Test
    void aRunsLinesAreFoundByItsIdWithTheirSourceAndProgress() {
        TableRun plain = run("r-7-1", "p", "ods.a", 0);
        TableRun live = new TableRun(
                "r-7-12",
                "p",
                "ods.b",
                plain.runDate(),
                NOON.plusSeconds(1),
                null,
                TableRun.Status.RUNNING,
                Map.of(),
                null,
                false,
                List.of(),
                "shop.b",
                new StepProgress("reading", 5, 5, 20, 3L, null));
        store.record(List.of(plain, live, run("r-70-1", "p", "ods.a", 1), run("r-7-1-1", "p", "ods.a", 2)));
        assertThat(store.linesOf("r-7")).containsExactly(live, plain);
        assertThat(store.linesOf("r")).isEmpty();
    }

    @Test
    void aCommitChangesCatalogAndNotesAndEndsTheJournal() {
        Journal journal = journal(warehouse, orders, "one", 3);
        store.begin(journal);
        try (StateStore other = StateStores.open(settings)) {
            assertThat(other.id()).isEqualTo(store.id());
            assertThat(other.journals()).containsExactly(orders.name());
            assertThat(other.journal(orders.name())).contains(journal);
            assertFails(FAILED, "unfinished", () -> other.begin(journal(warehouse, orders, "two", 1)));

            store.commit(
                    journal,
                    writing(orders, partition(orders, "a", "1")),
                    new CommitMetadata(List.of(new Note("cursor", "id", "7"))),
                    null);
            assertThat(other.journals()).isEmpty();
            assertThat(other.catalog().partitions(orders.name())).hasSize(1);
            assertThat(other.notes(orders.name(), "cursor")).isEqualTo(Map.of("id", "7"));
        }
    }

    @Test
    void anUndonePublishCanNeitherCommitNorEndItsSuccessor() {
        Journal undone = journal(warehouse, orders, "one", 1);
        Journal successor = journal(warehouse, orders, "two", 1);
        store.begin(undone);
        store.abandon(undone);
        store.begin(successor);

        assertFails(FAILED, "undid", () -> store.commit(undone, TableChange.define(orders), CommitMetadata.NONE, null));
        store.abandon(undone);
        assertThat(catalog.table(orders.name())).isEmpty();
        assertThat(store.journal(orders.name())).contains(successor);
    }

    @Test
    void aCommitThatFailsHalfwayChangesNothing() throws SQLException {
        Journal journal = journal(warehouse, orders, "one", 1);
        store.begin(journal);
        execute(settings, "DROP TABLE forager_notes");

        assertFails(
                FAILED,
                "forager_notes",
                () -> store.commit(
                        journal,
                        TableChange.define(orders),
                        new CommitMetadata(List.of(new Note("t", "k", "v"))),
                        null));
        assertThat(catalog.table(orders.name())).isEmpty();
        assertThat(store.journal(orders.name())).contains(journal);
    }

    @Test
    void aHugeJournalComesBackWhole() {
        Journal journal = journal(warehouse, orders, "huge", 200_000);
        store.begin(journal);
        assertThat(store.journal(orders.name()).orElseThrow().equals(journal)).isTrue();
    }

    @Test
    void anyTextSurvivesInNotesAndPartitionValues() {
        Random random = new Random(1);
        int[] alphabet = "aA /%#'\"\\\0\n\u007Fé北🌰".codePoints().toArray();
        Map<String, String> notes = new HashMap<>(Map.of("k".repeat(70_000), "'\"北".repeat(400_000)));
        for (int i = 0; i < 500; i++) {
            int[] text = random.ints(random.nextInt(4), 0, alphabet.length)
                    .map(at -> alphabet[at])
                    .toArray();
            notes.put(new String(text, 0, text.length), "v" + i);
        }
        publish(
                orders,
                notes.entrySet().stream()
                        .map(note -> new Note("files", note.getKey(), note.getValue()))
                        .toArray(Note[]::new));
        catalog.apply(writing(
                orders,
                notes.keySet().stream().map(key -> partition(orders, key, key)).toArray(Partition[]::new)));

        assertThat(store.notes(orders.name(), "files")).isEqualTo(notes);
        assertThat(catalog.partitions(orders.name()))
                .map(partition -> partition.values().get(1))
                .isEqualTo(notes.keySet().stream().sorted().toList());
    }

    @Test
    void notesFollowTheirTable() {
        publish(
                orders,
                new Note("a", "gone", "1"),
                new Note("a", "k", "1"),
                new Note("ab", "k", "2"),
                new Note("A", "k", "3"));
        publish(
                orders,
                new Note("a", "gone", "2"),
                new Note("a", "gone", null),
                new Note("a", "k", null),
                new Note("a", "k", "4"));
        TableName renamed = new TableName("default", "renamed");

        catalog.rename(orders.name(), renamed);
        assertThat(store.notes(orders.name(), "a")).isEmpty();
        assertThat(store.notes(renamed, "a")).isEqualTo(Map.of("k", "4"));
        catalog.apply(TableChange.drop(renamed));
        assertThat(store.notes(renamed, "a")).isEmpty();
    }

    @Test
    void historyIsNewestFirstAndFiltered() {
        TableRun first = run("1", "商店", "ods.a", 0);
        TableRun second = run("2", "shop", "ods.a", 1);
        TableRun third = run("3", "shop", "ods.b", 2);
        List.of(third, first, second, failed(first, "why")).forEach(store::record);

        assertThat(store.history(null, null, 10)).containsExactly(third, second, failed(first, "why"));
        assertThat(store.history("shop", null, 1)).containsExactly(third);
        assertThat(store.history("shop", "ods.a", 10)).containsExactly(second);
        assertThat(store.history("商店", null, 10)).hasSize(1);
        assertThat(store.history("SHOP", null, 10)).isEmpty();

        store.record(failed(third, "北".repeat(1_000_000)));
        assertThat(store.history(null, "ods.b", 1).get(0).error()).hasSize(20_001);
    }

    @Test
    void historyKeepsTheResultsOfChecks() {
        TableRun stopped = failed(
                run("1", "shop", "ods.a", 0),
                "why",
                CheckResult.skipped("rows-within"),
                CheckResult.of(
                        "not-null(名)",
                        false,
                        Map.of("null-rows", 2L),
                        "2 rows with NULL.",
                        List.of("id=1", "id=\"2\"")));
        store.record(stopped);
        assertThat(store.history(null, null, 1)).containsExactly(stopped);
    }

    @Test
    void historyKeepsTheLatestRunsOfEachTable() {
        store.record(run("rare", "shop", "ods.b", 0));
        store.record(run("other", "billing", "ods.a", 0));
        for (int minute = 1; minute <= History.KEPT_PER_TABLE + 2; minute++) {
            store.record(run("r" + minute, "shop", "ods.a", minute));
        }
        try (StateStore next = StateStores.open(settings)) {
            next.record(run("new", "shop", "ods.a", 5000));
        }

        assertThat(store.history(null, null, 5000))
                .extracting(TableRun::id)
                .hasSize(History.KEPT_PER_TABLE + 2)
                .startsWith("new")
                .endsWith("r4", "rare", "other");
    }

    @Test
    void aLockExcludesOtherCallersUntilItOrItsStoreCloses() {
        try (StateStore other = StateStores.open(settings);
                StateStore unrelated = StateStores.open(fresh(warehouse.resolve("unrelated")))) {
            StateStore.Lock lock = store.tryLock("t").orElseThrow();
            assertThat(store.tryLock("t")).isEmpty();
            assertThat(other.tryLock("t")).isEmpty();
            assertThat(other.tryLock("T")).isPresent();
            assertThat(unrelated.tryLock("t")).isPresent();
            lock.ensureHeld();
            lock.close();

            StateStore.Lock again = store.tryLock("t").orElseThrow();
            lock.close();
            again.ensureHeld();
            assertThatThrownBy(lock::ensureHeld).hasMessageContaining("lost its lock");
        }
        assertThat(store.tryLock("T")).isPresent();
    }

    @Test
    void aLockOutlastsOtherStoresAndInterrupts() throws Exception {
        assertThat(store.tryLock("t")).isPresent();
        try (StateStore other = StateStores.open(settings)) {
            other.tryLock("u").orElseThrow().close();
            Thread.currentThread().interrupt();
            store.tryLock("v").orElseThrow().close();
            assertThat(Thread.interrupted()).isTrue();
        }
        Process rival = LockHolder.start(settings, "t");
        assertThat(LockHolder.answer(rival)).endsWith("false");
        LockHolder.end(rival);
    }

    @Test
    @Timeout(120)
    void processesCreateOneStoreTogetherAndADeadOnesLockFreesItself() throws Exception {
        StoreSettings contested = fresh(warehouse.resolve("contested"));
        List<Process> rivals =
                Stream.generate(() -> LockHolder.start(contested, "t")).limit(3).toList();
        try {
            List<String> answers = new ArrayList<>();
            for (Process rival : rivals) {
                answers.add(LockHolder.answer(rival));
            }
            try (StateStore mine = StateStores.open(contested)) {
                assertThat(answers)
                        .containsExactlyInAnyOrder(mine.id() + " true", mine.id() + " false", mine.id() + " false");
                assertThat(mine.tryLock("t")).isEmpty();
                rivals.forEach(Process::destroyForcibly);
                while (mine.tryLock("t").isEmpty()) {
                    Thread.sleep(10);
                }
            }
        } finally {
            rivals.forEach(Process::destroyForcibly);
        }
    }

    @Test
    void threadsCreateOneStoreTogether() {
        for (int round = 0; round < 5; round++) {
            StoreSettings contested = fresh(warehouse.resolve("round" + round));
            List<CompletableFuture<String>> ids = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> {
                                try (StateStore opened = StateStores.open(contested)) {
                                    opened.catalog().createDatabase(database);
                                    return opened.id();
                                }
                            },
                            task -> new Thread(task).start()))
                    .limit(6)
                    .toList();
            assertThat(ids.stream().map(CompletableFuture::join).distinct()).hasSize(1);
        }
    }

    @Test
    void openingToReadCreatesAndChangesNothing() {
        StoreSettings absent = fresh(warehouse.resolve("absent"));
        assertThat(StateStores.openExisting(absent)).isEmpty();
        assertThat(StateStores.openExisting(absent)).isEmpty();
        assertThat(absent.warehouse().toPath()).doesNotExist();

        try (StateStore reader = StateStores.openExisting(settings).orElseThrow()) {
            assertThat(reader.catalog().database(database.name())).contains(database);
            assertThatThrownBy(() -> reader.record(run("1", "p", "t", 0))).isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void aNewerFormatIsRefused() throws SQLException {
        execute(settings, "UPDATE forager_store SET version = 2");
        assertFails(INVALID, "Upgrade Forager", () -> StateStores.open(settings));
        assertFails(INVALID, "Upgrade Forager", () -> StateStores.openExisting(settings));
        assertFails(INVALID, "Upgrade Forager", () -> catalog.apply(TableChange.define(orders)));
    }

    /** The dump was written in another folder, so this also shows that a moved warehouse leaves the original alone. */
    @Test
    void aVersionOneStoreOpensInAnotherFolder() throws IOException, SQLException {
        Location moved = warehouse.resolve("moved");
        StoreSettings restored = fresh(moved);
        Files.createDirectories(moved.resolve(".forager").toPath());
        execute(
                restored,
                Files.readAllLines(Project.path("catalog/src/test/resources/" + versionOneDump()))
                        .toArray(String[]::new));
        Database ods = new Database("ods", moved.resolve("ods.db"), "raw");
        Table table = Samples.orders(ods);
        Partition outside = new Partition(List.of("x/y", "2"), Location.parse("/data/outside"), Format.ORC.storage());

        try (StateStore old = StateStores.open(restored)) {
            assertThat(old.catalog().databases()).containsExactly(Database.in(moved, "default"), ods);
            assertThat(old.catalog().table(table.name())).contains(table);
            assertThat(old.catalog().partitions(table.name())).containsExactly(outside, partition(table, "北京", "1"));
            assertThat(old.notes(table.name(), "cursor")).isEqualTo(Map.of("last id", "7"));
            assertThat(old.history("shop", "ods.orders", 5))
                    .containsExactly(failed(run("1", "shop", "ods.orders", 0), "why"));
            assertThat(old.scheduleMark("shop"))
                    .contains(new ScheduleMark("30 2 * * * in UTC", Instant.parse("2024-05-01T02:30:00Z")));
            Journal journal = old.journal(table.name()).orElseThrow();
            assertThat(journal).isEqualTo(journal(moved, table, "open", 2));

            // Keys are part of the format too: the old rows must be found again.
            old.commit(
                    journal,
                    new TableChange(table.name(), table, List.of(), List.of(outside.values(), List.of("北京", "1"))),
                    new CommitMetadata(List.of(new Note("cursor", "last id", null))),
                    null);
            assertThat(old.catalog().partitions(table.name())).isEmpty();
            assertThat(old.notes(table.name(), "cursor")).isEmpty();
        }
    }

    void execute(StoreSettings where, String... statements) throws SQLException {
        try (Connection connection = connect(where);
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }
}
