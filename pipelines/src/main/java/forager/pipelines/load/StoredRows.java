package forager.pipelines.load;

import static java.util.Objects.requireNonNull;

import forager.catalog.state.CheckResult;
import forager.catalog.state.StateStore;
import forager.catalog.state.TableRun;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.batch.BadRowLimit;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.batch.Vector;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.TableLock;
import forager.core.commit.TableMetadata;
import forager.core.storage.Storage;
import forager.core.table.Location;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.transform.Computation;
import forager.core.transform.Mask;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ExactCast;
import forager.formats.FileFormats;
import forager.formats.LiveRows;
import forager.pipelines.increment.RestatedProgress;
import forager.pipelines.plan.RuleChange;
import forager.pipelines.plan.TablePlan;
import forager.pipelines.run.Attempt;
import forager.pipelines.run.RunContext;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.Upkeep;
import forager.warehouse.Warehouse;
import forager.warehouse.Workers;
import forager.warehouse.WriteSpec;
import forager.warehouse.check.ManifestNotes;
import forager.warehouse.check.Ownership;
import forager.warehouse.match.Segment;
import forager.warehouse.match.SegmentScanner;
import forager.warehouse.write.BatchWriter;
import forager.warehouse.write.CheckedCommit;
import forager.warehouse.write.Relayout;
import forager.warehouse.write.Rewrite;
import forager.warehouse.write.StoredRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Brings the stored rows in line with changed column rules, as a commit of its own before the load. Every row passes the
 * writer again, so a masked column gets its new partitions, buckets and order as well.
 */
final class StoredRows {
    private final Attempt attempt;
    private final TablePlan plan;
    private final RuleChange change;
    private final TableLock lock;

    StoredRows(Attempt attempt, TablePlan plan, TableLock lock) {
        this.attempt = attempt;
        this.plan = plan;
        this.lock = lock;
        change = plan.ruleChange();
    }

    /** Whether {@link #follow} or {@link #relayOut} has anything to do. */
    boolean mustChange() {
        return plan.rewritesFirst()
                || change.hidesMore()
                || lock.table().filter(plan::needsRelayout).isPresent();
    }

    /** Says whether it has changed the table, so that the load must be planned again. */
    boolean follow() {
        Set<Location> fingerprints = plan.rewritesFirst()
                ? ForagerException.trying(
                        "copy the fingerprints of " + attempt.target(),
                        () -> RestatedProgress.copyFingerprints(attempt.run().warehouse(), lock.metadata(), change))
                : Set.of();
        if (change.hidesMore()) {
            deleteSideFiles(fingerprints);
            clearHistory();
            noteStrayFiles();
        }
        if (plan.rewritesFirst()) {
            rewrite();
        }
        return plan.rewritesFirst();
    }

    /** Comes before the commit, since a run that is killed after it would not know that these files are outdated. */
    private void deleteSideFiles(Set<Location> kept) {
        Warehouse warehouse = attempt.run().warehouse();
        List<Location> folders = new ArrayList<>();
        if (!change.changes().isEmpty()) {
            folders.addAll(RestatedProgress.overlapFolders(warehouse, attempt.table(), lock.metadata()));
        }
        Location rejects =
                Warehouse.rejectFile(warehouse.path(), attempt.table(), "any").parent();
        folders.add(rejects);
        formerNames().forEach(name -> folders.add(rejects.parent().resolve(name)));

        for (Location folder : folders) {
            try {
                if (kept.stream().noneMatch(folder::contains)
                        || !warehouse.storage().exists(folder)) {
                    warehouse.storage().delete(folder);
                    continue;
                }
                for (Storage.Entry file : warehouse.storage().list(folder)) {
                    if (!kept.contains(file.location())) {
                        warehouse.storage().delete(file.location());
                    }
                }
            } catch (IOException e) {
                throw ForagerException.io("delete " + folder + ", which may hold values that are now hidden", e);
            }
        }
    }

    /** The error of a bad row or a failed check quotes values. One about a whole line of a file names no column. */
    private void clearHistory() {
        StateStore state = attempt.run().warehouse().state();
        Set<String> hidden = change.hiddenNames();
        Predicate<String> mayQuote = error ->
                attempt.job().readsFiles() || hidden.stream().anyMatch(error.toLowerCase(Locale.ROOT)::contains);
        List<TableRun> cleared = Stream.concat(Stream.of(attempt.target()), formerNames().stream())
                .distinct()
                .flatMap(name -> state.history(null, name, Integer.MAX_VALUE).stream())
                .filter(line -> line.error() != null
                        && (mayQuote.test(line.error())
                                || line.checks().stream().anyMatch(CheckResult::failed)))
                .map(line -> line.withoutValues(
                        "The error was removed, since it may have quoted a column that is now hidden."))
                .toList();
        if (!cleared.isEmpty()) {
            state.record(cleared);
        }
    }

    private Set<String> formerNames() {
        return lock.metadata().topic(TableMetadata.FORMER_NAMES).keySet();
    }

    private void noteStrayFiles() {
        lock.table().flatMap(plan.tableFormat()::peek).ifPresent(snapshot -> {
            try (snapshot) {
                snapshot.strayFiles().stream()
                        .findFirst()
                        .ifPresent(file -> attempt.run()
                                .notice("The column rules do not reach files that " + attempt.target()
                                        + " does not list, such as " + file.location()
                                        + ". Delete them if they hold values that must stay out."));
            }
        });
    }

    private void rewrite() {
        RunContext run = attempt.run();
        Table before = lock.table().orElseThrow();
        Table after = plan.tableFormat().redefine(before, requireNonNull(change.table()));
        boolean samePartitions = before.hidesPartitions()
                ? keepsHiddenPartitions(before, after)
                : before.partitionColumns().size() == after.partitionColumns().size()
                        && change.steps().stream()
                                .skip(after.columns().size())
                                .allMatch(step ->
                                        step.mask() == null && step.from().equals(step.to()));
        try (BatchWriter writer = new BatchWriter(
                lock, spec(after, samePartitions), attempt.task().share(), run.cancellation)) {
            writer.refuseBadRows(row -> ForagerException.invalid("The stored rows of " + after.name()
                    + " cannot follow the new column rules, because of a value of `" + row.column() + "`: "
                    + row.reason()
                    + ". Correct that row in `forager sql`, or load the table anew with --full."));
            List<DataFile> files = writer.base().filesOf(writer.base().registered());
            long rows = copy(before, files, writer);
            CheckedCommit checked = writer.finish().write(Rewrite.NONE).check(rows);
            checked.commit(change.notes()
                    .and(RestatedProgress.notes(lock.metadata(), change))
                    .and(
                            samePartitions
                                    ? checked.keepingManifests(
                                            change.leavesNothingToReload(plan.key()) && !mayLackBadRows())
                                    : ManifestNotes.acrossRepartition(lock.metadata()))
                    .and(
                            samePartitions && after.hidesPartitions()
                                    ? withoutOldPartitions(writer.base())
                                    : CommitMetadata.NONE)
                    .and(attempt.task().versioning()));
            run.notice("Rewrote the " + rows + " stored rows of " + after.name() + ": "
                    + String.join(", ", change.changes()) + ".");
        } catch (IOException e) {
            throw ForagerException.io("read " + before.label(), e);
        }
    }

    /** A row that was set aside may fit under the new rules. */
    private boolean mayLackBadRows() {
        return !plan.job().checks().badRows().equals(BadRowLimit.NONE)
                || attempt.run().warehouse().state().history(null, attempt.target(), Integer.MAX_VALUE).stream()
                        .anyMatch(line -> line.counts().getOrDefault("rows-rejected", 0L) > 0);
    }

    /** Notes go by partition, and the names from an earlier layout may spell values that are now hidden. */
    private CommitMetadata withoutOldPartitions(BaseSnapshot base) {
        Set<String> present = Set.copyOf(Lists.map(base.registered(), base.table()::nameOf));
        return ManifestNotes.keepingOnly(lock.metadata(), present).and(Ownership.keepingOnly(lock.metadata(), present));
    }

    private boolean keepsHiddenPartitions(Table before, Table after) {
        List<String> sources = Lists.map(before.partitionRules(), PartitionRule.Dynamic::column);
        return before.isPartitionedLike(after)
                && change.steps().stream()
                        .filter(step -> sources.contains(step.from().name()))
                        .allMatch(step -> step.mask() == null && step.from().equals(step.to()))
                && plan.tableFormat()
                        .peek(before)
                        .orElseThrow()
                        .misplacedFiles()
                        .isEmpty();
    }

    /** Moves the rows of an earlier layout into the present one, if the load needs them there. */
    void relayOut(WriteSpec load) {
        if (lock.table().filter(plan::needsRelayout).isPresent()) {
            RunContext run = attempt.run();
            Relayout.Moved moved = Relayout.before(
                    load,
                    lock,
                    attempt.task().share(),
                    run.cancellation,
                    attempt.task().versioning().versioning());
            if (moved.files() > 0) {
                run.notice("Moved " + moved.result().written() + " stored rows of "
                        + plan.table().name() + " into its new layout.");
            }
        }
    }

    private WriteSpec spec(Table after, boolean samePartitions) {
        RunContext run = attempt.run();
        WriteSpec.Guards guards = new WriteSpec.Guards(
                Integer.MAX_VALUE,
                0,
                null,
                true,
                run.pipeline.name(),
                plan.job().target().mode() == null);
        WriteSpec load =
                plan.spec(run.storage, run.pipeline, guards, run.warehouse().scratchFolder());
        return new WriteSpec(
                after,
                after.allColumns(),
                List.copyOf(after.partitionRules()),
                // Partitions that were emptied on purpose must stay known, or their rows could come back.
                samePartitions && after.isPartitioned() ? WriteMode.REPLACE_PARTITIONS : WriteMode.REPLACE,
                load.format(),
                load.sortBy().stream()
                        .filter(key -> Column.indexOf(after.columns(), key.column()) >= 0)
                        .toList(),
                List.of(),
                guards,
                load.resources(),
                load.output(),
                load.partitioning(),
                Upkeep.USUAL);
    }

    /** Returns how many rows the files say that they hold. */
    private long copy(Table before, List<DataFile> files, BatchWriter writer) throws IOException {
        RunContext run = attempt.run();
        List<RuleChange.Step> steps = change.steps();
        int[] columns = steps.stream()
                .mapToInt(step -> before.allColumns().indexOf(step.from()))
                .toArray();
        SegmentScanner scanner =
                new SegmentScanner(writer.spec(), new Workers(attempt.task().share()), run.cancellation).of(before);
        LongAdder rows = new LongAdder();
        scanner.workers().forEach(Segment.stored(run.storage, before, files, null), segment -> {
            DataFile file = files.get(segment.id());
            rows.add(LiveRows.count(FileFormats.of(run.storage, before, file.partition()), file));
            RowSink.Origin origin = new StoredRow(before.label());
            scanner.scan(segment, columns, (batch, unused) -> writer.sink().accept(restated(batch, steps), origin));
        });
        return rows.sum();
    }

    private static Batch restated(Batch stored, List<RuleChange.Step> steps) {
        List<Vector> vectors = new ArrayList<>();
        for (RuleChange.Step step : steps) {
            Vector values = stored.vector(vectors.size());
            vectors.add(step.mask() == null ? values : masked(values, step.mask(), step));
        }
        return new Batch(vectors);
    }

    private static Vector masked(Vector values, Mask mask, RuleChange.Step step) {
        Vector out = Vector.of(step.to().type());
        Vector clear = inSourceType(values, step);
        Computation.RowFunction asInSource = maskOf(clear, step.clear(), mask, step);
        Computation.RowFunction asStored = maskOf(values, step.from().type(), mask, step);
        try {
            for (int row = 0; row < values.size(); row++) {
                (clear.isNull(row) ? asStored : asInSource).compute(row, out);
            }
        } catch (BadValue e) {
            throw ForagerException.invalid("A masked value of `" + step.to().name() + "` does not fit its type: "
                    + e.getMessage() + ". Take the column out of `types`.");
        }
        return out;
    }

    private static Computation.RowFunction maskOf(Vector values, HiveType type, Mask mask, RuleChange.Step step) {
        return mask.of(new Column(step.from().name(), type))
                .cast(mask.type(type), step.to().type())
                .forBatch()
                .apply(new Batch(List.of(values)));
    }

    /** A value that the source's type cannot hold becomes NULL. */
    private static Vector inSourceType(Vector values, RuleChange.Step step) {
        HiveType stored = step.from().type();
        if (stored.equals(step.clear())) {
            return values;
        }
        Vector out = Vector.of(step.clear());
        ExactCast cast = ExactCast.of(stored, step.clear());
        for (int row = 0; row < values.size(); row++) {
            try {
                if (values.isNull(row)) {
                    out.addNull();
                } else {
                    cast.add(values, row, out);
                }
            } catch (BadValue e) {
                out.addNull();
            }
        }
        return out;
    }
}
