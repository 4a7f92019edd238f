package forager.core.storage;

import forager.core.table.Location;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The local file system. */
enum LocalStorage implements Storage {
    INSTANCE;

    @Override
    public Location real(Location location) {
        try {
            return Location.of(location.toPath().toRealPath());
        } catch (IOException e) {
            return location.equals(location.parent())
                    ? location
                    : real(location.parent()).resolve(location.name());
        }
    }

    @Override
    public Optional<Entry> entry(Location location) throws IOException {
        return entry(location, location.toPath());
    }

    private static Optional<Entry> entry(Location location, Path path) throws IOException {
        try {
            BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
            long modified = found.lastModifiedTime().toMillis();
            return Optional.of(new Entry(location, found.isDirectory(), found.size(), modified));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<Entry> list(Location folder) throws IOException {
        // File.list takes half the system calls. It tells no reason for a failure, and may garble a name that is not
        // ASCII.
        Path path = folder.toPath();
        String[] names =
                Location.isSafeInAnyLocale(folder.path()) ? path.toFile().list() : null;
        if (names == null || !Location.isSafeInAnyLocale(String.join("", names))) {
            return listByPaths(path);
        }
        Arrays.sort(names);
        List<Entry> entries = new ArrayList<>(names.length);
        for (String name : names) {
            entry(folder.resolve(name), path.resolve(name)).ifPresent(entries::add);
        }
        return entries;
    }

    private static List<Entry> listByPaths(Path folder) throws IOException {
        List<Entry> entries = new ArrayList<>();
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
            for (Path child : children) {
                // By its path: a name that is not UTF-8 does not survive as a Location, yet must be listed.
                entry(Location.of(child), child).ifPresent(entries::add);
            }
        } catch (NoSuchFileException e) {
            return List.of();
        }
        entries.sort(Comparator.comparing(entry -> entry.location().path()));
        return entries;
    }

    @Override
    public SeekableByteChannel open(Location file) throws IOException {
        return FileChannel.open(file.toPath());
    }

    @Override
    public OutputStream create(Location file) throws IOException {
        return create(file, "rw-rw-rw-");
    }

    @Override
    public OutputStream createPrivate(Location file) throws IOException {
        return create(file, "rw-------");
    }

    /** @param permissions before the umask or a default ACL narrows them */
    private static OutputStream create(Location file, String permissions) throws IOException {
        FileChannel channel = FileChannel.open(
                file.toPath(),
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions)));
        return new FilterOutputStream(Channels.newOutputStream(channel)) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
            }

            @Override
            public void close() throws IOException {
                try (channel) {
                    if (channel.isOpen()) {
                        channel.force(true);
                    }
                }
            }
        };
    }

    @Override
    public void restrictToWriters(Location folder, Location other) throws IOException {
        PosixFileAttributes model = attributes(other);
        if (model.permissions().contains(PosixFilePermission.OTHERS_WRITE)) {
            return;
        }
        inherit(List.of(folder), other);
        boolean group = model.permissions().contains(PosixFilePermission.GROUP_WRITE)
                && model.group().equals(attributes(folder).group());
        try {
            Files.setPosixFilePermissions(
                    folder.toPath(), PosixFilePermissions.fromString(group ? "rwxrwx---" : "rwx------"));
        } catch (FileSystemException e) {
            // Its owner may always do this, unless the file system keeps no permissions, as some network mounts do not.
        }
    }

    @Override
    public void inherit(List<Location> entries, Location folder) throws IOException {
        GroupPrincipal group = attributes(folder).group();
        for (Location entry : entries) {
            try {
                if (!attributes(entry).group().equals(group)) {
                    Files.getFileAttributeView(entry.toPath(), PosixFileAttributeView.class)
                            .setGroup(group);
                }
            } catch (FileSystemException e) {
                // This user is not in the group.
                return;
            }
        }
    }

    @Override
    public void restrictLike(Location file, List<Location> others) throws IOException {
        Set<PosixFilePermission> shared = new HashSet<>(attributes(file).permissions());
        boolean changed = false;
        for (Location other : others) {
            changed |= shared.retainAll(attributes(other).permissions());
        }
        if (changed) {
            Files.setPosixFilePermissions(file.toPath(), shared);
        }
    }

    @Override
    public boolean letsAllPass(Location folder) throws IOException {
        return attributes(folder).permissions().contains(PosixFilePermission.OTHERS_EXECUTE);
    }

    private static PosixFileAttributes attributes(Location location) throws IOException {
        return Files.readAttributes(location.toPath(), PosixFileAttributes.class);
    }

    @Override
    public void createFolders(Location folder) throws IOException {
        // Java 17's createDirectories refuses a link to a folder.
        if (!Files.isDirectory(folder.toPath())) {
            Files.createDirectories(folder.toPath());
        }
    }

    @Override
    public void rename(Location from, Location to) throws IOException {
        // An atomic move would replace the target without a word.
        if (Files.exists(to.toPath(), LinkOption.NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(to.toString());
        }
        Files.move(from.toPath(), to.toPath(), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void sync(Location folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder.toPath())) {
            channel.force(true);
        }
    }

    @Override
    public void delete(Location location) throws IOException {
        delete(location.toPath());
    }

    private static void delete(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            try (DirectoryStream<Path> children = Files.newDirectoryStream(path)) {
                for (Path child : children) {
                    delete(child);
                }
            }
        }
        Files.deleteIfExists(path);
    }

    @Override
    public boolean deleteIfEmpty(Location folder) throws IOException {
        try {
            return Files.isDirectory(folder.toPath(), LinkOption.NOFOLLOW_LINKS)
                    && Files.deleteIfExists(folder.toPath());
        } catch (DirectoryNotEmptyException e) {
            return false;
        }
    }
}
