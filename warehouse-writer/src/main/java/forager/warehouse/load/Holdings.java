package forager.warehouse.load;

import forager.catalog.Catalog;
import forager.core.ForagerException;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.warehouse.layout.DataFile;
import forager.warehouse.layout.Targets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The partitions and files that a table has before a load. */
public final class Holdings {
    private final LoadSpec spec;
    private final Catalog catalog;
    private final Targets targets;

    public Holdings(LoadSpec spec, Catalog catalog) {
        this.spec = spec;
        this.catalog = catalog;
        targets = spec.newTargets();
    }

    /** Whether there are files that a merge or an increment would have to match the new rows with. */
    public boolean hasFiles() {
        try {
            for (Partition partition : ofAnyRunDate()) {
                if (!spec.filesOf(partition).isEmpty()) {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            throw ForagerException.io("read " + spec.table().label(), e);
        }
    }

    /** The partitions that the load may change. */
    List<Partition> underStaticValues() {
        return all().stream()
                .filter(partition -> targets.covers(partition.values()))
                .toList();
    }

    /** The partitions that earlier runs filled, and that this load does not replace. */
    List<Partition> keptOfAnyRunDate() {
        return ofAnyRunDate().stream()
                .filter(partition -> spec.mode() != WriteMode.REPLACE || !targets.covers(partition.values()))
                .toList();
    }

    List<DataFile> filesOf(List<Partition> partitions) throws IOException {
        List<DataFile> files = new ArrayList<>();
        for (Partition partition : partitions) {
            files.addAll(spec.filesOf(partition));
        }
        return files;
    }

    private List<Partition> ofAnyRunDate() {
        return all().stream()
                .filter(partition -> targets.covers(targets.onRunDate(partition.values())))
                .toList();
    }

    private List<Partition> all() {
        Table table = spec.table();
        if (table.isPartitioned() && !table.name().isFolder()) {
            return catalog.partitions(table.name());
        }
        boolean exists = table.name().isFolder() || catalog.table(table.name()).isPresent();
        return exists ? List.of(Partition.in(table, List.of())) : List.of();
    }
}
