package forager.connectors;

import forager.core.type.Column;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to read.
 *
 * @param columns the columns of each batch, in order, with the types to decode them to
 * @param key the columns that name a row; they are among {@code columns}
 * @param progress what earlier runs saved of {@link Reading#progress}; null to read everything and track nothing
 */
public record ReadRequest(
        List<Column> columns,
        List<String> key,
        int parallelism,
        @Nullable Map<String, String> progress) {}
