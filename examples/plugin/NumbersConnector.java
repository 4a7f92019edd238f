package acme;

import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.source.Connector;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceContext;
import forager.core.source.SourceScan;
import forager.core.source.SourceSession;
import forager.core.source.SourceSnapshot;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Values;
import java.util.List;
import java.util.Map;

/** With the URL {@code numbers:3}, every table has the rows 1 to 3. */
public final class NumbersConnector implements Connector {
    @Override
    public boolean accepts(String url) {
        return url.startsWith("numbers:");
    }

    @Override
    public SourceSession open(SourceContext context) {
        long count = Long.parseLong(context.source().login().url().substring("numbers:".length()));
        return new SourceSession() {
            @Override
            public SourceTable describe(SourceSpec spec, SavedProgress saved) {
                return new Numbers(spec.input().label(), count);
            }

            /** The numbers never change, so every table sees the same moment. */
            @Override
            public SourceSnapshot snapshot(List<SourceSpec> tables) {
                return this::describe;
            }

            @Override
            public void close() {}
        };
    }

    private record Numbers(String name, long count) implements SourceTable {
        @Override
        public List<Column> columns() {
            return List.of(new Column("id", HiveType.BIGINT), new Column("name", HiveType.STRING));
        }

        @Override
        public List<String> key() {
            return List.of("id");
        }

        @Override
        public List<String> describe(ScanRequest request) {
            return List.of("the numbers from 1 to " + count);
        }

        @Override
        public SourceScan open(ScanRequest request) {
            return new Scan(name, count, request.columns());
        }
    }

    private record Scan(String source, long countedRows, List<Column> columns) implements SourceScan, RowSink.Origin {
        @Override
        public List<Split> splits() {
            return List.of(sink -> {
                Batch batch = Batch.of(columns);
                for (long n = 1; n <= countedRows; n++) {
                    for (int i = 0; i < columns.size(); i++) {
                        Column column = columns.get(i);
                        Object value = column.name().equals("name") ? "no" + n : column.type().isText() ? "" + n : n;
                        Values.add(column.type(), batch.vector(i), value);
                    }
                }
                sink.accept(batch, this);
            });
        }

        @Override
        public String key(int row) {
            return "id=" + (row + 1);
        }

        @Override
        public long estimatedRows() {
            return countedRows;
        }

        @Override
        public String consistency() {
            return "nothing changes";
        }

        @Override
        public Map<String, String> progress() {
            return Map.of();
        }

        @Override
        public void close() {}
    }
}
