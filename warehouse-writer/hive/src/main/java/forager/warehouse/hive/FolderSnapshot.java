package forager.warehouse.hive;

import forager.core.ForagerException;
import forager.core.commit.DataFile;
import forager.core.commit.TableMetadata;
import forager.core.commit.TableSnapshot;
import forager.core.commit.WriteRequest;
import forager.core.table.Partition;
import forager.core.table.Table;
import java.util.List;
import java.util.function.Supplier;

/** Lists a table's folders on demand. It holds still as long as a lock keeps commits out. */
final class FolderSnapshot implements TableSnapshot {
    private final FolderFormat format;
    private final Table table;
    private final Supplier<List<Partition>> partitions;
    private final Runnable unlock;

    FolderSnapshot(FolderFormat format, Table table, Runnable unlock) {
        this(format, table, () -> format.state().catalog().partitions(table.name()), unlock);
    }

    /** @param partitions gives them as they are at that moment, if the table has partition columns */
    FolderSnapshot(FolderFormat format, Table table, Supplier<List<Partition>> partitions, Runnable unlock) {
        this.partitions = partitions;
        this.format = format;
        this.table = table;
        this.unlock = unlock;
    }

    @Override
    public Table table() {
        return table;
    }

    @Override
    public List<Partition> partitions() {
        return table.isPartitioned() ? partitions.get() : List.of(Partition.in(table, List.of()));
    }

    @Override
    public List<DataFile> files(Partition partition) {
        return HiveFiles.list(format.storage, table, partition);
    }

    @Override
    public List<DataFile> files(Partition partition, WriteRequest write) {
        return ForagerException.trying("read " + table.label(), () -> format.files(partition, OutputPolicy.of(write)));
    }

    @Override
    public List<DataFile> strayFiles() {
        return StrayFiles.of(format.storage, table, partitions());
    }

    @Override
    public TableMetadata metadata() {
        return format.metadata(table.name());
    }

    @Override
    public void close() {
        unlock.run();
    }
}
