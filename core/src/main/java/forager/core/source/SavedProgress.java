package forager.core.source;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/**
 * What the earlier runs of a job saved of {@link SourceScan#progress}. It is read only when asked for.
 *
 * <p>Every run reads all of the progress, so it must stay small. What grows, such as an entry for each file that was ever
 * loaded, belongs in a ledger, where a run looks up only the keys that it needs. A scan names its ledger under {@link
 * #LEDGER} and adds entries under {@link LedgerKey#inProgress}. They are committed with the rows, and are dropped when
 * the progress no longer names their ledger.
 */
public interface SavedProgress {
    /** The key of the ledger's id, which is one word. */
    String LEDGER = "ledger";

    SavedProgress NONE = new SavedProgress() {
        @Override
        public Map<String, String> entries() {
            return Map.of();
        }

        @Override
        public Map<String, String> find(String ledger, Collection<String> keys) {
            return Map.of();
        }
    };

    record LedgerKey(String ledger, String key) {
        private static final String PREFIX = "entry ";

        /** The ledger entry that a key of a scan's progress stands for, if any. */
        public static Optional<LedgerKey> parse(String progressKey) {
            String[] parts = progressKey.split(" ", 3);
            return progressKey.startsWith(PREFIX) ? Optional.of(new LedgerKey(parts[1], parts[2])) : Optional.empty();
        }

        public String inProgress() {
            return PREFIX + ledger + " " + key;
        }
    }

    Map<String, String> entries();

    /** Those of the keys that a ledger has. It is called from many threads. */
    Map<String, String> find(String ledger, Collection<String> keys);

    /** Whether the columns may be guessed, which an earlier attempt of this run may have ruled out. */
    default ColumnGuess columnGuess() {
        return ColumnGuess.forbidden();
    }
}
