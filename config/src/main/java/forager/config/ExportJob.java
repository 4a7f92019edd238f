package forager.config;

import forager.core.Login;
import forager.core.batch.BadRowLimit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One export into one MySQL table.
 *
 * @param origin where the user asked for it, to begin error messages with
 * @param columns the MySQL columns to fill; none for the input's, or by position for all of the table's
 * @param byPosition whether the input's columns go to {@code columns} in order, as those of text always do, and not by name
 * @param key the columns that find a row to change, or none for the first unique key that is exported
 * @param round whether a number or time that is finer than its column is rounded, and not a bad row
 * @param like set to give TIMESTAMP values to the server as a MySQL client does, whatever its zone
 */
public record ExportJob(
        String origin,
        ExportInput input,
        Target to,
        ExportMode mode,
        List<String> columns,
        boolean byPosition,
        List<String> key,
        boolean allowEmpty,
        BadRowLimit badRows,
        boolean round,
        @Nullable Tool like,
        Statements statements) {
    public ExportJob {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
    }

    /**
     * @param login null for the pipeline's source
     * @param database null for the one in the URL
     */
    public record Target(@Nullable Login login, @Nullable String database, String table) {
        @Override
        public String toString() {
            return database == null ? table : database + "." + table;
        }
    }

    /** The user's own MySQL: to set up the session, and to run before and after the rows in their transaction. */
    public record Statements(List<String> session, List<String> before, List<String> after) {
        public static final Statements NONE = new Statements(List.of(), List.of(), List.of());

        public Statements {
            session = List.copyOf(session);
            before = List.copyOf(before);
            after = List.copyOf(after);
        }
    }
}
