package forager.pipelines.load;

import forager.config.Pipeline;
import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.commit.TableFormat;
import forager.core.source.ScanRequest;
import forager.core.source.SourceTable;
import forager.core.table.TableName;
import forager.pipelines.check.TableChecks;
import forager.pipelines.increment.Checkpoint;
import forager.pipelines.increment.LoadContext;
import forager.pipelines.increment.LoadPolicy;
import forager.pipelines.increment.LogCursor;
import forager.pipelines.plan.Precedent;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.plan.TablePlanner;
import forager.pipelines.report.Preview;
import forager.pipelines.run.Jobs;
import forager.pipelines.run.RunContext;
import forager.pipelines.run.Sources;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.Warehouse;
import forager.warehouse.WarehouseView;
import forager.warehouse.WriteSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Plans jobs against a warehouse that it neither makes nor changes. */
public final class Previewer implements AutoCloseable {
    private final RunContext run;
    private final WarehouseView view;
    private final Sources sources;

    public Previewer(RunContext run) {
        this.run = run;
        view = WarehouseView.open(run.storage, run.settings);
        // The run's own would open the warehouse as a load does, and so change it.
        sources = new Sources(run, view::existing);
    }

    public Preview preview(TableJob job) {
        try {
            Pipeline pipeline = run.pipeline;
            TableName name = Jobs.targetOf(pipeline, job);
            Optional<Warehouse> warehouse = view.existing();
            TableFormat format = view.formats().of(name, job.target().tableFormat());
            Checkpoint checkpoint = new Checkpoint(pipeline, job, /* full= */ false, format.metadata(name));
            SourceTable source = sources.describe(job, checkpoint::progress);
            source.release();
            List<String> notices = job.source().isCaptured()
                    ? sources.of(job.source())
                            .checkCapture(sources.withShards(job).source())
                    : List.of();
            Precedent precedent = Precedent.read(format.metadata(name), pipeline, job);
            TablePlan plan = new TablePlanner(run.storage, pipeline, run.hiveVersion(), job, source, /* full= */ false)
                    .plan(format, name, format.table(name).orElse(null), precedent);
            WriteSpec.Guards guards =
                    new WriteSpec.Guards(job.target().layout().maxPartitions(), 0, null, false, null, false);
            WriteSpec spec = plan.spec(run.storage, pipeline, guards, Path.of(""));
            spec.validate();
            if (warehouse.isEmpty()) {
                ScanRequest first = new ScanRequest(
                        plan.input(),
                        plan.key(),
                        pipeline.parallelism(),
                        checkpoint.progress(),
                        ScanRequest.Extent.OPEN,
                        Set.of());
                return new Preview(
                        source.name(),
                        plan,
                        plan.source().describe(first),
                        retention(new BaseSnapshot(spec, Optional.empty())),
                        notices);
            }
            BaseSnapshot base = new BaseSnapshot(spec, format.peek(plan.table()));
            LoadContext context = new LoadContext(
                    pipeline, source, plan, precedent, checkpoint, base, warehouse.get(), LoadContext.Occasion.USUAL);
            TableChecks.refuseSchemaChange(context);
            LoadPolicy policy = LoadPolicy.of(context);
            Optional<String> skipped = policy.begin()
                    .or(() -> policy.logCursor()
                            .filter(LogCursor::hasPosition)
                            .map(log -> "the binary log since the last run, unless that has a gap"));
            return new Preview(
                    source.name(),
                    plan,
                    skipped.map(List::of).orElseGet(() -> plan.source().describe(policy.request())),
                    retention(base),
                    notices);
        } catch (ForagerException e) {
            throw new ForagerException(e.kind(), job.origin() + ": " + e.getMessage(), e);
        }
    }

    private static List<String> retention(BaseSnapshot base) {
        return Stream.concat(
                        base.expiry().map(expiry -> "keeps the partitions from " + expiry.firstKept() + " on").stream(),
                        base.describeExpired(base.expired()).map(what -> "would remove " + what).stream())
                .toList();
    }

    @Override
    public void close() {
        try (view) {
            sources.close();
        }
    }
}
