package forager.pipelines;

import forager.catalog.Catalog;
import forager.catalog.state.StateStores;
import forager.config.Pipeline;
import forager.config.TableJob;
import forager.connectors.ReadRequest;
import forager.connectors.Source;
import forager.core.ForagerException;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.plan.TablePlanner;
import forager.warehouse.Warehouse;
import forager.warehouse.load.Holdings;
import forager.warehouse.load.LoadSpec;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Plans jobs against a warehouse that it neither makes nor changes. */
final class Previewer implements AutoCloseable {
    private final RunContext run;
    private final Optional<Warehouse> warehouse;

    Previewer(RunContext run) {
        this.run = run;
        warehouse = Warehouse.openExisting(run.settings);
    }

    Preview preview(TableJob job) {
        try {
            Pipeline pipeline = run.pipeline;
            TableName name = Jobs.targetOf(pipeline, job);
            Progress progress = new Progress(pipeline, job, /* full= */ false, warehouse);
            Source source = run.sourceOf(job, () -> warehouse, progress::saved);
            source.release();
            Map<String, String> typesBefore = warehouse
                    .map(found -> found.state().notes(name, TablePlan.SOURCE_TYPES))
                    .orElse(Map.of());
            TablePlan plan = new TablePlanner(pipeline, job, source, /* full= */ false)
                    .plan(name, table(name).orElse(null), typesBefore);
            LoadSpec.Guards guards = new LoadSpec.Guards(job.layout().maxPartitions(), 0, null, false, null, false);
            LoadSpec spec = plan.spec(pipeline, guards, Path.of(""));
            spec.validate();
            warehouse.ifPresent(found -> progress.startAnewIfEmpty(new Holdings(spec, found.catalog())));
            return new Preview(
                    source.name(),
                    plan,
                    plan.source()
                            .describe(new ReadRequest(
                                    plan.input(), plan.key(), pipeline.parallelism(), progress.saved())));
        } catch (ForagerException e) {
            throw new ForagerException(e.kind(), job.origin() + ": " + e.getMessage(), e);
        }
    }

    private Optional<Table> table(TableName name) {
        if (name.isFolder()) {
            return Optional.empty();
        }
        String metastore = run.settings.metastore();
        if (warehouse.isEmpty() && metastore != null) {
            try (Catalog catalog = StateStores.metastore(metastore)) {
                return catalog.table(name);
            }
        }
        return warehouse.flatMap(found -> found.catalog().table(name));
    }

    @Override
    public void close() {
        warehouse.ifPresent(Warehouse::close);
    }
}
