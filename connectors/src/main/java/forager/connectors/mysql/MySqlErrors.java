package forager.connectors.mysql;

import forager.core.ForagerException;
import forager.core.ForagerException.Kind;
import forager.core.Login;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Objects;
import java.util.Set;

/** Explains the driver's errors, and tells the passing ones from those that a retry cannot cure. */
final class MySqlErrors {
    private static final Set<Integer> PASSING = Set.of(
            1040, 1203, 1226, // too many connections
            1053, 1152, 1159, 1160, 1161, 1317, 1927, 4031, // shutdown, network, killed
            1205, 1213, // lock time-out, deadlock
            1412); // the table was altered after the snapshot

    private MySqlErrors() {}

    /** @param action completes "Cannot …" */
    static ForagerException explain(String action, Login login, Exception failure) {
        SQLException error = null;
        Throwable root = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            error = cause instanceof SQLException sql && (error == null || sql.getErrorCode() != 0) ? sql : error;
            root = cause;
        }
        int code = error == null ? 0 : error.getErrorCode();
        String state = error == null ? "" : Objects.requireNonNullElse(error.getSQLState(), "");
        String said = String.valueOf((code != 0 && error != null ? error : root).getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("\\.$", "");
        Kind kind = Kind.INVALID;
        String advice = switch (code) {
            case 1045, 1698 -> " Check `user` and `password`.";
            case 1044, 1142, 1143 -> " Check the name, and that the user has SELECT on it.";
            case 1046, 1049 -> " Check the database in `url`.";
            case 1064, 1054 -> " Check `where` and `query`.";
            case 1356, 1449 -> " Repair the view.";
            case 1040, 1203, 1226 -> " A lower `parallelism` needs fewer connections.";
            default -> "";
        };
        if (said.contains("Public Key Retrieval")) {
            advice =
                    " This user's password can only be sent over TLS: take useSSL=false or sslMode=DISABLED out of `url`.";
        } else if (root instanceof GeneralSecurityException) {
            advice = " Check the TLS settings in `url`.";
        } else if (PASSING.contains(code)) {
            kind = Kind.PASSING;
        } else if (code == 0
                && (root instanceof IOException || state.startsWith("08") || error instanceof SQLTransientException)) {
            kind = Kind.PASSING;
            advice = " Check that the server at " + login.address() + " is up and can be reached.";
        } else if (code != 0 && advice.isEmpty() && (state.equals("HY000") || state.equals("70100"))) {
            kind = Kind.FAILED;
        }
        return new ForagerException(
                kind, "Cannot " + action + ": " + said.replace(login.url(), login.address()) + "." + advice, failure);
    }
}
