package forager.server.hive;

import forager.core.batch.Batch;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Values;
import forager.server.sql.Answer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An answer that is complete from the start. */
final class Listing implements Answer {
    private final List<Column> columns;
    private final Batch rows;
    private boolean taken;

    /** @param header names with spaces between them; one that is no string has its type after a colon */
    Listing(String header) {
        columns = Stream.of(header.strip().split("\\s+"))
                .map(column -> column.split(":", 2))
                .map(parts -> new Column(parts[0], parts.length == 1 ? HiveType.STRING : HiveType.parse(parts[1])))
                .toList();
        rows = Batch.of(columns);
    }

    /** Cells that are left off the end are NULL. */
    Listing add(@Nullable Object... cells) {
        for (int i = 0; i < columns.size(); i++) {
            Values.add(columns.get(i).type(), rows.vector(i), i < cells.length ? cells[i] : null);
        }
        return this;
    }

    @Override
    public List<Field> fields() {
        return columns.stream()
                .map(column ->
                        new Field(column.name(), column.type(), column.type().toString()))
                .toList();
    }

    @Override
    public @Nullable Batch next() {
        boolean first = !taken;
        taken = true;
        return first && rows.size() > 0 ? rows : null;
    }

    @Override
    public boolean isReady(Duration patience) {
        return true;
    }

    @Override
    public void check() {}

    @Override
    public void cancel() {}
}
