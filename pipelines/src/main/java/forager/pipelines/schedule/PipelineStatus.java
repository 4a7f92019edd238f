package forager.pipelines.schedule;

import forager.config.Pipeline;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One file of a served folder.
 *
 * @param pipeline null if the file is broken
 * @param running whether this server is running it now
 * @param error why the file is broken, or why its schedule is held up
 */
public record PipelineStatus(
        String file,
        @Nullable Pipeline pipeline,
        @Nullable Instant nextRun,
        boolean running,
        @Nullable String error) {}
