package forager.cli;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Turns the list of classes that the launcher had this process record into a class-data archive, which shortens later
 * starts. Java's own archiving at exit would delay the exit, and would also keep the few classes of a failed run.
 */
final class ClassArchive {
    /** The archive gets its name only when it is complete, so that no start can see half of it. */
    private static final String DUMP = """
            nice "$1" -Xshare:dump -XX:+UseSerialGC -Xmx256m -XX:-UsePerfData -cp "$2" \
                "-XX:SharedClassListFile=$3.classes" "-XX:SharedArchiveFile=$3.$$" \
                && sync "$3.$$" && mv -f "$3.$$" "$3" && rm -f "$3.classes"
            rm -f "$3.$$"
            """;

    private ClassArchive() {}

    static void finishRecording(boolean succeeded) {
        String archive = System.getProperty("forager.archive");
        if (archive == null) {
            return;
        }
        try {
            if (succeeded) {
                String java = System.getProperty("java.home") + "/bin/java";
                new ProcessBuilder("/bin/sh", "-c", DUMP, "sh", java, System.getProperty("java.class.path"), archive)
                        .directory(Path.of(archive).toFile().getParentFile())
                        .redirectOutput(Redirect.DISCARD)
                        .redirectError(Redirect.DISCARD)
                        .start();
            } else {
                Files.deleteIfExists(Path.of(archive + ".classes"));
            }
        } catch (IOException e) {
            // Without an archive, starts are only slower.
        }
    }
}
