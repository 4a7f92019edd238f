package forager.pipelines;

import forager.core.Lists;
import forager.core.batch.Batch;
import forager.core.table.Location;
import forager.core.table.TableName;
import forager.core.value.Values;
import forager.formats.FileFormat;
import forager.formats.FileFormats;
import forager.warehouse.Warehouse;
import forager.warehouse.iceberg.IcebergFormat;
import forager.warehouse.iceberg.catalog.IcebergCatalog;
import forager.warehouse.iceberg.catalog.StorageFileIO;
import forager.warehouse.iceberg.layout.IcebergDefinitions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFileFactory;

/** Changes an Iceberg table through the library, past Forager's locks, as Spark, Trino or Flink would. */
final class OtherEngine extends BaseMetastoreTableOperations implements AutoCloseable {
    final Table table;
    private final Warehouse warehouse;
    private final TableName name;
    private final IcebergCatalog catalog;

    OtherEngine(Rig rig, String table) {
        warehouse = Warehouse.open(rig.pipeline("from: any").warehouse().store());
        name = rig.name(table);
        catalog = ((IcebergFormat) warehouse.formats().named("iceberg")).catalog();
        this.table = new BaseTable(this, table);
    }

    static void change(Rig rig, String table, Consumer<OtherEngine> change) {
        try (OtherEngine engine = new OtherEngine(rig, table)) {
            change.accept(engine);
        }
    }

    static <T> T look(Rig rig, String table, Function<OtherEngine, T> look) {
        try (OtherEngine engine = new OtherEngine(rig, table)) {
            return look.apply(engine);
        }
    }

    @Override
    protected String tableName() {
        return name.toString();
    }

    @Override
    public FileIO io() {
        return new StorageFileIO(warehouse.storage());
    }

    @Override
    protected void doRefresh() {
        refreshFromMetadataLocation(catalog.load(name, io())
                .map(TableMetadata::metadataFileLocation)
                .orElse(null));
    }

    @Override
    protected void doCommit(TableMetadata base, TableMetadata metadata) {
        if (catalog.commit(name, base, metadata, io(), UUID.randomUUID().toString())
                .isEmpty()) {
            throw new CommitFailedException("stale");
        }
    }

    void create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
        commit(
                null,
                TableMetadata.newTableMetadata(
                        schema, spec, warehouse.path().resolve(name.table()).qualified(), properties));
    }

    List<FileScanTask> scan(Expression filter) {
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().includeColumnStats().filter(filter).planFiles()) {
            List<FileScanTask> found = new ArrayList<>();
            tasks.forEach(found::add);
            found.sort(Comparator.comparing(task -> task.file().location()));
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<FileScanTask> scan() {
        return scan(Expressions.alwaysTrue());
    }

    int snapshots() {
        return current().snapshots().size();
    }

    void expireAll() {
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    }

    /** Compacts a table that has no deletes: a copy takes the place of each file. */
    void rewriteFiles() {
        RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        for (FileScanTask task : scan()) {
            Location copy = Location.parse(table.location()).resolve("data/" + UUID.randomUUID() + ".parquet");
            try (InputStream in =
                            warehouse.storage().read(Location.parse(task.file().location()));
                    OutputStream out = warehouse.storage().create(copy)) {
                in.transferTo(out);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            rewrite.deleteFile(task.file())
                    .addFile(DataFiles.builder(task.spec())
                            .copy(task.file())
                            .withPath(copy.qualified())
                            .build());
        }
        rewrite.commit();
    }

    /** Adds a row to a table that has no partitions. */
    void insert(Object... row) {
        table.newAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .withInputFile(write(table.schema(), List.of(List.of(row))))
                        .withRecordCount(1)
                        .build())
                .commit();
    }

    /** One file for all data files of a partition, which names none of them in its manifest entry. */
    void deletePositions(List<FileScanTask> files, long position) {
        List<List<Object>> rows = Lists.map(files, task -> List.of(task.file().location(), position));
        commitDeletes(
                FileMetadata.deleteFileBuilder(table.spec())
                        .ofPositionDeletes()
                        .withPartition(files.get(0).file().partition()),
                DeleteSchemaUtil.pathPosSchema(),
                rows);
    }

    /** In all partitions, which takes a spec that has none. */
    void deleteWhere(String column, Object... values) {
        PartitionSpec none = table.specs().values().stream()
                .filter(PartitionSpec::isUnpartitioned)
                .findFirst()
                .orElseThrow();
        commitDeletes(
                FileMetadata.deleteFileBuilder(none)
                        .ofEqualityDeletes(table.schema().findField(column).fieldId()),
                table.schema().select(column),
                Lists.map(Arrays.asList(values), Collections::singletonList));
    }

    private void commitDeletes(FileMetadata.Builder file, Schema schema, List<List<Object>> rows) {
        table.newRowDelta()
                .addDeletes(file.withInputFile(write(schema, rows))
                        .withRecordCount(rows.size())
                        .build())
                .commit();
    }

    /** Makes the table one of version 3. */
    void deleteByVector(List<FileScanTask> files, long position) {
        table.updateProperties().set(TableProperties.FORMAT_VERSION, "3").commit();
        BaseDVFileWriter vectors = new BaseDVFileWriter(
                OutputFileFactory.builderFor(table, 1, 1)
                        .format(org.apache.iceberg.FileFormat.PUFFIN)
                        .build(),
                path -> null);
        try (vectors) {
            files.forEach(task -> vectors.delete(
                    task.file().location(), position, task.spec(), task.file().partition()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        RowDelta delta =
                table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
        vectors.result().deleteFiles().forEach(delta::addDeletes);
        delta.commit();
    }

    InputFile write(Schema schema, List<List<Object>> rows) {
        TableMetadata metadata = current();
        forager.core.table.Table definition = IcebergDefinitions.tableOf(name, metadata, schema);
        Batch batch = Batch.of(definition.columns());
        rows.forEach(row -> IntStream.range(0, row.size())
                .forEach(i -> Values.add(definition.columns().get(i).type(), batch.vector(i), row.get(i))));
        Location path = definition.location().resolve("data/" + UUID.randomUUID() + ".parquet");
        try {
            warehouse.storage().createFolders(path.parent());
            try (FileFormat.Writer out =
                    FileFormats.of(warehouse.storage(), definition).create(path, 1 << 20)) {
                out.write(batch);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return io().newInputFile(path.qualified());
    }

    @Override
    public void close() {
        warehouse.close();
    }
}
