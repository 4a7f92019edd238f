package forager.warehouse;

import forager.catalog.Catalog;
import forager.catalog.state.StateStore;
import forager.core.ForagerException;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.warehouse.layout.DataFile;
import java.io.IOException;
import java.util.List;

/** A table that stays as it is until this is closed. Close it before publishing to the same table. */
public final class TableSnapshot implements AutoCloseable {
    private final Table table;
    private final Catalog catalog;
    private final StateStore.Lock seat;

    TableSnapshot(Table table, Catalog catalog, StateStore.Lock seat) {
        this.table = table;
        this.catalog = catalog;
        this.seat = seat;
    }

    public Table table() {
        return table;
    }

    /** An unpartitioned table has one, with no values. */
    public List<Partition> partitions() {
        return table.isPartitioned() ? catalog.partitions(table.name()) : List.of(Partition.in(table, List.of()));
    }

    public List<DataFile> files(Partition partition) {
        try {
            return DataFile.list(partition);
        } catch (IOException e) {
            throw ForagerException.io("list the files of " + table.name(), e);
        }
    }

    @Override
    public void close() {
        seat.close();
    }
}
