package forager.cli.sqoop;

import static java.util.Objects.requireNonNull;

import forager.config.Folder;
import forager.config.WarehouseConfig;
import forager.config.sqoop.SqoopArguments;
import forager.config.sqoop.SqoopJobs;
import forager.core.ForagerException;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.formats.FileSchemas;
import forager.formats.storage.Storage;
import forager.pipelines.FolderNotes;
import forager.pipelines.input.FolderFiles;
import forager.warehouse.Warehouse;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;

/** Finds out what the files of a {@code sqoop merge} hold. Text does not name its columns, so that takes a witness. */
final class Datasets {
    private Datasets() {}

    static SqoopJobs.Dataset describe(SqoopArguments arguments, Location home, WarehouseConfig warehouse) {
        List<Location> folders = Stream.of("new-data", "onto")
                .map(flag -> Storage.qualified(Location.parse(arguments.required(flag), home)))
                .toList();
        Location sample = FolderFiles.list(new Folder(folders, null, Folder.Text.DEFAULT, List.of(), null)).stream()
                .findFirst()
                .orElse(null);
        Format format = sample == null ? Format.TEXT : formatOf(sample);
        if (format == Format.SEQUENCEFILE) {
            throw ForagerException.invalid(
                    "`sqoop merge` does not take SequenceFiles. Import with --incremental lastmodified and --merge-key, or as text or Avro.");
        }
        if (format != Format.TEXT) {
            return new SqoopJobs.Dataset(
                    format, format == Format.AVRO ? avroFields(requireNonNull(sample)) : List.of(), null);
        }
        if (!arguments.list("columns").isEmpty()) {
            return new SqoopJobs.Dataset(format, arguments.list("columns"), null);
        }
        return imported(folders, warehouse)
                .or(() -> generated(arguments))
                .orElseThrow(
                        () -> ForagerException.invalid(
                                "Nothing tells which field is `" + arguments.required("merge-key")
                                        + "`: this warehouse did not import the folders, and there is no --jar-file with Sqoop's --class-name. List the fields with --columns."));
    }

    private static Format formatOf(Location file) {
        try {
            return FileSchemas.formatOf(file);
        } catch (IOException e) {
            throw ForagerException.io("read " + file, e);
        }
    }

    /** In their own letter case, which matters to Avro's readers. */
    private static List<String> avroFields(Location file) {
        try (InputStream in = Channels.newInputStream(Storage.of(file).open(file));
                DataFileStream<Object> records = new DataFileStream<>(in, new GenericDatumReader<>())) {
            return records.getSchema().getFields().stream()
                    .map(Schema.Field::name)
                    .toList();
        } catch (IOException e) {
            throw ForagerException.io("read " + file, e);
        }
    }

    private static Optional<SqoopJobs.Dataset> imported(List<Location> folders, WarehouseConfig config) {
        try (Warehouse warehouse = Warehouse.openExisting(config.store()).orElse(null)) {
            return folders.stream()
                    .flatMap(
                            folder -> warehouse == null ? Stream.empty() : FolderNotes.read(warehouse, folder).stream())
                    .map(notes -> new SqoopJobs.Dataset(Format.TEXT, notes.columns(), notes.text()))
                    .findFirst();
        }
    }

    private static Optional<SqoopJobs.Dataset> generated(SqoopArguments arguments) {
        Path jar = arguments
                .text("jar-file")
                .map(Path::of)
                .filter(Files::isRegularFile)
                .orElse(null);
        if (jar == null) {
            return Optional.empty();
        }
        String name = arguments.required("class-name");
        try (ZipFile classes = new ZipFile(jar.toFile())) {
            ZipEntry entry = classes.getEntry(name.replace('.', '/') + ".class");
            if (entry == null) {
                throw ForagerException.invalid(jar + " has no class " + name + ".");
            }
            return Optional.of(new SqoopJobs.Dataset(
                    Format.TEXT,
                    columnsOf(new DataInputStream(new BufferedInputStream(classes.getInputStream(entry)))),
                    null));
        } catch (IOException | IndexOutOfBoundsException e) {
            throw ForagerException.invalid(jar + " is not a jar that Sqoop generated. List the fields with --columns.");
        }
    }

    /** The private fields of a generated class, which cannot be loaded without Sqoop. See chapter 4 of the JVM specification. */
    private static List<String> columnsOf(DataInputStream in) throws IOException {
        in.skipNBytes(8);
        String[] texts = new String[in.readUnsignedShort()];
        for (int i = 1; i < texts.length; i++) {
            switch (in.readUnsignedByte()) {
                case 1 -> texts[i] = in.readUTF();
                case 5, 6 -> {
                    in.skipNBytes(8);
                    i++;
                }
                case 7, 8, 16 -> in.skipNBytes(2);
                case 15 -> in.skipNBytes(3);
                default -> in.skipNBytes(4);
            }
        }
        in.skipNBytes(6);
        in.skipNBytes(2L * in.readUnsignedShort());
        List<String> columns = new ArrayList<>();
        for (int fields = in.readUnsignedShort(); fields > 0; fields--) {
            boolean justPrivate = in.readUnsignedShort() == Modifier.PRIVATE;
            String name = texts[in.readUnsignedShort()];
            String type = String.valueOf(texts[in.readUnsignedShort()]);
            if (justPrivate && !type.matches("Ljava/util/.*|.*/RecordParser;")) {
                // Sqoop puts an underscore before a name that Java reserves.
                columns.add(name.replaceFirst("^_", ""));
            }
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                in.skipNBytes(2);
                in.skipNBytes(in.readInt());
            }
        }
        return columns;
    }
}
