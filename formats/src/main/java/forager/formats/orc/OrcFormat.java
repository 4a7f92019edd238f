package forager.formats.orc;

import forager.core.batch.TimestampVector;
import forager.core.table.Compression;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.formats.FileFormat;
import forager.formats.LeafChecks;
import forager.formats.storage.HadoopFailures;
import forager.formats.storage.Storage;
import forager.formats.storage.StorageFileSystem;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** ORC tables. Times are stored as if in UTC, which is how Hive keeps their digits in every zone. */
public final class OrcFormat implements FileFormat {
    private final Table table;
    private final Compression compression;
    private final int hiveVersion;

    public OrcFormat(Table table, Compression compression, int hiveVersion) {
        this.table = table;
        this.compression = compression;
        this.hiveVersion = hiveVersion;
    }

    @Override
    public String extension() {
        return "";
    }

    @Override
    public Optional<ValueCheck> check(int column) {
        HiveType type = table.columns().get(column).type();
        return LeafChecks.of(type, leaf -> LeafChecks.both(lastSecondOf1969(leaf), calendar(leaf)));
    }

    /** Whole seconds are rounded towards zero, so this second is stored like the next. */
    private static Optional<ValueCheck> lastSecondOf1969(HiveType type) {
        if (type.kind() != HiveType.Kind.TIMESTAMP) {
            return Optional.empty();
        }
        return Optional.of((vector, row) -> {
            TimestampVector times = (TimestampVector) vector;
            if (times.epochSecond(row) == -1 && times.nanoOfSecond(row) >= 1_000_000) {
                throw new BadValue("ORC turns a time within the last second of 1969 into one in 1970");
            }
        });
    }

    private Optional<ValueCheck> calendar(HiveType type) {
        return switch (hiveVersion) {
            case 2 -> LeafChecks.outsideCalendarGap(type);
            case 3 -> LeafChecks.afterCalendarChange(type, hiveVersion);
            default -> Optional.empty();
        };
    }

    @Override
    public FileFormat.Writer create(Location file, long memory) throws IOException {
        return new OrcWriter(table, compression, hiveVersion, file, memory);
    }

    @Override
    public Reader open(Location file, int[] columns, @Nullable Floor floor) throws IOException {
        org.apache.orc.Reader reader = openFile(file);
        try {
            return new OrcReader(table, file, reader, columns, floor);
        } catch (IOException | RuntimeException e) {
            reader.close();
            throw unreadable(file, e);
        }
    }

    @Override
    public long countRows(Location file) throws IOException {
        try (org.apache.orc.Reader reader = openFile(file)) {
            return reader.getNumberOfRows();
        }
    }

    /** The columns that a file stores. */
    public static List<Column> columnsOf(Location file) throws IOException {
        try (org.apache.orc.Reader reader = openFile(file)) {
            TypeDescription schema = reader.getSchema();
            return IntStream.range(0, schema.getChildren().size())
                    .mapToObj(i -> new Column(
                            schema.getFieldNames().get(i),
                            HiveType.parse(schema.getChildren().get(i).toString())))
                    .toList();
        }
    }

    private static org.apache.orc.Reader openFile(Location file) throws IOException {
        long size = Storage.of(file)
                .entry(file)
                .orElseThrow(() -> new NoSuchFileException(file.toString()))
                .size();
        OrcFile.ReaderOptions options = OrcFile.readerOptions(new Configuration(false))
                .filesystem(new StorageFileSystem())
                .maxLength(size)
                .useUTCTimestamp(true)
                .convertToProlepticGregorian(true);
        try {
            return OrcFile.createReader(StorageFileSystem.path(file), options);
        } catch (IOException | RuntimeException | NoClassDefFoundError e) {
            throw unreadable(file, e);
        }
    }

    static IOException unreadable(Location file, Throwable cause) {
        return HadoopFailures.unreadable(file, "ORC", cause);
    }

    static TypeDescription describe(HiveType type) {
        return switch (type.kind()) {
            case ARRAY -> TypeDescription.createList(describe(type.child(0)));
            case MAP -> TypeDescription.createMap(describe(type.child(0)), describe(type.child(1)));
            case STRUCT -> {
                TypeDescription struct = TypeDescription.createStruct();
                type.fields().forEach(field -> struct.addField(field.name(), describe(field.type())));
                yield struct;
            }
            default -> TypeDescription.fromString(type.toString());
        };
    }
}
