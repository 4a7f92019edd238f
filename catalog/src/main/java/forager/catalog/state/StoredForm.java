package forager.catalog.state;

import forager.catalog.StoredFunction;
import forager.catalog.TableChange;
import forager.core.Lists;
import forager.core.commit.CommitMetadata;
import forager.core.table.Bucketing;
import forager.core.table.Database;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.SortKey;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The JSON that the store keeps; see {@link Schema#VERSION}. A location inside the warehouse is kept relative to it, so
 * a moved or copied warehouse never points back at the original.
 */
final class StoredForm {
    private final Location warehouse;

    StoredForm(Location warehouse) {
        this.warehouse = warehouse;
    }

    JsonDocument of(Database database) {
        return new JsonDocument()
                .with("name", database.name())
                .with("location", of(database.location()))
                .with("comment", database.comment());
    }

    static JsonDocument of(StoredFunction function) {
        return new JsonDocument()
                .with("database", function.database())
                .with("name", function.name())
                .with("class", function.className())
                .with("jars", function.jars());
    }

    static StoredFunction function(JsonDocument document) {
        return new StoredFunction(
                document.text("database"), document.text("name"), document.text("class"), document.texts("jars"));
    }

    JsonDocument of(Table table) {
        Bucketing bucketing = table.bucketing();
        return of(table.name())
                .with("kind", table.kind().name())
                .with("columns", table.columns(), StoredForm::of)
                .with("partition-columns", table.partitionColumns(), StoredForm::of)
                .with("location", of(table.location()))
                .with("storage", of(table.storage()))
                .with("bucketing", bucketing == null ? null : of(bucketing))
                .with("properties", table.properties())
                .with("view-text", table.viewText());
    }

    JsonDocument of(Partition partition) {
        StorageFormat storage = partition.storage();
        return new JsonDocument()
                .with("values", partition.values())
                .with("location", of(partition.location()))
                .with("storage", storage == null ? null : of(storage));
    }

    /** A text that a partition's document has only if the partition lies below the table's folder. */
    String partitionIn(Table table) {
        String whole = new JsonDocument()
                .with("values", List.of())
                .with("location", of(table.location()) + "/")
                .toString();
        return whole.substring(whole.indexOf(']'), whole.lastIndexOf('"'));
    }

    /** @param attempt the change that the publish is about to make in a metastore, once it has come that far */
    JsonDocument of(Journal journal, @Nullable TableChange attempt) {
        JsonDocument stamps =
                new JsonDocument().with("files", List.copyOf(journal.stamps().entrySet()), this::of);
        return of(journal.table())
                .with("metastore", new JsonDocument().with("attempt", attempt == null ? null : of(attempt)))
                .with("stamps", stamps)
                .with("id", journal.id())
                .with("work-folder", of(journal.workFolder()))
                .with(
                        "moves",
                        journal.moves(),
                        move -> new JsonDocument().with("from", of(move.from())).with("to", of(move.to())))
                .with("new-folders", journal.newFolders(), this::of)
                .with("undo", of(journal.undo()));
    }

    static JsonDocument of(CommitMetadata.Note note) {
        return new JsonDocument()
                .with("topic", note.topic())
                .with("key", note.key())
                .with("value", note.value());
    }

    JsonDocument of(Map.Entry<Location, Journal.Stamp> stamp) {
        return new JsonDocument()
                .with("location", of(stamp.getKey()))
                .with("size", Long.toString(stamp.getValue().size()))
                .with("modified", Long.toString(stamp.getValue().modifiedMillis()));
    }

    private JsonDocument of(TableChange change) {
        Table table = change.table();
        return of(change.name())
                .with("definition", table == null ? null : of(table))
                .with("written", change.written(), this::of)
                .with("dropped", change.dropped(), values -> new JsonDocument().with("values", values));
    }

    String of(Location location) {
        if (!warehouse.contains(location)) {
            return location.qualified();
        }
        int start = warehouse.path().equals("/") ? 0 : warehouse.path().length();
        return "." + location.path().substring(start);
    }

    private static JsonDocument of(TableName name) {
        return new JsonDocument().with("database", name.database()).with("table", name.table());
    }

    private static JsonDocument of(Column column) {
        String type = column.type().toString();
        // A struct's field could have a name that cannot be read back. That must fail now, not at each later read.
        HiveType.parse(type);
        return new JsonDocument().with("name", column.name()).with("type", type).with("comment", column.comment());
    }

    private static JsonDocument of(StorageFormat storage) {
        return new JsonDocument()
                .with("input-format", storage.inputFormat())
                .with("output-format", storage.outputFormat())
                .with("serde", storage.serde())
                .with("serde-properties", storage.serdeProperties());
    }

    private static JsonDocument of(Bucketing bucketing) {
        return new JsonDocument()
                .with("columns", bucketing.columns())
                .with("count", bucketing.count())
                .with("version", bucketing.version())
                .with(
                        "sorted-by",
                        bucketing.sortedBy(),
                        key -> new JsonDocument().with("column", key.column()).with("descending", key.descending()));
    }

    static JsonDocument of(TableRun run) {
        Instant finished = run.finished();
        return new JsonDocument()
                .with("id", run.id())
                .with("pipeline", run.pipeline())
                .with("table", run.table())
                .with("run-date", run.runDate().toString())
                .with("started", run.started().toString())
                .with("finished", finished == null ? null : finished.toString())
                .with("status", run.status().name())
                .with("counts", run.counts())
                .with("error", run.error())
                .with("partial", run.partial() ? "true" : null)
                .with("checks", run.checks().isEmpty() ? null : Lists.map(run.checks(), StoredForm::of))
                .with("source", run.source())
                .with("progress", run.progress() == null ? null : of(run.progress()));
    }

    private static JsonDocument of(StepProgress progress) {
        return new JsonDocument()
                .with("phase", progress.phase())
                .with("rows-read", progress.rowsRead())
                .with("done", progress.done())
                .with("expected", progress.expected())
                .with("per-second", progress.perSecond())
                .with("seconds-left", progress.secondsLeft());
    }

    private static JsonDocument of(CheckResult check) {
        return new JsonDocument()
                .with("name", check.name())
                .with("status", check.status().name())
                .with("figures", check.figures())
                .with("summary", check.summary())
                .with("examples", check.examples());
    }

    Database database(JsonDocument json) {
        return new Database(json.text("name"), location(json), json.optionalText("comment"));
    }

    Table table(JsonDocument json) {
        return new Table(
                name(json),
                Table.Kind.valueOf(json.text("kind")),
                json.objects("columns", StoredForm::column),
                json.objects("partition-columns", StoredForm::column),
                location(json),
                storage(json.object("storage")),
                json.optionalObject("bucketing", StoredForm::bucketing),
                json.map("properties", value -> value),
                json.optionalText("view-text"));
    }

    static Map.Entry<String, String> note(JsonDocument note) {
        return Map.entry(note.text("key"), note.text("value"));
    }

    Partition partition(JsonDocument json) {
        return new Partition(json.texts("values"), location(json), json.optionalObject("storage", StoredForm::storage));
    }

    Journal journal(JsonDocument json) {
        return new Journal(
                name(json),
                json.text("id"),
                location(json.text("work-folder")),
                json.objects("moves", move -> new Journal.Move(location(move.text("from")), location(move.text("to")))),
                json.texts("new-folders").stream().map(this::location).toList(),
                change(json.object("undo")),
                Objects.requireNonNullElse(json.optionalObject("stamps", this::stamps), Map.of()));
    }

    private Map<Location, Journal.Stamp> stamps(JsonDocument json) {
        return json.objects("files", file -> file).stream()
                .collect(Collectors.toMap(this::location, StoredForm::stamp));
    }

    static Journal.Stamp stamp(JsonDocument file) {
        return new Journal.Stamp(Long.parseLong(file.text("size")), Long.parseLong(file.text("modified")));
    }

    /** What a journal's publish may have done to a metastore. Empty if it never got there. */
    Optional<MetastoreUndo> metastoreUndo(JsonDocument journal) {
        TableChange undo = change(journal.object("undo"));
        JsonDocument metastore = journal.optionalObject("metastore", json -> json);
        if (metastore == null) {
            return Optional.of(new MetastoreUndo(undo, null));
        }
        return Optional.ofNullable(metastore.optionalObject("attempt", this::change))
                .map(attempt -> new MetastoreUndo(undo, attempt));
    }

    private TableChange change(JsonDocument json) {
        return new TableChange(
                name(json),
                json.optionalObject("definition", this::table),
                json.objects("written", this::partition),
                json.objects("dropped", dropped -> dropped.texts("values")));
    }

    /** Of a database, table or partition. */
    Location location(JsonDocument json) {
        return location(json.text("location"));
    }

    private Location location(String text) {
        // Nearly all lie in the warehouse, and a table may have many thousands.
        return text.startsWith("./") ? warehouse.resolve(text.substring(2)) : Location.parse(text, warehouse);
    }

    private static TableName name(JsonDocument json) {
        return new TableName(json.text("database"), json.text("table"));
    }

    private static Column column(JsonDocument json) {
        return new Column(json.text("name"), HiveType.parse(json.text("type")), json.optionalText("comment"));
    }

    private static StorageFormat storage(JsonDocument json) {
        return new StorageFormat(
                json.text("input-format"),
                json.text("output-format"),
                json.text("serde"),
                json.map("serde-properties", value -> value));
    }

    private static Bucketing bucketing(JsonDocument json) {
        return new Bucketing(
                json.texts("columns"),
                Integer.parseInt(json.text("count")),
                Integer.parseInt(json.text("version")),
                json.objects(
                        "sorted-by",
                        key -> new SortKey(key.text("column"), Boolean.parseBoolean(key.text("descending")))));
    }

    static TableRun run(JsonDocument json) {
        String finished = json.optionalText("finished");
        return new TableRun(
                json.text("id"),
                json.text("pipeline"),
                json.text("table"),
                LocalDate.parse(json.text("run-date")),
                Instant.parse(json.text("started")),
                finished == null ? null : Instant.parse(finished),
                TableRun.Status.valueOf(json.text("status")),
                json.map("counts", Long::valueOf),
                json.optionalText("error"),
                json.optionalText("partial") != null,
                json.optionalText("checks") == null ? List.of() : json.objects("checks", StoredForm::check),
                json.optionalText("source"),
                json.optionalObject("progress", StoredForm::progress));
    }

    private static StepProgress progress(JsonDocument json) {
        String perSecond = json.optionalText("per-second");
        String secondsLeft = json.optionalText("seconds-left");
        return new StepProgress(
                json.text("phase"),
                Long.parseLong(json.text("rows-read")),
                Long.parseLong(json.text("done")),
                Long.parseLong(json.text("expected")),
                perSecond == null ? null : Long.valueOf(perSecond),
                secondsLeft == null ? null : Long.valueOf(secondsLeft));
    }

    private static CheckResult check(JsonDocument json) {
        return new CheckResult(
                json.text("name"),
                CheckResult.Status.valueOf(json.text("status")),
                json.map("figures", Long::valueOf),
                json.text("summary"),
                json.texts("examples"));
    }

    static JsonDocument of(DateOutcome outcome) {
        return new JsonDocument()
                .with("run-date", outcome.runDate().toString())
                .with("as-of", outcome.asOf().toString())
                .with("missing", outcome.missing());
    }

    static DateOutcome outcome(JsonDocument json) {
        return new DateOutcome(
                LocalDate.parse(json.text("run-date")),
                Instant.parse(json.text("as-of")),
                Set.copyOf(json.texts("missing")));
    }
}
