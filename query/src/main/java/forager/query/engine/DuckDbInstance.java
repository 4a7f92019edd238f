package forager.query.engine;

import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * An empty DuckDB database, for one query at a time. To start one takes as long as a small query does, so the process
 * keeps one spare.
 */
final class DuckDbInstance {
    private static final AtomicReference<@Nullable DuckDbInstance> SPARE = new AtomicReference<>();

    private final DuckDBConnection owner;
    private final Map<String, String> settings = new HashMap<>();
    private long names;

    private DuckDbInstance() throws SQLException {
        Properties fixed = new Properties();
        fixed.setProperty("autoinstall_known_extensions", "false");
        fixed.setProperty("autoload_known_extensions", "false");
        // A file of the same name may have other rows for the next query.
        fixed.setProperty("enable_external_file_cache", "false");
        fixed.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        owner = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", fixed);
    }

    /** Starts the spare one. */
    static void start() throws SQLException {
        if (SPARE.get() == null) {
            new DuckDbInstance().giveBack();
        }
    }

    /** @param folder where it may spill */
    static DuckDbInstance take(Path folder) throws SQLException {
        // The driver lists every function that was ever registered, which in a server would never end.
        DuckDBDriver.clearFunctionsRegistry();
        DuckDbInstance spare = SPARE.getAndSet(null);
        if (spare != null) {
            try {
                return spare.spillingInto(folder);
            } catch (SQLException spilled) {
                // DuckDB never lets go of a folder that it has spilled into.
            }
        }
        return new DuckDbInstance().spillingInto(folder);
    }

    private DuckDbInstance spillingInto(Path folder) throws SQLException {
        try {
            set("temp_directory", folder.toString());
            return this;
        } catch (SQLException e) {
            close();
            throw e;
        }
    }

    /** A name for a function or table, which no earlier query has used. */
    String newName() {
        return "hive_" + names++;
    }

    /** A setting holds for later queries too, so each must set all that any does. */
    void set(String name, String value) throws SQLException {
        if (!value.equals(settings.get(name))) {
            execute(owner, "SET " + name + " = " + DuckDbSql.quote(value));
            settings.put(name, value);
        }
    }

    /** Its transaction is never committed, so closing it drops the functions and tables that it made. */
    DuckDBConnection connect() throws SQLException {
        DuckDBConnection connection = owner.duplicate();
        execute(connection, "BEGIN");
        return connection;
    }

    static void execute(DuckDBConnection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The bytes that it holds and cannot spill, such as the texts of the chunks at work. Any thread may ask, also amid a query. */
    synchronized long unspillableBytes() throws SQLException {
        try (Statement statement = owner.createStatement();
                ResultSet row = statement.executeQuery(
                        "SELECT sum(memory_usage_bytes) FROM duckdb_memory() WHERE tag = 'ALLOCATOR'")) {
            return row.next() ? row.getLong(1) : 0;
        }
    }

    /** Keeps it for the next query if it can, and otherwise closes it. */
    void giveBack() throws SQLException {
        if (!SPARE.compareAndSet(null, this)) {
            close();
        }
    }

    void close() throws SQLException {
        owner.close();
    }
}
