package forager.query.engine;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBPreparedStatement;
import org.jspecify.annotations.Nullable;

/** A query's rows as DuckDB makes them, a few thousand at a time. */
final class Chunks implements AutoCloseable {
    /**
     * The driver ends a stream quietly when the query fails, and only this method tells. Its JDBC result sets are no way
     * out: they lose the message of a query that fails before its first row.
     */
    private static final Method CHECK_ERROR = checkError();

    private final Database database;
    private final DuckDBPreparedStatement statement;
    private final DuckDBChunkedResult result;
    private boolean finished;

    Chunks(Database database, String sql) {
        this.database = database;
        try {
            statement = database.connection().prepare(sql);
            database.checkFailure();
            result = statement.query();
        } catch (SQLException e) {
            throw database.explain(e);
        }
    }

    private static Method checkError() {
        try {
            Method method = DuckDBChunkedResult.class.getDeclaredMethod("checkError");
            method.setAccessible(true);
            return method;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("This DuckDB driver cannot report a failed stream", e);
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
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof SQLException failure
                    ? database.explain(failure)
                    : new IllegalStateException(e);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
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
