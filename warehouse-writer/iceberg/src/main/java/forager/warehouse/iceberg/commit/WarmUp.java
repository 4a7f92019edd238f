package forager.warehouse.iceberg.commit;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Makes one commit in memory while the source is read, since loading the library's classes would otherwise delay the real one. */
public final class WarmUp {
    /** Static, since classes are loaded once for a whole process, however many runs it makes. */
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private WarmUp() {}

    /** Only the first call in a process does anything. */
    public static void start() {
        if (!STARTED.getAndSet(true)) {
            Thread thread = new Thread(WarmUp::commitInMemory, "forager-iceberg-warm-up");
            thread.setDaemon(true);
            // The real commit meets the same failure, and explains it.
            thread.setUncaughtExceptionHandler((unused, failure) -> {});
            thread.start();
        }
    }

    static TableMetadata commitInMemory() {
        Schema schema = new Schema(NestedField.optional(1, "id", Types.LongType.get()));
        PartitionSpec spec = PartitionSpec.builderFor(schema).bucket("id", 2).build();
        Draft draft = new Draft(
                TableMetadata.newTableMetadata(schema, spec, "/none", Map.of()), new InMemoryFileIO(), "none");
        DataFile file = DataFiles.builder(spec)
                .withPath("/none/a.parquet")
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .withPartitionPath("id_bucket=0")
                .build();
        new FileChanges(List.of(file), List.of(), List.of(), List.of())
                .commitTo(draft, Map.of(), /* keepsRows= */ false);
        return TableMetadataParser.fromJson(TableMetadataParser.toJson(draft.current()));
    }
}
