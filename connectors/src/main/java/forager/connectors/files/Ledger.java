package forager.connectors.files;

import forager.core.ForagerException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What earlier appends loaded. A document is known by the SHA-256 of its decompressed bytes, so renaming, touching or
 * compressing it changes nothing, and one that has grown is known by its start. Its name is kept as well, to notice
 * other changes.
 */
final class Ledger {
    private static final String COLUMNS = "columns";
    private static final String STAMP_OF_FILE = "stamp:";
    private static final String CONTENT_OF_NAME = "name:";
    private static final String ROWS_OF_CONTENT = "rows:";
    private static final String SUCCESSOR_OF_CONTENT = "grew:";
    private static final int BUFFER_BYTES = 64 << 10;

    private final Map<String, String> saved;
    private final List<SourceFile> touched = new ArrayList<>();

    /** The contents that a document may have grown from: those not yet outgrown that no untouched file holds. */
    private final Set<String> origins = new HashSet<>();

    private final SortedSet<Long> lengths = new TreeSet<>();
    private final Map<String, String> added = new ConcurrentHashMap<>();
    private final Set<String> claimed = ConcurrentHashMap.newKeySet();

    /**
     * A document with rows to load.
     *
     * @param content its length and hash
     * @param loadedRows how many of its rows were loaded before it grew
     * @param hasNewName whether they were loaded under another name
     */
    record Pending(String content, long loadedRows, boolean hasNewName) {}

    Ledger(@Nullable Map<String, String> progress, List<SourceFile> listed) {
        saved = progress == null ? Map.of() : progress;
        Set<String> untouched = new HashSet<>();
        for (SourceFile file : listed) {
            if (file.stamp().equals(saved.get(STAMP_OF_FILE + file.name()))) {
                untouched.add(CONTENT_OF_NAME + file.name());
            } else {
                touched.add(file);
            }
        }
        Set<String> held = new HashSet<>();
        saved.forEach((key, content) -> {
            if (key.startsWith(CONTENT_OF_NAME)) {
                boolean isHeld = untouched.contains(key) || untouched.contains(key.replaceFirst("![^!]*$", ""));
                (isHeld ? held : origins).add(content);
            }
        });
        origins.forEach(content -> lengths.add(Long.parseLong(content.substring(0, content.indexOf('/')))));
        origins.removeIf(content -> held.contains(content) || saved.containsKey(SUCCESSOR_OF_CONTENT + content));
    }

    /** The columns of the files that were loaded. */
    List<String> columns() {
        return Stream.of(saved.getOrDefault(COLUMNS, "").split(",", -1))
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** The files that must be read, since they are new or may have changed. */
    List<SourceFile> touched() {
        return touched;
    }

    /** Reads the document to its end. Empty if its content is loaded, or another document of this run has it too. */
    Optional<Pending> claim(Document document) throws IOException {
        String before = saved.get(CONTENT_OF_NAME + document.name());
        Digest digest = new Digest(document.bytes());
        String origin = "";
        boolean continues = false;
        for (long length : lengths) {
            if (!digest.readUpTo(length)) {
                break;
            }
            String start = digest.isAtLineEnd() ? digest.content() : "";
            if (start.equals(before) || origins.contains(start)) {
                continues |= start.equals(before);
                origin = start;
            }
        }
        digest.readUpTo(Long.MAX_VALUE);
        String content = digest.content();
        added.put(CONTENT_OF_NAME + document.name(), content);
        if (saved.containsKey(ROWS_OF_CONTENT + content)) {
            return Optional.empty();
        }
        if (before != null && rowsOf(before) > 0 && !continues) {
            throw ForagerException.invalid(document.name() + " has changed since its rows were appended, so loading it"
                    + " could double them. If all its rows are new, give it a new name. Otherwise reload with --full.");
        }
        if (!origin.isEmpty()) {
            added.put(SUCCESSOR_OF_CONTENT + origin, content);
        }
        return claimed.add(content) ? Optional.of(new Pending(content, rowsOf(origin), !continues)) : Optional.empty();
    }

    private long rowsOf(String content) {
        return Long.parseLong(saved.getOrDefault(ROWS_OF_CONTENT + content, "0"));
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
        private final PushbackInputStream in;
        private final MessageDigest sha256;
        private final byte[] buffer = new byte[BUFFER_BYTES];
        private long length;
        private byte last;

        Digest(InputStream in) {
            this.in = new PushbackInputStream(in);
            try {
                this.sha256 = MessageDigest.getInstance("SHA-256");
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        }

        /** False if the stream ends before. */
        boolean readUpTo(long end) throws IOException {
            for (int count;
                    length < end && (count = in.read(buffer, 0, (int) Math.min(buffer.length, end - length))) > 0; ) {
                sha256.update(buffer, 0, count);
                length += count;
                last = buffer[count - 1];
            }
            return length == end;
        }

        boolean isAtLineEnd() throws IOException {
            int next = in.read();
            if (next >= 0) {
                in.unread(next);
            }
            return last == '\n' || last == '\r' || next == '\n' || next == '\r';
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
