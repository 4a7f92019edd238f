package forager.query.context;

import java.nio.file.Path;
import java.util.Map;

/**
 * How a session may work.
 *
 * @param memory the bytes that one statement may hold before it spills
 * @param folder where relative local paths start
 * @param environment the values of {@code ${env:NAME}}
 * @param restricted allows only queries, EXPLAIN, SHOW, DESCRIBE, USE, SET and RESET, and hides the process's variables
 */
public record SessionOptions(long memory, Path folder, Map<String, String> environment, boolean restricted) {
    /** A quarter of the machine, of which the launcher gives Java three. */
    public static long defaultMemory() {
        return Runtime.getRuntime().maxMemory() / 3;
    }

    /** For statements from someone who may read the tables and nothing else. */
    public static SessionOptions readOnly(long memory) {
        return new SessionOptions(memory, Path.of("").toAbsolutePath(), Map.of(), true);
    }
}
