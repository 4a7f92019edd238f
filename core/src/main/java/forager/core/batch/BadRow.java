package forager.core.batch;

/**
 * A row that cannot arrive exactly.
 *
 * @param source the table or file that holds it
 * @param key where it is, such as {@code id=4812} or {@code line 7}
 * @param value the value at fault as text, shortened if long
 * @param reason a clause such as "Hive has no such date"
 */
public record BadRow(String source, String key, String column, String value, String reason) {
    private static final int LONGEST_VALUE = 120;

    public BadRow {
        if (value.codePointCount(0, value.length()) > LONGEST_VALUE) {
            value = value.substring(0, value.offsetByCodePoints(0, LONGEST_VALUE)) + "...";
        }
    }
}
