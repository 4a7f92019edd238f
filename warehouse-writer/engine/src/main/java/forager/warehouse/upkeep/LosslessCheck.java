package forager.warehouse.upkeep;

import forager.core.Cancellation;
import forager.core.Lists;
import forager.core.batch.Batch;
import forager.core.commit.DataFile;
import forager.core.commit.TableCommit;
import forager.core.storage.Storage;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.core.value.BadValue;
import forager.formats.FileFormat;
import forager.formats.FileFormats;
import forager.formats.FileSchemas;
import forager.formats.codec.FileCodecs;
import forager.warehouse.Workers;
import forager.warehouse.WriteSpec;
import forager.warehouse.check.Checksum;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Tells whether a stored file can be written anew with nothing lost. A file may hold more than its table shows: further
 * columns, longer strings, text that is no number, or another format altogether. Safe for many threads.
 */
public final class LosslessCheck {
    private final Storage storage;
    private final Table table;
    private final TableCommit commit;
    private final long memory;
    private final Cancellation cancellation;
    private final FileFormat reading;
    private final AtomicInteger copies = new AtomicInteger();
    private final boolean readsAll;
    private volatile boolean passedUnread;

    /** @param readsAll whether to read even a file whose copy would show all that can be wrong with it */
    public LosslessCheck(WriteSpec spec, TableCommit commit, Cancellation cancellation, boolean readsAll) {
        this.readsAll = readsAll;
        this.commit = commit;
        this.cancellation = cancellation;
        storage = spec.storage();
        table = spec.table();
        memory = spec.resources().memoryPerThread() / 2;
        reading = FileFormats.of(storage, table);
    }

    /**
     * @param writing the format that would write it
     * @param loaded whether a pipeline wrote it. With the table's own columns, it then holds nothing more. That is also
     *     all there is to go by in a format that describes no columns and is no text
     */
    public boolean allows(DataFile file, FileFormat writing, boolean loaded) {
        // A file that its table records holds its columns by id and in their own types.
        if (file.size() == 0 || file.details() != null) {
            return true;
        }
        Format declared = table.storage().format().orElse(null);
        try {
            Format found = FileSchemas.formatOf(storage, file.location());
            if (declared == Format.PARQUET || declared == Format.ORC || declared == Format.AVRO) {
                return found == declared && showsAllValues(file.location(), found, writing, loaded);
            }
            if (table.storage().inputFormat().equals(Format.TEXT.storage().inputFormat())) {
                return found == Format.TEXT && keepsLines(file.location(), writing);
            }
            if (loaded) {
                checkLoaded(file.location(), writing);
            }
            return loaded;
        } catch (IOException | BadValue | RuntimeException e) {
            // Decoders fail in many ways, and a file that cannot be read is no reason to stop a load.
            cancellation.check();
            return false;
        }
    }

    /** Whether a file was allowed unread. Its copy must then {@link #checkValues}. */
    public boolean hasPassedUnread() {
        return passedUnread;
    }

    private void checkLoaded(Location file, FileFormat writing) throws IOException, BadValue {
        if (readsAll) {
            read(file, writing, batch -> {});
        } else {
            passedUnread = true;
        }
    }

    /** Reads the file by the table's columns and by its own, and compares the two. */
    private boolean showsAllValues(Location file, Format format, FileFormat writing, boolean loaded)
            throws IOException, BadValue {
        Table own = FileSchemas.exactly(FileSchemas.tableOf(storage, file, format));
        if (loaded && namesAndTypes(own).equals(namesAndTypes(table))) {
            checkLoaded(file, writing);
            return true;
        }
        int[] shown = own.columns().stream()
                .mapToInt(column -> Column.indexOf(table.columns(), column.name()))
                .toArray();
        if (IntStream.of(shown).filter(position -> position >= 0).distinct().count() < shown.length) {
            return false;
        }
        Checksum asShown = new Checksum(shown.length);
        Checksum asStored = new Checksum(shown.length);
        read(file, writing, batch -> asShown.add(batch.select(shown)));
        try (FileFormat.Reader in = FileFormats.of(storage, own).open(file, every(own), null)) {
            for (Batch batch = in.next(); batch != null; batch = in.next()) {
                asStored.add(batch);
            }
        }
        return asShown.agreesWith(asStored);
    }

    /** Writes a copy, and compares the bytes. */
    private boolean keepsLines(Location file, FileFormat writing) throws IOException, BadValue {
        Location copy = commit.workFolder().resolve("trial-" + copies.getAndIncrement() + writing.extension());
        try {
            try (FileFormat.Writer out = writing.create(copy, memory)) {
                read(file, writing, out::write);
            }
            try (InputStream before = open(file);
                    InputStream after = open(copy)) {
                return linesStartAlike(before, after);
            }
        } finally {
            storage.delete(copy);
        }
    }

    /** A copy's line may go on, as it does where the table has got more columns. */
    private static boolean linesStartAlike(InputStream original, InputStream copy) throws IOException {
        for (int next = original.read(); next >= 0; next = original.read()) {
            int copied = copy.read();
            while (next == '\n' && copied != '\n' && copied >= 0) {
                copied = copy.read();
            }
            if (copied != next) {
                return false;
            }
        }
        return true;
    }

    private InputStream open(Location file) throws IOException {
        return new BufferedInputStream(FileCodecs.restoring(file.name(), storage.read(file)));
    }

    /** Reads by the table's columns, and throws at a value that could not be written. */
    private void read(Location file, FileFormat writing, Workers.Task<Batch> out) throws IOException, BadValue {
        try (FileFormat.Reader in = reading.open(file, every(table), null)) {
            for (Batch batch = in.next(); batch != null; batch = in.next()) {
                cancellation.check();
                checkValues(batch, writing);
                out.run(batch);
            }
        }
    }

    /** Throws at a value that the format could not write, as it may for an older Hive than a file was meant for. */
    public static void checkValues(Batch batch, FileFormat writing) throws BadValue {
        for (int column = 0; column < batch.width(); column++) {
            FileFormat.ValueCheck check = writing.check(column).orElse(null);
            for (int row = 0; check != null && row < batch.size(); row++) {
                check.check(batch.vector(column), row);
            }
        }
    }

    private static List<Column> namesAndTypes(Table table) {
        return Lists.map(table.columns(), column -> new Column(column.name(), column.type()));
    }

    private static int[] every(Table table) {
        return IntStream.range(0, table.columns().size()).toArray();
    }
}
