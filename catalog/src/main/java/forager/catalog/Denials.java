package forager.catalog;

import forager.core.ForagerException;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A shared metastore has databases and tables that this user may not read. They must not stop a search of all tables. */
public final class Denials {
    /** Thrift has no exception for this, so Hive's, Ranger's and Sentry's checks show only in the message. */
    private static final Pattern DENIED = Pattern.compile(
            "AccessControlException|AuthorizationException|Permission denied|not permitted|does not have privileges");

    private Denials() {}

    public static boolean isDenial(Exception failure) {
        return DENIED.matcher(String.valueOf(failure.getMessage())).find();
    }

    /** The answer, or none if the user may not have it. */
    public static <T> List<T> skip(Supplier<List<T>> question) {
        try {
            return question.get();
        } catch (ForagerException e) {
            if (isDenial(e)) {
                return List.of();
            }
            throw e;
        }
    }
}
