package forager.cli;

import forager.config.Pipeline;
import forager.core.ForagerException;
import forager.pipelines.PipelineRunner;
import java.util.function.Function;

/** Does something with a pipeline, showing its progress and stopping it on a signal. */
public final class Runs {
    private Runs() {}

    public static <T> T watch(Pipeline pipeline, Terminal terminal, Function<PipelineRunner, T> action) {
        refuseTooMuchMemory(pipeline);
        try (ProgressDisplay display = new ProgressDisplay(terminal);
                PipelineRunner runner = new PipelineRunner(pipeline, display);
                StopSignal unused = StopSignal.calls(() -> {
                    display.notice("Stopping ...");
                    runner.stop();
                })) {
            return action.apply(runner);
        }
    }

    private static void refuseTooMuchMemory(Pipeline pipeline) {
        long heap = Runtime.getRuntime().maxMemory();
        if (pipeline.memory() > heap) {
            throw ForagerException.invalid("`memory` is " + Words.bytes(pipeline.memory()) + ", but Java may use only "
                    + Words.bytes(heap) + " here. Lower `memory`, or give the process more.");
        }
    }
}
