package forager.query.engine;

import java.lang.reflect.Method;
import java.sql.SQLException;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBPreparedStatement;
import org.jspecify.annotations.Nullable;

/** A query's rows as DuckDB makes them, a few thousand at a time. */
final class ChunkReader implements AutoCloseable {
    /**
     * The driver ends a stream silently when the query fails, and only this private method reports it. JDBC result sets
     * do not help: they lose the message of a query that fails before its first row.
     */
    private static final Method CHECK_ERROR = MethodUtils.getMatchingMethod(DuckDBChunkedResult.class, "checkError");

    static {
        CHECK_ERROR.setAccessible(true);
    }

    private final DuckDb database;
    private final DuckDBPreparedStatement statement;
    private DuckDBChunkedResult result;
    private boolean finished;

    ChunkReader(DuckDb database, String sql) {
        this(database, sql, /* repeated= */ false);
    }

    /** @param repeated whether it will be {@link #restart restarted} */
    ChunkReader(DuckDb database, String sql, boolean repeated) {
        this.database = database;
        try {
            // The driver streams chunks only from a prepared statement. DuckDB binds one that reads files anew
            // when it runs. As a parameter, the query is bound only then.
            statement = database.connection().prepare(repeated ? sql : "FROM query(?)");
            if (!repeated) {
                statement.setString(1, sql);
            }
            database.checkFailure();
            result = statement.query();
        } catch (SQLException e) {
            throw database.explain(e);
        }
    }

    /** Runs the query again, with the plan that it has. */
    void restart() {
        try {
            result = statement.query();
            finished = false;
        } catch (SQLException e) {
            throw database.explain(e);
        }
    }

    /** The next rows, valid until the next call, or null at the end. */
    @Nullable
    DuckDBDataChunkReader next() {
        if (finished) {
            return null;
        }
        if (result.nextChunk()) {
            return result.chunk();
        }
        try {
            CHECK_ERROR.invoke(result);
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof SQLException failure
                    ? database.explain(failure)
                    : new IllegalStateException(e);
        }
        finished = true;
        return null;
    }

    @Override
    public void close() {
        try {
            statement.close();
        } catch (SQLException e) {
            throw database.explain(e);
        }
    }
}
