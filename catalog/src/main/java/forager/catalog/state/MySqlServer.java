package forager.catalog.state;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import forager.core.ForagerException;
import forager.core.Login;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;

/** Connects to the state database, and explains its errors. */
record MySqlServer(Login login) {
    private static final int MARIADB_CONNECTION_KILLED = 1927;

    /** These win over the URL's. */
    Properties properties(Duration socketTimeout) {
        Properties properties = new Properties();
        if (login.user() != null) {
            properties.setProperty("user", login.user());
        }
        if (!login.password().reveal().isEmpty()) {
            properties.setProperty("password", login.password().reveal());
        }
        properties.setProperty("connectTimeout", "10000");
        properties.setProperty("socketTimeout", String.valueOf(socketTimeout.toMillis()));
        properties.setProperty("rewriteBatchedStatements", "true");
        // A silent reconnect would lose locks, or half of a transaction.
        properties.setProperty("autoReconnect", "false");
        properties.setProperty("autoReconnectForPools", "false");
        properties.setProperty("allowLoadLocalInfile", "false");
        return properties;
    }

    Connection connect(Duration socketTimeout) throws SQLException {
        try {
            Connection connection = new com.mysql.cj.jdbc.Driver().connect(login.url(), properties(socketTimeout));
            if (connection != null) {
                return connection;
            }
        } catch (SQLException e) {
            if (e.getErrorCode() != 0 || "08S01".equals(e.getSQLState())) {
                throw e;
            }
            if (String.valueOf(e.getMessage()).contains("Public Key Retrieval")) {
                throw ForagerException.invalid("Cannot log in to " + this + " without TLS. Turn TLS on, or add"
                        + " allowPublicKeyRetrieval=true to the URL if you trust the network.");
            }
            // The driver's other complaints quote the URL, which may hold a password.
        } catch (IllegalArgumentException ignored) {
            // A stray % in the URL; this message quotes it too.
        }
        throw ForagerException.invalid("The MySQL driver does not accept the address or the options of " + this
                + ". Write it as jdbc:mysql://host:3306/database?option=value&option=value.");
    }

    ForagerException explain(SQLException failure) {
        // The pool wraps the reason why it got no connection.
        SQLException e = failure.getCause() instanceof SQLException reason ? reason : failure;
        String start = "Cannot use " + this + ": " + rootMessage(e) + ".";
        return switch (e.getErrorCode()) {
            case MysqlErrorNumbers.ER_ACCESS_DENIED_ERROR,
                    MysqlErrorNumbers.ER_ACCESS_DENIED_NO_PASSWORD_ERROR,
                    MysqlErrorNumbers.ER_HOST_NOT_PRIVILEGED,
                    MysqlErrorNumbers.ER_MUST_CHANGE_PASSWORD_LOGIN ->
                new ForagerException(ForagerException.Kind.INVALID, start + " Check the user and the password.", e);
            case MysqlErrorNumbers.ER_DBACCESS_DENIED_ERROR, MysqlErrorNumbers.ER_TABLEACCESS_DENIED_ERROR ->
                new ForagerException(
                        ForagerException.Kind.INVALID,
                        start + " Grant SELECT, INSERT, UPDATE, DELETE and CREATE on that database.",
                        e);
            case MysqlErrorNumbers.ER_BAD_DB_ERROR ->
                new ForagerException(ForagerException.Kind.INVALID, start + " Create that database first.", e);
            case MysqlErrorNumbers.ER_LOCK_WAIT_TIMEOUT,
                    MysqlErrorNumbers.ER_LOCK_DEADLOCK,
                    MysqlErrorNumbers.ER_CON_COUNT_ERROR,
                    MysqlErrorNumbers.ER_TOO_MANY_USER_CONNECTIONS,
                    MysqlErrorNumbers.ER_USER_LIMIT_REACHED,
                    MysqlErrorNumbers.ER_QUERY_INTERRUPTED,
                    MARIADB_CONNECTION_KILLED -> new ForagerException(ForagerException.Kind.PASSING, start, e);
            default ->
                isDisconnect(e)
                        ? new ForagerException(
                                ForagerException.Kind.PASSING, start + " Check that the server is up and reachable.", e)
                        : new ForagerException(ForagerException.Kind.FAILED, start, e);
        };
    }

    private static boolean isDisconnect(SQLException e) {
        return String.valueOf(e.getSQLState()).startsWith("08") || e instanceof SQLTransientException;
    }

    private static String rootMessage(Throwable e) {
        Throwable root = e;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        if (root instanceof UnknownHostException) {
            // In a mistyped URL, what passes for the host may be part of a password.
            return "its host is unknown";
        }
        return Objects.toString(root.getMessage(), root.getClass().getSimpleName())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("\\.$", "");
    }

    @Override
    public String toString() {
        return "the state store " + login.address();
    }
}
