package forager.pipelines.input;

import static java.util.Objects.requireNonNull;

import forager.config.Folder;
import forager.core.ForagerException;
import forager.core.batch.Vector;
import forager.core.table.Location;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.formats.codec.FileCodecs;
import forager.formats.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.channels.Channels;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Delimited text. A delimiter or line break inside a value shifts the fields, so every row must be as wide as the first.
 *
 * @param width the number of fields that each row must have, or 0 if there may be more than are taken
 */
record TextFile(Location location, Folder.Text text, int width) implements InputFile {
    private Reader open() throws IOException {
        InputStream stored = Channels.newInputStream(Storage.of(location).open(location));
        try {
            return new InputStreamReader(
                    FileCodecs.restoring(location.name(), stored),
                    text.encoding().newDecoder());
        } catch (IOException | RuntimeException e) {
            stored.close();
            throw e;
        }
    }

    int widthOfFirstRow() throws IOException {
        try (Reader in = open()) {
            DelimitedRows rows = new DelimitedRows(location.toString(), in, text);
            return rows.next() ? rows.fields().size() : 0;
        } catch (CharacterCodingException e) {
            throw notText();
        }
    }

    @Override
    public void read(List<Folder.@Nullable Field> fields, Output output) throws IOException {
        output.countLines();
        int needed = fields.stream()
                .mapToInt(field -> field instanceof Folder.Position position ? position.index() + 1 : 0)
                .max()
                .orElse(0);
        try (Reader in = open()) {
            DelimitedRows rows = new DelimitedRows(location.toString(), in, text);
            Fields row = new Fields(rows, fields, output.columns);
            boolean skipping = text.header();
            int expected = width;
            while (rows.next()) {
                int found = rows.fields().size();
                if (found == 1
                        && Math.max(needed, expected) > 1
                        && rows.written().isEmpty()) {
                    continue;
                }
                if (skipping) {
                    skipping = false;
                    continue;
                }
                expected = expected == 0 && found >= needed && rows.fault() == null ? found : expected;
                String fault = rows.fault() != null
                        ? rows.fault()
                                + ". If quotes are plain text here, set no `quote` (DataX: csvReaderConfig.useTextQualifier)"
                        : found == expected ? null : wrongWidth(found, expected == 0 ? needed : expected);
                if (fault == null) {
                    output.add(rows.line(), row);
                } else {
                    output.reject(rows.line(), "", rows.written(), fault);
                }
            }
        } catch (CharacterCodingException e) {
            throw notText();
        }
    }

    private String wrongWidth(int found, int expected) {
        char mark = text.delimiter();
        String delimiter =
                mark == '\t' ? "tabs" : mark < ' ' ? String.format("'\\%03o'", (int) mark) : "'" + mark + "'";
        return "split at " + delimiter + ", it has " + found + (found == 1 ? " field" : " fields") + " and not "
                + expected
                + (found == 1
                        ? ", so check the delimiter"
                        : found < expected
                                ? ", as when a value holds a line break"
                                : ", as when a value holds the delimiter"
                                        + (width == 0 ? "" : " or the columns to fill are not listed"));
    }

    private ForagerException notText() {
        return ForagerException.invalid(location + " is not " + text.encoding()
                + " text. Set its `encoding`, or if it is compressed, give it the codec's extension.");
    }

    private final class Fields implements Output.Row {
        private final DelimitedRows rows;
        private final List<Folder.@Nullable Field> fields;
        private final List<Column> columns;
        private final List<Cells.Parser> parsers = new ArrayList<>();

        Fields(DelimitedRows rows, List<Folder.@Nullable Field> fields, List<Column> columns) {
            this.rows = rows;
            this.fields = fields;
            this.columns = columns;
            for (int i = 0; i < columns.size(); i++) {
                String dateFormat = fields.get(i) instanceof Folder.Position position ? position.dateFormat() : null;
                parsers.add(Cells.parser(columns.get(i).type(), dateFormat, text.hexBinary()));
            }
        }

        @Override
        public void add(int column, Vector out) throws BadValue {
            String value = describe(column);
            HiveType type = columns.get(column).type();
            boolean canBeEmpty = type.isText() || type.equals(HiveType.BINARY);
            if (fields.get(column) instanceof Folder.Position position
                    && (rows.is(position.index(), type.isText() ? text.nullString() : text.nullNonString())
                            || (value.isEmpty() && !canBeEmpty))) {
                out.addNull();
            } else {
                parsers.get(column).add(value, out);
            }
        }

        @Override
        public String describe(int column) {
            Folder.Field field = requireNonNull(fields.get(column));
            return field instanceof Folder.Position position
                    ? rows.fields().get(position.index())
                    : ((Folder.Constant) field).value();
        }
    }
}
