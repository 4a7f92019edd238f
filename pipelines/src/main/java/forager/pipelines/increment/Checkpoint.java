package forager.pipelines.increment;

import forager.config.Pipeline;
import forager.config.TableJob;
import forager.config.TargetSpec;
import forager.core.commit.CommitMetadata;
import forager.core.commit.TableMetadata;
import forager.core.source.Increment;
import forager.core.source.SourceTable;
import forager.core.source.Watermarks;
import forager.core.source.WindowProgress;
import forager.core.table.WriteMode;
import forager.pipelines.plan.JobModes;
import forager.pipelines.plan.NoteFields;
import forager.pipelines.plan.Precedent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a job's earlier runs saved about how far they read, kept among the table's notes. */
public final class Checkpoint {
    static final String TOPIC = "progress";

    private final TableJob job;
    private final Map<String, String> notes;
    private final Set<String> ahead;

    /** By key within this checkpoint. A null value removes the entry. */
    private final Map<String, @Nullable String> changes = new HashMap<>();

    /** Whether each run replaces the last one's rows with those of its own window, so that none is read twice. */
    private final boolean slides;

    private final boolean replaces;
    private String name;

    /** Whether this run disregards the committed entries, and so removes them. */
    private boolean startsAnew;

    /** For a run that loads as its job says, or anew with {@code full}. */
    public Checkpoint(Pipeline pipeline, TableJob job, boolean full, TableMetadata saved) {
        this.job = job;
        notes = saved.topic(TOPIC);
        ahead = saved.topic(TableMetadata.AHEAD).keySet();
        WriteMode stated = job.target().mode();
        // An append goes on from the earlier run dates. A merge sees only its own, which must get every row.
        boolean acrossRunDates = stated != WriteMode.MERGE || hasWindow();
        // Loaded files stay loaded under any pipeline's name. Two pipelines may each follow a cursor into one table.
        name = Precedent.keyOf(
                job.source().input().hasLedger() ? "" : pipeline.name(),
                Precedent.staticFolders(job, fixed -> !(fixed.dated() && acrossRunDates)));
        slides = hasWindow() && !full && stated != WriteMode.APPEND && stated != WriteMode.MERGE;
        replaces = !slides && JobModes.modeOf(job, full) == WriteMode.REPLACE;
        startsAnew = replaces
                || (!job.source().isCaptured() && committed().containsKey(LogCursor.CAPTURED))
                || job.target().has(TargetSpec.Option.NEW_CURSOR);
    }

    static String nameIn(String key) {
        return key.substring(0, key.indexOf('\n') + 1);
    }

    boolean hasWindow() {
        Increment increment = job.source().increment();
        return increment != null && increment.window() != null;
    }

    /** Tells it from the table's other checkpoints. It ends in a line break. */
    String name() {
        return name;
    }

    /** For a job with no checkpoint: that of another pipeline which reads the same rows into the same place. */
    Optional<String> twin(SourceTable source) {
        return twin(source::continues);
    }

    private Optional<String> twin(Predicate<Map<String, String>> continues) {
        return !committed().isEmpty()
                ? Optional.empty()
                : neighbours()
                        .filter(other -> continues.test(NoteFields.withPrefix(notes, other)))
                        .findFirst();
    }

    /** The column that the job follows, empty text for none, or nothing before its first run. An append may have been renamed. */
    Optional<String> cursorName() {
        return Stream.concat(
                        Stream.of(name),
                        job.target().mode() == WriteMode.APPEND ? neighbours().sorted() : Stream.empty())
                .flatMap(owner -> Stream.ofNullable(notes.get(owner + Watermarks.CURSOR)))
                .findFirst()
                .map(entry -> entry.substring(0, Math.max(0, entry.lastIndexOf(' '))));
    }

    /** Whether another pipeline follows a cursor of its own into the same place. */
    public boolean isShared(SourceTable source) {
        return hasNeighbour(other -> !source.continues(other));
    }

    /** Whether another pipeline has saved such entries for the same place. */
    boolean hasNeighbour(Predicate<Map<String, String>> wanted) {
        return neighbours().anyMatch(other -> wanted.test(NoteFields.withPrefix(notes, other)));
    }

    private Stream<String> neighbours() {
        return notes.keySet().stream()
                .map(Checkpoint::nameIn)
                .distinct()
                .filter(other -> Precedent.areNeighbours(name, other));
    }

    /** What the table has, also if this run starts anew. */
    Map<String, String> committed() {
        return NoteFields.withPrefix(notes, name);
    }

    /** What this run goes on from. */
    public Map<String, String> saved() {
        Map<String, String> saved = startsAnew ? new HashMap<>() : committed();
        return slides ? WindowProgress.withoutOverlap(saved) : saved;
    }

    /** For {@link ScanRequest#progress}. Null if the job's runs do not depend on each other. */
    public @Nullable Map<String, String> progress() {
        return JobModes.isIncremental(job) ? saved() : null;
    }

    void startAnew() {
        startsAnew = true;
    }

    /** Goes on from the committed entries, although the run replaces rows. */
    void resume() {
        startsAnew = false;
    }

    /** A pipeline that was renamed goes on from the checkpoint under its old name. */
    public void followTwin(SourceTable source) {
        followTwin(source::continues);
    }

    void followTwin(Predicate<Map<String, String>> continues) {
        name = twin(continues).orElse(name);
    }

    /**
     * Makes the next run go on from a cursor that the user has set.
     *
     * @param back whether it will read rows that the saved fingerprints do not cover. The stored rows must then tell
     */
    public CommitMetadata move(Map<String, String> entries, boolean back) {
        entries.forEach(this::put);
        if (back) {
            put(OverlapFiles.CURRENT, null);
        }
        return notes();
    }

    /** Makes the next run go on from the cursor, whatever has become of the source's address or of its ids. */
    public CommitMetadata keep() {
        saved().keySet().stream().filter(Watermarks::tiesToSource).forEach(key -> put(key, null));
        return notes();
    }

    /** A null value removes the entry. */
    void put(String key, @Nullable String value) {
        changes.put(key, value);
    }

    /** What has changed, to commit with the rows. */
    CommitMetadata notes() {
        Map<String, @Nullable String> all = new HashMap<>();
        // A replace also removes rows that other pipelines loaded, so reset their cursors.
        List<String> replaced = Precedent.staticFolders(job, fixed -> true);
        notes.keySet().stream()
                .filter(key -> key.startsWith(name)
                        ? startsAnew
                        : replaces
                                && List.of(nameIn(key).strip().split("/", -1)).containsAll(replaced))
                .forEach(key -> all.put(key, null));
        changes.forEach((key, value) -> all.put(name + key, value));
        all.entrySet().removeIf(change -> Objects.equals(change.getValue(), notes.get(change.getKey())));
        return CommitMetadata.of(TOPIC, all)
                .and(CommitMetadata.removing(
                        TableMetadata.AHEAD, ahead.stream().filter(name::equals).toList()));
    }
}
