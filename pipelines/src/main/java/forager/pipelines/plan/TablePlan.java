package forager.pipelines.plan;

import forager.config.Pipeline;
import forager.config.TableJob;
import forager.connectors.Source;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.formats.FormatOptions;
import forager.warehouse.load.LoadSpec;
import forager.warehouse.load.Resources;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A job, matched with its source and its table.
 *
 * @param table the definition after the load
 * @param input the columns to read, with the types that they are stored as
 * @param key the columns that name a row, or none
 * @param sourceTypes the type that each loaded column asks for, to notice later changes by
 * @param notices what the user should know, such as a column that is added
 */
public record TablePlan(
        TableJob job,
        Source source,
        Table table,
        boolean exists,
        WriteMode mode,
        List<Column> input,
        List<String> key,
        List<PartitionRule> partitionBy,
        Map<String, String> sourceTypes,
        List<String> notices) {
    /** The topic under which {@link #sourceTypes} are noted. */
    public static final String SOURCE_TYPES = "source-types";

    /** Whether the table keeps all of these source columns, so that rows can be told apart by them. */
    public boolean stores(List<String> columns) {
        return columns.stream().allMatch(sourceTypes::containsKey);
    }

    /** The key, if the table keeps it. */
    public List<String> storedKey() {
        return stores(key) ? key : List.of();
    }

    public LoadSpec spec(Pipeline pipeline, LoadSpec.Guards guards, Path scratch) {
        FormatOptions format = new FormatOptions(
                job.layout().compression(), pipeline.warehouse().hiveVersion());
        Resources resources = new Resources(
                pipeline.parallelism(), pipeline.memory(), Objects.requireNonNullElse(pipeline.stagingDir(), scratch));
        return new LoadSpec(
                table,
                input,
                partitionBy,
                mode,
                format,
                job.layout().sortBy(),
                storedKey(),
                guards,
                resources,
                FolderLayouts.placement(job, table, mode));
    }
}
