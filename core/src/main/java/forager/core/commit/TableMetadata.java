package forager.core.commit;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What earlier commits saved about one table beside its rows: notes, each with a topic and a key. */
public interface TableMetadata {
    /** Of a table in a warehouse that does not exist yet. */
    TableMetadata NONE = topic -> Map.of();

    /** The topics that tell which messages a table has taken, and in which commits. */
    String MESSAGE_IDS = "message-ids";

    String MESSAGE_COMMITS = "message-commits";

    /** The topic that has the type which each column asked for in a pipeline's last load. */
    String SOURCE_TYPES = "source-types";

    /** The topic of the jobs' cursors. A line break ends the part of a key that names the job. */
    String PROGRESS = "progress";

    /**
     * The topic whose keys name the jobs, as {@link #PROGRESS} does, that have not run since another program may have put back an earlier
     * version. The table's format adds them, and each job removes its own. A longer key marks rows that a job has lost.
     */
    String AHEAD = "may-be-ahead";

    /** In a job's progress, before the location of a file that the job will look for again. */
    String PINNED_FILE = "file ";

    /** The qualified locations of the files that must keep their names. */
    default Set<String> pinnedFiles() {
        return topic(PROGRESS).keySet().stream()
                .map(key -> key.substring(key.indexOf('\n') + 1))
                .filter(key -> key.startsWith(PINNED_FILE))
                .map(key -> key.substring(PINNED_FILE.length()))
                .collect(Collectors.toSet());
    }

    /** The topic whose keys are the names that the table has had, under which its reject files and history may lie. */
    String FORMER_NAMES = "former-names";

    /** All notes of a topic, by key. */
    Map<String, String> topic(String topic);

    /** The same in any order, which is cheaper where there is a note for each partition. */
    default Map<String, String> unsorted(String topic) {
        return topic(topic);
    }

    /** Those of the keys that have a note. A format overrides it so that the cost follows the keys, not the topic. */
    default Map<String, String> find(String topic, Collection<String> keys) {
        Map<String, String> found = new HashMap<>(topic(topic));
        found.keySet().retainAll(keys);
        return found;
    }

    /** Other values of a note that restoring a version could bring back. Files that they name must be kept. */
    default Set<String> restorable(String topic, String key) {
        return Set.of();
    }

    /** Whether a job's progress may speak of rows that are gone. See {@link #AHEAD}. */
    default boolean mayBeAhead(String job) {
        return topic(AHEAD).containsKey(job);
    }

    /** For a commit that removes all rows: a message that comes again must then be added again. */
    default CommitMetadata forgetMessages() {
        Set<String> commits = topic(MESSAGE_COMMITS).keySet();
        return commits.isEmpty()
                ? CommitMetadata.NONE
                : CommitMetadata.removing(MESSAGE_COMMITS, commits)
                        .and(CommitMetadata.removing(
                                MESSAGE_IDS, topic(MESSAGE_IDS).keySet()));
    }
}
