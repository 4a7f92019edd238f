package forager.server.sql;

import forager.core.batch.Batch;
import forager.core.type.HiveType;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows for one client. One thread reads them, and any may cancel. */
public interface Answer {
    /** @param typeName as Hive names it, which may be {@code void} or an interval where the column is a string */
    record Field(String name, HiveType type, String typeName) {}

    /** Waits until they are known. Empty for a statement that gives no rows. */
    List<Field> fields();

    /** Waits for the next rows. Null at the end. */
    @Nullable
    Batch next();

    /** Whether {@link #next} would return or fail at once. Waits that long for it. */
    boolean isReady(Duration patience);

    /** Throws what stopped the statement, if anything did. */
    void check();

    void cancel();
}
