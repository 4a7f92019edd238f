package forager.connectors.mysql;

import forager.config.ExportJob;
import forager.core.ForagerException;
import forager.core.batch.BadRow;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An export's own SQL, sorted by when it can run. MySQL commits the open transaction before most statements that are not
 * plain changes of rows.
 *
 * @param setUp runs before the transaction, and changes no data
 * @param afterCommit from the first statement on that the transaction cannot hold
 */
record UserStatements(List<String> setUp, List<String> before, List<String> after, List<String> afterCommit) {
    /** Stands in {@code before} for a TRUNCATE of the table itself, which the export does in a way that it can roll back. */
    static final String EMPTY = "TRUNCATE";

    private static final String COMMENTS = "(?is)(?:\\s|/\\*(?!M?!).*?\\*/|(?:--\\s|#)[^\\n]*+)*+";
    private static final Pattern CHANGES_ROWS =
            Pattern.compile(COMMENTS + "(?:insert|update|delete|replace|select|with|do)\\b.*");
    private static final Pattern SETS_UP =
            Pattern.compile(COMMENTS + "(?:set|create\\s+table\\s+if\\s+not\\s+exists)\\b.*");
    private static final Pattern TRUNCATE = Pattern.compile(COMMENTS + "truncate\\s+(?:table\\s+)?(.*)");

    static UserStatements of(ExportJob.Statements stated, TargetTable table) {
        List<String> setUp = new ArrayList<>(stated.session());
        List<String> before = new ArrayList<>();
        for (String sql : stated.before()) {
            Matcher truncate = TRUNCATE.matcher(sql);
            if (truncate.matches()
                    && List.of(table.table, table.name())
                            .contains(truncate.group(1).replace("`", "").strip())) {
                before.add(EMPTY);
            } else if (CHANGES_ROWS.matcher(sql).matches()
                    || sql.matches("(?is)\\s*set\\s+(@\\w|(session\\s+)?foreign_key_checks\\b).*")) {
                before.add(sql);
            } else if (SETS_UP.matcher(sql).matches()) {
                setUp.add(sql);
            } else {
                throw ForagerException.invalid("`" + BadRow.shortened(sql)
                        + "` cannot run before an export, because MySQL could not roll it back if the export failed."
                        + (truncate.matches() ? " Write DELETE FROM in its place." : " Run it as a step of its own."));
            }
        }
        List<String> after = stated.after().stream()
                .takeWhile(sql -> CHANGES_ROWS.matcher(sql).matches())
                .toList();
        return new UserStatements(
                setUp,
                before,
                after,
                stated.after().subList(after.size(), stated.after().size()));
    }
}
