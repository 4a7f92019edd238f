package forager.testing;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;

/** The checkout that the tests run in. */
public final class Project {
    private Project() {}

    /** A path from the project's root, which Maven passes as the system property {@code forager.root}. */
    public static Path path(String relative) {
        return Path.of(requireNonNull(System.getProperty("forager.root"), "Set the system property forager.root"))
                .resolve(relative)
                .toAbsolutePath()
                .normalize();
    }
}
