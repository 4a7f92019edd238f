package forager.pipelines.plan;

import forager.config.TableJob;
import forager.config.TargetSpec;
import forager.core.ForagerException;
import forager.core.commit.TableSnapshot;
import forager.core.source.Increment;
import forager.core.table.Partition;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a run brings a table in line with a {@link RuleChange}.
 *
 * @param definition the table to plan the load against
 * @param rewritesFirst whether the stored rows are rewritten before the load
 * @param rebuild why a merge must load the table anew, or null
 */
record RuleDecision(
        @Nullable Table definition,
        boolean rewritesFirst,
        @Nullable String rebuild) {
    /**
     * Throws if the load would leave stored rows under the old rules.
     *
     * @param mode the load's, which is a replace under {@code --full}
     * @param stored gives the table's files
     */
    static RuleDecision of(
            RuleChange change,
            TableJob job,
            WriteMode mode,
            @Nullable Table existing,
            Precedent precedent,
            Function<Table, Optional<TableSnapshot>> stored) {
        if (existing == null || change.changes().isEmpty()) {
            return new RuleDecision(existing, false, null);
        }
        boolean known = !precedent.types().isEmpty();
        boolean mayRedefine = known
                && !job.target().has(TargetSpec.Option.DEFINITION_WINS)
                && !job.target().has(TargetSpec.Option.BY_POSITION);
        Increment increment = job.source().increment();
        // A window knows its files by name, and those of a plain folder have no definition to follow.
        boolean mayRewrite =
                mayRedefine && job.target().folder() == null && (increment == null || increment.window() == null);
        Table definition = mayRedefine ? change.table() : existing;
        Map<String, String> fixed = staticValues(job);
        if (!keepsFiles(stored.apply(existing), mode == WriteMode.REPLACE, fixed)) {
            return new RuleDecision(definition, mayRewrite && mode != WriteMode.REPLACE, null);
        }
        String reason = change.needsSource().orElse(null);
        if (mayRewrite && reason == null) {
            return new RuleDecision(definition, true, null);
        }
        if (mayRewrite
                && mode == WriteMode.MERGE
                && fixed.isEmpty()
                && precedent.own()
                && !job.source().input().hasLedger()) {
            return new RuleDecision(definition, false, reason);
        }
        String anew = !fixed.isEmpty()
                ? "drop its old partitions"
                : JobModes.modeOf(job, /* full= */ true) == WriteMode.REPLACE
                        ? "replace its rows with the source's by --full"
                        : "replace its rows with `mode: replace`";
        throw ForagerException.invalid(
                mayRewrite
                        ? "New rows would not agree with those in " + existing.label() + ", since " + reason
                                + ", and a masked value cannot be read back.\nChange it back, load into another table with `to`, or "
                                + anew
                                + ". To keep the old rows without these values, mask the column with `redact` for one run."
                        : "The rows in " + existing.label() + " were not loaded under these column rules ("
                                + String.join(", ", change.changes()) + "), and "
                                + (known
                                        ? "a job like this one cannot rewrite them"
                                        : "nothing says how they were made")
                                + ".\nLoad into another place, or " + anew + "."
                                + (known
                                        ? ""
                                        : " If they are in the clear, run once without the rules: the next run then rewrites them."));
    }

    private static Map<String, String> staticValues(TableJob job) {
        return job.target().layout().partitionBy().stream()
                .flatMap(rule -> rule instanceof PartitionRule.Static fixed ? Stream.of(fixed) : Stream.empty())
                .collect(Collectors.toMap(PartitionRule.Static::name, PartitionRule.Static::value));
    }

    private static boolean keepsFiles(Optional<TableSnapshot> stored, boolean replaces, Map<String, String> fixed) {
        try (TableSnapshot snapshot = stored.orElse(null)) {
            return snapshot != null
                    && snapshot.partitions().stream()
                            .filter(partition -> !replaces || !isUnder(fixed, snapshot.table(), partition))
                            .anyMatch(partition -> !snapshot.files(partition).isEmpty());
        }
    }

    private static boolean isUnder(Map<String, String> fixed, Table table, Partition partition) {
        return fixed.entrySet().stream().allMatch(level -> {
            int index = Column.indexOf(table.partitionColumns(), level.getKey());
            return index >= 0 && partition.values().get(index).equals(level.getValue());
        });
    }
}
