package forager.connectors.mysql.binlog.start;

import static java.util.Objects.requireNonNull;

import forager.connectors.mysql.MySqlSession;
import forager.connectors.mysql.binlog.position.ShardProgress;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.change.Capture;
import forager.core.source.Consistency;
import forager.core.source.Input;
import forager.core.source.ScanRequest;
import forager.core.source.SourceConfig;
import forager.core.source.SourceScan;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.table.WriteMode;
import forager.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Specs, users and scans for the tests of a capture's start. */
final class CapturedJobs {
    private CapturedJobs() {}

    static SourceSpec spec(
            Input input,
            Capture capture,
            List<String> key,
            @Nullable String splitBy,
            @Nullable String shardColumn,
            Consistency consistency) {
        WriteMode mode = capture == Capture.HISTORY ? WriteMode.APPEND : WriteMode.MERGE;
        return new SourceSpec(
                input,
                false,
                List.of(),
                null,
                key,
                splitBy,
                shardColumn,
                consistency,
                0,
                null,
                capture,
                Set.of(),
                new SourceSpec.Purpose(mode, false, List.of()));
    }

    static SourceSpec spec(String table, Capture capture) {
        return spec(Input.table(null, table), capture, List.of(), null, null, Consistency.SNAPSHOT);
    }

    static MySqlSession session(Login login) {
        return new MySqlSession(new SourceConfig(login, null), 2);
    }

    /** One who may read the log too. */
    static Login user(TestDatabase db, String privileges) {
        Login user = db.user("reader", privileges);
        db.execute("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user.user());
        // Without this, a user who may not lock gets no snapshot once another test has used XA on the server.
        if (db.rows("SHOW PRIVILEGES").stream().anyMatch(row -> "XA_RECOVER_ADMIN".equals(row.get(0)))) {
            db.execute("GRANT XA_RECOVER_ADMIN ON *.* TO " + user.user());
        }
        return user;
    }

    record Loaded(long rows, ShardProgress progress, String consistency) {}

    static Loaded load(SourceTable table) {
        AtomicLong rows = new AtomicLong();
        RowSink sink = new RowSink() {
            @Override
            public long batchBytes() {
                return 1 << 16;
            }

            @Override
            public void accept(Batch batch, Origin origin) {
                rows.addAndGet(batch.size());
            }

            @Override
            public void reject(BadRow row) {
                throw ForagerException.invalid(row.reason());
            }
        };
        try (SourceScan scan = table.open(
                new ScanRequest(table.columns(), List.of(), 2, Map.of(), ScanRequest.Extent.OPEN, Set.of()))) {
            scan.splits().forEach(split -> split.read(sink));
            return new Loaded(
                    rows.get(),
                    requireNonNull(ShardProgress.allIn(scan.progress()).get(table.name())),
                    scan.consistency());
        }
    }
}
