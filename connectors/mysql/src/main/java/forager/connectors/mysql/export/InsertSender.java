package forager.connectors.mysql.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.connectors.jdbc.database.Statements;
import forager.connectors.jdbc.export.ExportedColumns;
import forager.connectors.jdbc.export.RowSender;
import forager.connectors.jdbc.export.SpelledRows;
import forager.core.batch.BadRow;
import forager.core.type.Column;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends rows in large statements. A warning refuses them as an error does. */
final class InsertSender extends RowSender {
    private static final int STATEMENT_BYTES = 300_000;

    /** Fewer rows are mostly the search for a bad one, in which a load would only fail too. */
    private static final int FEWEST_LOADED = 50;

    /** Loads grow, since the server pauses after each. They start small, so that it begins early and a bad row costs little. */
    private static final int SMALLEST_LOAD_BYTES = 200_000;

    private static final int LARGEST_LOAD_BYTES = 4_000_000;
    private static final int OUT_OF_RANGE = 1690;

    /** Errors about a value that have no SQL state of that class: cut, misspelled, no geometry, and a failed CHECK. */
    private static final Set<Integer> VALUE_ERRORS = Set.of(1265, 1366, 1416, 1526, 1644, 3819);

    /** Warnings about the statement and not its values: deprecated syntax, and unsafe to replicate as text. */
    private static final Set<Integer> HARMLESS = Set.of(1287, 1592, 1681);

    private final Connection connection;
    private final RowStatements statements;
    private final ExportedColumns<TargetColumn> columns;
    private final long largestPacket;
    private final long largestLoad;
    private long written;
    private volatile long loadBytes = SMALLEST_LOAD_BYTES;

    /** The attempt on another thread may give it up. */
    private volatile @Nullable BulkLoader loader;

    InsertSender(
            Connection connection,
            TargetTable table,
            ExportedColumns<TargetColumn> columns,
            List<Column> input,
            List<MySqlLiterals> literals,
            @Nullable BulkLoader loader,
            Consumer<BadRow> rejects)
            throws SQLException {
        super(columns, input, literals, ',', rejects);
        this.connection = connection;
        this.columns = columns;
        this.loader = loader;
        statements = new RowStatements(table, columns);
        largestPacket = Statements.number(connection, "SELECT @@max_allowed_packet");
        largestLoad = Math.min(LARGEST_LOAD_BYTES, largestPacket / 4);
    }

    @Override
    protected long written() {
        return written;
    }

    @Override
    protected boolean isFull(int rows, long bytes) {
        BulkLoader bulk = loader;
        return bulk == null
                ? bytes >= STATEMENT_BYTES || rows >= statements.mostRows()
                : (bytes >= loadBytes && rows >= FEWEST_LOADED) || bytes >= largestLoad || rows >= bulk.mostRows;
    }

    @Override
    protected Attempt prepare(SpelledRows rows) {
        BulkLoader bulk = rows.size() < FEWEST_LOADED ? null : loader;
        if (bulk == null || rows.text().size() >= largestPacket) {
            return asStatement(rows);
        }
        return () -> {
            boolean loaded = load(bulk, rows);
            loadBytes = loaded ? Math.max(SMALLEST_LOAD_BYTES, rows.text().size() * 3L / 2) : SMALLEST_LOAD_BYTES;
            if (loaded) {
                return null;
            }
            // Only an INSERT tells what is wrong. If nothing is, the server would warn of the next load too.
            Refusal refusal = asStatement(rows).run();
            loader = refusal == null ? null : loader;
            return refusal;
        };
    }

    private Attempt asStatement(SpelledRows rows) {
        String sql = statements.write(rows);
        return () -> attempt(rows, sql);
    }

    private boolean load(BulkLoader bulk, SpelledRows rows) throws SQLException {
        Statements.execute(connection, "SAVEPOINT forager");
        try {
            if (bulk.load(rows.text(), rows.size())) {
                written += rows.size();
                return true;
            }
        } catch (SQLException e) {
            requireAboutValue(e);
        }
        Statements.execute(connection, "ROLLBACK TO SAVEPOINT forager");
        return false;
    }

    private static void requireAboutValue(SQLException failure) throws SQLException {
        if (!Objects.toString(failure.getSQLState()).matches("2[23].*")
                && !VALUE_ERRORS.contains(failure.getErrorCode())) {
            throw failure;
        }
    }

    private @Nullable Refusal attempt(SpelledRows rows, String sql) throws SQLException {
        if (3L * sql.length() >= largestPacket && sql.getBytes(UTF_8).length + 2L >= largestPacket) {
            return new Refusal(
                    -1, "it is too large for the server's max_allowed_packet of " + largestPacket + " bytes");
        }
        Statements.execute(connection, "SAVEPOINT forager");
        Refusal refusal = null;
        try (Statement statement = Statements.verbatim(connection)) {
            statement.executeLargeUpdate(sql);
            for (SQLWarning warning = statement.getWarnings();
                    warning != null && refusal == null;
                    warning = warning.getNextWarning()) {
                refusal = HARMLESS.contains(warning.getErrorCode()) ? null : refusalOf(warning);
            }
            refusal = refusal != null ? refusal : mismatch(rows);
            if (refusal == null) {
                written += statements.inserts()
                        ? rows.size()
                        : Statements.number(connection, statements.countFound(rows.cells()));
                return null;
            }
        } catch (SQLException e) {
            requireAboutValue(e);
            refusal = refusalOf(e);
        }
        Statements.execute(connection, "ROLLBACK TO SAVEPOINT forager");
        return refusal;
    }

    private @Nullable Refusal mismatch(SpelledRows rows) throws SQLException {
        for (int column : columns.generated()) {
            if (Statements.hasRows(connection, statements.findMismatch(rows.cells(), column))) {
                return new Refusal(column, "the column is generated, and MySQL computes another value");
            }
        }
        return null;
    }

    private Refusal refusalOf(SQLException complaint) {
        String said = String.valueOf(complaint.getMessage())
                .replaceFirst("^Data truncation: ", "")
                .replaceFirst(" at row \\d+$", "");
        if (complaint.getErrorCode() == OUT_OF_RANGE
                && said.replaceAll("[()]", "").contains(RowStatements.WRONG_ROW)) {
            return new Refusal(-1, "a row with another key has the same value in a unique index");
        }
        int column = IntStream.range(0, columns.size())
                .filter(i -> said.endsWith("column '" + columns.get(i).name() + "'")
                        || said.endsWith("." + columns.get(i).quoted()))
                .findFirst()
                .orElse(-1);
        return new Refusal(column, "MySQL says: " + said.replaceAll("\\p{Cntrl}", "?"));
    }
}
