package forager.pipelines.run;

import static java.util.Objects.requireNonNull;

import forager.config.TableJob;
import forager.core.ForagerException;
import forager.core.change.Capture;
import forager.core.change.ChangeLog;
import forager.core.change.TableChanges;
import forager.core.commit.CommitMetadata;
import forager.core.commit.Versioning;
import forager.core.source.ColumnGuess;
import forager.core.source.SourceSnapshot;
import forager.core.work.Budget;
import forager.pipelines.report.TableProgress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table of a run, through all its attempts. */
public final class TableTask {
    private static final Duration FOLLOWED_VERSIONS = Duration.ofHours(1);

    private final RunContext run;
    private final TableJob job;
    private final Budget.Share share;
    private final @Nullable HistoryLine history;
    private final SharedSnapshot.@Nullable Member member;

    private final RunChanges changes;
    private final ColumnGuess columnGuess = ColumnGuess.allowed();

    /** For a history with no part in a shared snapshot: lets its changes end just where its snapshot begins. */
    private SharedSnapshot.@Nullable Member own;

    private volatile @Nullable Attempt latest;
    private int retries;
    private boolean locked;

    /**
     * @param history null for work that the history does not list
     * @param member null if the table has a snapshot of its own
     */
    public TableTask(
            RunContext run,
            TableJob job,
            Budget.Share share,
            @Nullable HistoryLine history,
            SharedSnapshot.@Nullable Member member,
            RunChanges changes) {
        this.run = run;
        this.changes = changes;
        this.job = job;
        this.share = share;
        this.history = history;
        this.member = member;
    }

    public TableJob job() {
        return job;
    }

    public Budget.Share share() {
        return share;
    }

    public ColumnGuess columnGuess() {
        return columnGuess;
    }

    /** Whether to try again with all of the source's columns, since a guess at them may have caused this failure. */
    public boolean withdrawsGuess(ForagerException failure) {
        return failure.kind() == ForagerException.Kind.INVALID
                && columnGuess.withdraw(latest().phase() == TableProgress.Phase.PLANNING);
    }

    public HistoryLine history() {
        return requireNonNull(history);
    }

    /** What each of its commits says about the table's versions. */
    public CommitMetadata versioning() {
        return CommitMetadata.of(Versioning.ofRun(history().runId(), run.pipeline.name())
                .keeping(job.target().keepVersions())
                .living(run.pipeline.follow() == null ? null : FOLLOWED_VERSIONS));
    }

    public Attempt begin() {
        Attempt attempt = new Attempt(run, this);
        latest = attempt;
        attempt.atEnd(run.onStop(attempt::releaseSource));
        Optional.ofNullable(history).ifPresent(entry -> entry.follow(attempt));
        run.listener.started(attempt);
        return attempt;
    }

    public Attempt latest() {
        return requireNonNull(latest);
    }

    /** A retry starts with a snapshot of its own, because a lost connection cannot rejoin the shared one. */
    Optional<SourceSnapshot> snapshot() {
        if (shared().isPresent() || history == null || job.source().capture() != Capture.HISTORY) {
            return shared();
        }
        own = own != null ? own : SharedSnapshot.alone(job, run.sources);
        return Optional.of(own.snapshot());
    }

    private Optional<SourceSnapshot> shared() {
        return Optional.ofNullable(member).filter(unused -> retries == 0).map(SharedSnapshot.Member::snapshot);
    }

    /** The changes up to the moment of the run's other tables. */
    public TableChanges changes(Map<String, String> position) {
        return changes.of(job, position, shared().orElse(null), retries);
    }

    /** The changes up to the moment of the table's own snapshot. */
    public TableChanges changesToSnapshot(Map<String, String> position, boolean acrossGaps) {
        return changes.alone(
                new ChangeLog.Start(job.source(), position, acrossGaps),
                snapshot().orElseThrow());
    }

    /** All that can be read, whatever gaps lie in between. */
    public TableChanges changesUntilNow(Map<String, String> position) {
        return changes.alone(new ChangeLog.Start(job.source(), position, true), null);
    }

    /** Whether a snapshot of this table comes after the end of the other tables' changes. */
    public boolean wouldOvertakeLog() {
        return member == null && changes.hasCompany(job);
    }

    /** Counts a retry. Says whether to pause first, which is needless if the table only met a snapshot that was lost before. */
    public boolean retry() {
        retries++;
        leaveOwn();
        return member == null || retries > 1 || member.giveUp();
    }

    public int attempts() {
        return retries + 1;
    }

    /** Whether its rows are from a later moment than those of the pipeline's other tables. */
    public boolean hasLaterSnapshot() {
        return member != null && retries > 0;
    }

    /** Once no more rows will be read. The last table to say so ends the shared snapshot. */
    public void leaveSnapshot() {
        Optional.ofNullable(member).ifPresent(SharedSnapshot.Member::leave);
        leaveOwn();
    }

    private void leaveOwn() {
        Optional.ofNullable(own).ifPresent(SharedSnapshot.Member::leave);
        own = null;
    }

    /** Says that the table is locked, and so that the warehouse exists and can keep the history. */
    public void onLocked() {
        locked = true;
        history().running();
    }

    public boolean wasLocked() {
        return locked;
    }
}
