package forager.config;

import forager.config.yaml.DatePatterns;
import forager.config.yaml.Section;
import forager.config.yaml.Value;
import forager.core.table.Format;
import forager.core.table.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@code from-folder}: a path, or a section that also says how to read the files. */
final class FolderEntry {
    static final List<String> KEYS = List.of(
            "path",
            "format",
            "fields",
            "epoch-zone",
            "delimiter",
            "line-end",
            "quote",
            "escape",
            "null-string",
            "null-non-string",
            "encoding",
            "header",
            "hex-binary");
    static final List<String> FIELD_KEYS = List.of("index", "date-format", "value");
    private static final Format[] FORMATS = {Format.TEXT, Format.PARQUET, Format.ORC, Format.AVRO};
    private static final int MAX_INDEX = 65_535;

    private FolderEntry() {}

    static Folder read(Value value, Places places) {
        if (!value.isSection()) {
            return new Folder(paths(value, places), null, Folder.Text.DEFAULT, List.of(), null);
        }
        Section folder = value.section(KEYS);
        return new Folder(
                paths(folder.required("path"), places),
                folder.get("format").map(format -> format.oneOf(FORMATS)).orElse(null),
                text(folder),
                folder.get("fields")
                        .map(fields ->
                                fields.items().stream().map(FolderEntry::field).toList())
                        .orElse(List.of()),
                folder.get("epoch-zone").map(Units::zone).orElse(null));
    }

    private static List<Location> paths(Value value, Places places) {
        if (value.items().isEmpty()) {
            throw value.error("This list needs at least one path.");
        }
        return value.items().stream().map(places::location).toList();
    }

    private static Folder.Text text(Section folder) {
        Folder.Text usual = Folder.Text.DEFAULT;
        String nullString = nullMarker(folder, "null-string", usual.nullString());
        return new Folder.Text(
                folder.get("delimiter").map(FolderEntry::character).orElse(usual.delimiter()),
                folder.get("line-end")
                        .map(end -> end.literal().matches("\n|\\\\n")
                                ? '\n'
                                : end.literal().matches("\r|\\\\r") ? '\r' : character(end))
                        .orElse(usual.lineEnd()),
                folder.get("quote").map(FolderEntry::character).orElse(null),
                folder.get("escape").map(FolderEntry::character).orElse(null),
                nullString,
                nullMarker(folder, "null-non-string", nullString),
                folder.get("encoding").map(Units::encoding).orElse(usual.encoding()),
                folder.get("header").map(Value::flag).orElse(false),
                folder.get("hex-binary").map(Value::flag).orElse(false));
    }

    /** A bare {@code null} means that there is no marker, and {@code "null"} is the word. */
    private static @Nullable String nullMarker(Section folder, String key, @Nullable String unstated) {
        return folder.verbatim(key).isEmpty()
                ? unstated
                : folder.get(key).map(Value::literal).orElse(null);
    }

    private static char character(Value value) {
        String text = Units.delimiter(value);
        if (text.length() != 1) {
            throw value.mustBe("one character.");
        }
        return text.charAt(0);
    }

    private static Folder.Field field(Value item) {
        if (!item.isSection()) {
            return new Folder.Position((int) item.number(0, MAX_INDEX), null);
        }
        Section field = item.section(FIELD_KEYS);
        if (field.states("value")) {
            field.ruleOut(List.of("index", "date-format"), "cannot stand beside `value`.");
            return new Folder.Constant(field.required("value").literal());
        }
        field.get("date-format").ifPresent(pattern -> pattern.parsed(DatePatterns::ofDateTime));
        return new Folder.Position(
                (int) field.required("index").number(0, MAX_INDEX),
                field.get("date-format").map(Value::text).orElse(null));
    }
}
