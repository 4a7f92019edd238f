package forager.warehouse.write;

import forager.core.batch.RowSink;

/** The origin of a table's own rows when they pass a writer again. It names no key, since that may be about to be masked. */
public record StoredRow(String source) implements RowSink.Origin {
    @Override
    public String key(int row) {
        return "a stored row";
    }
}
