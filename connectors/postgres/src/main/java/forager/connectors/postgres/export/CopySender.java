package forager.connectors.postgres.export;

import static java.util.stream.Collectors.joining;

import forager.connectors.jdbc.database.Statements;
import forager.connectors.jdbc.export.ExportErrors;
import forager.connectors.jdbc.export.ExportedColumns;
import forager.connectors.jdbc.export.RowSender;
import forager.connectors.jdbc.export.SpelledRows;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.batch.BadRow;
import forager.core.export.ExportMode;
import forager.core.type.Column;
import forager.core.value.ByteBuilder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Sends rows through COPY: straight into the table where that is all there is to do, and else into a temporary table. Staged rows
 * move on after each COPY, unless foreign keys make them wait for the last.
 */
final class CopySender extends RowSender {
    private static final int COPY_BYTES = 500_000;

    /** Several more statements follow each COPY of staged rows. */
    private static final int STAGED_BYTES = 2_000_000;

    /** A wrong value, a broken constraint, a trigger's RAISE, and a value too large for its index. */
    private static final Pattern ABOUT_ROW = Pattern.compile("2[23]...|P0001|54000");

    private static final Pattern COPY_COLUMN = Pattern.compile("(?m)^COPY [^,]*, line \\d+, column ([^:]*):");
    private static final String NOT_NULL = "23502";
    private static final String GENERATED = "the column is generated, and PostgreSQL computes another value";

    private final Connection connection;
    private final PostgresTable table;
    private final ExportedColumns<FilledColumn> columns;
    private final StagedStatements statements;
    private final boolean round;
    private final boolean staged;
    private final boolean circular;

    /** Whether all rows are written by {@link #finish}. */
    private final boolean waits;

    /** For a replace: the columns that other rows refer to, by which a row is kept in place. None if there are no such. */
    private final List<Integer> keptBy;

    private long places;
    private long written;

    CopySender(
            Connection connection,
            PostgresTable table,
            ExportedColumns<FilledColumn> columns,
            List<Column> input,
            List<CopySpeller> spellers,
            boolean round,
            Consumer<BadRow> rejects)
            throws SQLException {
        super(columns, input, spellers, '\t', rejects);
        this.connection = connection;
        this.table = table;
        this.columns = columns;
        this.round = round;
        statements = new StagedStatements(table, columns, input);
        circular = table.references.stream().anyMatch(ForeignReference::own);
        waits = columns.mode() == ExportMode.REPLACE
                ? !table.references.isEmpty()
                : circular && columns.mode() != ExportMode.UPDATE;
        staged = waits
                || columns.changesRows()
                || !columns.generated().isEmpty()
                || !statements.loose().isEmpty();
        keptBy = columns.mode() == ExportMode.REPLACE ? referredColumns() : List.of();
        if (staged) {
            execute(statements.create());
        }
        if (!keptBy.isEmpty()) {
            execute(StagedStatements.uniqueIndex(keptBy));
        }
        if (waits && !statements.loose().isEmpty()) {
            execute("CREATE INDEX ON " + StagedStatements.ROWS + " (place)");
        }
    }

    /** With two different keys, to update a row by one could change the other, and so the rows that refer to that. */
    private List<Integer> referredColumns() {
        List<String> names = Lists.map(columns.all(), FilledColumn::name);
        List<List<Integer>> keys = table.references.stream()
                .map(key -> key.referred().stream().map(names::indexOf).sorted().toList())
                .distinct()
                .toList();
        return keys.size() == 1 && !keys.get(0).contains(-1) ? keys.get(0) : List.of();
    }

    /** For a replace. Returns how many rows the table had. Those that others may refer to stay until {@link #finish}. */
    long empty() throws SQLException {
        return waits ? Statements.number(connection, "SELECT count(*) FROM " + table.sql) : delete("TRUE");
    }

    /** Returns how many rows met the condition, in which the table is {@code t}. */
    private long delete(String condition) throws SQLException {
        String rows = " FROM " + table.sql + " t WHERE " + condition;
        long deleted = Statements.execute(connection, "DELETE" + rows);
        if (!table.triggers().isEmpty() && Statements.hasRows(connection, "SELECT" + rows + " LIMIT 1")) {
            throw ForagerException.invalid(
                    "A trigger on " + table.name()
                            + " keeps rows that `replace` must delete. Use `mode: merge`, or disable the trigger in `pre-sql`.");
        }
        return deleted;
    }

    @Override
    protected boolean isFull(int rows, long bytes) {
        return bytes >= (staged ? STAGED_BYTES : COPY_BYTES);
    }

    @Override
    protected long written() {
        return written;
    }

    @Override
    protected Attempt prepare(SpelledRows rows) {
        // A staged row's place is known only once the rows before it are written.
        return () -> attempt(rows.size(), staged ? withPlaces(rows) : rows.text());
    }

    private ByteBuilder withPlaces(SpelledRows rows) {
        ByteBuilder text = new ByteBuilder();
        for (int row = 0; row < rows.size(); row++) {
            rows.copy(row, 0, columns.size(), text);
            text.add("\t" + places++ + "\n");
        }
        return text;
    }

    private @Nullable Refusal attempt(int rows, ByteBuilder text) throws SQLException {
        // Outside a savepoint, this frees the table's space at once.
        execute((staged && !waits ? "TRUNCATE " + StagedStatements.ROWS + "; " : "") + "SAVEPOINT forager");
        Refusal refusal;
        try {
            refusal = send(rows, text);
        } catch (PSQLException e) {
            ServerErrorMessage answer = e.getServerErrorMessage();
            if (answer == null
                    || !ABOUT_ROW.matcher(String.valueOf(e.getSQLState())).matches()) {
                throw e;
            }
            refusal = refusalOf(answer);
        }
        execute((refusal == null ? "" : "ROLLBACK TO SAVEPOINT forager; ") + "RELEASE SAVEPOINT forager");
        return refusal;
    }

    private @Nullable Refusal send(int rows, ByteBuilder text) throws SQLException {
        long firstPlace = places - rows;
        copy(text);
        Map<Integer, Long> rounded = new HashMap<>();
        for (int column : statements.loose()) {
            long count = Statements.number(connection, statements.countRounded(column, firstPlace));
            if (count > 0
                    && (!round || columns.get(column).base().type().scalar().is("varchar"))) {
                return new Refusal(column, columns.get(column).sqlType() + " would round or cut it");
            }
            rounded.put(column, count);
        }
        if (staged && !waits) {
            moveRows();
            Optional<Integer> mismatch = mismatch();
            if (mismatch.isPresent()) {
                return new Refusal(mismatch.get(), GENERATED);
            }
        }
        written += columns.mode() == ExportMode.UPDATE
                ? Statements.number(connection, statements.countFound(columns.key()))
                : rows;
        rounded.forEach(this::addRounded);
        return null;
    }

    private void copy(ByteBuilder text) throws SQLException {
        String target = staged
                ? StagedStatements.ROWS
                : columns.all().stream().map(FilledColumn::quoted).collect(joining(", ", table.sql + " (", ")"));
        CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY " + target + " FROM STDIN");
        try {
            copy.writeToCopy(text.array(), 0, text.size());
            copy.endCopy();
        } finally {
            // Any other statement would wait for ever for the COPY to end.
            if (copy.isActive()) {
                table.server().abort(connection);
            }
        }
    }

    private void moveRows() throws SQLException {
        execute(
                switch (columns.mode()) {
                    case APPEND -> statements.insert();
                    case MERGE -> statements.merge(columns.key(), /* resets= */ false);
                    case UPDATE -> statements.update(columns.key());
                    case REPLACE ->
                        keptBy.isEmpty() ? statements.insert() : statements.merge(keptBy, /* resets= */ true);
                });
    }

    private Optional<Integer> mismatch() throws SQLException {
        for (int column : columns.generated()) {
            if (Statements.hasRows(connection, statements.findMismatch(column))) {
                return Optional.of(column);
            }
        }
        return Optional.empty();
    }

    /** Writes the rows that have waited. */
    void finish() throws SQLException {
        if (!waits) {
            return;
        }
        execute("ANALYZE " + StagedStatements.ROWS);
        // Old rows go first, to free their unique values. But a row that stays may first have to stop referring to one.
        boolean deletesLast = circular && !keptBy.isEmpty();
        if (deletesLast) {
            // A NULL key matches no staged row, so afterwards a new row with one could not be told from an old one.
            delete("NOT " + statements.hasKey("t", keptBy));
        } else if (columns.mode() == ExportMode.REPLACE) {
            deleteRows(alias -> statements.isAbsent(alias, keptBy));
        }
        moveRows();
        if (deletesLast) {
            deleteRows(alias ->
                    "(" + statements.hasKey(alias, keptBy) + " AND " + statements.isAbsent(alias, keptBy) + ")");
        }
        Optional<Integer> mismatch = mismatch();
        if (mismatch.isPresent()) {
            throw ForagerException.invalid("Cannot write to " + table.name() + "."
                    + columns.get(mismatch.get()).name() + ": " + GENERATED + ".");
        }
    }

    /** @param leaving gives the condition on a row of the table, by its alias */
    private void deleteRows(UnaryOperator<String> leaving) throws SQLException {
        for (ForeignReference reference : table.references) {
            if (reference.changesChild()) {
                reference.refuseOrphans(connection, table, leaving);
            }
        }
        delete(leaving.apply("t"));
    }

    private Refusal refusalOf(ServerErrorMessage answer) {
        String said = String.valueOf(answer.getMessage());
        Matcher place = COPY_COLUMN.matcher(Objects.toString(answer.getWhere(), ""));
        List<String> names = Lists.generate(
                columns.size(), i -> staged ? "c" + i : columns.get(i).name());
        // A NULL for an exported column is refused before it is sent.
        if (NOT_NULL.equals(answer.getSQLState()) && answer.getColumn() != null) {
            throw ExportErrors.noDefault("write to " + table.name(), said);
        }
        return new Refusal(
                place.find() ? names.indexOf(place.group(1)) : -1,
                "PostgreSQL says: " + said.replaceAll("\\p{Cntrl}", "?"));
    }

    private void execute(String sql) throws SQLException {
        Statements.execute(connection, sql);
    }
}
