package forager.warehouse.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.catalog.Catalog;
import forager.catalog.state.StateStore;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.StoreSettings;
import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.TableFormat;
import forager.core.commit.TableLock;
import forager.core.commit.TableSnapshot;
import forager.core.commit.Versioning;
import forager.core.storage.Storage;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.work.Budget;
import forager.warehouse.Resources;
import forager.warehouse.Warehouse;
import forager.warehouse.WarehouseContext;
import forager.warehouse.WriteSpec;
import forager.warehouse.iceberg.catalog.IcebergCatalog;
import forager.warehouse.iceberg.catalog.PointerCatalog;
import forager.warehouse.iceberg.catalog.StorageFileIO;
import forager.warehouse.iceberg.commit.IntentJournal;
import forager.warehouse.write.BatchWriter;
import forager.warehouse.write.Rewrite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits whose answer is lost, and writers that die, in a catalog that others share. */
class UnknownOutcomeTest {
    private static final TableName NAME = new TableName("default", "t");

    /** Stands between the format and the real catalog. */
    private final class Network implements IcebergCatalog {
        private final IcebergCatalog real = new PointerCatalog(context);

        @Override
        public boolean holds(TableName name, Supplier<Optional<Table>> entry) {
            return real.holds(name, entry);
        }

        @Override
        public Optional<TableMetadata> load(TableName name, FileIO io) {
            if (down) {
                throw new UncheckedIOException(new IOException("no route"));
            }
            return real.load(name, io);
        }

        @Override
        public Location locate(Table proposed) {
            return real.locate(proposed);
        }

        @Override
        public Optional<TableMetadata> commit(
                TableName name, TableMetadata base, TableMetadata updated, FileIO io, String id) {
            if (meanwhile == null) {
                return delivery.apply(() -> real.commit(name, base, updated, io, id));
            }
            // As a REST catalog does, which applies the changes to the metadata that it has by then.
            TableMetadata met = real.commit(
                            name,
                            base,
                            meanwhile.apply(TableMetadata.buildFrom(base)).build(),
                            io,
                            "theirs")
                    .orElseThrow();
            TableMetadata.Builder both = TableMetadata.buildFrom(met);
            updated.changes().forEach(change -> change.applyTo(both));
            return real.commit(name, met, both.build(), io, id);
        }

        @Override
        public void drop(TableName name) {
            real.drop(name);
        }

        @Override
        public boolean isShared() {
            return true;
        }
    }

    @TempDir
    Path folder;

    private Warehouse warehouse;
    private WarehouseContext context;
    private TableFormat format;
    private final List<String> notices = new ArrayList<>();
    private boolean down;
    private UnaryOperator<TableMetadata.Builder> meanwhile;
    private Function<Supplier<Optional<TableMetadata>>, Optional<TableMetadata>> delivery = Supplier::get;
    private Supplier<Optional<TableMetadata>> delayed;

    @BeforeEach
    void open() {
        warehouse = Warehouse.open(new StoreSettings(Location.of(folder.resolve("warehouse")), null, null));
        context = warehouse.formats().warehouse();
        format = new IcebergFormat(context, new Network());
        write(WriteMode.APPEND, 1);
    }

    @AfterEach
    void close() {
        warehouse.close();
    }

    private BatchWriter writer(TableLock lock, WriteMode mode, long value) {
        Table table = lock.table()
                .orElseGet(() -> format.define(new Table(
                        NAME,
                        Table.Kind.EXTERNAL,
                        List.of(new Column("n", HiveType.BIGINT)),
                        List.of(),
                        warehouse.path().resolve("t"),
                        Format.PARQUET.storage(),
                        null,
                        Map.of("history.expire.max-snapshot-age-ms", "-1000"),
                        null)));
        BatchWriter writer = new BatchWriter(
                lock,
                WriteSpec.of(format, table, mode, List.of(), new Resources(1, 1 << 24, folder, Storage.local())),
                Budget.alone(1),
                new Cancellation());
        Batch batch = Batch.of(table.columns());
        ((LongVector) batch.vector(0)).add(value);
        writer.sink().accept(batch, null);
        return writer;
    }

    private TableLock lock() {
        return format.lock(NAME, new Cancellation(), notices::add);
    }

    private void write(WriteMode mode, long value) {
        try (TableLock lock = lock();
                BatchWriter writer = writer(lock, mode, value)) {
            writer.commit(CommitMetadata.of("values", Map.of(Long.toString(value), "done"))
                    .and(CommitMetadata.of(Versioning.USUAL.keeping(0))));
        }
    }

    private List<Location> onDisk() throws IOException {
        return Lists.map(Storage.local().dataFiles(warehouse.path().resolve("t/data")), Storage.Entry::location);
    }

    private void assertHoldsOnly(int files, String... values) throws IOException {
        TableSnapshot table = format.read(NAME, new Cancellation()).orElseThrow();
        assertThat(table.metadata().topic("values")).containsOnlyKeys(values);
        assertThat(Lists.map(table.filesWhere(List.of()), DataFile::location))
                .hasSize(files)
                .containsExactlyInAnyOrderElementsOf(onDisk());
        assertThat(new IntentJournal(context, new Network()).tables()).isEmpty();
    }

    private static RuntimeException timeOut() {
        return new CommitStateUnknownException(new IOException("timed out"));
    }

    @Test
    void aLostAnswerIsLookedUp() throws IOException {
        delivery = request -> {
            assertThat(request.get()).isPresent();
            throw timeOut();
        };
        write(WriteMode.APPEND, 2);
        assertHoldsOnly(2, "1", "2");
    }

    @Test
    void aRequestThatWasSentTwiceCountsOnce() throws IOException {
        delivery = request -> request.get().filter(first -> false);
        write(WriteMode.APPEND, 2);
        assertHoldsOnly(2, "1", "2");
    }

    /** A metastore repeats a change whose transaction seemed to fail, and then finds the pointer moved. */
    @Test
    void aSwapThatIsDeniedAfterItTookEffectKeepsItsMetadata() throws IOException {
        Catalog denying = changing(Catalog.class, warehouse.catalog(), "swap", false);
        StateStore state = changing(StateStore.class, warehouse.state(), "catalog", denying);
        WarehouseContext repeating =
                new WarehouseContext(context.storage(), context.settings(), false, denying, state, step -> {});
        format = new IcebergFormat(repeating, new PointerCatalog(repeating));
        write(WriteMode.APPEND, 2);
        assertHoldsOnly(2, "1", "2");
    }

    /** Does all that the real thing does, but gives another answer to one method. */
    private static <T> T changing(Class<T> type, T real, String name, Object answer) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Object given = method.invoke(real, arguments);
                    return method.getName().equals(name) ? answer : given;
                }));
    }

    private void failUnanswered(WriteMode mode) {
        delivery = request -> {
            delayed = request;
            down = true;
            throw timeOut();
        };
        assertThatThrownBy(() -> write(mode, 2))
                .hasMessageContaining("No file was deleted")
                .isInstanceOfSatisfying(
                        ForagerException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(ForagerException.Kind.FAILED));
        down = false;
        delivery = Supplier::get;
        format.recover(new Cancellation());
    }

    @Test
    void aCommitThatLandsLateFindsItsFilesAndTheNextRunTidiesUp() throws IOException {
        failUnanswered(WriteMode.REPLACE);
        assertThat(onDisk()).hasSize(2);
        assertThat(delayed.get()).isPresent();
        format.recover(new Cancellation());
        assertHoldsOnly(1, "1", "2");
    }

    @Test
    void theFilesOfOneThatCanNoLongerLandGo() throws IOException {
        failUnanswered(WriteMode.APPEND);
        write(WriteMode.APPEND, 3);
        assertThat(delayed.get()).isEmpty();
        assertHoldsOnly(2, "1", "3");
    }

    @Test
    void aTagThatIsSetAsItsSnapshotExpiresKeepsItsFiles() throws IOException {
        meanwhile = table -> table.setProperties(Map.of("owner", "them"));
        write(WriteMode.REPLACE, 2);
        assertHoldsOnly(1, "1", "2");
        assertThat(notices).isEmpty();

        long tagged = new Network()
                .load(NAME, new StorageFileIO(Storage.local()))
                .orElseThrow()
                .currentSnapshot()
                .snapshotId();
        meanwhile =
                table -> table.setRef("audit", SnapshotRef.tagBuilder(tagged).build());
        write(WriteMode.REPLACE, 3);
        format.recover(new Cancellation());
        assertThat(onDisk()).hasSize(2);
        assertThat(notices).singleElement().asString().contains("[audit]", "theirs.metadata.json");
    }

    @Test
    void onlyADeadWritersOwnFilesAreRemoved() throws IOException {
        try (TableLock lock = lock()) {
            // Never closed, as if its process had been killed.
            writer(lock, WriteMode.APPEND, 2).finish().write(Rewrite.NONE).check(1);
        }
        Path theirs = Files.writeString(
                warehouse.path().resolve("t/data/theirs.parquet").toPath(), "being written");
        assertThat(onDisk()).hasSize(3);
        format.recover(new Cancellation());
        Files.delete(theirs);
        assertHoldsOnly(1, "1");
    }
}
