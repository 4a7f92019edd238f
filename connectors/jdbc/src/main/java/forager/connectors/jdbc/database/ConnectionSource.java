package forager.connectors.jdbc.database;

import static java.util.Objects.requireNonNull;

import forager.core.Login;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * What a pool gets its connections from. The pool never learns the URL, so it cannot log it. Nor does it ask {@link
 * DriverManager} for the driver, which would start every driver on the class path.
 */
public interface ConnectionSource extends DataSource {
    static ConnectionSource of(Driver driver, Login login, Properties settings) {
        Properties properties = new Properties();
        properties.putAll(settings);
        if (login.user() != null) {
            properties.put("user", login.user());
        }
        if (!login.password().reveal().isEmpty()) {
            properties.put("password", login.password().reveal());
        }
        return new ConnectionSource() {
            @Override
            public Connection getConnection() throws SQLException {
                return requireNonNull(
                        driver.connect(login.url(), (Properties) properties.clone()),
                        "the driver does not read this URL");
            }

            /** Drivers look there for how long to wait for a server that accepts a connection and then says nothing. */
            @Override
            public void setLoginTimeout(int seconds) {
                DriverManager.setLoginTimeout(seconds);
            }
        };
    }

    @Override
    default Connection getConnection(String user, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    default @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    default void setLogWriter(PrintWriter out) {}

    @Override
    default void setLoginTimeout(int seconds) {}

    @Override
    default int getLoginTimeout() {
        return 0;
    }

    @Override
    default Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    default <T> T unwrap(Class<T> type) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    default boolean isWrapperFor(Class<?> type) {
        return false;
    }
}
