package forager.connectors.jdbc.database;

import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.source.SourceSpec;
import forager.core.type.Column;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;

/** Reads the rows of one relation into batches. Safe for many threads. */
public interface RowReader {
    /**
     * What the readers of all shards share.
     *
     * @param key the columns that name a bad row
     * @param idleBatches for reuse, so that memory does not grow with the shards
     */
    record Context(
            SourceSpec spec,
            List<Column> columns,
            List<String> key,
            RateLimiter limiter,
            LongAdder zeroDates,
            Queue<Batch> idleBatches) {

        /** Names a row for a message, from the text of its cells. */
        public String describeKey(IntFunction<String> cell) {
            return new RowNamer(columns, key).name(cell);
        }

        /** Names the rows that a batch holds at the time. */
        public RowSink.Origin origin(JdbcRelation relation, Batch batch) {
            return new RowSink.Origin() {
                @Override
                public String source() {
                    return relation.name();
                }

                @Override
                public String key(int row) {
                    return new RowNamer(columns, key).name(batch, row);
                }

                @Override
                public RowSink.Origin kept(int rows) {
                    Batch copy = Batch.of(columns);
                    copy.addRange(batch, 0, rows);
                    return origin(relation, copy);
                }
            };
        }
    }

    /**
     * Leaves the connection either ready for another statement or closed, also when it throws.
     *
     * @param cancel stops the server from sending more; to be called before unwanted rows are skipped
     */
    void read(Connection connection, List<String> conditions, RowSink sink, Runnable cancel) throws SQLException;
}
