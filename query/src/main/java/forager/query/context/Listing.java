package forager.query.context;

import forager.core.batch.Batch;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Values;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A result that is complete when its statement returns. All its columns are strings. */
public final class Listing implements Result {
    private final List<Column> columns;
    private final Batch rows;
    private final OptionalLong written;
    private boolean delivered;

    private Listing(List<String> names, OptionalLong written) {
        columns = names.stream().map(name -> new Column(name, HiveType.STRING)).toList();
        rows = Batch.of(columns);
        this.written = written;
    }

    public static Listing of(String... columns) {
        return new Listing(List.of(columns), OptionalLong.empty());
    }

    public static Listing lines(String column, List<String> lines) {
        Listing listing = of(column);
        lines.forEach(listing::add);
        return listing;
    }

    public static Result none() {
        return of();
    }

    public static Result wrote(long rows) {
        return new Listing(List.of(), OptionalLong.of(rows));
    }

    /** Adds a row. Cells that are missing or null are empty. */
    public Listing add(@Nullable String... cells) {
        for (int i = 0; i < columns.size(); i++) {
            Values.add(HiveType.STRING, rows.vector(i), i < cells.length && cells[i] != null ? cells[i] : "");
        }
        return this;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Batch next() {
        boolean left = !delivered && !columns.isEmpty() && rows.size() > 0;
        delivered = true;
        return left ? rows : null;
    }

    @Override
    public OptionalLong rowsWritten() {
        return written;
    }

    @Override
    public void close() {}
}
