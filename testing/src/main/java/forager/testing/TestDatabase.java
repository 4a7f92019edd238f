package forager.testing;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import forager.core.Login;
import forager.core.Secret;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An empty utf8mb4 database with a name of its own. Closing drops it and its users. */
public final class TestDatabase implements AutoCloseable {
    private final String name = "test_" + randomName();
    private final String serverUrl;
    private final Login login;
    private final List<String> users = new CopyOnWriteArrayList<>();

    private static final class SharedServer {
        private static final String URL = Optional.ofNullable(System.getenv("FORAGER_TEST_MYSQL_URL"))
                .filter(url -> !url.isEmpty())
                .orElseGet(() -> PrivateMySql.start().url());
    }

    TestDatabase(String serverUrl) {
        this.serverUrl = serverUrl;
        HostInfo host = ConnectionUrl.getConnectionUrlInstance(serverUrl, null).getMainHost();
        String options = Stream.of(serverUrl.replaceFirst("[^?]*\\??", "").split("&"))
                .filter(option -> !option.matches("|(user|password)=.*"))
                .collect(joining("&"));
        login = new Login(
                "jdbc:mysql://" + host.getHostPortPair() + "/" + name + (options.isEmpty() ? "" : "?" + options),
                host.getUser(),
                new Secret(Objects.requireNonNullElse(host.getPassword(), "")));
        onServer("CREATE DATABASE " + name + " CHARACTER SET utf8mb4");
    }

    /** On the server of {@code FORAGER_TEST_MYSQL_URL}, or else on a private one that lasts as long as this JVM. */
    public static TestDatabase create() {
        return new TestDatabase(SharedServer.URL);
    }

    public String name() {
        return name;
    }

    /** With all privileges. The URL names the database and holds no credentials. */
    public Login login() {
        return login;
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(
                login.url(), login.user(), login.password().reveal());
    }

    /** Runs the statements in one new session, so a {@code SET} holds for the later ones. */
    public void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** Each cell as the driver's {@code getString} gives it. Cast in SQL for the server's own spelling. */
    public List<List<@Nullable String>> rows(String query) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<List<@Nullable String>> rows = new ArrayList<>();
            while (result.next()) {
                List<@Nullable String> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getString(i));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** A new user whose privileges, such as {@code SELECT, LOCK TABLES}, are on this database only. */
    public Login user(String password, String privileges) {
        String user = "user_" + randomName();
        String literal = password.replace("\\", "\\\\").replace("'", "''");
        users.add(user);
        execute(
                "SET sql_mode = ''",
                "CREATE USER " + user + " IDENTIFIED BY '" + literal + "'",
                "GRANT " + privileges + " ON " + name + ".* TO " + user);
        return new Login(login.url(), user, new Secret(password));
    }

    @Override
    public void close() {
        users.forEach(user -> onServer("DROP USER IF EXISTS " + user));
        onServer("DROP DATABASE IF EXISTS " + name);
    }

    private void onServer(String sql) {
        try (Connection connection = DriverManager.getConnection(serverUrl);
                Statement statement = connection.createStatement()) {
            // A transaction that a test left open then fails the test, where it would hang it for a day.
            statement.execute("SET lock_wait_timeout = 60");
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private static String randomName() {
        return HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
    }
}
