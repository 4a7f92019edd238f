package forager.connectors.files;

import static org.assertj.core.api.Assertions.assertThat;

import forager.config.TableJob;
import forager.config.parse.PipelineFile;
import forager.core.Cancellation;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceContext;
import forager.core.source.SourceScan;
import forager.core.source.SourceScan.Split;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.type.Column;
import forager.core.value.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** The outcome of reading files to the end, with each row printed as a list. */
record Load(List<String> columns, List<String> rows, List<BadRow> bad, Map<String, String> progress, String note) {
    record Sink(List<Column> columns, List<String> rows, List<BadRow> bad) implements RowSink {
        Sink(List<Column> columns) {
            this(columns, new ArrayList<>(), new ArrayList<>());
        }

        @Override
        public long batchBytes() {
            return 300;
        }

        @Override
        public void accept(Batch batch, Origin origin) {
            for (int row = 0; row < batch.size(); row++) {
                List<Object> cells = new ArrayList<>();
                for (int i = 0; i < columns.size(); i++) {
                    cells.add(
                            Objects.requireNonNullElse(Values.get(columns.get(i).type(), batch.vector(i), row), "∅"));
                }
                rows.add(cells.toString());
            }
        }

        @Override
        public void reject(BadRow row) {
            bad.add(row);
        }
    }

    static SourceTable describe(SourceSpec spec, Map<String, String> progress) {
        return new FilesConnector()
                .open(new SourceContext(null, 2, new Cancellation(), notice -> {}))
                .describe(spec, new SavedProgress() {
                    @Override
                    public Map<String, String> entries() {
                        return progress == null ? Map.of() : progress;
                    }

                    /** The ledger's entries stay in the progress. */
                    @Override
                    public Map<String, String> find(String ledger, Collection<String> keys) {
                        Map<String, String> found = new HashMap<>();
                        keys.forEach(key -> found.compute(
                                key, (same, none) -> entries().get(new LedgerKey(ledger, key).inProgress())));
                        return found;
                    }
                });
    }

    static Load of(TableJob job, Map<String, String> progress) {
        return of(job, progress, (splits, sink) -> splits.forEach(split -> split.read(sink)));
    }

    /** Reads one file with each split on a thread of its own. */
    static Load shared(Path file, String keys) throws IOException {
        return of(job(file.getParent(), file.getFileName().toString(), keys), null, (splits, sink) -> {
            assertThat(splits).hasSizeGreaterThan(1);
            CompletableFuture.allOf(splits.stream()
                            .map(split -> CompletableFuture.runAsync(
                                    () -> split.read(sink), task -> new Thread(task).start()))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        });
    }

    private static Load of(TableJob job, Map<String, String> progress, BiConsumer<List<Split>, RowSink> reader) {
        SourceTable source = describe(job.source(), progress);
        List<Column> columns = source.columns().stream()
                .filter(column -> job.source().columns().isEmpty()
                        || job.source().columns().contains(column.name()))
                .map(column ->
                        new Column(column.name(), job.target().types().getOrDefault(column.name(), column.type())))
                .toList();
        Sink sink = new Sink(columns);
        try (SourceScan reading =
                source.open(new ScanRequest(columns, List.of(), 3, progress, ScanRequest.Extent.OPEN, Set.of()))) {
            reader.accept(reading.splits(), sink);
            assertThat(reading.countedRows()).isEqualTo(sink.rows.size() + sink.bad.size());
            Map<String, String> saved = new HashMap<>(progress == null ? Map.of() : progress);
            saved.putAll(reading.progress());
            return new Load(Column.names(columns), sink.rows, sink.bad, saved, reading.consistency());
        }
    }

    /** Reads a glob with the given keys of a table entry, as in a flow mapping. */
    static Load of(Path folder, String glob, String keys, Map<String, String> progress) throws IOException {
        return of(job(folder, glob, keys), progress);
    }

    private static TableJob job(Path folder, String glob, String keys) throws IOException {
        Path yaml = Files.writeString(
                folder.resolve(".pipeline.yaml"),
                "warehouse: {path: w}\ntables: [{to: t, files: '" + glob + "', " + keys + "}]");
        return PipelineFile.load(yaml, Map.of(), Map.of(), null).tables().get(0);
    }

    static Load of(Path file, String keys) throws IOException {
        return of(file.getParent(), file.getFileName().toString(), keys, null);
    }
}
