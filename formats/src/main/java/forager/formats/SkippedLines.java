package forager.formats;

import forager.core.ForagerException;
import forager.core.table.TableName;
import java.util.Map;

/** The lines at the start and end of each file that a table's readers pass over. */
public record SkippedLines(int header, int footer) {
    private static final String HEADER = "skip.header.line.count";
    private static final String FOOTER = "skip.footer.line.count";

    public static SkippedLines of(TableName table, Map<String, String> properties) {
        return new SkippedLines(count(table, properties, HEADER), count(table, properties, FOOTER));
    }

    private static int count(TableName table, Map<String, String> properties, String key) {
        String value = properties.getOrDefault(key, "0").strip();
        if (!value.matches("\\d{1,9}")) {
            throw ForagerException.invalid(table + ": the property `" + key + "` is `" + value + "`, not a count.");
        }
        return Integer.parseInt(value);
    }

    public void checkWritable(TableName table) {
        if (header > 0 || footer > 0) {
            throw ForagerException.invalid("Forager cannot write " + table + ", which has `"
                    + (header > 0 ? HEADER : FOOTER)
                    + "`: readers would skip rows. Remove that property, or use another table.");
        }
    }
}
