package forager.pipelines.increment;

import static java.util.Objects.requireNonNull;

import forager.connectors.ReadRequest;
import forager.connectors.Reading;
import forager.connectors.Watermarks;
import forager.core.ForagerException;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.FileFormat;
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

    private RunDates.@Nullable Entry lostDate;
    private boolean overlapIsCurrent;

    /** For {@code --full}: the fingerprints of rows that earlier dates got, if some of those were dropped. */
    private Repeats.@Nullable Saved beforeReload;

    private CursorAppendPolicy(LoadContext context) {
        super(context, context.checkpoint().name());
        manifest = context.holdings().manifest(context.state(), checkpoint.name(), WriteMode.APPEND);
        identity = new RowIdentity(context);
        overlaps = new OverlapFiles(context);
    }

    static CursorAppendPolicy create(LoadContext context) {
        context.checkpoint().followTwin(context.source());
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
        if (dates != null
                && context.occasion().full()
                && context.occasion().reread() == null
                && context.source().continues(checkpoint.committed())) {
            manifest.accept(partition -> true);
            reloadAmong(dates);
            return Optional.empty();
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

    /** {@code --full} reloads one date. It takes no rows of dates that were dropped, and sets no later date's cursor back. */
    private void reloadAmong(RunDates loaded) {
        RunDates.Entry own = loaded.own().orElse(null);
        Map<String, BigInteger> low = aboveRemovedDates(Map.of(), loaded);
        behind = loaded.later().filter(date -> !date.isAfter(context.today())).isPresent();

        checkpoint.resume();
        Watermarks saved = Watermarks.in(checkpoint.saved());
        if (!behind && !low.isEmpty()) {
            // Within the lookback, the fingerprints can tell a late row from a dropped one.
            Map<String, BigInteger> start =
                    own == null ? saved.low() : own.range().low();
            low.replaceAll((shard, position) -> position.min(start.getOrDefault(shard, position)));
            beforeReload = own == null ? overlaps.current() : overlaps.beforeLatestDate();
        }
        replay = new Watermarks(low, own == null ? saved.high() : own.range().high());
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
                && own.rows() > 0
                && (!ownLosses.isEmpty() || manifest.withRows().stream().noneMatch(holdings::isUnderStaticValues))) {
            repaired = ownLosses;
            manifest.accept(holdings::isUnderStaticValues);
            replay = behind
                    ? new Watermarks(
                            aboveRemovedDates(own.range().low(), loaded),
                            own.range().high())
                    : own.range();
            lostDate = own;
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
    private Map<String, BigInteger> aboveRemovedDates(Map<String, BigInteger> start, RunDates loaded) {
        Map<String, BigInteger> low = new HashMap<>(start);
        removedDates(loaded).stream()
                .filter(removed -> removed.date().isBefore(context.pipeline().runDate()))
                .forEach(removed -> removed.range()
                        .high()
                        .forEach((shard, high) -> low.merge(shard, high.add(BigInteger.ONE), BigInteger::max)));
        return low;
    }

    /** The other dates that had rows and have none now. */
    private List<RunDates.Entry> removedDates(RunDates loaded) {
        Map<String, RunDates.Entry> entries = new HashMap<>(loaded.all());
        entries.remove(context.holdings().runDateFolder());
        manifest.withRows()
                .forEach(partition -> entries.remove(context.holdings().runDateFolder(partition)));
        return entries.values().stream().filter(entry -> entry.rows() > 0).toList();
    }

    @Override
    public ReadRequest request() {
        LocalDate date = context.pipeline().runDate();
        boolean bounded = dates != null
                && (date.isBefore(context.today()) || context.occasion().inRange());
        Map<String, BigInteger> upTo = Map.of();
        if (replay != null && dates != null) {
            // The date's first run may have been a live one, which read past the end of the day.
            boolean known = dates.own().isPresent();
            upTo = (hasTimeCursor() ? known && (behind || bounded) : behind) ? replay.high() : upTo;
            bounded &= !(behind && known);
        }
        // Nothing says which date a row with no cursor went to, so it may be one that was dropped.
        boolean withUnplaced = !behind || dates == null || removedDates(dates).isEmpty();
        return request(
                replay == null ? checkpoint.saved() : replay.into(checkpoint.saved()),
                new ReadRequest.Extent(
                        bounded ? date : null,
                        upTo,
                        withUnplaced,
                        0,
                        context.occasion().full()));
    }

    @Override
    public Optional<String> match(Reading reading, Load load) {
        if (reading.missed().isPresent()) {
            return reading.missed();
        }
        Repeats repeats = load.repeats();
        boolean shared = checkpoint.isShared(context.source());
        List<String> first = identity.sinceFirstRun();
        List<String> fallback = shared ? RowIdentity.steadyColumns(context) : first;
        FileFormat.Floor floor = reading.overlap().map(identity::floorOf).orElse(null);
        if (plan.mode() == WriteMode.REPLACE && replay == null) {
            // The source is another now, so an equal key proves nothing.
            repeats.skipStored(identity.allSinceFirstRun(), null, file -> true);
        } else if (plan.mode() == WriteMode.REPLACE && beforeReload == null) {
            repeats.skipStored(fallback, floor, file -> true);
        } else {
            if (beforeReload != null) {
                repeats.skipStored(fallback, floor, file -> true);
            }
            Repeats.Saved delivered = beforeReload != null
                    ? beforeReload
                    : replay == null ? overlaps.current() : behind ? null : overlaps.beforeLatestDate();
            overlapIsCurrent =
                    repeats.skipDelivered(identity.now(), fallback, floor, delivered, shared || beforeReload != null)
                            && replay == null
                            && repeats.newRows() == 0;
        }
        if (plan.table().isPartitioned()
                && overlaps.current() == null
                && replay == null
                && !checkpoint.saved().isEmpty()
                && context.holdings().hasDroppedPartitions(context.state())) {
            // With no fingerprints to go by, the dropped rows are taken to be the oldest, as retention has it.
            repeats.skipOlderThanStored(context.cursor());
        }
        if (lostDate != null) {
            notices.add(
                    "Read the rows of " + context.holdings().runDateFolder() + " again, since it had lost them. It had "
                            + lostDate.rows() + ", and " + repeats.newRows() + " were added.");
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

    /** As many as it had at most, so that an emptied date stays one to load again. */
    private long rowsOfDate(Load load) {
        long had = requireNonNull(dates).own().map(RunDates.Entry::rows).orElse(0L);
        return replay != null || context.occasion().full()
                ? Math.max(had, load.repeats().newRows())
                : had + load.repeats().newRows();
    }

    private void recordEarlierDate(Load load) {
        requireNonNull(dates)
                .record(
                        new RunDates.Entry(
                                context.pipeline().runDate(),
                                rowsOfDate(load),
                                dates.own().map(RunDates.Entry::range).orElse(requireNonNull(replay))),
                        /* isLatest= */ false);
    }

    @Override
    void save(Reading reading, Load load) {
        load.track(manifest);
        if (behind) {
            recordEarlierDate(load);
            return;
        }
        Map<String, String> progress = new HashMap<>(checkpoint.saved());
        progress.putAll(reading.progress());
        reading.progress().forEach(checkpoint::put);
        Watermarks reached = Watermarks.in(progress);
        Repeats.Identity columns = identity.now();
        if (!overlapIsCurrent) {
            overlaps.replaceCurrent(file -> load.repeats()
                    .remember(
                            columns,
                            context.cursor(),
                            reading.overlapFrom(reached).orElseThrow().lowest(),
                            file));
        }
        if (dates != null) {
            RunDates.Entry own =
                    checkpoint.saved().isEmpty() ? null : dates.own().orElse(null);
            if (own == null) {
                overlaps.beginDate();
            }
            Watermarks start = own != null ? own.range() : Watermarks.in(checkpoint.saved());
            dates.record(
                    new RunDates.Entry(
                            context.pipeline().runDate(),
                            rowsOfDate(load),
                            new Watermarks(start.low(), reached.high())),
                    /* isLatest= */ true);
        }
    }
}
