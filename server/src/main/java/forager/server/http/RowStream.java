package forager.server.http;

import forager.core.ForagerException;
import forager.core.batch.Batch;
import java.io.IOException;

/** Writes a result in one format. */
interface RowStream {
    void write(Batch batch, int row) throws IOException;

    void finish(boolean truncated) throws IOException;

    /** Ends a result that is incomplete. It throws the failure if the format has no place for it. */
    void fail(ForagerException failure) throws IOException;
}
