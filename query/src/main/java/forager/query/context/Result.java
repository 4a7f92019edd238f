package forager.query.context;

import forager.core.batch.Batch;
import forager.core.type.Column;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What a statement gives. One thread reads and closes it. */
public interface Result extends AutoCloseable {
    /** Empty for a statement that gives no rows. */
    List<Column> columns();

    /** The types as Hive names them, which include {@code void} and the intervals. */
    default List<String> typeNames() {
        return columns().stream().map(column -> column.type().toString()).toList();
    }

    /** The next rows, at least one, or null at the end. They are valid until the next call. */
    @Nullable
    Batch next();

    /** The rows that an INSERT or CREATE TABLE AS SELECT wrote. */
    default OptionalLong rowsWritten() {
        return OptionalLong.empty();
    }

    @Override
    void close();
}
