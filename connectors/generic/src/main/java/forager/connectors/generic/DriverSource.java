package forager.connectors.generic;

import forager.connectors.jdbc.database.ConnectionSource;
import forager.core.Login;
import forager.core.SqlFailure;
import forager.core.UrlPasswords;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.util.regex.Pattern;

/** Connects through a driver of the user's, whose messages may hold secrets. */
record DriverSource(ConnectionSource plain, Login login) implements ConnectionSource {
    @Override
    public Connection getConnection() throws SQLException {
        try {
            return plain.getConnection();
        } catch (SQLException | RuntimeException e) {
            throw withoutSecrets(e);
        }
    }

    /** Drivers quote a URL that they cannot use, or parts of it. So the original is not kept, even as a cause. */
    private SQLException withoutSecrets(Exception failure) {
        SqlFailure error = SqlFailure.of(failure);
        String reason = error.reason().replace(login.url(), login.address());
        for (String password : UrlPasswords.in(login.url())) {
            // A driver that splits the URL wrongly quotes a piece of the password, perhaps in upper case.
            for (String piece : (password + ";" + password.replaceAll("[^\\p{L}\\p{N}]+", ";")).split(";", -1)) {
                reason = piece.isEmpty()
                        ? reason
                        : reason.replaceAll(
                                "(?iu)(?<![\\p{L}\\p{N}])" + Pattern.quote(piece) + "(?![\\p{L}\\p{N}])", "***");
            }
        }
        return GenericErrors.isTransient(failure)
                ? new SQLRecoverableException(reason, error.state(), error.code())
                : new SQLException(reason, error.state(), error.code());
    }
}
