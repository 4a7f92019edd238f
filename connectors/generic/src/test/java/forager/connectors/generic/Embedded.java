package forager.connectors.generic;

import static org.assertj.core.api.Assertions.assertThat;

import forager.connectors.jdbc.database.Statements;
import forager.core.Cancellation;
import forager.core.Lists;
import forager.core.Login;
import forager.core.Secret;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.change.Capture;
import forager.core.source.Consistency;
import forager.core.source.Input;
import forager.core.source.ScanRequest;
import forager.core.source.SourceConfig;
import forager.core.source.SourceContext;
import forager.core.source.SourceScan;
import forager.core.source.SourceSession;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.type.Column;
import forager.core.value.Values;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A database in this process's memory. */
record Embedded(String url) {
    private static final AtomicInteger COUNT = new AtomicInteger();

    static {
        System.setProperty("derby.stream.error.method", "java.io.OutputStream.nullOutputStream");
    }

    static Embedded h2(String settings) {
        return new Embedded("jdbc:h2:mem:test" + COUNT.incrementAndGet() + ";DB_CLOSE_DELAY=-1" + settings);
    }

    static Embedded derby() {
        return new Embedded("jdbc:derby:memory:test" + COUNT.incrementAndGet() + ";create=true");
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection(url);
    }

    Embedded execute(String... statements) {
        try (Connection connection = connect()) {
            for (String sql : statements) {
                Statements.execute(connection, sql);
            }
            return this;
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    SourceConfig source() {
        return new SourceConfig(new Login(url, null, Secret.NONE), null);
    }

    SourceSession open() {
        return open(source());
    }

    static SourceSession open(SourceConfig source) {
        return new GenericConnector().open(new SourceContext(source, 2, new Cancellation(), notice -> {}));
    }

    static SourceSpec spec(Input input, Consistency consistency, @Nullable String splitBy) {
        return new SourceSpec(
                input,
                false,
                List.of(),
                null,
                List.of(),
                splitBy,
                null,
                consistency,
                0,
                null,
                Capture.NONE,
                Set.of(),
                SourceSpec.Purpose.UNSTATED);
    }

    static ScanRequest request(List<Column> columns) {
        return ScanRequest.ofAll(columns, 2);
    }

    /** Each row as its cells with a bar between them, and a bad row as its reason. */
    static List<String> read(SourceTable table, List<Column> columns) {
        List<String> rows = new ArrayList<>();
        RowSink sink = new RowSink() {
            @Override
            public long batchBytes() {
                return 1 << 16;
            }

            @Override
            public void accept(Batch batch, Origin origin) {
                IntStream.range(0, batch.size())
                        .forEach(row -> rows.add(String.join(
                                "|",
                                Lists.generate(
                                        columns.size(),
                                        i -> Values.describe(columns.get(i).type(), batch.vector(i), row)))));
            }

            @Override
            public void reject(BadRow row) {
                rows.add("bad: " + row.reason());
            }
        };
        try (SourceScan scan = table.open(request(columns))) {
            scan.splits().forEach(split -> split.read(sink));
            assertThat(scan.countedRows()).isEqualTo(rows.size());
        }
        return rows;
    }

    static List<String> read(SourceTable table) {
        return read(table, table.columns());
    }
}
