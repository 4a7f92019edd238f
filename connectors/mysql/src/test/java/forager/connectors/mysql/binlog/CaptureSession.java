package forager.connectors.mysql.binlog;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import forager.connectors.mysql.MySqlConnector;
import forager.connectors.mysql.MySqlSession;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.batch.RowSink;
import forager.core.batch.Vector;
import forager.core.change.Capture;
import forager.core.change.Change;
import forager.core.change.ChangeCounts;
import forager.core.change.ChangeLog;
import forager.core.change.Gap;
import forager.core.change.TableChanges;
import forager.core.source.Consistency;
import forager.core.source.Input;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceConfig;
import forager.core.source.SourceContext;
import forager.core.source.SourceScan;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Values;
import forager.testing.TestDatabase;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A session with its log, and tables of the columns {@code id} and {@code v} that follow it. */
final class CaptureSession implements AutoCloseable {
    static final String COLUMNS = "(id INT PRIMARY KEY, v LONGTEXT)";

    /** So little that most tests reach the scratch file. */
    private static final long MEMORY = 2048;

    /** One captured table. It goes on from where its last changes ended. */
    static final class Follower {
        SourceSpec spec;
        Map<String, String> progress;
        boolean acrossGaps;
        List<Column> columns = List.of(new Column("id", HiveType.BIGINT), new Column("v", HiveType.STRING));

        Follower(SourceSpec spec, Map<String, String> progress) {
            this.spec = spec;
            this.progress = progress;
        }

        ChangeLog.Start start() {
            return new ChangeLog.Start(spec, progress, acrossGaps);
        }

        Follower copy() {
            return new Follower(spec, progress);
        }

        Seen take(ChangeLog.Stretch stretch) {
            TableChanges changes = stretch.of(start());
            List<String> images = new ArrayList<>();
            List<Change> details = new ArrayList<>();
            int splits;
            try (SourceScan scan = changes.scan(request(), (image, sequence) -> true)) {
                splits = scan.splits().size();
                readAll(scan, (row, change) -> {
                    images.add(SIGNS.get(change.image()) + row);
                    details.add(change);
                });
                assertThat(scan.countedRows())
                        .isEqualTo(images.size())
                        .isEqualTo(changes.counts().total() + changes.counts().updates());
            }
            assertThat(details)
                    .extracting(Change::sequence)
                    .containsExactlyElementsOf(
                            LongStream.range(0, images.size()).boxed().toList());
            progress = changes.progress();
            return new Seen(images, details, changes.gap().orElse(null), changes.counts(), changes.oldest(), splits);
        }

        ScanRequest request() {
            return new ScanRequest(columns, List.of("id"), 4, null, ScanRequest.Extent.OPEN, Set.of());
        }
    }

    /** @param images each as its sign and its values, such as {@code +1 a} */
    record Seen(
            List<String> images,
            List<Change> details,
            @Nullable Gap gap,
            ChangeCounts counts,
            Optional<Instant> oldest,
            int splits) {
        void is(String... expected) {
            assertThat(gap).isNull();
            assertThat(images).containsExactly(expected);
        }

        void hasGap(String reason, String... expected) {
            assertThat(gap).isNotNull();
            assertThat(requireNonNull(gap).reason()).contains(reason);
            assertThat(images).containsExactly(expected);
        }
    }

    private static final Map<Change.Image, String> SIGNS = Map.of(
            Change.Image.INSERT,
            "+",
            Change.Image.DELETE,
            "-",
            Change.Image.BEFORE_UPDATE,
            "<",
            Change.Image.AFTER_UPDATE,
            ">");

    final MySqlSession session;
    final ChangeLog log;

    CaptureSession(Login login) {
        SourceContext context = new SourceContext(new SourceConfig(login, null), 2, new Cancellation(), notice -> {});
        session = (MySqlSession) new MySqlConnector().open(context);
        log = new MySqlChangeLog(session, context, MEMORY);
    }

    static SourceSpec spec(Input.Shard... shards) {
        return new SourceSpec(
                new Input.Tables(List.of(shards)),
                false,
                List.of(),
                null,
                List.of("id"),
                null,
                null,
                Consistency.SNAPSHOT,
                0,
                null,
                Capture.HISTORY,
                Set.of(),
                SourceSpec.Purpose.UNSTATED);
    }

    static SourceSpec spec(String... tables) {
        return spec(Stream.of(tables)
                .map(table -> new Input.Shard(null, null, table))
                .toArray(Input.Shard[]::new));
    }

    /** Takes a snapshot of these shards. */
    Follower follow(String... tables) {
        return follow(spec(tables));
    }

    Follower follow(SourceSpec spec) {
        return follow(spec, session.describe(spec, SavedProgress.NONE));
    }

    Follower follow(SourceSpec spec, SourceTable table) {
        try (SourceScan scan = table.open(new ScanRequest(
                List.of(new Column("id", HiveType.BIGINT)),
                List.of("id"),
                1,
                Map.of(),
                ScanRequest.Extent.OPEN,
                Set.of()))) {
            scan.splits().forEach(split -> split.read(sink((batch, origin) -> {})));
            return new Follower(spec, scan.progress());
        }
    }

    Seen read(Follower table) {
        return readAll(table).get(0);
    }

    List<Seen> readAll(Follower... tables) {
        try (ChangeLog.Stretch stretch =
                log.read(Stream.of(tables).map(Follower::start).toList(), null)) {
            return Stream.of(tables).map(table -> table.take(stretch)).toList();
        }
    }

    /** A long value is given by its length. */
    static void readAll(SourceScan scan, BiConsumer<String, Change> rows) {
        RowSink sink = sink((batch, origin) -> {
            for (int row = 0; row < batch.size(); row++) {
                StringJoiner values = new StringJoiner(" ");
                for (int column = 0; column < batch.width(); column++) {
                    Vector vector = batch.vector(column);
                    String value = vector.isNull(row)
                            ? "NULL"
                            : vector instanceof LongVector longs
                                    ? Long.toString(longs.values()[row])
                                    : String.valueOf(Values.get(HiveType.STRING, vector, row));
                    values.add(value.length() > 50 ? value.length() + " characters" : value);
                }
                rows.accept(values.toString(), origin.change(row));
            }
        });
        scan.splits().forEach(split -> split.read(sink));
    }

    private static RowSink sink(BiConsumer<Batch, RowSink.Origin> batches) {
        return new RowSink() {
            @Override
            public long batchBytes() {
                return 1 << 16;
            }

            @Override
            public void accept(Batch batch, Origin origin) {
                batches.accept(batch, origin);
            }

            @Override
            public void reject(BadRow row) {
                throw ForagerException.invalid(row.reason());
            }
        };
    }

    static String value(TestDatabase db, String sql) {
        return requireNonNull(db.rows(sql).get(0).get(0));
    }

    static boolean isMariaDb(TestDatabase db) {
        return value(db, "SELECT @@version").contains("MariaDB");
    }

    static boolean has(TestDatabase db, String variable) {
        return !db.rows("SHOW VARIABLES LIKE '" + variable + "'").isEmpty();
    }

    static boolean hasGtids(TestDatabase db) {
        return isMariaDb(db) || value(db, "SELECT @@gtid_mode").equals("ON");
    }

    @Override
    public void close() {
        log.close();
        session.close();
    }
}
