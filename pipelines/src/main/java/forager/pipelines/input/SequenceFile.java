package forager.pipelines.input;

import forager.config.Folder;
import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.FileFormat;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import forager.formats.text.TextLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A SequenceFile as Forager writes it into a plain folder: escaped text that names no types, so the wanted ones are assumed. */
record SequenceFile(Location location) implements InputFile {
    @Override
    public void read(List<Folder.@Nullable Field> fields, Output output) throws IOException {
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            if (!new Folder.Position(i, null).equals(fields.get(i))) {
                throw ForagerException.invalid(
                        location
                                + " is a SequenceFile, of which only whole rows can be read. Create a table over it, and read that.");
            }
            columns.add(new Column(
                    "c" + i, output.columns.get(i).type().equals(HiveType.BINARY) ? HiveType.BINARY : HiveType.STRING));
        }
        columns.add(new Column("surplus", HiveType.STRING));
        StorageFormat storage =
                Format.SEQUENCEFILE.storage().withSerdeProperties(TextLayout.LOSSLESS.serdeProperties());
        FileFormat format = FileFormats.of(
                new Table(
                        new TableName("plain", "file"),
                        Table.Kind.EXTERNAL,
                        columns,
                        List.of(),
                        location.parent(),
                        storage,
                        null,
                        Map.of(),
                        null),
                storage,
                FormatOptions.DEFAULT);
        try (FileFormat.Reader reader = format.open(location, new int[] {fields.size()}, null)) {
            Batch first = reader.next();
            if (first != null
                    && IntStream.range(0, first.size())
                            .anyMatch(row -> !first.vector(0).isNull(row))) {
                throw ForagerException.invalid(location + " has more fields than the " + fields.size() + " columns "
                        + Column.names(output.columns) + ". List the columns to fill.");
            }
        }
        new TypedFile(location, format, columns, null).read(fields, output);
    }
}
