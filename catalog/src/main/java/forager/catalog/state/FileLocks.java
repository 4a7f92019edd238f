package forager.catalog.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.ForagerException;
import forager.core.table.Location;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Named locks as single bytes of one empty file, which the system frees when a process dies.
 *
 * <p>Closing any descriptor of a file drops all of the process's locks on it. So the JVM has one channel for each file,
 * whatever path leads to it, and of the kind that an interrupt does not close.
 */
final class FileLocks {
    static final String FILE = "locks";

    /** By file key. Guards all state of this class. */
    private static final Map<Object, OpenFile> OPEN = new HashMap<>();

    private final Location file;
    private final Path path;
    private final Set<Held> held = new HashSet<>();

    FileLocks(Location file) {
        this.file = file;
        path = file.toPath();
    }

    static void createIfAbsent(Path path) throws IOException {
        synchronized (OPEN) {
            try {
                if (!Files.exists(path)) {
                    Files.createFile(path);
                }
            } catch (FileAlreadyExistsException ignored) {
                // Another process was quicker.
            }
        }
    }

    Optional<StateStore.Lock> tryLock(String name) {
        synchronized (OPEN) {
            try {
                OpenFile open = open();
                try {
                    FileLock range = open.channel.tryLock(position(name), 1, false);
                    return range == null ? Optional.empty() : Optional.of(hold(open, range));
                } catch (OverlappingFileLockException heldInThisProcess) {
                    return Optional.empty();
                } finally {
                    open.closeIfUnused();
                }
            } catch (IOException e) {
                throw ForagerException.io("take a lock in " + file, e);
            }
        }
    }

    void close() {
        synchronized (OPEN) {
            List.copyOf(held).forEach(Held::close);
        }
    }

    private OpenFile open() throws IOException {
        Object key = fileKey();
        OpenFile open = OPEN.get(key);
        if (open == null) {
            open = new OpenFile(key, AsynchronousFileChannel.open(path, StandardOpenOption.WRITE));
            OPEN.put(key, open);
        }
        return open;
    }

    private Held hold(OpenFile open, FileLock range) {
        Held lock = new Held(open, range);
        open.locks++;
        held.add(lock);
        return lock;
    }

    private Object fileKey() throws IOException {
        Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        return key == null ? path.toRealPath() : key;
    }

    /** FNV-1a. Every version of Forager must agree on it; a collision could only make a free lock look taken. */
    private static long position(String name) {
        long hash = 0xcbf29ce484222325L;
        for (byte next : name.getBytes(UTF_8)) {
            hash = (hash ^ (next & 0xff)) * 0x100000001b3L;
        }
        return hash >>> 2;
    }

    private static final class OpenFile {
        private final Object key;
        private final AsynchronousFileChannel channel;
        private int locks;

        OpenFile(Object key, AsynchronousFileChannel channel) {
            this.key = key;
            this.channel = channel;
        }

        void closeIfUnused() throws IOException {
            if (locks == 0) {
                OPEN.remove(key);
                channel.close();
            }
        }
    }

    private final class Held implements StateStore.Lock {
        private final OpenFile open;
        private final FileLock range;

        Held(OpenFile open, FileLock range) {
            this.open = open;
            this.range = range;
        }

        @Override
        public void ensureHeld() {
            try {
                if (range.isValid() && fileKey().equals(open.key)) {
                    return;
                }
            } catch (IOException ignored) {
                // The file is gone, which the message covers.
            }
            throw ForagerException.failed(
                    "This run lost its lock: it was released, or " + file + " was removed or replaced. Run again.");
        }

        @Override
        public void close() {
            synchronized (OPEN) {
                if (!held.remove(this)) {
                    return;
                }
                open.locks--;
                try {
                    range.release();
                    open.closeIfUnused();
                } catch (IOException e) {
                    throw ForagerException.io("release a lock in " + file, e);
                }
            }
        }
    }
}
