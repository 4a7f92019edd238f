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
        value = shortened(value);
    }

    public static String shortened(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_VALUE
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_VALUE)) + "...";
    }
}
