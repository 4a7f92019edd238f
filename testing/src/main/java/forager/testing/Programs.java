package forager.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the outside programs that some tests need. */
public final class Programs {
    private Programs() {}

    /** The program that the variable names, or else the one on the PATH. Skips the test if there is neither. */
    public static Path find(String name, String variable) {
        Optional<Path> found = Optional.ofNullable(System.getenv(variable))
                .map(Path::of)
                .or(() -> Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .map(folder -> Path.of(folder, name))
                        .filter(Files::isExecutable)
                        .findFirst());
        assumeTrue(found.isPresent(), "Install " + name + ", or name it in " + variable + ".");
        return found.orElseThrow();
    }
}
