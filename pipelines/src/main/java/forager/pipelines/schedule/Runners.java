package forager.pipelines.schedule;

import forager.config.Pipeline;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.pipelines.FailedStart;
import forager.pipelines.PipelineRunner;
import forager.pipelines.report.RunListener;
import forager.pipelines.report.RunReport;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** The runs of one server. They share its heap, so a run waits until its {@code memory} is free. */
final class Runners {
    private static final int ENDED_KEPT = 200;

    private final int megabytes = (int) ((Runtime.getRuntime().maxMemory() >> 20) * 2 / 3);
    private final Semaphore memory = new Semaphore(megabytes, true);
    private final Cancellation stopping = new Cancellation();
    /** By pipeline. Two runs of one would find each other's tables locked. */
    private final Map<String, Object> turns = new ConcurrentHashMap<>();
    /** Oldest first: those that have not ended, and the latest that have. */
    private final Queue<ServedRun> known = new ConcurrentLinkedQueue<>();

    ServedRun add(Pipeline pipeline) {
        List<ServedRun> ended = known.stream().filter(ServedRun::hasEnded).toList();
        known.removeAll(ended.subList(0, Math.max(0, ended.size() - ENDED_KEPT)));
        ServedRun run = new ServedRun(pipeline);
        known.add(run);
        return run;
    }

    List<ServedRun> of(String pipeline) {
        return known.stream()
                .filter(run -> run.pipeline().name().equals(pipeline))
                .toList();
    }

    RunReport run(ServedRun run, RunListener listener, Function<PipelineRunner, RunReport> work) {
        String error = null;
        try {
            // This refuses a `memory` above the heap, which would otherwise wait for every other run to end.
            runnerOf(run.pipeline(), listener).close();
            return inTurn(run, listener, work);
        } catch (RuntimeException | Error e) {
            error = ForagerException.explained(e).getMessage();
            throw e;
        } finally {
            run.end(error);
        }
    }

    private RunReport inTurn(ServedRun run, RunListener listener, Function<PipelineRunner, RunReport> work) {
        Pipeline pipeline = run.pipeline();
        int share = (int) Math.min(megabytes, pipeline.memory() >> 20);
        synchronized (turns.computeIfAbsent(pipeline.name(), unused -> new Object())) {
            memory.acquireUninterruptibly(share);
            try (PipelineRunner runner = runnerOf(pipeline, listener)) {
                stopping.check();
                return run.runOn(runner, work);
            } finally {
                memory.release(share);
            }
        }
    }

    private static PipelineRunner runnerOf(Pipeline pipeline, RunListener listener) {
        try {
            return new PipelineRunner(pipeline, listener);
        } catch (ForagerException e) {
            FailedStart.ofScheduled(pipeline).save(e);
            throw e;
        }
    }

    boolean isStopping() {
        return stopping.isRequested();
    }

    void stop() {
        stopping.request();
        known.forEach(ServedRun::cancel);
    }
}
