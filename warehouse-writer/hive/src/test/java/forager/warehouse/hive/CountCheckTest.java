package forager.warehouse.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.Cancellation;
import forager.core.StoreSettings;
import forager.core.batch.Batch;
import forager.core.commit.CommitMetadata;
import forager.core.commit.OutputOptions;
import forager.core.commit.TableLock;
import forager.core.storage.Storage;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Values;
import forager.core.work.Budget;
import forager.formats.FormatOptions;
import forager.warehouse.Resources;
import forager.warehouse.Upkeep;
import forager.warehouse.Warehouse;
import forager.warehouse.WriteSpec;
import forager.warehouse.hive.layout.HivePartitioning;
import forager.warehouse.write.BatchWriter;
import forager.warehouse.write.Rewrite;
import forager.warehouse.write.WrittenFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The check trusts neither the reader's counter nor the writer's. */
class CountCheckTest {
    private static final List<Column> COLUMNS = List.of(new Column("body", HiveType.STRING));
    private static final TableName NOTE = new TableName("default", "note");

    @TempDir
    Path folder;

    private void load(long sourceRows, String addedToFile) throws IOException {
        Location root = Location.of(folder);
        Table table = new Table(
                NOTE,
                Table.Kind.EXTERNAL,
                COLUMNS,
                List.of(),
                root.resolve("note"),
                Format.TEXT.storage(),
                null,
                Map.of(),
                null);
        WriteSpec spec = new WriteSpec(
                table,
                COLUMNS,
                List.of(),
                WriteMode.REPLACE,
                FormatOptions.DEFAULT,
                List.of(),
                List.of(),
                new WriteSpec.Guards(1, 0, null, false, null, false),
                new Resources(1, 1 << 24, folder, Storage.local()),
                OutputOptions.DEFAULT,
                HivePartitioning.INSTANCE,
                Upkeep.USUAL);
        Batch batch = Batch.of(COLUMNS);
        IntStream.range(0, 6).forEach(row -> Values.add(HiveType.STRING, batch.vector(0), "row"));
        try (Warehouse warehouse = Warehouse.open(new StoreSettings(root, null, null));
                TableLock lock = warehouse.lock(NOTE, new Cancellation());
                BatchWriter load = new BatchWriter(lock, spec, Budget.alone(1), new Cancellation())) {
            load.sink().accept(batch, null);
            WrittenFiles written = load.finish().write(Rewrite.NONE);
            try (Stream<Path> files =
                    Files.walk(WorkFolders.of(NOTE, table.location()).toPath())) {
                Files.writeString(
                        files.filter(Files::isRegularFile).findFirst().orElseThrow(),
                        addedToFile,
                        StandardOpenOption.APPEND);
            }
            written.check(sourceRows).commit(CommitMetadata.NONE);
        }
    }

    @Test
    void lineBreaksThatSlipIntoAFileStopThePublish() {
        assertThatThrownBy(() -> load(6, "a\rb\r\n")).hasMessageContaining("hold 8 rows, and should hold 6");
        assertThat(folder.resolve("note")).doesNotExist();
    }

    @Test
    void rowThatWasNeverReadStopsThePublish() throws IOException {
        assertThatThrownBy(() -> load(7, "")).hasMessageContaining("the source counts 7, and 6 were read");
        assertThat(folder.resolve("note")).doesNotExist();
        load(6, "");
        assertThat(folder.resolve("note/000000_0")).hasContent("row\n".repeat(6));
    }
}
