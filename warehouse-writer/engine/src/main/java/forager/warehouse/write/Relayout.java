package forager.warehouse.write;

import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.batch.RowSink;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.TableLock;
import forager.core.commit.Versioning;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.work.Budget;
import forager.warehouse.Upkeep;
import forager.warehouse.WriteSpec;
import forager.warehouse.match.Segment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves the rows of an earlier layout into a table's present partitions and buckets, as a commit of its own. Most writes leave
 * such files alone, but one that replaces or removes a partition must find all of its rows in it.
 */
public final class Relayout {
    /** @param files those that the rows have left */
    public record Moved(int files, WriteResult result) {
        static final Moved NOTHING = new Moved(0, WriteResult.NOTHING);
    }

    private Relayout() {}

    /** @param load a write to the table, whose definition the table gets if its layout is another */
    public static Moved before(
            WriteSpec load, TableLock lock, Budget.Share share, Cancellation cancellation, Versioning versioning) {
        WriteSpec spec = ofStoredRows(load);
        Table table = spec.table();
        boolean samePartitions = lock.table().orElseThrow().isPartitionedLike(table);
        try (BatchWriter writer = new BatchWriter(lock, spec, share, cancellation)) {
            List<DataFile> files = writer.base.snapshot().orElseThrow().misplacedFiles();
            if (files.isEmpty() && samePartitions) {
                return Moved.NOTHING;
            }
            writer.refuseBadRows(row -> ForagerException.invalid(
                    "The stored rows of " + table.name() + " cannot move to its new layout, because of a value of `"
                            + row.column() + "`: " + row.reason() + "."));
            int[] columns = spec.positionsOf(Column.names(spec.input()));
            RowSink.Origin origin = new StoredRow(table.label());
            writer.scanner
                    .workers()
                    .forEach(
                            Segment.stored(spec.storage(), table, files, null),
                            segment -> writer.scanner.scan(
                                    segment, columns, (batch, first) -> writer.sink.accept(batch, origin)));
            long rows = files.stream().mapToLong(writer.matcher::rowsLeftIn).sum();
            CheckedCommit checked =
                    writer.finish().inPlaceOf(files).write(Rewrite.NONE).check(rows);
            CommitMetadata counts =
                    files.stream().allMatch(file -> file.partition().isKnown())
                            ? CommitMetadata.NONE
                            : checked.movingManifests();
            return new Moved(files.size(), checked.commit(counts.and(CommitMetadata.of(versioning))));
        } catch (IOException e) {
            throw ForagerException.io("read " + table.label(), e);
        }
    }

    /** A partition column that follows from a stored one is computed again, since older rows may lack it. Any other is as stored. */
    private static WriteSpec ofStoredRows(WriteSpec load) {
        Table table = load.table();
        List<PartitionRule> rules = new ArrayList<>();
        List<Column> input = new ArrayList<>(table.columns());
        for (PartitionRule rule : load.partitionBy()) {
            if (rule instanceof PartitionRule.Dynamic dynamic
                    && Column.indexOf(table.columns(), dynamic.column()) >= 0) {
                rules.add(rule);
                input.removeIf(column ->
                        column.name().equals(rule.name()) && !rule.name().equalsIgnoreCase(dynamic.column()));
            } else {
                rules.add(new PartitionRule.Dynamic(rule.name(), rule.name(), null));
            }
        }
        return new WriteSpec(
                table,
                input,
                rules,
                WriteMode.APPEND,
                load.format(),
                load.sortBy(),
                List.of(),
                WriteSpec.Guards.NO_BAD_ROWS,
                load.resources(),
                load.output(),
                load.partitioning(),
                new Upkeep(Upkeep.Compacts.NEVER, null));
    }
}
