package forager.spark;

import static java.util.stream.Collectors.joining;

import forager.config.TableJob;
import forager.connectors.jdbc.JdbcTable;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.batch.RowSink;
import forager.core.source.Consistency;
import forager.core.source.ScanRequest;
import forager.core.source.SourceScan;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.source.Watermarks;
import forager.core.transform.Transform;
import forager.core.transform.TransformedTable;
import forager.warehouse.shuffle.ShuffledFile;
import forager.warehouse.write.BatchWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;

/** A scan whose one split is a Spark job. */
final class SparkScan implements SourceScan {
    /** Several for each core, so that a slow one does not leave the others idle. */
    private static final int WRITERS_PER_SLOT = 4;

    private static final Duration POLL = Duration.ofMillis(20);

    private final SparkCluster cluster;
    private final SourceSpec spec;
    private final List<Transform> transforms;
    private final SourceTable source;
    private final ScanRequest request;
    private final BatchWriter load;
    /** Checks the saved progress and knows the estimates. Its splits are never asked for, so it takes no snapshot. */
    private final SourceScan whole;

    private final Cancellation closed = new Cancellation();
    private volatile List<Reader.Report> reports = List.of();

    SparkScan(SparkCluster cluster, TableJob job, SourceTable source, ScanRequest request, BatchWriter load) {
        this.cluster = cluster;
        spec = job.source();
        transforms = job.transforms();
        this.source = source;
        this.request = request;
        this.load = load;
        whole = source.open(request);
    }

    @Override
    public List<Split> splits() {
        return List.of(this::run);
    }

    private void run(RowSink sink) {
        JavaSparkContext spark = cluster.context(closed);
        int slots = cluster.slots();
        Assignment assignment = assign(slots);
        BarrierCoordinator coordinator =
                new BarrierCoordinator(assignment.parts().size());
        DriverEndpoint.MEETINGS.put(assignment.id(), coordinator);
        try {
            spark.setJobDescription(load.spec().table().name().toString());
            assignment.files().mark();
            await(Stages.probe(spark, assignment, slots), assignment, coordinator);
            List<Writer.Result> results = await(Stages.load(spark, assignment), assignment, coordinator).stream()
                    .map(bytes -> RecordSerializer.read(bytes, Writer.Result.class))
                    .toList();
            Writer.refuseMixedAttempts(results);
            reports = results.stream()
                    .flatMap(result -> result.reports().stream())
                    .toList();
            reports.forEach(report -> report.badRows().forEach(sink::reject));
            reports.forEach(report -> load.passOver(report.expiredRows()));
            List<ShuffledFile> files =
                    results.stream().flatMap(result -> result.files().stream()).toList();
            assignment.files().deleteAllBut(files);
            load.deliver(files);
        } catch (IOException e) {
            throw ForagerException.io("write " + load.spec().table().name(), e);
        } finally {
            DriverEndpoint.MEETINGS.remove(assignment.id());
        }
    }

    private Assignment assign(int slots) {
        boolean sharded = Parts.hasShards(spec);
        List<SourceSpec> parts = sharded
                ? Parts.ofShards(spec, request.parallelism())
                : Parts.ofOneTable(spec, cluster.allowsBarriers() ? Math.min(slots, usefulConnections()) : 1);
        ScanRequest each = new ScanRequest(
                request.columns(), request.key(), 1, request.progress(), request.extent(), request.hidden());
        return ForagerException.trying(
                "make the work folder of " + load.spec().table().name(),
                () -> new Assignment(
                        UUID.randomUUID(),
                        cluster.source(),
                        parts,
                        transforms,
                        !sharded && parts.size() > 1,
                        each,
                        load.spec(),
                        load.workFolder(),
                        Math.max(WRITERS_PER_SLOT * slots, parts.size())));
    }

    private int usefulConnections() {
        return ((JdbcTable) TransformedTable.sourceOf(source))
                .usefulConnections(TransformedTable.sourceRequest(source, request));
    }

    private <T> T await(JavaFutureAction<T> action, Assignment assignment, BarrierCoordinator coordinator) {
        try {
            while (!action.isDone()) {
                if (coordinator.isHopeless()) {
                    throw coordinator.failure().orElseThrow();
                }
                // To repeat a barrier stage, Spark would wait for the lost cores for ever.
                if (assignment.shared() && cluster.slots() < assignment.parts().size()) {
                    throw new ForagerException(
                            ForagerException.Kind.TRANSIENT,
                            "Spark lost an executor, and has too few left for the table's readers.",
                            null);
                }
                closed.sleep(POLL);
            }
            return action.get();
        } catch (ExecutionException e) {
            closed.check();
            throw coordinator.failure().orElseGet(() -> SparkCluster.failure("Spark gave up", e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Cancellation.stopped();
        } finally {
            if (!action.isDone()) {
                action.cancel(true);
            }
        }
    }

    @Override
    public Optional<Overlap> overlap() {
        return whole.overlap();
    }

    @Override
    public Optional<Overlap> overlapFrom(Watermarks watermarks) {
        return whole.overlapFrom(watermarks);
    }

    @Override
    public long estimatedRows() {
        return whole.estimatedRows();
    }

    @Override
    public String consistency() {
        String methods =
                reports.stream().map(Reader.Report::consistency).distinct().collect(joining("; "));
        // Executors read one table after another, so they cannot keep a snapshot for the pipeline.
        String own = spec.consistency() == Consistency.SNAPSHOT ? " (for this table alone)" : "";
        return methods + (Parts.hasShards(spec) ? " (for each shard)" : own);
    }

    /** A transform counts only what its own reader has met. */
    @Override
    public List<String> notices() {
        List<String> notices = new ArrayList<>();
        for (int i = 0; i < reports.size(); i++) {
            String reader = reports.size() == 1 ? "" : "Reader " + (i + 1) + " of " + reports.size() + ": ";
            reports.get(i).notices().forEach(notice -> notices.add(reader + notice));
        }
        return notices;
    }

    @Override
    public long countedRows() {
        return reports.stream().mapToLong(Reader.Report::countedRows).sum();
    }

    @Override
    public Map<String, String> progress() {
        Map<String, String> progress = new HashMap<>(whole.progress());
        reports.forEach(report -> progress.putAll(report.progress()));
        return progress;
    }

    @Override
    public long zeroDates() {
        return reports.stream().mapToLong(Reader.Report::zeroDates).sum();
    }

    @Override
    public void close() {
        closed.request();
        whole.close();
    }
}
