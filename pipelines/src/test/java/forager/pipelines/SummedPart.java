package forager.pipelines;

import forager.config.TableJob;
import forager.connectors.jdbc.database.Peers;
import forager.connectors.mysql.MySqlSession;
import forager.core.Login;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.batch.RowSink;
import forager.core.source.Input;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceConfig;
import forager.core.source.SourceScan;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.util.Arrays;
import java.util.List;

/** One peer's part of a table, of which only the number of rows and the sum of one integer column are kept. */
final class SummedPart implements RowSink {
    long rows;
    long sum;
    final long counted;
    final String consistency;

    SummedPart(Login login, String table, String column, Peers peers) {
        ScanRequest request = ScanRequest.ofAll(List.of(new Column(column, HiveType.INT)), 1);
        TableJob job =
                TableJob.builder("test", Input.table(null, table)).splitBy("id").build();
        try (MySqlSession servers = new MySqlSession(new SourceConfig(login, null), 1);
                SourceScan scan =
                        servers.describe(job.source(), SavedProgress.NONE).openPart(request, peers)) {
            scan.splits().forEach(split -> split.read(this));
            counted = scan.countedRows();
            consistency = scan.consistency();
        }
    }

    @Override
    public long batchBytes() {
        return 1 << 20;
    }

    @Override
    public void accept(Batch batch, Origin origin) {
        rows += batch.size();
        sum += Arrays.stream(((LongVector) batch.vector(0)).values(), 0, batch.size())
                .sum();
    }

    @Override
    public void reject(BadRow row) {
        throw new AssertionError(row);
    }
}
