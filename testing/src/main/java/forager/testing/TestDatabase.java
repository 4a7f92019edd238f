package forager.testing;

import forager.core.Login;
import forager.core.Secret;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** An empty MySQL or PostgreSQL database with a name of its own. Closing drops it and its users. */
public final class TestDatabase implements AutoCloseable {
    private final String name = "test_" + randomName();
    private final TestServer server;
    private final Login login;
    private final List<String> users = new CopyOnWriteArrayList<>();

    private static final class SharedServer {
        private static final String URL = Optional.ofNullable(System.getenv("FORAGER_TEST_MYSQL_URL"))
                .filter(url -> !url.isEmpty())
                .orElseGet(() -> PrivateMySql.start().url());
    }

    private static final class SharedPostgres {
        private static final String URL = Optional.ofNullable(System.getenv("FORAGER_TEST_POSTGRES_URL"))
                .filter(url -> !url.isEmpty())
                .orElseGet(() -> new PrivatePostgres().url());
    }

    TestDatabase(TestServer server) {
        this.server = server;
        login = server.login(name);
        onServer(server.create(name));
    }

    /** On the server of {@code FORAGER_TEST_MYSQL_URL}, or else on a private one that lasts as long as this JVM. */
    public static TestDatabase create() {
        return new TestDatabase(new TestServer.MySql(SharedServer.URL));
    }

    /** The same on PostgreSQL, with {@code FORAGER_TEST_POSTGRES_URL}. */
    public static TestDatabase createPostgres() {
        return new TestDatabase(new TestServer.Postgres(SharedPostgres.URL));
    }

    public boolean isPostgres() {
        return server instanceof TestServer.Postgres;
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

    public int port() {
        return URI.create(login.url().substring("jdbc:".length())).getPort();
    }

    /** For MySQL. It has no TLS, so that the proxy can see the rows. */
    public Login loginThrough(FlakyProxy proxy) {
        return new Login(
                "jdbc:mysql://127.0.0.1:" + proxy.port() + "/" + name
                        + "?sslMode=DISABLED&allowPublicKeyRetrieval=true",
                login.user(),
                login.password());
    }

    /** A new user whose privileges, such as {@code SELECT, LOCK TABLES}, are on this database only. */
    public Login user(String password, String privileges) {
        String user = "user_" + randomName();
        users.add(user);
        execute(server.createUser(name, user, password, privileges).toArray(String[]::new));
        return new Login(login.url(), user, new Secret(password));
    }

    @Override
    public void close() {
        onServer(server.drop(name, users));
    }

    private void onServer(List<String> statements) {
        try (Connection connection = DriverManager.getConnection(server.url());
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private static String randomName() {
        return HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
    }
}
