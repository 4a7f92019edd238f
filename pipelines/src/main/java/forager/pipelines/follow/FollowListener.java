package forager.pipelines.follow;

import forager.config.Pipeline;
import forager.core.ForagerException;
import forager.pipelines.report.RunReport;
import forager.pipelines.report.TableReport;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Follows a {@link Follower}. Its methods are called from several threads. */
public interface FollowListener {
    /** @param pipeline the one that the message is about, if any */
    void notice(Level level, @Nullable String pipeline, String message);

    /** A run ended with a report, in which tables may have failed. Not called for a run that was stopped. */
    void finished(Pipeline pipeline, RunReport report);

    /** A run could not begin, or not go on. */
    void failed(Pipeline pipeline, ForagerException failure);

    /** A table's load failed for a passing reason, and the next round tries again. The message may quote a row's values. */
    default void roundFailed(Pipeline pipeline, ForagerException failure) {
        failed(pipeline, failure);
    }

    /** A followed table has new changes. */
    default void committed(Pipeline pipeline, TableReport report) {}
}
