package forager.cli;

import static org.assertj.core.api.Assertions.assertThat;

import forager.testing.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.spi.ToolProvider;

/** Lays this JVM's class path out as the distribution does. */
final class Install {
    private Install() {}

    /** Returns the launcher. */
    static Path in(Path folder) throws IOException {
        Path lib = Files.createDirectories(folder.resolve("lib"));
        String[] classPath = System.getProperty("java.class.path").split(File.pathSeparator, -1);
        for (int i = 0; i < classPath.length; i++) {
            Path entry = Path.of(classPath[i]);
            Path jar = lib.resolve(entry.getFileName() + "-" + i + ".jar");
            if (classPath[i].endsWith(".jar")) {
                Files.copy(entry, jar);
            } else if (!classPath[i].isEmpty() && Files.isDirectory(entry)) {
                assertThat(ToolProvider.findFirst("jar")
                                .orElseThrow()
                                .run(System.out, System.err, "cf0", jar.toString(), "-C", classPath[i], "."))
                        .isZero();
            }
        }
        Path launcher = Files.createDirectory(folder.resolve("bin")).resolve("forager");
        return Files.copy(Project.path("cli/src/dist/bin/forager"), launcher, StandardCopyOption.COPY_ATTRIBUTES);
    }
}
