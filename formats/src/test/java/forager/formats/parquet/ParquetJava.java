package forager.formats.parquet;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** parquet-java's own reader and writer. */
public final class ParquetJava {
    private ParquetJava() {}

    private static ParquetFileReader open(Path file) throws IOException {
        var options =
                ParquetReadOptions.builder(new PlainParquetConfiguration()).usePageChecksumVerification(true);
        return ParquetFileReader.open(new LocalInputFile(file), options.build());
    }

    public static List<BlockMetaData> groups(Path file) throws IOException {
        try (ParquetFileReader reader = open(file)) {
            return reader.getRowGroups();
        }
    }

    /** Reads a file record by record, and writes the records to a new one that keeps the footer's properties. */
    static Path copy(Path file, UnaryOperator<ExampleParquetWriter.Builder> settings) throws IOException {
        Path copy = file.resolveSibling(UUID.randomUUID().toString());
        try (ParquetFileReader reader = open(file)) {
            MessageType schema = reader.getFileMetaData().getSchema();
            var builder = builder(copy, schema)
                    .withExtraMetaData(reader.getFileMetaData().getKeyValueMetaData());
            try (var writer = settings.apply(builder).build()) {
                for (var pages = reader.readNextRowGroup(); pages != null; pages = reader.readNextRowGroup()) {
                    var records = new ColumnIOFactory()
                            .getColumnIO(schema)
                            .getRecordReader(pages, new GroupRecordConverter(schema));
                    for (long row = 0; row < pages.getRowCount(); row++) {
                        writer.write(records.read());
                    }
                }
            }
        }
        return copy;
    }

    /** Writes a record for each filler, with the fields given in Parquet's schema language. */
    static Path write(Path folder, String fields, List<Consumer<Group>> fillers) throws IOException {
        Path file = folder.resolve(UUID.randomUUID().toString());
        MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
        try (var writer = builder(file, schema).build()) {
            for (Consumer<Group> filler : fillers) {
                Group record = new SimpleGroup(schema);
                filler.accept(record);
                writer.write(record);
            }
        }
        return file;
    }

    private static ExampleParquetWriter.Builder builder(Path file, MessageType schema) {
        return ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema);
    }
}
