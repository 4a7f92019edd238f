package forager.connectors.postgres.catalog;

import forager.connectors.jdbc.database.Statements;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Finds the sequences from which a table's ids come. */
public final class Sequences {
    /** Each sequence with the columns that own it or have it in their default, or with NULLs if there are none. */
    private static final String USES = """
            pg_sequence LEFT JOIN LATERAL (
              SELECT refobjid, refobjsubid FROM pg_depend
              WHERE classid = 'pg_class'::regclass AND objid = seqrelid AND refclassid = classid AND deptype IN ('a', 'i')
              UNION SELECT adrelid, adnum FROM pg_depend JOIN pg_attrdef d ON classid = 'pg_attrdef'::regclass AND objid = d.oid
              WHERE refclassid = 'pg_class'::regclass AND refobjid = seqrelid) AS uses(used_by, column_number) ON TRUE""";

    private Sequences() {}

    /** A subquery for their ids. An application may draw from a sequence that no column names, so all of those are among them. */
    public static String mayFill(String table) {
        return "(SELECT seqrelid FROM " + USES + " WHERE used_by IS NULL OR used_by IN " + PostgresSql.familyOf(table)
                + ")";
    }

    /** The name of the column's sequence, if each session takes several values from it at once. */
    public static Optional<String> cached(Connection connection, String table, String column) throws SQLException {
        return Statements.value(
                connection,
                "SELECT seqrelid::regclass::text FROM " + USES
                        + " JOIN pg_attribute ON attrelid = used_by AND attnum = column_number WHERE seqcache > 1 AND used_by IN "
                        + PostgresSql.familyOf(table) + " AND attname = " + PostgresSql.text(column));
    }

    /** A column, and the last value that its ascending sequence has handed out. */
    public record Drawn(String column, String sequence, long last) {}

    /** Leaves out the sequences that this user may not look at. */
    public static List<Drawn> drawn(Connection connection, String table) throws SQLException {
        return Statements.query(
                connection,
                "SELECT attname, seqrelid::regclass::text, coalesce(pg_sequence_last_value(seqrelid), seqstart - 1) FROM "
                        + USES + " JOIN pg_attribute ON attrelid = used_by AND attnum = column_number WHERE used_by = "
                        + PostgresSql.oidOf(table)
                        + " AND seqincrement > 0 AND has_sequence_privilege(seqrelid, 'SELECT, USAGE')",
                row -> new Drawn(row.getString(1), row.getString(2), row.getLong(3)));
    }
}
