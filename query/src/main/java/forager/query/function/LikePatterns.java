package forager.query.function;

import java.util.regex.Pattern;

/** What a pattern of LIKE can cost. */
public final class LikePatterns {
    private static final Pattern INNER_WILDCARD = Pattern.compile("%[^%]");

    private LikePatterns() {}

    /** Each {@code %} with more behind it tries every rest of the text, so two or more multiply. */
    public static boolean mayBacktrack(String pattern) {
        return INNER_WILDCARD.matcher(pattern).results().count() > 1;
    }
}
