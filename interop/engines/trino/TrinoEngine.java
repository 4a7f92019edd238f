import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** A Trino server's catalog {@code hive}. Arguments: a label, the server's port, databases. */
public record TrinoEngine(Connection connection) implements Engine {
    public static void main(String[] arguments) throws Exception {
        Connection connection =
                DriverManager.getConnection("jdbc:trino://127.0.0.1:" + arguments[1] + "/hive?user=interop");
        Judge.run(arguments[0], new TrinoEngine(connection), List.of(arguments).subList(2, arguments.length));
    }

    @Override
    public Optional<String> name(String database, Table table) {
        return Optional.of(database + "." + table.name());
    }

    /** A server says that it has started some seconds before its own node takes work. */
    @Override
    public List<List<Object>> query(String sql) throws SQLException {
        for (int tries = 1; ; tries++) {
            try {
                return run(sql);
            } catch (SQLException e) {
                if (tries == 60 || !String.valueOf(e.getMessage()).contains("No nodes available")) {
                    throw e;
                }
                LockSupport.parkNanos(1_000_000_000);
            }
        }
    }

    private List<List<Object>> run(String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<List<Object>> rows = new ArrayList<>();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getObject(i));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    /** Trino reads only that bucket's file, and fails on a row that has another hash. */
    @Override
    public Optional<String> bucket(String name, int number) {
        return Optional.of("SELECT id FROM " + name + " WHERE \"$bucket\" = " + (number - 1));
    }
}
