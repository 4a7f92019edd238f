package forager.connectors.mysql;

import forager.core.ForagerException;
import forager.core.ForagerException.Kind;
import forager.core.Login;
import forager.core.SqlFailure;
import java.util.Set;

/** Explains the driver's errors, and tells the transient ones from those that a retry cannot cure. */
final class MySqlErrors {
    static final Set<Integer> TOO_MANY_CONNECTIONS = Set.of(1040, 1203, 1226);

    private static final Set<Integer> TRANSIENT = Set.of(
            1053, 1152, 1159, 1160, 1161, 1317, 1927, 4031, // shutdown, network, killed
            1205, 1213, // lock time-out, deadlock
            1412, // the table was altered after the snapshot
            1615); // a prepared query's table kept falling out of the server's cache

    /** Errors about logins, grants and missing objects. Others, such as "Duplicate entry", may quote rows. */
    private static final Set<Integer> ABOUT_NAMES =
            Set.of(1044, 1045, 1046, 1049, 1054, 1142, 1143, 1146, 1356, 1449, 1698);

    private MySqlErrors() {}

    /** @param action completes "Cannot …" */
    static ForagerException explain(String action, Login login, Exception failure) {
        SqlFailure error = SqlFailure.of(failure);
        int code = error.code();
        String said = error.reason();
        Kind kind = Kind.INVALID;
        String advice = switch (code) {
            case 1045, 1698 -> " Check `user` and `password`.";
            case 1044, 1142, 1143 -> " Check the name, and that the user has SELECT on it.";
            case 1046, 1049 -> " Check the database in `url`.";
            case 1064, 1054 -> " Check `where` and `query`.";
            case 1205 ->
                " Another session holds the table, or waits to alter it. To wait longer, set lock_wait_timeout (for tables, under"
                        + " a day) or innodb_lock_wait_timeout (for rows) in the `sessionVariables` of `url`.";
            case 1356, 1449 -> " Repair the view.";
            case 1040, 1203, 1226 ->
                " Close other sessions or raise the server's limit. A load needs one connection, or two with a `cursor`.";
            default -> "";
        };
        if (said.contains("Public Key Retrieval")) {
            advice =
                    " This user's password can only be sent over TLS: take useSSL=false or sslMode=DISABLED out of `url`.";
        } else if (error.tlsRefused()) {
            advice =
                    " The TLS handshake failed. Check the TLS settings in `url`, and that the server offers TLS 1.2 or later:"
                            + " many builds of MySQL 5.7 stop at 1.1, which Java refuses. On a network that you trust, sslMode=DISABLED in `url` connects without encryption.";
        } else if (error.disconnected() || TOO_MANY_CONNECTIONS.contains(code) || TRANSIENT.contains(code)) {
            kind = Kind.TRANSIENT;
            advice = error.disconnected()
                    ? " Check that the server at " + login.address() + " is up and can be reached."
                    : advice;
        } else if (code != 0 && advice.isEmpty() && error.state().matches("HY000|70100")) {
            kind = Kind.FAILED;
        }
        ForagerException explained = new ForagerException(
                kind, "Cannot " + action + ": " + said.replace(login.url(), login.address()) + "." + advice, failure);
        if (code == 0) {
            return error.state().startsWith("08")
                    ? explained.withSummary("The connection to MySQL failed.")
                    : explained;
        }
        return explained.withSummary(
                "MySQL answered with error " + code + (ABOUT_NAMES.contains(code) ? ": " + said : "") + ".");
    }
}
