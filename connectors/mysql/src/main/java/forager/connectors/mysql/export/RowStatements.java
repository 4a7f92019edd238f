package forager.connectors.mysql.export;

import static java.util.stream.Collectors.joining;

import forager.connectors.jdbc.export.ExportedColumns;
import forager.connectors.jdbc.export.SpelledRows;
import forager.connectors.mysql.MySqlColumn;
import forager.core.export.ExportMode;
import forager.core.value.ByteBuilder;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** The statements that put rows into a table in one mode. A row is its SQL literals, in the order of the columns. */
final class RowStatements {
    /** MySQL has no way to raise an error in an expression, so a merge into the wrong row overflows a number. */
    static final String WRONG_ROW = "~0 + ";

    /** For statements whose cost grows faster than their rows. */
    private static final int FEW_ROWS = 200;

    private static final int MANY_ROWS = 5000;

    private final TargetTable table;
    private final List<TargetColumn> columns;
    private final ExportMode mode;
    private final List<Integer> stored;
    private final List<Integer> generated;
    private final List<Integer> key;

    RowStatements(TargetTable table, ExportedColumns<TargetColumn> exported) {
        this.table = table;
        columns = exported.all();
        mode = exported.mode();
        stored = exported.stored();
        generated = exported.generated();
        key = exported.key();
    }

    int mostRows() {
        return mode == ExportMode.UPDATE || !generated.isEmpty() ? FEW_ROWS : MANY_ROWS;
    }

    String write(SpelledRows rows) {
        return inserts() ? insert(rows) : update(rows.cells());
    }

    private String insert(SpelledRows rows) {
        ByteBuilder sql = new ByteBuilder();
        sql.add("INSERT INTO " + table.sql() + stored.stream().map(this::name).collect(joining(",", " (", ") VALUES")));
        for (int row = 0; row < rows.size(); row++) {
            sql.add(row == 0 ? ' ' : ',');
            char separator = '(';
            for (int column : stored) {
                sql.add(separator);
                rows.copy(row, column, column + 1, sql);
                separator = ',';
            }
            sql.add(')');
        }
        sql.add(mode == ExportMode.MERGE ? onDuplicate() : "");
        return sql.toString();
    }

    /** The clause fires for any unique index, and would overwrite a row that has another key. */
    private String onDuplicate() {
        StringJoiner clause = new StringJoiner(", ", " ON DUPLICATE KEY UPDATE ", "");
        for (int column : stored) {
            String value = "VALUES(" + name(column) + ")";
            if (column == stored.get(0) && table.collidesBesideKey) {
                String same = key.stream()
                        .map(part -> name(part) + " <=> VALUES(" + name(part) + ")")
                        .collect(joining(" AND "));
                value = "IF(" + WRONG_ROW + "(NOT (" + same + ")) > 0, " + value + ", " + value + ")";
            }
            clause.add(name(column) + " = " + value);
        }
        return clause.toString();
    }

    private String update(List<String[]> rows) {
        List<String> conditions = rows.stream().map(this::hasKey).toList();
        StringJoiner changes = new StringJoiner(", ");
        for (int column : stored) {
            if (!key.contains(column)) {
                StringBuilder change = new StringBuilder(name(column)).append(" = CASE");
                // Of two rows with one key the later wins, as in a merge.
                for (int i = rows.size() - 1; i >= 0; i--) {
                    change.append(" WHEN ")
                            .append(conditions.get(i))
                            .append(" THEN ")
                            .append(rows.get(i)[column]);
                }
                changes.add(change.append(" END"));
            }
        }
        return "UPDATE " + table.sql() + " SET " + changes + " WHERE " + String.join(" OR ", conditions);
    }

    /** Counts the rows that find their key. An update's own count is of the table's rows, and keys may repeat on both sides. */
    String countFound(List<String[]> rows) {
        List<String> conditions = rows.stream().map(this::hasKey).toList();
        return conditions.stream().collect(joining(") IS TRUE) + (MAX(", "SELECT (MAX(", ") IS TRUE) FROM "))
                + table.sql() + " WHERE " + String.join(" OR ", conditions);
    }

    boolean inserts() {
        return mode != ExportMode.UPDATE;
    }

    /** Finds a written row for which the server computed something else than the input has. */
    String findMismatch(List<String[]> rows, int column) {
        boolean collated = columns.get(column).base().family() == MySqlColumn.Family.TEXT;
        UnaryOperator<String> exact =
                value -> collated ? "CAST(CONVERT(" + value + " USING utf8mb4) AS BINARY)" : value;
        return rows.stream()
                .map(row -> hasKey(row) + " AND NOT (" + exact.apply(name(column)) + " <=> " + exact.apply(row[column])
                        + ")")
                .collect(joining(" OR ", "SELECT 1 FROM " + table.sql() + " WHERE ", " LIMIT 1"));
    }

    private String hasKey(String[] row) {
        return key.stream().map(column -> name(column) + " = " + row[column]).collect(joining(" AND "));
    }

    private String name(int column) {
        return columns.get(column).quoted();
    }
}
