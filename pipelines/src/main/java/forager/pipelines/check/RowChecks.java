package forager.pipelines.check;

import static java.util.Objects.requireNonNull;

import forager.catalog.state.CheckResult;
import forager.config.Check;
import forager.core.ForagerException;
import forager.core.Suggestions;
import forager.core.commit.CommitMetadata;
import forager.core.table.Partition;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.pipelines.increment.LoadContext;
import forager.pipelines.plan.JobModes;
import forager.pipelines.plan.JobShape;
import forager.pipelines.plan.Precedent;
import forager.pipelines.plan.TablePlan;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.check.FileRows;
import forager.warehouse.check.PendingRows;
import forager.warehouse.check.Violations;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The built-in checks of one load. They need no query engine, and read only what earlier loads have not checked. */
final class RowChecks {
    /** The rows that the load's are compared with. */
    private record Baseline(long rows, @Nullable FileRows otherDate, String name) {}

    private final LoadContext context;
    private final PendingRows rows;
    private final Map<String, LocalDate> datesLoaded;
    private final String job;
    private final PassedFiles saved;
    private final PassedFiles known;
    private final List<String> key;
    private @Nullable Baseline baseline;
    private OptionalLong rowsAfter = OptionalLong.empty();

    /** @param datesLoaded the run date of each dated folder, as far as it was recorded */
    RowChecks(LoadContext context, PendingRows rows, Map<String, LocalDate> datesLoaded) {
        this.context = context;
        this.rows = rows;
        this.datesLoaded = datesLoaded;
        job = Precedent.keyOf(context.pipeline(), context.plan().job());
        saved = PassedFiles.read(context.base().metadata(), job);
        known = saved.about(rows.signatureBefore());
        key = context.plan().storedKey();
    }

    /** Refuses a check of a column that the table will not have. */
    static void validate(TablePlan plan) {
        List<String> names = Column.names(plan.table().allColumns());
        for (Check check : plan.job().checks().conditions()) {
            List<String> columns = check instanceof Check.Unique unique
                    ? unique.columns()
                    : check instanceof Check.NotNull notNull ? List.of(notNull.column()) : List.of();
            for (String column : columns) {
                if (!names.contains(column)) {
                    throw ForagerException.invalid(
                            "The check " + check.name() + " names `" + column + "`, which is not a column of "
                                    + plan.table().label() + "." + Suggestions.hint(column, names));
                }
            }
        }
    }

    CheckResult run(Check check) {
        if (check instanceof Check.NotNull notNull) {
            return notNull(notNull);
        }
        if (check instanceof Check.Unique unique) {
            return unique(unique);
        }
        return check instanceof Check.RowsWithin within ? rowsWithin(within) : maxDeleted((Check.MaxDeleted) check);
    }

    private boolean passedBefore(Check check) {
        return known.passed().contains(check.name());
    }

    private CheckResult notNull(Check.NotNull check) {
        Violations nulls = (passedBefore(check) ? rows.added() : rows.after()).nullsIn(check.column(), key);
        return CheckResults.of(check, "null-rows", nulls, "with NULL");
    }

    private CheckResult unique(Check.Unique check) {
        Violations repeats;
        if (!passedBefore(check)) {
            repeats = rows.after().repeatsOf(check.columns(), rows.none(), key);
        } else if (rows.keepsDistinct(check.columns())) {
            repeats = Violations.NONE;
        } else {
            repeats = rows.added().repeatsOf(check.columns(), rows.kept(), key);
        }
        return CheckResults.of(check, "repeated-rows", repeats, "with the same values as another");
    }

    private CheckResult rowsWithin(Check.RowsWithin check) {
        Baseline before = baseline();
        long now = rowsAfter();
        if (before.rows() == 0) {
            return CheckResult.of(
                    check.name(),
                    true,
                    Map.of("rows", now),
                    CheckResults.rows(now) + ", and no earlier ones to compare with.",
                    List.of());
        }
        long allowed = check.tolerance().rowsOf(before.rows());
        long change = Math.abs(now - before.rows());
        return CheckResult.of(
                check.name(),
                change <= allowed,
                Map.of("rows", now, "rows-before", before.rows(), "allowed", allowed),
                CheckResults.rows(now) + ", against " + CheckResults.number(before.rows()) + " " + before.name() + ": "
                        + CheckResults.number(change) + (now < before.rows() ? " fewer" : " more") + ". "
                        + limit(check.tolerance(), allowed),
                List.of());
    }

    private CheckResult maxDeleted(Check.MaxDeleted check) {
        Baseline before = baseline();
        FileRows otherDate = before.otherDate();
        // Two dates hold the same rows only if each is a copy of the whole source.
        boolean snapshots = otherDate != null
                && context.plan().mode() != WriteMode.APPEND
                && !context.plan().job().source().dated()
                && context.plan().job().source().increment() == null;
        List<String> by = keepsKeys() ? key : List.of();
        Violations deleted = snapshots ? rows.deletedSince(requireNonNull(otherDate), by) : rows.deleted(by);
        long allowed = check.tolerance().rowsOf(before.rows());
        boolean passed = deleted.rows() <= allowed;
        return CheckResult.of(
                check.name(),
                passed,
                Map.of("deleted-rows", deleted.rows(), "rows-before", before.rows(), "allowed", allowed),
                CheckResults.rows(deleted.rows()) + " deleted, of " + CheckResults.number(before.rows()) + " "
                        + before.name() + ". " + limit(check.tolerance(), allowed),
                passed ? List.of() : deleted.examples());
    }

    /** Under other rules the stored keys would not match the new ones, and a message could quote one that is masked by now. */
    private boolean keepsKeys() {
        JobShape last = context.precedent().shape();
        JobShape now = context.plan().shape();
        return key.stream().allMatch(context.plan().ruleChange()::leavesAlone)
                && (last == null
                        || (last.transforms().equals(now.transforms())
                                && key.stream()
                                        .allMatch(column -> Objects.equals(
                                                last.computed().get(column),
                                                now.computed().get(column)))));
    }

    private static String limit(Check.Tolerance tolerance, long allowed) {
        return "The limit is " + (tolerance.isPercentage() ? tolerance + ", or " : "") + CheckResults.rows(allowed)
                + ".";
    }

    private long rowsAfter() {
        if (rowsAfter.isEmpty()) {
            rowsAfter = OptionalLong.of(rows.countAfter(() -> rows.countBefore(known.rows())));
        }
        return rowsAfter.getAsLong();
    }

    /** The same partitions before the load. For a run date that has no rows yet, the latest earlier date that has some. */
    private Baseline baseline() {
        if (baseline == null) {
            Baseline own = new Baseline(rows.countBefore(known.rows()), null, "before");
            baseline = own.rows() > 0 || !JobModes.isDated(context.plan().job())
                    ? own
                    : earlierDate().orElse(own);
        }
        return baseline;
    }

    private Optional<Baseline> earlierDate() {
        BaseSnapshot base = context.base();
        String own = base.runDateFolder();
        // After a pause, the last date may be one that this very load removes for its age.
        Map<String, List<Partition>> folders = Stream.concat(base.ofAnyRunDate().stream(), base.expired().stream())
                .collect(Collectors.groupingBy(base::runDateFolder));
        // Folders that another program wrote have no recorded date. They count as older, and go by their names.
        Comparator<String> byDate = Comparator.<String, LocalDate>comparing(
                        folder -> datesLoaded.getOrDefault(folder, LocalDate.MIN))
                .thenComparing(Comparator.naturalOrder());
        List<String> earlier = folders.keySet().stream()
                .filter(folder -> datesLoaded.containsKey(folder)
                        ? datesLoaded.get(folder).isBefore(context.pipeline().runDate())
                        : folder.compareTo(own) < 0)
                .sorted(byDate.reversed())
                .toList();
        for (String folder : earlier) {
            FileRows stored = rows.storedIn(requireNonNull(folders.get(folder)));
            long count = saved.about(rows.signature(stored)).rows().orElseGet(stored::count);
            if (count > 0) {
                return Optional.of(new Baseline(count, stored, "in " + folder));
            }
        }
        return Optional.empty();
    }

    /** To commit with rows that have passed these checks. */
    CommitMetadata notes(List<Check> passed) {
        Set<String> names = passed.stream()
                .filter(check -> check instanceof Check.NotNull || check instanceof Check.Unique)
                .map(Check::name)
                .collect(Collectors.toSet());
        return new PassedFiles(
                        rows.signatureAfter(),
                        baseline == null ? OptionalLong.empty() : OptionalLong.of(rowsAfter()),
                        names)
                .note(job);
    }
}
