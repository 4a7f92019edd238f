package forager.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Optional test data that is kept beside the checkout, in {@code ../shared}. */
public final class Shared {
    private Shared() {}

    /** Skips the calling test if the file is absent. */
    public static Path path(String relative) {
        Path path = Project.path("../shared").resolve(relative);
        assumeTrue(Files.exists(path), path + " is absent");
        return path;
    }
}
