package forager.connectors.postgres.rows;

import static java.util.stream.Collectors.joining;

import forager.connectors.jdbc.database.BadCells;
import forager.connectors.jdbc.database.ColumnarReader;
import forager.connectors.jdbc.database.JdbcColumn;
import forager.connectors.jdbc.database.JdbcRelation;
import forager.connectors.jdbc.database.Statements;
import forager.connectors.postgres.catalog.PostgresColumn;
import forager.connectors.postgres.catalog.PostgresSql;
import forager.core.ForagerException;
import forager.core.batch.RowSink;
import forager.core.type.Column;
import forager.core.value.ValueParser;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.postgresql.jdbc.PgResultSet;

/** Reads a relation through a binary COPY. */
public final class CopyReader extends ColumnarReader<CopyRows> {
    private final List<PostgresColumn> sources = new ArrayList<>();
    private final List<CellFormat> formats = new ArrayList<>();
    private final Map<Connection, Long> rowsSent;
    private final String list;
    private final boolean marked;

    /** @param rowsSent takes the server's count of the rows that each connection has read */
    public CopyReader(JdbcRelation relation, Context context, Map<Connection, Long> rowsSent) {
        super(relation, context);
        this.rowsSent = rowsSent;
        StringJoiner selected = new StringJoiner(", ");
        StringJoiner mark = new StringJoiner(" ", ", CASE ", " END").setEmptyValue("");
        for (Column column : columns) {
            if (column.name().equalsIgnoreCase(context.spec().shardColumn())) {
                selected.add(PostgresSql.text(relation.name()) + "::text");
                formats.add(CellFormat.ofText(List.of(), column.type()));
                continue;
            }
            PostgresColumn source = (PostgresColumn) relation.column(column.name());
            CellFormat format = CellFormat.of(source, column.type());
            String cell = format.selected(source);
            if (source.type().unbounded()) {
                // The driver holds a row in one array, so a value that is too large must stay on the server.
                boolean plain =
                        source.family() == JdbcColumn.Family.BINARY || source.family() == JdbcColumn.Family.TEXT;
                String oversized = "WHEN " + (plain ? "octet_length(" : "pg_column_size(") + source.quoted() + ") > "
                        + BadCells.ROW_LIMIT;
                cell = "CASE " + oversized + " THEN NULL ELSE " + cell + " END";
                mark.add(oversized + " THEN " + formats.size());
            }
            selected.add(cell);
            formats.add(format);
            sources.add(source);
        }
        list = selected + mark.toString();
        marked = mark.length() > 0;
    }

    @Override
    public void read(Connection connection, List<String> conditions, RowSink sink, Runnable cancel)
            throws SQLException {
        refuseOtherTypes(connection);
        try (CopyRows rows = new CopyRows(connection, relation.select(list, conditions), columns.size(), marked)) {
            try {
                read(rows, sink);
            } catch (RuntimeException e) {
                rows.skipRest(cancel);
                throw e;
            }
            rowsSent.put(connection, rows.sent());
        }
    }

    /** A COPY does not name its types. This query does, and its lock keeps them as they are. */
    private void refuseOtherTypes(Connection connection) throws SQLException {
        String sql = relation.select(
                        sources.stream().map(PostgresColumn::quoted).collect(joining(", ")), List.of()) + " LIMIT 0";
        try (Statement statement = Statements.verbatim(connection);
                ResultSet empty = statement.executeQuery(sql)) {
            for (int i = 0; i < sources.size(); i++) {
                if (empty.unwrap(PgResultSet.class).getColumnOID(i + 1)
                        != (int) sources.get(i).type().oid()) {
                    throw ForagerException.transientFailure(relation.name() + "."
                            + sources.get(i).sqlName() + " got another type after it was looked up.");
                }
            }
        }
    }

    @Override
    protected ValueParser decoder(CopyRows rows, int column) {
        return formats.get(column).decoder();
    }

    @Override
    protected String describe(CopyRows rows, int column, int row) {
        int start = rows.starts(column)[row];
        if (start < 0) {
            return column == rows.oversizedColumn() ? "..." : "NULL";
        }
        CellFormat.Printer printer = formats.get(column).printer();
        return printer == null
                ? asTextOrHex(rows, column, row)
                : printer.print(rows.bytes(), start, rows.ends(column)[row]);
    }
}
