package forager.cli;

import forager.config.Pipeline;
import forager.pipelines.PipelineRunner;
import java.util.function.Function;

/** Does something with a pipeline, showing its progress and stopping it on a signal. */
final class Runs {
    private Runs() {}

    static <T> T watch(Pipeline pipeline, Terminal terminal, Function<PipelineRunner, T> action) {

        try (ProgressDisplay display = new ProgressDisplay(terminal);
                PipelineRunner runner = new PipelineRunner(pipeline, display);
                StopSignal unused = StopSignal.calls(() -> {
                    display.notice("Stopping ...");
                    runner.stop();
                })) {
            return action.apply(runner);
        }
    }
}
