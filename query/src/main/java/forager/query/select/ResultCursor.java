package forager.query.select;

import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.query.engine.BatchSource;
import forager.query.engine.DuckDb;
import forager.query.function.UserCalls;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The result of a running query. One thread reads and closes it, and any may cancel it. */
public final class ResultCursor implements AutoCloseable {
    private final Supplier<DuckDb> databases;
    private final UserCalls userCalls;
    private final Function<DuckDb, BatchSource> start;
    private DuckDb database;
    private @Nullable BatchSource reader;
    private boolean gaveRows;

    ResultCursor(Supplier<DuckDb> databases, UserCalls userCalls, Function<DuckDb, BatchSource> start) {
        this.databases = databases;
        this.userCalls = userCalls;
        this.start = start;
        this.database = databases.get();
    }

    /** The next rows, at least one, or null at the end. They are valid until the next call. */
    public @Nullable Batch next() {
        try {
            database.checkFailure();
            if (reader == null) {
                reader = start.apply(database);
            }
            Batch batch = reader.next();
            database.checkFailure();
            if (batch == null) {
                userCalls.close();
            }
            gaveRows = true;
            return batch;
        } catch (RuntimeException e) {
            // A cancelled query fails wherever it next touches its connection.
            database.checkFailure();
            if (gaveRows || !database.metBadText() || !database.readsParquet()) {
                throw e;
            }
        }
        startAgain();
        return next();
    }

    /** With Forager's own reader for Parquet files, which takes any bytes for text, as Hive does. */
    private synchronized void startAgain() {
        database.checkFailure();
        closeDatabase();
        reader = null;
        database = databases.get();
        database.leaveParquetToForager();
    }

    /** Makes {@link #next} throw, soon if it is at work. */
    public synchronized void cancel() {
        database.cancel(ForagerException.failed("The query was cancelled."));
    }

    private void closeDatabase() {
        try {
            if (reader != null) {
                reader.close();
            }
        } finally {
            database.close();
        }
    }

    @Override
    public void close() {
        closeDatabase();
        try {
            userCalls.close();
        } catch (ForagerException e) {
            // The query has failed already, or nobody wants the rest of its rows.
        }
    }
}
