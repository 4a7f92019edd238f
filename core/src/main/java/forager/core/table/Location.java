package forager.core.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.ForagerException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An absolute place in a file system. Nothing in it is percent-encoded, as in the Hive Metastore.
 *
 * @param fileSystem empty for the local one, else scheme and authority, such as {@code hdfs://namenode:8020}
 */
public record Location(String fileSystem, String path) {
    private static final Pattern WITH_SCHEME =
            Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*))?(/.*)?", Pattern.DOTALL);

    public Location {
        if (!path.startsWith("/")
                || path.endsWith("/")
                || path.endsWith(".")
                || path.contains("//")
                || path.contains("./")) {
            path = normalized(path);
        }
    }

    private static String normalized(String path) {
        Deque<String> names = new ArrayDeque<>();
        for (String name : path.split("/", -1)) {
            if (name.equals("..")) {
                names.pollLast();
            } else if (!name.isEmpty() && !name.equals(".")) {
                names.add(name);
            }
        }
        return "/" + String.join("/", names);
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == 0 || text.charAt(i) >= 0x80) {
                return false;
            }
        }
        return true;
    }

    /** Whether a local path's text is sure to be whole. Java puts a question mark for what the locale cannot spell. */
    public static boolean isSafeInAnyLocale(String text) {
        return isAscii(text) && text.indexOf('?') < 0;
    }

    public static Location of(Path local) {
        // A path's own text loses what the locale cannot spell. Its URI does not, but is slow to get.
        String text = local.toAbsolutePath().toString();
        return new Location("", isSafeInAnyLocale(text) ? text : local.toUri().getPath());
    }

    /** Reads a URI or a path. A relative path starts at {@code base}, and an absolute one is in its file system. */
    public static Location parse(String text, Location base) {
        Matcher uri = WITH_SCHEME.matcher(text);
        if (!uri.matches()) {
            return text.startsWith("/") ? new Location(base.fileSystem, text) : base.resolve(text);
        }
        String scheme = uri.group(1).toLowerCase(Locale.ROOT);
        String authority = Objects.requireNonNullElse(uri.group(2), "");
        String path = Objects.requireNonNullElse(uri.group(3), "/");
        if (!scheme.equals("file")) {
            return new Location(scheme + "://" + authority, path);
        }
        if (!authority.isEmpty() && !authority.equals("localhost")) {
            throw ForagerException.invalid(text + " names a host. Write file:/// and an absolute path.");
        }
        return new Location("", path);
    }

    /** Reads a URI or a local path. */
    public static Location parse(String text) {
        return parse(text, of(Path.of("")));
    }

    public boolean isLocal() {
        return fileSystem.isEmpty();
    }

    /** In lower case, such as {@code hdfs}. Empty for a local path. */
    public String scheme() {
        return fileSystem.substring(0, Math.max(0, fileSystem.indexOf(':')));
    }

    /** The namenode or the bucket. Empty for a local path. */
    public String authority() {
        return fileSystem.substring(fileSystem.lastIndexOf('/') + 1);
    }

    /** The local path, with UTF-8 names whatever the locale. */
    public Path toPath() {
        if (!isLocal()) {
            throw new IllegalStateException(this + " is not local");
        }
        return isAscii(path)
                ? Path.of(path)
                : Path.of(URI.create("file://"
                        + HexFormat.of()
                                .withPrefix("%")
                                .formatHex(path.getBytes(UTF_8))
                                .replace("%2f", "/")));
    }

    public Location resolve(String relative) {
        return new Location(fileSystem, path + "/" + relative);
    }

    public Location parent() {
        return new Location(fileSystem, path.substring(0, path.lastIndexOf('/')));
    }

    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Whether the other location is this one or lies below it. */
    public boolean contains(Location other) {
        return fileSystem.equals(other.fileSystem)
                && other.path.startsWith(path)
                && (path.length() == 1
                        || other.path.length() == path.length()
                        || other.path.charAt(path.length()) == '/');
    }

    /** The path from this location to one that it contains, such as {@code a/b}. Empty for itself. */
    public String pathTo(Location inner) {
        return inner.path.substring(Math.min(inner.path.length(), path.length() == 1 ? 1 : path.length() + 1));
    }

    /** With a scheme, as Hadoop and Hive need it. */
    public String qualified() {
        return (isLocal() ? "file:" : fileSystem) + path;
    }

    @Override
    public String toString() {
        return fileSystem + path;
    }
}
