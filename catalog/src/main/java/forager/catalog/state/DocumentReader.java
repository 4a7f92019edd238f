package forager.catalog.state;

import java.io.IOException;
import java.io.Reader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/** The rows of some documents as one text. One parser reads it all, since starting a parser costs more than a short document. */
final class DocumentReader extends Reader {
    private final ResultSet rows;
    private String row = "";
    private int position;
    private boolean ended;

    /** @param rows have the content as their first column */
    DocumentReader(ResultSet rows) {
        this.rows = rows;
    }

    <T> List<T> all(Function<JsonDocument, T> convert) throws SQLException {
        try {
            return JsonDocument.parseAll(this, convert);
        } catch (IOException e) {
            if (e.getCause() instanceof SQLException failure) {
                throw failure;
            }
            throw JsonDocument.damaged("it is not JSON", e);
        }
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        int filled = 0;
        while (filled < length && (position < row.length() || nextRow())) {
            int count = Math.min(length - filled, row.length() - position);
            row.getChars(position, position + count, buffer, offset + filled);
            position += count;
            filled += count;
        }
        return filled == 0 && ended ? -1 : filled;
    }

    private boolean nextRow() throws IOException {
        try {
            ended = ended || !rows.next();
            row = ended ? "" : rows.getString(1);
            position = 0;
            return !ended;
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }

    @Override
    public void close() {
        // The rows are the caller's.
    }
}
