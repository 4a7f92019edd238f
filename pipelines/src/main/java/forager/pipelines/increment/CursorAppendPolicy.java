package forager.pipelines.increment;

import forager.connectors.ReadRequest;
import forager.connectors.Reading;
import forager.connectors.Watermarks;
import forager.core.ForagerException;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.warehouse.load.FileManifest;
import forager.warehouse.load.Holdings;
import forager.warehouse.load.Load;
import forager.warehouse.load.Repeats;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An append that follows a cursor. Its table is a history, so rows that went missing stop the run, and rows that were
 * removed on purpose never return. The one exception is a run date whose partition is empty or damaged: a run for that
 * date reads its stretch of the cursor again.
 */
final class CursorAppendPolicy extends LoadPolicy {
    private static final String REMOVED = "rows were removed";

    private final FileManifest manifest;
    private final RowIdentity identity;
    private final OverlapFiles overlaps;

    /** The losses that this run must make good. */
    private List<FileManifest.Loss> repaired = List.of();

    /** Set if this run reads a run date's rows again. */
    private @Nullable Watermarks replay;

    /** Whether the cursor has gone on to a later date, and stays there. */
    private boolean behind;

    private boolean overlapIsCurrent;

    private CursorAppendPolicy(LoadContext context) {
        super(context, context.checkpoint().name());
        manifest = context.holdings().manifest(context.state(), checkpoint.name(), WriteMode.APPEND);
        identity = new RowIdentity(context);
        overlaps = new OverlapFiles(context);
    }

    /** A pipeline that was renamed goes on from the cursor under its old name. */
    static CursorAppendPolicy create(LoadContext context) {
        if (!context.occasion().full()) {
            context.checkpoint().twin(context.source()).ifPresent(context.checkpoint()::share);
        }
        return new CursorAppendPolicy(context);
    }

    @Override
    public Optional<String> begin() {
        MergePolicy.refuseStampAsCursor(
                context, plan.source().clockColumns(List.of(context.cursor())).stamps());
        FileManifest.Changes changes = manifest.changes();
        boolean removed = changes.removed() || checkpoint.saved().containsKey(REMOVED);
        if (!removed
                && changes.lost().isEmpty()
                && !context.holdings().hasFiles()
                && context.precedent().shape() == null) {
            // The cursor was saved with no record of the files, so nothing says what an empty table should hold.
            checkpoint.startAnew();
        }
        boolean fresh = checkpoint.saved().isEmpty();
        if (fresh) {
            manifest.accept(partition -> true);
        } else if (removed) {
            checkpoint.put(REMOVED, "true");
        }
        Optional<String> skip = dates == null ? Optional.empty() : placeAmong(dates, fresh);
        LostRows.refuse(context, manifest.changes().lost());
        return skip;
    }

    private Optional<String> placeAmong(RunDates loaded, boolean fresh) {
        if (fresh && !context.occasion().full()) {
            loaded.forgetAll();
        }
        RunDates.Entry own = fresh ? null : loaded.own().orElse(null);
        // A run for a date in the future was a slip, and must not hold up the real ones.
        Optional<LocalDate> later =
                fresh ? Optional.empty() : loaded.later().filter(date -> own != null || !date.isAfter(context.today()));
        behind = later.isPresent();
        Holdings holdings = context.holdings();
        if (own == null
                && context.occasion().inRange()
                && (!hasTimeCursor() || (behind && !holdings.hasFilesToReplace()))) {
            throw LostRows.notByDate(
                    context, behind ? "its cursor has gone on to " + later.get() : "its cursor is no date or time");
        }
        List<FileManifest.Loss> ownLosses = manifest.changes().lost().stream()
                .filter(loss -> holdings.isUnderStaticValues(loss.partition()))
                .toList();
        if (own != null
                && own.gotRows()
                && (!ownLosses.isEmpty() || manifest.withRows().stream().noneMatch(holdings::isUnderStaticValues))) {
            repaired = ownLosses;
            manifest.accept(holdings::isUnderStaticValues);
            replay = behind ? aboveRemovedDates(own, loaded) : own.range();
            notices.add("Read the rows of " + holdings.runDateFolder() + " again, since it had lost them.");
            return Optional.empty();
        }
        if (own == null
                && !fresh
                && holdings.hasPartitionsToReplace()
                && !holdings.hasFilesToReplace()
                && loaded.latest()
                        .filter(date -> !date.isBefore(context.pipeline().runDate()))
                        .isPresent()) {
            throw ForagerException.invalid(
                    holdings.runDateFolder() + " of " + plan.table().name()
                            + " is empty, and no record says which rows it held."
                            + " Run with --full to fill it with all rows that no other partition has.");
        }
        return later.map(
                date -> holdings.runDateFolder() + " was left as it is, since the cursor has gone on to " + date + ".");
    }

    private boolean hasTimeCursor() {
        List<Column> columns = plan.source().columns();
        HiveType type = columns.get(Column.indexOf(columns, context.cursor())).type();
        return type.equals(HiveType.DATE) || type.equals(HiveType.TIMESTAMP);
    }

    /** With no overlap file for it, a date's range must not reach back into dates that were dropped. */
    private Watermarks aboveRemovedDates(RunDates.Entry own, RunDates loaded) {
        Set<String> present = manifest.withRows().stream()
                .map(context.holdings()::runDateFolder)
                .collect(Collectors.toSet());
        Map<String, BigInteger> low = new HashMap<>(own.range().low());
        loaded.all().forEach((folder, earlier) -> {
            if (earlier.gotRows() && earlier.date().isBefore(own.date()) && !present.contains(folder)) {
                earlier.range()
                        .high()
                        .forEach((shard, high) -> low.merge(shard, high.add(BigInteger.ONE), BigInteger::max));
            }
        });
        return new Watermarks(low, own.range().high());
    }

    @Override
    public ReadRequest request() {
        LocalDate date = context.pipeline().runDate();
        boolean bounded = dates != null
                && (date.isBefore(context.today()) || context.occasion().inRange());
        return request(
                replay == null ? checkpoint.saved() : replay.into(checkpoint.saved()),
                new ReadRequest.Extent(bounded ? date : null, replay != null && behind ? replay.high() : Map.of(), 0));
    }

    @Override
    public Optional<String> match(Reading reading, Load load) {
        Repeats repeats = load.repeats();
        List<String> fallback = identity.sinceFirstRun();
        if (plan.mode() == WriteMode.REPLACE) {
            RowIdentity.skipEqualRows(context, load);
        } else {
            overlapIsCurrent = repeats.skipDelivered(
                            identity.now(),
                            fallback,
                            identity.floorOf(reading.overlap().orElseThrow()),
                            replay == null ? overlaps.current() : behind ? null : overlaps.beforeLatestDate())
                    && replay == null
                    && repeats.newRows() == 0;
        }
        long missing = repaired.stream()
                .mapToLong(loss -> loss.rowsBefore() - loss.rowsNow())
                .sum();
        if (repeats.newRows() < missing) {
            throw ForagerException.invalid(LostRows.describe(plan.table(), repaired) + " The source has only "
                    + repeats.newRows() + " of the " + missing + " that are missing.\nPut the files back."
                    + " To accept the loss, truncate that partition in `forager sql`, and run again.");
        }
        return Optional.empty();
    }

    @Override
    void save(Reading reading, Load load) {
        load.track(manifest);
        if (behind) {
            return;
        }
        Map<String, String> progress = new HashMap<>(checkpoint.saved());
        progress.putAll(reading.progress());
        reading.progress().forEach(checkpoint::put);
        Watermarks reached = Watermarks.in(progress);
        Repeats.Identity columns = identity.now();
        // By id, and with no partition to drop, the table itself can vouch for every row.
        if (!overlapIsCurrent
                && (plan.table().isPartitioned() || !columns.wide().equals(columns.narrow()))) {
            overlaps.replaceCurrent(file -> load.repeats()
                    .remember(
                            columns,
                            context.cursor(),
                            reading.overlapFrom(reached).orElseThrow().lowest(),
                            file));
        }
        if (dates != null) {
            RunDates.Entry own = context.occasion().full() ? null : dates.own().orElse(null);
            if (own == null) {
                overlaps.beginDate();
            }
            Watermarks start = own != null ? own.range() : Watermarks.in(checkpoint.saved());
            dates.record(
                    new RunDates.Entry(
                            context.pipeline().runDate(),
                            load.repeats().newRows() > 0 || (own != null && own.gotRows()),
                            new Watermarks(start.low(), reached.high())),
                    /* isLatest= */ true);
        }
    }
}
