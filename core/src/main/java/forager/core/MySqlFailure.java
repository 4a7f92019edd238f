package forager.core;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Objects;
import java.util.Set;

/**
 * What the MySQL driver reported, without the pool's wrapping.
 *
 * @param code the server's error number, or 0 if the server said nothing
 * @param state the SQLSTATE, or empty
 */
public record MySqlFailure(int code, String state, String reason, boolean tlsRefused, boolean disconnected) {
    private static final Set<Integer> PASSING = Set.of(
            1040, 1203, 1226, // too many connections
            1053, 1152, 1159, 1160, 1161, 1317, 1927, 4031, // shutdown, network, killed
            1205, 1213, // lock time-out, deadlock
            1412); // the table was altered after the snapshot

    public static MySqlFailure of(Exception failure) {
        SQLException error = null;
        Throwable root = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            error = cause instanceof SQLException sql && (error == null || sql.getErrorCode() != 0) ? sql : error;
            root = cause;
        }
        int code = error == null ? 0 : error.getErrorCode();
        String state = error == null ? "" : Objects.requireNonNullElse(error.getSQLState(), "");
        return new MySqlFailure(
                code,
                state,
                ForagerException.reason(root),
                root instanceof GeneralSecurityException,
                code == 0
                        && (root instanceof IOException
                                || state.startsWith("08")
                                || error instanceof SQLTransientException));
    }

    /** Whether trying again in a few seconds may help. */
    public boolean isPassing() {
        return (disconnected && !tlsRefused) || PASSING.contains(code);
    }
}
