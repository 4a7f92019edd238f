package forager.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.batch.Vector;
import forager.core.source.ScanRequest;
import forager.core.source.SourceColumn;
import forager.core.source.SourceColumn.Trait;
import forager.core.source.SourceScan;
import forager.core.source.SourceTable;
import forager.core.transform.Transform;
import forager.core.transform.TransformedTable;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ValueParser;
import forager.core.value.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * What the engine relies on in every {@link Transform}. A subclass gives one that keeps the columns {@code id} and {@code
 * at} of the table below, under any name.
 */
public abstract class TransformContract {
    private static final List<Column> COLUMNS = List.of(
            new Column("id", HiveType.BIGINT),
            new Column("name", HiveType.STRING),
            new Column("city", HiveType.STRING),
            new Column("price", HiveType.decimal(10, 2)),
            new Column("ratio", HiveType.FLOAT),
            new Column("paid", HiveType.TINYINT),
            new Column("at", HiveType.TIMESTAMP));

    /** A split for each. An empty field is NULL. */
    private static final List<List<String>> ROWS = List.of(
            List.of(
                    "1|Ann|Oslo|1.50|0.1|1|2025-01-31 08:00:00",
                    "2||||||",
                    "3|B\nob|Köln|-2.00|3|0|2025-01-31 09:00:00.25"),
            List.of("4|Cy|Rome|0.00|1e10|1|1969-12-31 23:59:59"));

    private static final BadRow UNREADABLE = new BadRow("people", "id=5", "at", "2023-00-15", "Hive has no such date");

    private final List<String> ended = new CopyOnWriteArrayList<>();

    protected abstract Transform transform();

    @Test
    void namesEachColumnOnceAndInLowerCase() {
        List<String> names = Column.names(table().columns());
        assertEquals(
                names.stream()
                        .map(name -> name.toLowerCase(Locale.ROOT))
                        .distinct()
                        .toList(),
                names);
    }

    @Test
    void keepsTheKey() {
        assertEquals(List.of(outputName("id")), table().key());
    }

    @Test
    void passesEveryRowOnOnce() {
        List<BadRow> bad = new ArrayList<>();
        assertEquals(
                4,
                read(open(table().columns()).splits(), table().columns(), bad).size());
        assertEquals(List.of(UNREADABLE), bad);
    }

    @Test
    void givesAColumnTheSameValuesWhateverElseIsRead() {
        List<Column> columns = new ArrayList<>(table().columns());
        Collections.reverse(columns);
        List<List<String>> whole = read(columns);
        for (Column column : columns) {
            List<List<String>> expected = whole.stream()
                    .map(row -> List.of(row.get(columns.indexOf(column))))
                    .toList();
            assertEquals(expected, read(List.of(column)), column.name());
        }
    }

    @Test
    void givesValuesInTheTypeThatIsAskedFor() {
        assertEquals(
                List.of(List.of("1"), List.of("2"), List.of("3"), List.of("4")),
                read(List.of(new Column(outputName("id"), HiveType.STRING))));
        for (Column column : table().columns()) {
            assertEquals(
                    4, read(List.of(new Column(column.name(), HiveType.STRING))).size(), column.name());
        }
    }

    @Test
    void spellsKeysAlikeInRowsAndInKeySplits() {
        SourceTable table = table();
        ScanRequest request = new ScanRequest(table.columns(), table.key(), 2, null, ScanRequest.Extent.OPEN, Set.of());
        assertEquals(
                read(request.keyColumns()),
                read(table.open(request).keySplits(), request.keyColumns(), new ArrayList<>()));
    }

    @Test
    void findsTheCursorAmongTheColumnsThatAreAskedFor() {
        List<Column> columns = table().columns();
        assertEquals(
                outputName("at"),
                columns.get(open(columns).overlap().orElseThrow().cursor()).name());
    }

    @Test
    void servesSplitsSideBySide() {
        List<Column> columns = table().columns();
        List<List<String>> alone = read(columns);
        List<SourceScan.Split> splits = open(columns).splits();
        IntStream.range(0, 200)
                .parallel()
                .forEach(unused -> assertEquals(alone, read(splits, columns, new ArrayList<>())));
    }

    @Test
    void passesOnWhatTheSourceSaysAndLetsItGo() {
        SourceTable table = table();
        try (SourceScan scan = table.open(ScanRequest.ofAll(table.columns(), 1))) {
            assertEquals(5, scan.countedRows());
            assertEquals(Map.of("high", "4"), scan.progress());
            assertTrue(table.continues(scan.progress()));
            assertFalse(ended.contains("scan"));
        }
        table.release();
        assertEquals(List.of("scan", "table"), ended);
    }

    /** The test's source, transformed. */
    protected final SourceTable table() {
        return transform().apply(new People());
    }

    /** These columns of every good row, as text. */
    protected final List<List<String>> read(List<Column> columns) {
        return read(open(columns).splits(), columns, new ArrayList<>());
    }

    private String outputName(String sourceName) {
        return TransformedTable.outputName(table(), sourceName).orElseThrow();
    }

    private SourceScan open(List<Column> columns) {
        return table().open(ScanRequest.ofAll(columns, 2));
    }

    private static List<List<String>> read(List<SourceScan.Split> splits, List<Column> columns, List<BadRow> bad) {
        List<List<String>> rows = new ArrayList<>();
        RowSink sink = new RowSink() {
            @Override
            public long batchBytes() {
                return 1 << 20;
            }

            @Override
            public void accept(Batch batch, Origin origin) {
                assertEquals(columns.size(), batch.width());
                IntStream.range(0, batch.size())
                        .forEach(row -> rows.add(IntStream.range(0, columns.size())
                                .mapToObj(i -> Values.describe(columns.get(i).type(), batch.vector(i), row))
                                .toList()));
            }

            @Override
            public void reject(BadRow row) {
                bad.add(row);
            }
        };
        splits.forEach(split -> split.read(sink));
        return rows;
    }

    private final class People implements SourceTable {
        @Override
        public String name() {
            return "people";
        }

        @Override
        public List<Column> columns() {
            return COLUMNS;
        }

        @Override
        public List<String> key() {
            return List.of("id");
        }

        @Override
        public SourceColumn column(String name) {
            return new SourceColumn(
                    name,
                    switch (name) {
                        case "name", "city" -> Set.of(Trait.TEXT);
                        case "paid" -> Set.of(Trait.FLAG);
                        default -> Set.of();
                    });
        }

        @Override
        public boolean continues(Map<String, String> progress) {
            return true;
        }

        @Override
        public List<String> describe(ScanRequest request) {
            return List.of();
        }

        @Override
        public SourceScan open(ScanRequest request) {
            return new Scan(request);
        }

        @Override
        public void release() {
            ended.add("table");
        }
    }

    private final class Scan implements SourceScan, RowSink.Origin {
        private final ScanRequest request;

        Scan(ScanRequest request) {
            this.request = request;
        }

        @Override
        public List<Split> splits() {
            return Stream.<Split>concat(
                            splitsOf(request.columns()).stream(), Stream.of(sink -> sink.reject(UNREADABLE)))
                    .toList();
        }

        @Override
        public List<Split> keySplits() {
            return splitsOf(request.keyColumns());
        }

        private List<Split> splitsOf(List<Column> columns) {
            return ROWS.stream()
                    .<Split>map(lines -> sink -> {
                        Batch batch = Batch.of(columns);
                        for (String line : lines) {
                            for (int i = 0; i < columns.size(); i++) {
                                String field = line.split("\\|", -1)[
                                        Column.indexOf(COLUMNS, columns.get(i).name())];
                                add(field, columns.get(i).type(), batch.vector(i));
                            }
                        }
                        sink.accept(batch, this);
                    })
                    .toList();
        }

        private static void add(String field, HiveType type, Vector out) {
            try {
                if (field.isEmpty()) {
                    out.addNull();
                } else {
                    ValueParser.of(type).parse(field, out);
                }
            } catch (BadValue e) {
                throw new AssertionError(field + " was asked for as " + type, e);
            }
        }

        @Override
        public Optional<Overlap> overlap() {
            return Optional.of(new Overlap(Column.indexOf(request.columns(), "at"), null));
        }

        @Override
        public long estimatedRows() {
            return 5;
        }

        @Override
        public String consistency() {
            return "none";
        }

        @Override
        public long countedRows() {
            return 5;
        }

        @Override
        public Map<String, String> progress() {
            return Map.of("high", "4");
        }

        @Override
        public String source() {
            return "people";
        }

        @Override
        public String key(int row) {
            return "row " + row;
        }

        @Override
        public void close() {
            ended.add("scan");
        }
    }
}
