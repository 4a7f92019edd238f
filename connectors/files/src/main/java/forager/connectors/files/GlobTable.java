package forager.connectors.files;

import forager.core.ForagerException;
import forager.core.source.Folder;
import forager.core.source.Input;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceSpec;
import forager.core.storage.Storage;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.FileSchemas;
import forager.formats.VersionedFolders;
import forager.formats.cells.ColumnNames;
import forager.formats.cells.DateSpelling;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The files that {@code files} names. The columns are those of all the files, matched by name. Those of text are strings. */
final class GlobTable implements FileTable {
    private static final long SHARED_BYTES = 64 << 10;

    private final Storage storage;
    private final Input.Files input;
    private final SourceSpec spec;
    private final SavedProgress saved;
    private final List<SourceFile> files;
    private final SampledKeys keys;
    private final List<Column> columns;

    /** Each look into a file takes requests on an object store. */
    private final Map<Location, Format> formats = new ConcurrentHashMap<>();

    GlobTable(Storage storage, Input.Files input, SourceSpec spec, SavedProgress saved, int threads) {
        this.storage = storage;
        this.input = input;
        this.spec = spec;
        this.saved = saved;
        files = FileListing.of(storage, input);
        keys = new SampledKeys(saved.columnGuess());
        columns = survey(new IngestedFiles(saved.entries(), saved, files), threads);
    }

    /** The ledger has the columns of the files that earlier appends loaded, so only the others are opened. */
    private List<Column> survey(IngestedFiles ledger, int threads) {
        Map<String, Column> found = new LinkedHashMap<>();
        ledger.columns().forEach(column -> found.put(column.name(), column));
        Set<String> wanted = spec.columns().stream().map(ColumnNames::of).collect(Collectors.toSet());
        List<Location> typed = new ArrayList<>();
        for (SourceFile file : ledger.touched()) {
            file.open(document -> {
                NamedRows text = text(document);
                if (text == null) {
                    typed.add(file.location());
                }
                add(
                        text == null
                                ? columnsOf(typed(document))
                                : text.survey(wanted, threads).stream()
                                        .map(name -> new Column(name, HiveType.STRING))
                                        .toList(),
                        found,
                        document);
                keys.surveyed(document, found.keySet());
            });
        }
        VersionedFolders.refuse(storage, storage.qualified(input.locations().get(0)), typed);
        if (found.isEmpty()) {
            throw ForagerException.invalid(
                    files.isEmpty()
                            ? "No file matches " + name() + "."
                            : name() + " is empty, so it has no columns to load.");
        }
        return List.copyOf(found.values());
    }

    /** A column gets the first type other than string that a file gives it. */
    private static void add(List<Column> own, Map<String, Column> found, InputDocument document) {
        if (!found.isEmpty() && !own.isEmpty() && Collections.disjoint(found.keySet(), Column.names(own))) {
            throw ForagerException.invalid(
                    document.name() + " has no column in common with the other files: it starts with `"
                            + own.get(0).name() + "`, and they with `"
                            + found.keySet().iterator().next()
                            + "`. Check its header, or leave it out.");
        }
        own.forEach(column -> found.merge(
                column.name(), column, (first, later) -> first.type().equals(HiveType.STRING) ? later : first));
        ColumnNames.checkCount(found.size(), document.name());
    }

    /** Null unless `file-format` or the document's name says that it is text. */
    private @Nullable NamedRows text(InputDocument document) throws IOException {
        Input.Syntax syntax = input.format() != null
                ? input.format()
                : switch (document.extension()) {
                    case "csv", "txt" -> Input.Syntax.CSV;
                    case "tsv", "tab" -> Input.Syntax.TSV;
                    case "jsonl", "ndjson", "json" -> Input.Syntax.JSONL;
                    case "xls", "xlsx", "ods" ->
                        throw ForagerException.invalid(document.name() + " is a spreadsheet. Save it as CSV.");
                    default -> null;
                };
        if (syntax == null) {
            return null;
        }
        return syntax == Input.Syntax.JSONL
                ? JsonLineRows.open(document, input, keys)
                : new CsvFileRows(document, syntax, input, spec);
    }

    private TypedFile typed(InputDocument document) throws IOException {
        Location file = document.file().location();
        Format format = document.isPacked() ? Format.TEXT : formats.get(file);
        if (format == null) {
            format = FileSchemas.formatOf(storage, file);
            formats.put(file, format);
        }
        if (format != Format.TEXT) {
            return TypedFile.of(storage, file, FileSchemas.exactly(FileSchemas.tableOf(storage, file, format)));
        }
        if (!document.extension().matches("parquet|orc|avro")) {
            throw ForagerException.invalid("The name of " + document.name()
                    + " does not tell its format. Set `file-format` to csv, tsv or jsonl, or leave the file out.");
        }
        if (document.isPacked()) {
            throw ForagerException.invalid(
                    document.name() + " is compressed or in an archive, which only text may be. Unpack it first.");
        }
        throw new IOException("it is no whole " + document.extension() + " file");
    }

    private static List<Column> columnsOf(TypedFile file) {
        List<Column> named = file.columns().stream()
                .map(column -> new Column(ColumnNames.of(column.name()), column.type()))
                .toList();
        if (!ColumnNames.areUsable(Column.names(named))) {
            throw ForagerException.invalid(
                    "Of the columns " + Column.names(file.columns()) + " of " + file.location()
                            + ", one has no letter or digit, or two give the same name. Rename it, or use `from-folder` with `fields`.");
        }
        return named;
    }

    @Override
    public Rows rows(InputDocument document, List<Column> wanted, ReaderPool readers) throws IOException {
        NamedRows text = text(document);
        if (text != null) {
            return output -> text.read(output, readers);
        }
        TypedFile file = typed(document);
        List<Column> own = columnsOf(file);
        List<Folder.@Nullable Field> fields = new ArrayList<>();
        for (Column column : wanted) {
            int index = Column.indexOf(own, column.name());
            String dateFormat =
                    DateSpelling.isTime(column.type()) ? input.dialect().dateFormat() : null;
            fields.add(index < 0 ? null : new Folder.Position(index, dateFormat));
        }
        return file.rows(fields, null, /* checksYears= */ true);
    }

    @Override
    public boolean isShared(SourceFile file) {
        return file.size() >= SHARED_BYTES && !formats.containsKey(file.location());
    }

    /** Without progress too, as when verifying, an append counts a file and its copy as one. */
    @Override
    public Optional<IngestedFiles> ledger(ScanRequest request) {
        return request.progress() != null || spec.purpose().mode() == WriteMode.APPEND
                ? Optional.of(new IngestedFiles(Objects.requireNonNullElse(request.progress(), Map.of()), saved, files))
                : Optional.empty();
    }

    @Override
    public String name() {
        return input.literal().toString();
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public List<SourceFile> files() {
        return files;
    }
}
