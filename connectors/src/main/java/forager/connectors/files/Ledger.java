package forager.connectors.files;

import forager.core.ForagerException;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What earlier appends loaded. A document is known by the SHA-256 of its decompressed bytes, so renaming, touching or
 * compressing it changes nothing. Its name is kept as well, to notice when it changes.
 */
final class Ledger {
    private static final String COLUMNS = "columns";
    private static final String STAMP_OF_FILE = "stamp:";
    private static final String CONTENT_OF_NAME = "name:";
    private static final String ROWS_OF_CONTENT = "rows:";
    private static final int BUFFER_BYTES = 64 << 10;

    private final Map<String, String> saved;
    private final Map<String, String> added = new ConcurrentHashMap<>();
    private final Set<String> claimed = ConcurrentHashMap.newKeySet();

    /**
     * A document with rows to load.
     *
     * @param content its length and hash
     * @param loadedRows how many of its rows were loaded before it grew
     */
    record Pending(String content, long loadedRows) {}

    Ledger(@Nullable Map<String, String> saved) {
        this.saved = saved == null ? Map.of() : saved;
    }

    /** The columns of the files that were loaded. */
    List<String> columns() {
        return Stream.of(saved.getOrDefault(COLUMNS, "").split(",", -1))
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** Whether the file is loaded and untouched since, which spares reading it. */
    boolean isUntouched(SourceFile file) {
        return file.stamp().equals(saved.get(STAMP_OF_FILE + file.name()));
    }

    /** Reads the document to its end. Empty if its content is loaded, or another document of this run has it too. */
    Optional<Pending> claim(Document document) throws IOException {
        String before = saved.get(CONTENT_OF_NAME + document.name());
        long lengthBefore = before == null ? 0 : Long.parseLong(before.substring(0, before.indexOf('/')));
        Digest digest = new Digest(document.bytes());
        digest.readUpTo(lengthBefore);
        boolean continues = digest.content().equals(before);
        boolean atLineEnd = lengthBefore == 0 || digest.endsWithLineBreak();
        digest.readUpTo(lengthBefore + 1);
        atLineEnd |= digest.endsWithLineBreak();
        digest.readUpTo(Long.MAX_VALUE);

        String content = digest.content();
        added.put(CONTENT_OF_NAME + document.name(), content);
        if (saved.containsKey(ROWS_OF_CONTENT + content)) {
            return Optional.empty();
        }
        long loadedRows = Long.parseLong(saved.getOrDefault(ROWS_OF_CONTENT + before, "0"));
        if (loadedRows > 0 && !(continues && atLineEnd)) {
            throw ForagerException.invalid(document.name() + " has changed since its rows were appended, so loading it"
                    + " could double them. If all its rows are new, give it a new name. Otherwise reload with --full.");
        }
        return claimed.add(content) ? Optional.of(new Pending(content, loadedRows)) : Optional.empty();
    }

    void loaded(Pending document, long rows) {
        added.put(ROWS_OF_CONTENT + document.content(), Long.toString(rows));
    }

    void loaded(SourceFile file) {
        added.put(STAMP_OF_FILE + file.name(), file.stamp());
    }

    /** The entries to save with the data. */
    Map<String, String> additions(List<String> columns) {
        Map<String, String> additions = new HashMap<>(added);
        additions.put(COLUMNS, String.join(",", columns));
        return additions;
    }

    /** The hash of a stream so far. */
    private static final class Digest {
        private final InputStream in;
        private final MessageDigest sha256;
        private final byte[] buffer = new byte[BUFFER_BYTES];
        private long length;
        private byte last;

        Digest(InputStream in) {
            this.in = in;
            try {
                this.sha256 = MessageDigest.getInstance("SHA-256");
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        }

        void readUpTo(long end) throws IOException {
            for (int count;
                    length < end && (count = in.read(buffer, 0, (int) Math.min(buffer.length, end - length))) > 0; ) {
                sha256.update(buffer, 0, count);
                length += count;
                last = buffer[count - 1];
            }
        }

        boolean endsWithLineBreak() {
            return last == '\n' || last == '\r';
        }

        String content() {
            try {
                return length + "/" + HexFormat.of().formatHex(((MessageDigest) sha256.clone()).digest());
            } catch (CloneNotSupportedException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
