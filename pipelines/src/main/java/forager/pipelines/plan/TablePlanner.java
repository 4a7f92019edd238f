package forager.pipelines.plan;

import forager.config.Pipeline;
import forager.config.TableJob;
import forager.core.Lists;
import forager.core.commit.TableFormat;
import forager.core.source.SourceTable;
import forager.core.storage.Storage;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Plans one job: restates it in the table's terms, and holds its column rules against the stored rows. A {@link
 * DefinitionPlanner} does the rest. It reads no rows and writes nothing.
 *
 * @param full whether to load anew what would otherwise be loaded in increments
 */
public record TablePlanner(
        Storage storage, Pipeline pipeline, int hiveVersion, TableJob job, SourceTable source, boolean full) {
    public TablePlan plan(TableFormat format, TableName name, @Nullable Table existing, Precedent precedent) {
        AlignedJob aligned = AlignedJob.of(job, source, existing, pipeline.sqlSecrets());
        Table stored = existing != null ? existing : folderAsLoaded(format, name, aligned, precedent);
        RuleChange change = new RuleChange(pipeline, format, aligned.job(), aligned.source(), stored, precedent);
        RuleGuards.refuseRenamedSecret(aligned.source(), change, precedent);
        RuleGuards.refuseDisagreement(change, precedent);
        RuleDecision decision = RuleDecision.of(
                change,
                aligned.job(),
                JobModes.modeOf(job, full, existing, precedent),
                stored,
                precedent,
                format::peek);
        List<String> notices = new ArrayList<>(aligned.notices());
        if (!change.changes().isEmpty() && !precedent.types().isEmpty()) {
            notices.add("The table follows its new column rules: " + String.join(", ", change.changes()) + ".");
        }
        return new DefinitionPlanner(
                        format, storage.qualified(pipeline.warehouse().path()), hiveVersion, aligned, full, notices)
                .plan(name, existing, precedent.restated(change), change, decision);
    }

    /** A plain folder has no definition, but its notes say which columns the last load wrote. */
    private static @Nullable Table folderAsLoaded(
            TableFormat format, TableName name, AlignedJob aligned, Precedent precedent) {
        if (aligned.job().target().folder() == null || precedent.types().isEmpty()) {
            return null;
        }
        List<Column> loaded = new Selection(aligned.job(), aligned.source(), format).loaded();
        return FolderLayouts.table(name, aligned.job(), aligned.source(), loaded)
                .withColumns(Lists.map(
                        precedent.types().entrySet(),
                        column -> new Column(column.getKey(), HiveType.parse(column.getValue()))));
    }
}
