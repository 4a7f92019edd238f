package forager.core.commit;

import forager.core.table.Partition;
import forager.core.table.Table;
import java.util.List;
import java.util.Optional;

/** A table at one moment. Close it before committing to the same table, since a commit may wait for its readers. */
public interface TableSnapshot extends AutoCloseable {
    Table table();

    /** An unpartitioned table has one, with no values. */
    List<Partition> partitions();

    /** The files that a reader of the partition gets. */
    List<DataFile> files(Partition partition);

    /** The files that a write matches its rows with, or replaces. They differ where several jobs share a folder. */
    default List<DataFile> files(Partition partition, WriteRequest write) {
        return files(partition);
    }

    /** The files that may have a row which meets all filters. They are not sure to, and a reader must still test each row. */
    default List<DataFile> filesWhere(List<ColumnFilter> filters) {
        return partitions().stream()
                .flatMap(partition -> files(partition).stream())
                .toList();
    }

    /** The files of an earlier layout, whose rows may belong to several of the table's partitions or buckets. */
    default List<DataFile> misplacedFiles() {
        return List.of();
    }

    /** The files that the table lists, but that are gone or have another size. A table that is simply its folders has none. */
    default List<DataFile> lostFiles() {
        return List.of();
    }

    /** Files that are not the table's, although a reader that goes by path would take them for its rows. */
    default List<DataFile> strayFiles() {
        return List.of();
    }

    /** The version before this one, if it is kept and has the same rows in other files. It needs no closing. */
    default Optional<TableSnapshot> beforeCompaction() {
        return Optional.empty();
    }

    /** The table before the commit that made this snapshot, if its format still keeps that. */
    default Optional<TableSnapshot> parent() {
        return Optional.empty();
    }

    TableMetadata metadata();

    @Override
    default void close() {}
}
