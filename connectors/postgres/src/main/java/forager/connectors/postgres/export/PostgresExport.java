package forager.connectors.postgres.export;

import static java.util.Objects.requireNonNull;

import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.Statements;
import forager.connectors.jdbc.export.ExportErrors;
import forager.connectors.jdbc.export.JdbcExport;
import forager.connectors.jdbc.export.RowSender;
import forager.connectors.postgres.catalog.PostgresSql;
import forager.connectors.postgres.catalog.Sequences;
import forager.connectors.postgres.catalog.SessionSettings;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.batch.BadRow;
import forager.core.export.ExportMode;
import forager.core.export.ExportSpec;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Parser;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Puts the user's statements and the rows into one transaction. PostgreSQL can roll back nearly any statement. */
final class PostgresExport extends JdbcExport<FilledColumn> {
    private static final String COMMENTS = "(?is)(?:\\s|/\\*.*?\\*/|--[^\\n]*+)*+";
    private static final Pattern OUTSIDE_TRANSACTION = Pattern.compile(
            COMMENTS
                    + "(?:begin|start|commit|end|abort|rollback|prepare\\s+transaction|vacuum|(?:(?:create|drop)\\s+(?:unique\\s+)?index|reindex\\s+\\w+)\\s+concurrently)\\b.*");
    private static final Pattern TRUNCATE = Pattern.compile(COMMENTS + "truncate\\b.*");

    /** Without a time-out, an export could wait for ever, and keep others waiting for the rows that it has written. */
    private static final String BEGIN =
            "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT set_config('lock_timeout', '1min', true) WHERE current_setting('lock_timeout') = '0'";

    private final PostgresTable table;
    private final List<Column> input;
    private final List<CopySpeller> spellers;
    private final List<String> before;
    private final List<String> after;
    private final int afterInside;
    private final List<String> sequenceNotices = new ArrayList<>();
    private @Nullable CopySender sender;
    private long deleted;

    /** @param zone that the input's times are in, if that is known */
    PostgresExport(
            PostgresTable table, ExportSpec spec, List<Column> input, List<String> names, Optional<ZoneId> zone) {
        super(table, spec, names);
        this.table = table;
        this.input = input;
        table.refuseRules(mode());
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).base().holdsInstants()
                    && zone.isEmpty()
                    && !input.get(i).type().holds(HiveType.INSTANT)
                    && !spec.has(ExportSpec.Option.CLIENT_TIMESTAMPS)) {
                throw ExportErrors.unknownZone(table.name(), columns.get(i), "timestamptz");
            }
        }
        spellers = Lists.generate(
                columns.size(),
                i -> new CopySpeller(
                        input.get(i), columns.get(i), zone.orElse(null), spec.has(ExportSpec.Option.ROUND)));
        before = split(
                Statements.and(spec.statements().session(), spec.statements().before()));
        after = split(spec.statements().after());
        afterInside =
                (int) after.stream().takeWhile(PostgresExport::fitsTransaction).count();
        for (String sql : before) {
            if (!fitsTransaction(sql)) {
                throw ForagerException.invalid("`" + BadRow.shortened(sql)
                        + "` cannot run before an export, which is one transaction. Run it as a step of its own.");
            }
        }
    }

    /** One text may hold several statements. */
    private List<String> split(List<String> texts) {
        List<String> statements = new ArrayList<>();
        for (String text : texts) {
            try {
                Parser.parseJdbcSql(text, true, false, true, false, false)
                        .forEach(query -> statements.add(query.nativeSql.strip()));
            } catch (SQLException e) {
                throw explain("run `" + BadRow.shortened(text) + "`", e);
            }
        }
        return statements;
    }

    private static boolean fitsTransaction(String sql) {
        return !OUTSIDE_TRANSACTION.matcher(sql).matches();
    }

    @Override
    protected RowSender start(Consumer<BadRow> rejects) throws SQLException {
        Connection connection = connection();
        Statements.execute(connection, BEGIN + "; " + SessionSettings.FOR_TRANSACTION);
        if (mode() == ExportMode.REPLACE) {
            // Readers go on. Without it, two replaces at once would each leave their rows.
            Statements.execute(connection, "LOCK TABLE " + table.sql + " IN EXCLUSIVE MODE");
        }
        String count = "SELECT count(*) FROM " + table.sql;
        for (String sql : before) {
            boolean truncates = TRUNCATE.matcher(sql).matches();
            deleted += truncates ? Statements.number(connection, count) : 0;
            run(List.of(sql));
            deleted -= truncates ? Statements.number(connection, count) : 0;
        }
        sender =
                new CopySender(connection, table, columns, input, spellers, spec.has(ExportSpec.Option.ROUND), rejects);
        deleted += mode() == ExportMode.REPLACE ? sender.empty() : 0;
        return sender;
    }

    @Override
    public long deleted() {
        return deleted;
    }

    @Override
    protected void finish() throws SQLException {
        requireNonNull(sender).finish();
        run(after.subList(0, afterInside));
        // A deferred constraint would otherwise fail the commit.
        Statements.execute(connection(), "SET CONSTRAINTS ALL IMMEDIATE");
        for (Sequences.Drawn drawn : Sequences.drawn(connection(), table.sql)) {
            noteIfBehind(drawn);
        }
    }

    /** The sequence is left alone, as COPY leaves it: no rollback would take a move back, and other tables may draw from it. */
    private void noteIfBehind(Sequences.Drawn drawn) throws SQLException {
        boolean exported = IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i).base())
                .anyMatch(column ->
                        column.sqlName().equals(drawn.column()) && column.family() == JdbcColumn.Family.INTEGER);
        String highest = "max(" + PostgresSql.name(drawn.column()) + ")";
        if (exported
                && mode() != ExportMode.UPDATE
                && Statements.hasRows(
                        connection(), "SELECT FROM " + table.sql + " HAVING " + highest + " > " + drawn.last())) {
            sequenceNotices.add("The sequence of `" + drawn.column()
                    + "` is behind the table's values, so others' inserts may fail. To move it, add to `post-sql`: SELECT setval("
                    + PostgresSql.text(drawn.sequence()) + ", " + highest + ") FROM " + table.sql);
        }
    }

    @Override
    public List<String> notices() {
        return Stream.concat(super.notices().stream(), sequenceNotices.stream()).toList();
    }

    @Override
    protected List<String> afterCommit() {
        return after.subList(afterInside, after.size());
    }

    /** Only the detail of a broken constraint says which row it is about. */
    @Override
    protected ForagerException explain(String action, SQLException failure) {
        ForagerException usual = table.server().explain(action, failure);
        ServerErrorMessage answer = failure instanceof PSQLException own ? own.getServerErrorMessage() : null;
        String detail = answer == null ? null : answer.getDetail();
        return detail != null && String.valueOf(failure.getSQLState()).startsWith("23")
                ? ForagerException.invalid(usual.getMessage() + " " + BadRow.shortened(detail), usual)
                : usual;
    }
}
