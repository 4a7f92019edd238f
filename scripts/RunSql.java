import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;

/** Runs the statements on standard input against the server of MYSQL_URL. */
final class RunSql {
    public static void main(String[] arguments) throws Exception {
        try (Connection connection = DriverManager.getConnection(System.getenv("MYSQL_URL") + "&allowMultiQueries=true");
                Statement statement = connection.createStatement()) {
            statement.execute(new String(System.in.readAllBytes(), UTF_8));
        }
    }
}
