package forager.pipelines;

import forager.config.TableJob;
import forager.connectors.ReadRequest;
import forager.connectors.Reading;
import forager.connectors.mysql.MySqlSource;
import forager.warehouse.load.Load;
import java.util.Optional;

/** Other machines that read a table's rows and write its files. Planning, checking and publishing stay here. */
public interface Cluster {
    /** A reading whose splits give the sink only the bad rows, and {@link Load#deliver} the others as files. */
    Reading open(TableJob job, MySqlSource source, ReadRequest request, Load load);

    /** The rows so far of the table that is being read, or else 0. Safe to poll from any thread. */
    long rowsRead();

    /** The files so far of the table that is being written, or else empty. Safe to poll from any thread. */
    Optional<Integer> filesWritten();
}
