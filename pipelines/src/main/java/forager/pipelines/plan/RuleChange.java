package forager.pipelines.plan;

import forager.config.Pipeline;
import forager.config.TableJob;
import forager.core.commit.CommitMetadata;
import forager.core.commit.TableFormat;
import forager.core.commit.Versioning;
import forager.core.source.SourceTable;
import forager.core.table.Table;
import forager.core.transform.ColumnRules;
import forager.core.transform.Mask;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a job's column rules mean for a table that was loaded under other rules. Most changes can be made to the stored rows
 * themselves, which keeps an append's history and the rows that the source has deleted. The job is then planned as if the
 * table had always had the new rules.
 */
public final class RuleChange {
    /**
     * One column of the table after the change.
     *
     * @param from the stored column that it is made from
     * @param mask what to do to the stored values, or null to keep them
     * @param clear the type in which the mask must see a value, since a load masks before it applies {@code types}
     */
    public record Step(Column from, Column to, @Nullable Mask mask, HiveType clear) {
        Step(Column from, Column to, @Nullable Mask mask) {
            this(from, to, mask, from.type());
        }
    }

    private final String jobKey;
    private final Precedent precedent;
    private final ColumnOrigins origins;
    private final RuleComparison found;
    private final @Nullable Table table;

    RuleChange(
            Pipeline pipeline,
            TableFormat format,
            TableJob job,
            SourceTable source,
            @Nullable Table existing,
            Precedent precedent) {
        this.precedent = precedent;
        jobKey = Precedent.keyOf(pipeline, job);
        origins = new ColumnOrigins(job, source, format);
        found = new RuleComparison(pipeline, job, source, origins, existing, precedent);
        table = existing == null || found.changes.isEmpty()
                ? existing
                : new RestatedDefinition(this, found.dropped).of(existing);
    }

    /** @param column one of the source, by its name in the table */
    Optional<Mask> maskOf(String column) {
        return origins.maskOf(column);
    }

    /** The definition after the change, or null if there is no table yet. */
    public @Nullable Table table() {
        return table;
    }

    /** The columns of {@link #table}, in the order of {@link Table#allColumns}. */
    public List<Step> steps() {
        return found.steps;
    }

    /** What happens to the stored rows, in clauses such as "masked `phone`". Empty if they stay as they are. */
    public List<String> changes() {
        return found.changes;
    }

    /** Whether earlier versions, reject files and saved fingerprints may hold values that must now stay out. */
    public boolean hidesMore() {
        return found.hidesMore;
    }

    /** Whether a stored column gets a new mask. */
    boolean masks() {
        return found.masks;
    }

    /** Whether a stored column gets another name, or will show what a mask kept out. */
    boolean renamesOrUnmasks() {
        return found.renamesOrUnmasks;
    }

    /** The {@link Precedent#keyOf key} of the job that has these rules. */
    String jobKey() {
        return jobKey;
    }

    ColumnRules rules() {
        return origins.rules;
    }

    /** The names of the columns that the job loads. */
    Set<String> loadedNames() {
        return origins.loaded().keySet();
    }

    /** Why only the source can give a column's new values, if that is so. It completes "since …". */
    Optional<String> needsSource() {
        return found.needSource.values().stream().findFirst();
    }

    /** Whether the rewritten rows have every value that a load under the new rules would give them. */
    public boolean leavesNothingToReload(List<String> key) {
        return found.erased.isEmpty()
                // Another job's key, types and transforms are unknown here.
                && precedent.shapes().size() == 1
                && !origins.hasOpaqueTransforms()
                // A mask may make two keys one, which only a merge of all rows notices.
                && key.stream().allMatch(this::leavesAlone)
                // The number 7 does not tell whether the source has '7' or '007'.
                && found.steps.stream()
                        .allMatch(step -> step.clear().equals(step.from().type()))
                // A name in an expression may now mean another column.
                && loadedNames().stream()
                        .flatMap(name -> origins.inputsOf(name).stream())
                        .allMatch(this::leavesAlone);
    }

    /** Whether a column of the new definition is stored under the same name, with the same values. */
    public boolean leavesAlone(String column) {
        return found.changes.isEmpty()
                || found.steps.stream()
                        .anyMatch(step -> step.to().name().equals(column)
                                && step.from().equals(step.to())
                                && step.mask() == null);
    }

    public String newName(String stored) {
        return found.steps.stream()
                .filter(step -> step.from().name().equals(stored))
                .map(step -> step.to().name())
                .findFirst()
                .orElse(stored);
    }

    /** Empty unless the stored column keeps its values just as they are. */
    public Optional<String> newNameIfUnchanged(String stored) {
        return found.steps.stream()
                .filter(step -> step.from().name().equals(stored) && step.mask() == null)
                .map(step -> step.to().name())
                .findFirst();
    }

    /** Whether a stored column still has a value wherever the source had one. */
    public boolean keepsValuesOf(String stored) {
        return !found.dropped.contains(stored) && !found.erased.contains(newName(stored));
    }

    /** Restates a note's types by column, in their order. */
    Map<String, String> restated(Map<String, String> types) {
        Map<String, String> after = new LinkedHashMap<>();
        types.forEach((name, type) -> {
            if (!found.dropped.contains(name)) {
                after.put(
                        newName(name),
                        found.steps.stream()
                                .filter(step -> step.mask() != null
                                        && step.from().name().equals(name))
                                .map(step -> step.to().type().toString())
                                .findFirst()
                                .orElse(type));
            }
        });
        return after;
    }

    /** The dropped and masked columns, under every name that they have had. */
    public Set<String> hiddenNames() {
        Set<String> names = new HashSet<>(found.dropped);
        found.steps.stream()
                .filter(step -> step.mask() != null)
                .forEach(step -> names.add(step.from().name()));
        found.lineage.forEach((name, made) ->
                names.addAll(made.mask().equals(ColumnLineage.CLEAR) ? List.of() : List.of(name, made.origin())));
        return names;
    }

    Map<String, ColumnLineage> lineage() {
        return found.lineage;
    }

    /** What to commit with the change. */
    public CommitMetadata notes() {
        return precedent
                .notesFor(this)
                .and(found.hidesMore && table != null ? CommitMetadata.of(Versioning.ERASING) : CommitMetadata.NONE);
    }
}
