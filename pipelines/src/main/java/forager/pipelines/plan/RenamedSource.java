package forager.pipelines.plan;

import static java.util.Objects.requireNonNull;

import forager.connectors.ClockColumns;
import forager.connectors.ReadRequest;
import forager.connectors.Reading;
import forager.connectors.Source;
import forager.core.batch.BytesVector;
import forager.core.type.Column;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A job's columns under other names, which are given by position. */
final class RenamedSource implements Source {
    private final Source source;
    /** By new name, in order. */
    private final Map<String, Column> originals = new LinkedHashMap<>();

    private final Map<String, String> labels = new HashMap<>();

    RenamedSource(Source source, List<Column> selected, List<String> names) {
        this.source = source;
        for (int i = 0; i < selected.size(); i++) {
            String label = names.get(i);
            while (originals.containsKey(label.toLowerCase(Locale.ROOT))) {
                label += "_" + (i + 1);
            }
            originals.put(label.toLowerCase(Locale.ROOT), selected.get(i));
            labels.put(label.toLowerCase(Locale.ROOT), label);
        }
    }

    /** The new name of a source column, if it is read. */
    Optional<String> renamed(String original) {
        return originals.entrySet().stream()
                .filter(entry -> entry.getValue().name().equalsIgnoreCase(original))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    @Override
    public String name() {
        return source.name();
    }

    @Override
    public List<Column> columns() {
        return originals.entrySet().stream()
                .map(entry -> new Column(
                        entry.getKey(),
                        entry.getValue().type(),
                        entry.getValue().comment()))
                .toList();
    }

    @Override
    public String label(String column) {
        return labels.getOrDefault(column, column);
    }

    @Override
    public boolean holdsText(String column) {
        return source.holdsText(original(column));
    }

    @Override
    public List<String> key() {
        List<String> key =
                source.key().stream().flatMap(name -> renamed(name).stream()).toList();
        return key.size() == source.key().size() ? key : List.of();
    }

    @Override
    public Map<String, String> properties(List<Column> read) {
        return source.properties(original(read));
    }

    @Override
    public Optional<UnaryOperator<BytesVector>> collation(String column) {
        return source.collation(original(column));
    }

    @Override
    public ClockColumns clockColumns(List<String> anchor) {
        ClockColumns found =
                source.clockColumns(anchor.stream().map(this::original).toList());
        return new ClockColumns(renamed(found.varying()), renamed(found.stamps()));
    }

    private Set<String> renamed(Set<String> names) {
        return names.stream().flatMap(name -> renamed(name).stream()).collect(Collectors.toSet());
    }

    @Override
    public List<String> describe(ReadRequest request) {
        return source.describe(original(request));
    }

    @Override
    public Reading open(ReadRequest request) {
        return source.open(original(request));
    }

    private ReadRequest original(ReadRequest request) {
        return new ReadRequest(
                original(request.columns()),
                request.key().stream().map(this::original).toList(),
                request.parallelism(),
                request.progress(),
                request.extent());
    }

    private List<Column> original(List<Column> columns) {
        return columns.stream()
                .map(column -> new Column(original(column.name()), column.type()))
                .toList();
    }

    private String original(String name) {
        return requireNonNull(originals.get(name.toLowerCase(Locale.ROOT))).name();
    }
}
