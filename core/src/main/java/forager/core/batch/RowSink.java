package forager.core.batch;

import forager.core.Lists;
import forager.core.change.Change;
import forager.core.source.Capability;
import java.util.function.IntFunction;

/** Where one reader thread delivers its rows. */
public interface RowSink {
    /** A batch should be handed over when it reaches this many rows, or {@link #batchBytes}. */
    int BATCH_ROWS = 65_536;

    long batchBytes();

    /** Takes a batch. {@code origin} names its rows, should the sink find one that it cannot carry. */
    void accept(Batch batch, Origin origin);

    /** Takes a row that the reader could not decode. Throws if the run allows no more of them. */
    void reject(BadRow row);

    /** Says where the rows of a batch came from, for {@link BadRow}. */
    interface Origin {
        String source();

        String key(int row);

        /** One that still names the first rows of the batch after the batch is reused. */
        default Origin kept(int rows) {
            return of(source(), Lists.generate(rows, this::key)::get);
        }

        /** For keys that do not change. */
        static Origin of(String source, IntFunction<String> keys) {
            return new Origin() {
                @Override
                public String source() {
                    return source;
                }

                @Override
                public String key(int row) {
                    return keys.apply(row);
                }

                @Override
                public Origin kept(int rows) {
                    return this;
                }
            };
        }

        /** Only for rows that come from a log. */
        default Change change(int row) {
            throw Capability.CAPTURE.missing();
        }
    }
}
