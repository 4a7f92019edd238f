package forager.connectors.files;

import forager.core.ForagerException;
import forager.core.table.Location;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the files that a glob names. The part with wildcards ignores letter case, so {@code *.csv} finds {@code A.CSV}. */
final class Glob {
    private static final Pattern WILDCARD = Pattern.compile("(?s)(?:\\\\.|[^\\\\*?\\[{])*+.");
    private static final Pattern NOT_DATA =
            Pattern.compile("\\..+|~\\$.*|_SUCCESS|_temporary|__MACOSX|(?i:readme|licen[cs]e)(?i:\\.txt|\\.md)?");

    private Glob() {}

    /** Whether a file or folder of this name is something that tools leave beside data. */
    static boolean isClutter(String name) {
        return !name.equals("..") && NOT_DATA.matcher(name).matches();
    }

    /** In the order of their paths. A folder stands for the files in it. */
    static List<Path> files(String glob) {
        // A name such as "sales [1].csv" is more likely meant as it stands than as a pattern.
        Path literal = path(glob);
        Matcher wildcard = WILDCARD.matcher(glob);
        if (Files.isDirectory(literal)) {
            return walk(literal, "*");
        }
        if (Files.exists(literal)) {
            return List.of(literal);
        }
        if (!wildcard.lookingAt()) {
            return List.of();
        }
        int slash = glob.lastIndexOf('/', wildcard.end() - 1);
        Path folder = path(glob.substring(0, slash));
        return Files.notExists(folder) ? List.of() : walk(folder, glob.substring(slash + 1));
    }

    static Path path(String glob) {
        return new Location("", glob.replaceAll("(?s)\\\\(.)", "$1")).toPath();
    }

    private static List<Path> walk(Path folder, String pattern) {
        // As in a shell, **/ also stands for no folder at all.
        String syntax = pattern.contains("{") ? pattern : pattern.replace("**/", "{**/,}");
        PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + syntax.toLowerCase(Locale.ROOT));
        int depth = pattern.contains("**") ? Integer.MAX_VALUE : pattern.split("/", -1).length;
        List<Path> files = new ArrayList<>();
        try {
            Files.walkFileTree(folder, Set.of(FileVisitOption.FOLLOW_LINKS), depth, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
                    boolean skip = !inner.equals(folder) && isClutter(String.valueOf(inner.getFileName()));
                    return skip ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    Path relative = Path.of(folder.relativize(file).toString().toLowerCase(Locale.ROOT));
                    if (!attributes.isDirectory()
                            && !isClutter(String.valueOf(file.getFileName()))
                            && matcher.matches(relative)) {
                        files.add(file);
                    }
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            throw ForagerException.io("list " + folder, e);
        }
        Collections.sort(files);
        return files;
    }
}
