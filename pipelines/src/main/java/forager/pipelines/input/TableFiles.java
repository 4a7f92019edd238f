package forager.pipelines.input;

import static java.util.stream.Collectors.joining;

import forager.core.ForagerException;
import forager.core.Suggestions;
import forager.core.batch.Batch;
import forager.core.batch.RowCollector;
import forager.core.batch.RowSink;
import forager.core.batch.Vector;
import forager.core.commit.DataFile;
import forager.core.commit.TableSnapshot;
import forager.core.source.ScanRequest;
import forager.core.source.SimpleScan;
import forager.core.source.SourceScan;
import forager.core.source.SourceTable;
import forager.core.storage.Storage;
import forager.core.table.Partition;
import forager.core.table.PartitionNames;
import forager.core.table.SpecialTables;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.formats.FileFormat;
import forager.formats.FileFormats;
import forager.formats.LiveRows;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The files of a warehouse table as a source, with a split for each. A scan must ask for the table's own types. */
public record TableFiles(Storage storage, String name, Table table, List<DataFile> files) implements SourceTable {
    private static final int ROWS_AT_ONCE = 1024;

    /** The table's columns and then its partition columns, in the partitions that have these values. */
    public static SourceTable of(Storage storage, TableSnapshot snapshot, Map<String, String> partition) {
        Table table = snapshot.table();
        SpecialTables.checkReadable(table);
        List<Partition> chosen = snapshot.partitions();
        for (Map.Entry<String, String> wanted : partition.entrySet()) {
            int level = Column.indexOf(table.partitionColumns(), wanted.getKey());
            if (level < 0) {
                throw ForagerException.invalid(table.name() + " is not partitioned by `" + wanted.getKey() + "`."
                        + Suggestions.hint(wanted.getKey(), Column.names(table.partitionColumns())));
            }
            if (chosen.stream()
                    .anyMatch(candidate -> candidate.values().get(level).equals(Partition.UNKNOWN))) {
                throw ForagerException.invalid(
                        "Some files of " + table.name() + " were written before it was partitioned by `"
                                + wanted.getKey() + "`, so a partition would lack rows. Run `forager compact "
                                + table.name() + "`, which moves them.");
            }
            String value = spelled(table.partitionColumns().get(level).type(), wanted.getValue());
            chosen = chosen.stream()
                    .filter(candidate -> candidate.values().get(level).equals(value))
                    .toList();
        }
        String spec = partition.entrySet().stream().map(Object::toString).collect(joining("/"));
        if (chosen.isEmpty() && !partition.isEmpty()) {
            throw ForagerException.invalid(table.name() + " has no partition " + spec + ".");
        }
        return new TableFiles(
                storage,
                table.name() + (spec.isEmpty() ? "" : "/" + spec),
                table,
                chosen.stream()
                        .flatMap(each -> snapshot.files(each).stream())
                        .filter(file -> file.size() > 0)
                        .toList());
    }

    /** The value as the catalog spells it, so that 07 finds the partition 7 of an integer column. */
    private static String spelled(HiveType type, String value) {
        Vector cell = Vector.of(type);
        try {
            PartitionNames.addCell(type, value, cell);
            return PartitionNames.value(type, cell, 0);
        } catch (BadValue e) {
            return value;
        }
    }

    @Override
    public List<Column> columns() {
        return table.allColumns();
    }

    @Override
    public Map<String, String> properties(List<Column> read) {
        return table.properties();
    }

    @Override
    public List<String> describe(ScanRequest request) {
        return files.stream().map(file -> file.location().toString()).toList();
    }

    @Override
    public SourceScan open(ScanRequest request) {
        SimpleScan scan = new SimpleScan("files", () -> {});
        files.forEach(file -> scan.add(sink -> read(file, request.columns(), sink)));
        return scan;
    }

    private long read(DataFile file, List<Column> wanted, RowSink sink) {
        // A partition column reads the first stored one, since its value alone does not tell how many rows there are.
        List<Integer> stored = wanted.stream()
                .map(column -> Column.indexOf(table.columns(), column.name()))
                .toList();
        List<Integer> read =
                stored.stream().map(index -> Math.max(0, index)).distinct().toList();
        List<Integer> slots = stored.stream().map(read::indexOf).toList();
        List<String> partitionValues = wanted.stream()
                .map(column -> Column.indexOf(table.partitionColumns(), column.name()))
                .map(level -> level < 0 ? "" : file.partition().values().get(level))
                .toList();
        RowCollector output = new RowCollector(file.location().toString(), "row", wanted, sink);
        try (FileFormat.Reader reader = LiveRows.open(
                FileFormats.of(storage, table, file.partition()),
                table,
                file,
                read.stream().mapToInt(Integer::intValue).toArray(),
                null)) {
            for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
                for (int from = 0; from < batch.size(); from += ROWS_AT_ONCE) {
                    int to = Math.min(batch.size(), from + ROWS_AT_ONCE);
                    new RowRange(batch, from, to, slots, wanted, partitionValues).addTo(output);
                }
            }
        } catch (IOException e) {
            throw ForagerException.io("read " + file.location(), e);
        }
        output.flush();
        return output.rows();
    }

    /** @param slots each column's place in the batch, or -1 for a partition column */
    private record RowRange(
            Batch batch, int from, int to, List<Integer> slots, List<Column> columns, List<String> partitionValues)
            implements RowCollector.Row {
        void addTo(RowCollector output) {
            long first = output.rows() + 1;
            if (!output.addAll(LongStream.range(first, first + to - from).toArray(), 0, to - from, this::add)) {
                for (int row = from; row < to; row++) {
                    output.add(output.rows() + 1, new RowRange(batch, row, row + 1, slots, columns, partitionValues));
                }
            }
        }

        @Override
        public void add(int column, Vector out) throws BadValue {
            if (slots.get(column) >= 0) {
                out.addRange(batch.vector(slots.get(column)), from, to);
                return;
            }
            for (int row = from; row < to; row++) {
                PartitionNames.addCell(columns.get(column).type(), partitionValues.get(column), out);
            }
        }

        /** Only a partition's value can be bad. */
        @Override
        public String describe(int column) {
            return partitionValues.get(column);
        }
    }
}
