package forager.pipelines.increment;

import static java.util.Objects.requireNonNull;

import forager.core.ForagerException;
import forager.core.source.ScanRequest;
import forager.core.source.Watermarks;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.check.FileManifest;
import forager.warehouse.match.Repeats;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what an append reads for a run date that has a partition of its own. A new date, or the latest one again,
 * goes on from the cursor. An earlier one is left alone. A date whose partition is empty or damaged, or for which
 * {@code --full} is given, reads its own range of the cursor again.
 */
final class DatedAppend {
    private final LoadContext context;
    private final BaseSnapshot base;
    private final RunDates dates;
    private final FileManifest manifest;
    private final OverlapFiles overlaps;

    /** The losses that this run must make good. */
    private List<FileManifest.Loss> repaired = List.of();

    DatedAppend(LoadContext context, RunDates dates, FileManifest manifest, OverlapFiles overlaps) {
        this.context = context;
        this.dates = dates;
        this.manifest = manifest;
        this.overlaps = overlaps;
        base = context.base();
    }

    /** Empty if the date is to be left as it is. */
    Optional<Stretch> stretch() {
        Checkpoint checkpoint = context.checkpoint();
        if (context.occasion().full()
                && context.occasion().reread() == null
                && context.source().continues(checkpoint.committed())) {
            checkpoint.resume();
            return Optional.of(reload());
        }
        boolean fresh = checkpoint.saved().isEmpty();
        if (fresh) {
            dates.forgetAll();
        }
        RunDates.Entry own = dates.own().orElse(null);
        // A run for a date in the future was a slip, and must not hold up the real ones.
        Optional<LocalDate> later =
                dates.later().filter(date -> !fresh && (own != null || !date.isAfter(context.today())));
        if (own == null) {
            refuseUnknownDate(later, fresh);
        }
        repaired = manifest.changes().lost().stream()
                .filter(loss -> base.isUnderStaticValues(loss.partition()))
                .toList();
        if (own != null
                && own.rows() > 0
                && (!repaired.isEmpty() || manifest.withRows().stream().noneMatch(base::isUnderStaticValues))) {
            manifest.accept(base::isUnderStaticValues);
            Watermarks range = own.range();
            return Optional.of(
                    later.isPresent()
                            ? stretchOf(new Watermarks(aboveThinnedDates(range.low()), range.high()), true, null)
                            : stretchOf(range, false, overlaps.beforeLatestDate()));
        }
        return later.isPresent() ? Optional.empty() : Optional.of(stretchOf(null, false, overlaps.current()));
    }

    String whyLeftAlone() {
        return base.runDateFolder() + " was left as it is, since the cursor has gone on to "
                + dates.later().orElseThrow() + ".";
    }

    private void refuseUnknownDate(Optional<LocalDate> later, boolean fresh) {
        if (context.occasion().inRange() && (!hasTimeCursor() || (later.isPresent() && !base.hasFilesToReplace()))) {
            throw LostRows.notByDate(
                    context,
                    later.map(date -> "its cursor has gone on to " + date).orElse("its cursor is no date or time"));
        }
        if (!fresh
                && !base.underStaticValues().isEmpty()
                && !base.hasFilesToReplace()
                && dates.latest()
                        .filter(date -> !date.isBefore(context.pipeline().runDate()))
                        .isPresent()) {
            throw ForagerException.invalid(
                    base.runDateFolder() + " of " + context.plan().table().name()
                            + " is empty, and no record says which rows it held."
                            + " Run with --full to fill it with all rows that no other partition has.");
        }
    }

    /** {@code --full} takes no rows of dates that were dropped, and sets no later date's cursor back. */
    private Stretch reload() {
        RunDates.Entry own = dates.own().orElse(null);
        Watermarks range = own == null ? Watermarks.in(context.checkpoint().saved()) : own.range();
        Map<String, BigInteger> low = aboveRemovedDates(Map.of());
        boolean behind =
                dates.later().filter(date -> !date.isAfter(context.today())).isPresent();
        if (behind || low.isEmpty()) {
            return stretchOf(new Watermarks(low, range.high()), behind, null);
        }
        // Within the lookback, the fingerprints can tell a late row from a dropped one.
        low.replaceAll((shard, position) -> position.min(range.low().getOrDefault(shard, position)));
        return stretchOf(
                new Watermarks(low, range.high()),
                false,
                own == null ? overlaps.current() : overlaps.beforeLatestDate());
    }

    private Stretch stretchOf(@Nullable Watermarks replay, boolean behind, Repeats.@Nullable Saved delivered) {
        LocalDate date = context.pipeline().runDate();
        boolean past = date.isBefore(context.today()) || context.occasion().inRange();
        // The date's first run may have been a live one, which read beyond the end of the day.
        boolean hasRange = replay != null && dates.own().isPresent();
        boolean endsAtRange = hasTimeCursor() ? hasRange && (behind || past) : behind;
        return new Stretch(
                replay,
                behind,
                new ScanRequest.Extent(
                        past && !(behind && hasRange) ? date : null,
                        replay != null && endsAtRange ? replay.high() : Map.of(),
                        // Nothing says which date a row with no cursor went to, so it may be one that was dropped.
                        !behind || removedDates().isEmpty(),
                        0,
                        context.occasion().full(),
                        null),
                delivered);
    }

    private boolean hasTimeCursor() {
        List<Column> columns = context.plan().source().columns();
        HiveType type = columns.get(Column.indexOf(columns, context.cursor())).type();
        return type.isTime();
    }

    /** Raises low watermarks so far that they reach into no earlier date that was dropped. */
    private Map<String, BigInteger> aboveRemovedDates(Map<String, BigInteger> start) {
        Map<String, BigInteger> low = new HashMap<>(start);
        for (RunDates.Entry removed : removedDates()) {
            if (removed.date().isBefore(context.pipeline().runDate())) {
                removed.raise(low);
            }
        }
        return low;
    }

    /** The same for every earlier date that has fewer rows than it got, or the lookback would bring deleted rows into this one. */
    private Map<String, BigInteger> aboveThinnedDates(Map<String, BigInteger> start) {
        Map<String, BigInteger> low = new HashMap<>(start);
        Map<String, Long> rows = manifest.rowsBy(base::runDateFolder);
        dates.all().forEach((folder, entry) -> {
            if (entry.date().isBefore(context.pipeline().runDate()) && rows.getOrDefault(folder, 0L) < entry.rows()) {
                entry.raise(low);
            }
        });
        return low;
    }

    /** The other dates that had rows and have none now. */
    private List<RunDates.Entry> removedDates() {
        Map<String, RunDates.Entry> entries = new HashMap<>(dates.all());
        entries.remove(base.runDateFolder());
        manifest.withRows().forEach(partition -> entries.remove(base.runDateFolder(partition)));
        return entries.values().stream().filter(entry -> entry.rows() > 0).toList();
    }

    /** Once a date's rows were read again: says how many came, and throws if they do not make good a loss. */
    Optional<String> checkReplay(long added) {
        long missing = repaired.stream()
                .mapToLong(loss -> loss.rowsBefore() - loss.rowsNow())
                .sum();
        if (added < missing) {
            throw ForagerException.invalid(LostRows.describe(context.plan().table(), repaired) + " The source has only "
                    + added + " of the " + missing + " that are missing.\nPut the files back."
                    + " To accept the loss, truncate that partition in `forager sql`, and run again.");
        }
        return dates.own()
                .map(own -> "Read the rows of " + base.runDateFolder() + " again. It had " + own.rows() + ", and "
                        + added + " were added.");
    }

    /** @param reached the watermarks after this run */
    void record(Stretch stretch, long added, Watermarks reached) {
        RunDates.Entry own = dates.own().orElse(null);
        Watermarks range;
        if (stretch.behind()) {
            range = own != null ? own.range() : requireNonNull(stretch.replay());
        } else if (own != null) {
            range = new Watermarks(own.range().low(), reached.high());
        } else {
            overlaps.beginDate();
            range = new Watermarks(Watermarks.in(context.checkpoint().saved()).low(), reached.high());
        }
        // The count never falls, so that a date which was emptied stays one to load again.
        long had = own == null ? 0 : own.rows();
        dates.record(
                new RunDates.Entry(
                        context.pipeline().runDate(),
                        stretch.replay() != null ? Math.max(had, added) : had + added,
                        range),
                !stretch.behind());
    }
}
