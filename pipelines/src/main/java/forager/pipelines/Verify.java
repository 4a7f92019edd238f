package forager.pipelines;

import static java.util.Objects.requireNonNull;

import forager.catalog.state.StateStore;
import forager.config.TableJob;
import forager.connectors.ReadRequest;
import forager.connectors.Source;
import forager.core.ForagerException;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.plan.TablePlanner;
import forager.warehouse.TableSnapshot;
import forager.warehouse.Warehouse;
import forager.warehouse.load.Comparison;
import forager.warehouse.load.Difference;
import forager.warehouse.load.LoadSpec;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The steps of comparing one table with its source. */
final class Verify extends Attempt {
    private @Nullable Table planned;
    private volatile @Nullable Comparison comparison;
    private List<Difference> differences = List.of();

    Verify(RunContext run, TableJob job) {
        super(run, job);
    }

    @Override
    void plan() {
        Source source = lookUpSource(() -> null);
        Warehouse warehouse = run.existingWarehouse().orElseThrow(this::notLoaded);
        if (!table().isFolder()) {
            try (TableSnapshot snapshot = snapshot()) {
                planned = snapshot.table();
            }
        }
        TablePlan plan = new TablePlanner(run.pipeline, job, source, /* full= */ false)
                .plan(table(), planned, warehouse.state().notes(table(), TablePlan.SOURCE_TYPES));
        LoadSpec.Guards guards = new LoadSpec.Guards(Integer.MAX_VALUE, job.maxBadRows(), null, true, null, false);
        comparison = new Comparison(plan.spec(run.pipeline, guards, warehouse.scratchFolder()), run.cancellation);
        planned = table().isFolder() ? plan.table() : planned;
        open(plan.source().open(new ReadRequest(plan.input(), plan.key(), run.pipeline.parallelism(), null)));
    }

    @Override
    List<Task> tasks() {
        return tasksOf(reading().splits(), requireNonNull(comparison).sink());
    }

    /** Only now is the table held still, so that a slow source never delays a publish. */
    void compare() {
        releaseSource();
        phase = Phase.COMPARING;
        if (rowsRead() != reading().countedRows()) {
            throw ForagerException.failed(
                    sourceName + " counts " + reading().countedRows() + " rows, but " + rowsRead() + " were read.");
        }
        if (table().isFolder()) {
            try (StateStore.Lock unused = run.warehouse().readFolder(table(), run.cancellation)) {
                differences = requireNonNull(comparison)
                        .compare(
                                List.of(Partition.in(requireNonNull(planned), List.of())), /* acrossRunDates= */ false);
            }
            return;
        }
        try (TableSnapshot snapshot = snapshot()) {
            if (!snapshot.table().allColumns().equals(requireNonNull(planned).allColumns())) {
                throw new ForagerException(
                        ForagerException.Kind.PASSING,
                        "The columns of " + table() + " changed while its source was read.",
                        null);
            }
            boolean acrossRunDates = job.mode() == WriteMode.APPEND && TablePlanner.isIncremental(job);
            differences = requireNonNull(comparison).compare(snapshot.partitions(), acrossRunDates);
        }
    }

    Verification report(@Nullable ForagerException failure) {
        Comparison done = comparison;
        return new Verification(
                sourceName, table(), rowsRead(), done == null ? 0 : done.badRows(), differences, failure);
    }

    private TableSnapshot snapshot() {
        return run.warehouse().read(table(), run.cancellation).orElseThrow(this::notLoaded);
    }

    private ForagerException notLoaded() {
        return ForagerException.invalid("The warehouse has no table " + table() + " yet. Run the pipeline first.");
    }

    @Override
    public long rowsRead() {
        Comparison open = comparison;
        return open == null ? 0 : open.rowsRead();
    }

    @Override
    void release() {
        Optional.ofNullable(comparison).ifPresent(Comparison::close);
    }
}
