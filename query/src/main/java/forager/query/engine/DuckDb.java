package forager.query.engine;

import forager.core.ForagerException;
import forager.core.storage.Storage;
import forager.core.table.Location;
import forager.query.function.CallLimits;
import forager.query.function.HiveSession;
import forager.query.parse.ParsedStatement;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** The DuckDB of one query: its own memory limit, spill folder and Java functions. Closing it frees them all. */
public final class DuckDb implements AutoCloseable {
    /** The setting that lets DuckDB read Parquet files itself. */
    public static final String DIRECT_PARQUET = "forager.parquet.direct";

    private static final long MEMORY_PER_THREAD = 96L << 20;
    private static final int CHECKS_PER_MEMORY = 32;
    private static final Pattern BAD_TEXT =
            Pattern.compile("Invalid string encoding found in Parquet file \"(.*?)\": value");
    private static final String DISABLED_OPTIMIZERS = "disabled_optimizers";

    /** A longer query hardly gains from a spare database, and would leave much memory behind in it. */
    private static final long SHORT_NANOS = 1_000_000_000;

    private final HiveSession session;
    private final long memory;
    private final int mostThreads;
    private final Path scratch;
    private final Path folder;
    private final DuckDbInstance instance;
    private final DuckDBConnection connection;
    private final long started = System.nanoTime();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private final Set<Closeable> resources = ConcurrentHashMap.newKeySet();
    private final AtomicLong textBytes = new AtomicLong();
    private final AtomicLong textBytesUnchecked = new AtomicLong();
    private volatile boolean failed;
    private boolean closed;
    private volatile boolean metBadText;
    private boolean readsParquet = true;

    /** @param scratch where a folder is made for what the query spills, and for its scripts */
    public DuckDb(HiveSession session, long memory, Path scratch, int mostThreads) {
        this.mostThreads = mostThreads;
        this.session = session;
        this.memory = memory;
        this.scratch = scratch;
        try {
            // DuckDB would make the folder for the rows that it spills, but open to all users.
            folder = Files.createTempDirectory(
                    Files.isDirectory(scratch) ? scratch : Files.createDirectories(scratch), "query-");
            instance = DuckDbInstance.take(folder);
            connection = connect();
        } catch (IOException e) {
            throw ForagerException.io("make the scratch folder " + scratch, e);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    private DuckDBConnection connect() throws SQLException {
        try {
            instance.set("memory_limit", memory + "B");
            instance.set("threads", Integer.toString(threads()));
            instance.set(DISABLED_OPTIMIZERS, "");
            return instance.connect();
        } catch (SQLException e) {
            instance.close();
            throw e;
        }
    }

    /** Loads the native library, and starts a database for the next query. */
    public static void load() {
        try {
            DuckDbInstance.start();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Makes DuckDB join in the written order, and hold the side that is written last. */
    public void keepJoinOrder() {
        try {
            instance.set(DISABLED_OPTIMIZERS, "join_order,build_side_probe_side");
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** Whether the query failed because DuckDB, unlike Hive and Forager's own reader, refuses text that is not UTF-8. */
    public boolean metBadText() {
        return metBadText && failure.get() == null;
    }

    public void leaveParquetToForager() {
        readsParquet = false;
    }

    public boolean readsParquet() {
        return readsParquet;
    }

    int threads() {
        return (int) Math.max(1, Math.min(mostThreads, memory / MEMORY_PER_THREAD));
    }

    DuckDBConnection connection() {
        return connection;
    }

    /** A unique name for a function or table. */
    String newName() {
        return instance.newName();
    }

    /** A folder of this query's own. */
    Path folder() {
        return folder;
    }

    void execute(String sql) {
        try {
            DuckDbInstance.execute(connection, sql);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** Runs Java code that DuckDB called. DuckDB keeps only the text of an exception, so the first is kept here. */
    <T> T callBack(Supplier<T> code) {
        try {
            checkFailure();
            return session.call(code);
        } catch (RuntimeException e) {
            failure.compareAndSet(null, e);
            throw e;
        } catch (StackOverflowError e) {
            String hint = " A regular expression that repeats a group can do so on long text.";
            failure.compareAndSet(
                    null, ForagerException.invalid("A function of the query overflows the stack." + hint));
            throw e;
        } catch (OutOfMemoryError e) {
            failure.compareAndSet(
                    null, ForagerException.failed("A function of the query needs more memory than Java has."));
            throw e;
        }
    }

    /** Throws if the query was cancelled or its Java code failed. */
    public void checkFailure() {
        RuntimeException first = failure.get();
        if (first != null) {
            throw first;
        }
    }

    /**
     * Counts the large texts that threads are handing to DuckDB. If it had no room for them, the driver would end the
     * whole process, and it may take twice their size.
     */
    void reserveForTexts(long bytes) {
        if (textBytes.addAndGet(bytes) > memory / 2) {
            throw noRoomForTexts();
        }
        // DuckDB still holds those of other columns, and only it knows for how long. To ask takes a while.
        if (textBytesUnchecked.addAndGet(bytes) > memory / CHECKS_PER_MEMORY) {
            textBytesUnchecked.set(0);
            checkRoom(bytes);
        }
    }

    private ForagerException noRoomForTexts() {
        String reason = "The texts of one batch of rows do not fit in the ";
        return CallLimits.current().isPresent()
                ? ForagerException.invalid(
                        reason + (memory >> 20) + " MB of a served query. Make them smaller, or use `forager sql`.")
                : ForagerException.failed(
                        reason + "query's " + (memory >> 20) + " MB of memory. Give it more, or make them smaller.");
    }

    private void checkRoom(long bytes) {
        try {
            if (instance.unspillableBytes() + bytes > memory * 3 / 4) {
                throw noRoomForTexts();
            }
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    void releaseFromTexts(long bytes) {
        textBytes.addAndGet(-bytes);
    }

    /** Registers a resource to close with the query, unless it is {@link #release released} before. */
    void hold(Closeable resource) {
        resources.add(resource);
        checkFailure();
    }

    void release(Closeable resource) throws IOException {
        if (resources.remove(resource)) {
            resource.close();
        }
    }

    RuntimeException explain(SQLException e) {
        failed = true;
        RuntimeException first = failure.get();
        if (first != null) {
            return first;
        }
        String message = String.valueOf(e.getMessage());
        String reason = message.lines().findFirst().orElse("");
        if (message.contains("Out of Memory Error")) {
            return new ForagerException(
                    ForagerException.Kind.FAILED,
                    "The query does not fit in " + (memory >> 20) + " MB of memory and the free space of " + scratch
                            + ". Give it more, or make it read less.",
                    e);
        }
        if (message.contains("More than one row returned by a subquery")) {
            return ForagerException.invalid("A subquery that stands for one value gave more than one row.");
        }
        if (message.contains("Overflow in SUM") || message.contains("Overflow in HUGEINT")) {
            return ForagerException.invalid("A sum of decimals passes 38 digits. Cast the values to double.");
        }
        Matcher badText = BAD_TEXT.matcher(message);
        if (badText.find()) {
            metBadText = true;
            return ForagerException.invalid(badText.group(1) + " holds text that is not UTF-8, which the fast Parquet"
                    + " reader met after the query's first rows. SET " + DIRECT_PARQUET
                    + "=false to read the bytes as they are.");
        }
        if (message.contains("expression depth")) {
            return ParsedStatement.tooDeep();
        }
        boolean refused = reason.startsWith("Binder Error") || reason.startsWith("Not implemented Error");
        return new ForagerException(
                refused ? ForagerException.Kind.INVALID : ForagerException.Kind.FAILED,
                (refused ? "Forager cannot run this query. DuckDB says: " : "The query failed: ") + reason,
                e);
    }

    /** Stops the query, from any thread, without waiting for it. */
    public void cancel(ForagerException reason) {
        if (failure.compareAndSet(null, reason)) {
            // Only closing the connection interrupts a query that has begun to stream.
            Thread closer = new Thread(this::disconnect, "query-cancel");
            closer.setDaemon(true);
            closer.start();
        }
    }

    private synchronized void disconnect() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private synchronized void leaveInstance() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (!failed && failure.get() == null && System.nanoTime() - started < SHORT_NANOS) {
                instance.giveBack();
            } else {
                instance.close();
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        disconnect();
        leaveInstance();
        try {
            for (Closeable resource : List.copyOf(resources)) {
                release(resource);
            }
            if (!folder.toFile().delete()) {
                Storage.local().delete(Location.of(folder));
            }
        } catch (IOException e) {
            throw ForagerException.io("clean up " + folder, e);
        }
    }
}
