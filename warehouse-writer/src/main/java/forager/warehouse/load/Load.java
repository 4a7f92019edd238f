package forager.warehouse.load;

import static java.util.Objects.requireNonNull;

import forager.catalog.TableChange;
import forager.catalog.state.Journal;
import forager.catalog.state.Notes;
import forager.catalog.state.StateStore;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.batch.BadRow;
import forager.core.batch.RowSink;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.formats.FileFormat;
import forager.warehouse.layout.DataFile;
import forager.warehouse.publish.Edit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One load of one table. Feed {@link #sink}, then call {@link #fanOut}, {@link #check} and {@link #publish}. */
public final class Load implements AutoCloseable {
    /** What a load needs of the table's lock. */
    public interface Destination {
        Location newWorkFolder() throws IOException;

        void publish(Edit edit);
    }

    private final LoadSpec spec;
    private final Table table;
    private final Holdings holdings;
    private final Destination destination;
    private final Intake intake;
    private final Delta delta;
    private final FanOut fanOut;
    private final Ownership ownership;
    private final Surroundings surroundings;
    private @Nullable SourceKeys sourceKeys;
    private volatile List<PartitionPlan> plans = List.of();
    private @Nullable Location workFolder;
    private boolean checked;

    public Load(LoadSpec spec, StateStore state, Destination destination, Cancellation cancellation) {
        this.spec = spec;
        this.table = spec.table();
        holdings = new Holdings(spec, state.catalog());
        this.destination = destination;
        ownership = new Ownership(spec, state);
        surroundings = new Surroundings(spec, state);
        surroundings.refuseUsed();
        intake = new Intake(spec, cancellation);
        delta = new Delta(spec, new Scanner(spec, cancellation), intake);
        fanOut = new FanOut(spec, intake, delta, cancellation);
    }

    /** Takes batches of the input columns, from any number of threads. */
    public RowSink sink() {
        return intake;
    }

    public LoadSpec spec() {
        return spec;
    }

    /** Where the new files wait for the publish. It is made on first use. */
    public Location workFolder() throws IOException {
        workFolder = workFolder != null ? workFolder : destination.newWorkFolder();
        return workFolder;
    }

    public Holdings holdings() {
        return holdings;
    }

    /** In place of feeding the sink: takes files from {@link LotWriter}s. Their rows are not matched with stored ones. */
    public void deliver(List<LotFile> files) {
        files.forEach(intake::deliver);
    }

    /** Makes a merge delete the rows whose key this sink does not get. Its batches hold just the key. */
    public synchronized RowSink keySink() {
        try {
            sourceKeys = sourceKeys != null ? sourceKeys : new SourceKeys(spec, intake);
            return sourceKeys;
        } catch (IOException e) {
            throw intake.stagingFailure(e);
        }
    }

    /** So far, bad rows included. */
    public long rowsRead() {
        return intake.rowsRead();
    }

    /** The partitions that got rows so far. */
    public List<List<String>> partitionsMet() {
        return intake.targets.partitions();
    }

    /** Makes the first bad row stop the load with this error, in place of one that speaks of a pipeline's keys. */
    public void refuseBadRows(Function<BadRow, ForagerException> refusal) {
        intake.rejects.refuseAll(refusal);
    }

    public int filesPlanned() {
        return plans.stream().mapToInt(plan -> plan.added().size()).sum();
    }

    /** Where the new files will be, once they are written. */
    public List<Location> newFiles() {
        return List.copyOf(fanOut.written().keySet());
    }

    public int filesWritten() {
        return fanOut.written().size();
    }

    /**
     * Once all rows are in: leaves out those that the table has and keeps, also from other run dates.
     *
     * @param identity the columns in which two rows must agree to be the same
     */
    public void skipRepeats(List<String> identity, FileFormat.@Nullable Floor floor, Predicate<Location> among) {
        try {
            delta.findRepeats(
                    holdings.filesOf(holdings.keptOfAnyRunDate()).stream()
                            .filter(file -> among.test(file.location()))
                            .toList(),
                    identity,
                    floor);
        } catch (IOException e) {
            throw ForagerException.io("read " + table.label(), e);
        }
    }

    /** Writes the new files where no reader sees them. */
    public void fanOut() {
        try {
            intake.finish();
            List<Partition> existing = holdings.underStaticValues();
            List<DataFile> merged = spec.mode() == WriteMode.MERGE ? holdings.filesOf(existing) : List.of();
            if (spec.mode() == WriteMode.MERGE) {
                delta.findChanges(merged, sourceKeys);
            }
            plans = new FilePlanner(spec, intake, delta).plan(existing, merged);
            plans.forEach(ownership::refuseForeign);
            refuseEmptying(merged);
            fanOut.write(plans.stream().flatMap(plan -> plan.added().stream()).toList(), workFolder());
        } catch (IOException e) {
            throw ForagerException.io("write the files of " + table.label(), e);
        }
    }

    /** Compares the rows in the finished files with the rows that the source counts. */
    public void check(long sourceRows) {
        long carriedOver = plans.stream()
                .flatMap(plan -> plan.added().stream())
                .map(PartitionPlan.NewFile::old)
                .filter(Objects::nonNull)
                .mapToLong(delta::rowsLeftIn)
                .sum();
        long expected = sourceRows - intake.rejects.count() - delta.unchanged.count() + carriedOver;
        long found;
        try {
            found = fanOut.countRows();
        } catch (IOException e) {
            throw ForagerException.io("count the rows in the new files of " + table.label(), e);
        }
        if (found != expected) {
            throw ForagerException.failed(
                    "The new files of " + table.label() + " hold " + found + " rows, and should hold " + expected
                            + ": the source counts " + sourceRows + ", and " + rowsRead() + " were read.");
        }
        checked = true;
    }

    /**
     * Puts the files in place, and saves the notes with them.
     *
     * @param definition the spec's table, less any properties that were only meant for writing these files
     */
    public LoadResult publish(Table definition, Notes notes) {
        if (!checked) {
            throw new IllegalStateException("the load was not checked");
        }
        List<Edit.Folder> folders = new ArrayList<>();
        List<Notes.Note> owners = new ArrayList<>();
        for (PartitionPlan plan : plans) {
            folders.add(folderOf(plan));
            owners.add(ownership.noteAfter(plan, fanOut.written()));
        }
        // Makes the table's own folder, should it have no partitions yet.
        folders.add(new Edit.Folder(table.location(), List.of(), List.of(), false));
        List<Partition> written = plans.stream()
                .filter(plan -> !plan.dropped() && table.isPartitioned())
                .map(PartitionPlan::partition)
                .toList();
        List<List<String>> dropped = plans.stream()
                .filter(PartitionPlan::dropped)
                .map(plan -> plan.partition().values())
                .toList();
        destination.publish(new Edit(
                new TableChange(table.name(), definition, written, dropped),
                surroundings.around(folders, this::workFolder),
                notes.and(new Notes(owners))));

        long unchanged = delta.unchanged.count();
        long bytes = fanOut.written().values().stream()
                .mapToLong(FanOut.Written::size)
                .sum();
        return new LoadResult(
                rowsRead(),
                intake.rejects.count(),
                unchanged,
                intake.rows() - unchanged,
                delta.outdated.count() - delta.deleted(),
                delta.deleted(),
                written.size(),
                dropped.size(),
                filesWritten(),
                bytes);
    }

    private Edit.Folder folderOf(PartitionPlan plan) {
        List<Journal.Move> moves = plan.added().stream()
                .map(file -> new Journal.Move(
                        requireNonNull(fanOut.written().get(file.location())).location(), file.location()))
                .toList();
        Location folder = plan.partition().location();
        return new Edit.Folder(
                folder,
                plan.removed().stream().map(DataFile::location).toList(),
                moves,
                plan.dropped() && table.location().contains(folder));
    }

    private void refuseEmptying(List<DataFile> merged) throws IOException {
        if (spec.guards().allowEmpty() || intake.rows() > 0) {
            return;
        }
        boolean emptied = delta.deleted() > 0 && merged.stream().allMatch(file -> delta.rowsLeftIn(file) == 0);
        if (spec.mode() == WriteMode.REPLACE) {
            for (DataFile file :
                    plans.stream().flatMap(plan -> plan.before().stream()).toList()) {
                emptied = emptied || file.format(table).countRows(file.location()) > 0;
            }
        }
        if (emptied) {
            throw ForagerException.invalid("The source gave no rows, which would empty " + table.label()
                    + ". If that is right, set `allow-empty: true`.");
        }
    }

    @Override
    public void close() {
        try (intake) {
            if (sourceKeys != null) {
                sourceKeys.close();
            }
        } catch (IOException e) {
            // Only scratch files are left to close, and nothing depends on them any more.
        }
    }
}
