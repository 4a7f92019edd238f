package forager.warehouse;

import forager.core.commit.OutputOptions;
import forager.core.commit.Partitioning;
import forager.core.commit.TableFormat;
import forager.core.commit.WriteRequest;
import forager.core.storage.Storage;
import forager.core.table.Bucketing;
import forager.core.table.HiddenLayout;
import forager.core.table.Location;
import forager.core.table.PartitionRule;
import forager.core.table.SortKey;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.formats.FileFormat;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import forager.warehouse.layout.Targets;
import forager.warehouse.staging.RowOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a load is to do.
 *
 * @param table the definition that the table has afterwards
 * @param input the columns of incoming batches. They go to the table's by name and have its types. A table column that
 *     is not among them is NULL
 * @param partitionBy one rule for each partition column, in the table's order
 * @param sortBy the order within each file, unless the table has its own
 * @param key the table columns that identify a row
 */
public record WriteSpec(
        Table table,
        List<Column> input,
        List<PartitionRule> partitionBy,
        WriteMode mode,
        FormatOptions format,
        List<SortKey> sortBy,
        List<String> key,
        Guards guards,
        Resources resources,
        OutputOptions output,
        Partitioning partitioning,
        Upkeep upkeep) {

    /**
     * What stops a load.
     *
     * @param rejectFile where the bad rows that are allowed go, or null to just count them
     * @param owner the pipeline to record as the writer of what it replaces, or null
     * @param ownDataOnly whether to refuse to replace what another wrote
     */
    public record Guards(
            int maxPartitions,
            long maxBadRows,
            @Nullable Location rejectFile,
            boolean allowEmpty,
            @Nullable String owner,
            boolean ownDataOnly) {
        /** Stops at the first bad row, and at nothing else. */
        public static final Guards NO_BAD_ROWS = allowing(0);

        /** Stops only at more bad rows than these. */
        public static Guards allowing(long badRows) {
            return new Guards(Integer.MAX_VALUE, badRows, null, true, null, false);
        }
    }

    /** For batches of {@link Table#allColumns}, written as the table is defined. A bad row stops the write. */
    public static WriteSpec of(TableFormat format, Table table, WriteMode mode, List<String> key, Resources resources) {
        List<PartitionRule> rules = List.copyOf(table.partitionRules());
        return new WriteSpec(
                table,
                table.allColumns(),
                rules,
                mode,
                FormatOptions.DEFAULT,
                List.of(),
                key,
                Guards.NO_BAD_ROWS,
                resources,
                OutputOptions.DEFAULT,
                format.partitioning(),
                Upkeep.USUAL);
    }

    public WriteSpec {
        input = List.copyOf(input);
        partitionBy = List.copyOf(partitionBy);
        key = List.copyOf(key);
        Bucketing bucketing = table.bucketing();
        List<SortKey> own = bucketing == null || table.hidesPartitions()
                ? HiddenLayout.of(table).sortBy()
                : bucketing.sortedBy();
        sortBy = own.isEmpty() ? List.copyOf(sortBy) : own;
    }

    /** Throws if the layout or format cannot work. A load finds the same faults, so this serves only a dry run. */
    public void validate() {
        newTargets();
        FileFormat files = newFormat();
        IntStream.range(0, table.columns().size()).forEach(files::check);
        new RowOrder(table.columns(), sortBy);
    }

    /** For a process that does a part of the load. Only the whole has a reject file. */
    public WriteSpec forPart(Resources own) {
        return with(new Guards(guards.maxPartitions(), guards.maxBadRows(), null, true, null, false), own);
    }

    /** For rows that are only compared with the table's, and so meet none of a load's limits. */
    public WriteSpec forComparing() {
        return with(Guards.allowing(Long.MAX_VALUE), resources);
    }

    private WriteSpec with(Guards other, Resources own) {
        return new WriteSpec(
                table, input, partitionBy, mode, format, sortBy, key, other, own, output, partitioning, upkeep);
    }

    /** Whether a column of the files gets the row's partition value, since the input lacks it. */
    public boolean fillsIn(String column) {
        return table.hidesPartitions()
                && Column.indexOf(table.partitionColumns(), column) >= 0
                && Column.indexOf(input, column) < 0;
    }

    public Storage storage() {
        return resources.storage();
    }

    public WriteRequest request() {
        return new WriteRequest(table, mode, partitionBy, output);
    }

    public Targets newTargets() {
        return new Targets(this);
    }

    public FileFormat newFormat() {
        return FileFormats.of(storage(), table, table.storage(), format);
    }

    /** Positions in {@link Table#allColumns}. */
    public int[] positionsOf(List<String> names) {
        List<Column> all = table.allColumns();
        return names.stream().mapToInt(name -> Column.indexOf(all, name)).toArray();
    }

    public List<Column> keyColumns() {
        return Arrays.stream(positionsOf(key)).mapToObj(table.allColumns()::get).toList();
    }
}
