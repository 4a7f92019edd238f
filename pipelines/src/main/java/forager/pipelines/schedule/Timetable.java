package forager.pipelines.schedule;

import forager.config.Schedule;
import java.text.ParseException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.quartz.CronExpression;

/**
 * The times at which a schedule fires. Quartz matches the wall clock, and this class decides what happens when that
 * jumps. A schedule that names its hours fires once for each, right after the jump if the hour was skipped. One that
 * fires every hour, or every few, simply follows the clock.
 */
public final class Timetable {
    private static final int YEARS_CHECKED = 28;
    private static final int TIMES_COMPARED = 1500;

    private final Schedule schedule;
    private final List<String> fields;
    private final List<CronExpression> expressions;
    private final boolean followsClock;

    private Timetable(Schedule schedule) throws ParseException {
        this.schedule = schedule;
        fields = FiveFields.split(schedule.cron());
        expressions = compile(
                isQuartz() ? List.of(schedule.cron()) : FiveFields.parse(fields).toQuartz());
        followsClock = fields.get(isQuartz() ? 2 : 1).matches(".*[*?/].*|0+-23");
    }

    public static Timetable of(Schedule schedule) {
        try {
            Timetable timetable = new Timetable(schedule);
            if (timetable.next(Instant.EPOCH).isEmpty()) {
                throw schedule.error("never fires, since there is no such day.");
            }
            return timetable;
        } catch (ParseException | IllegalArgumentException e) {
            String reason = String.valueOf(e.getMessage());
            throw schedule.error(
                    reason.contains("day-of-week AND")
                            ? "has Quartz's fields, which begin with seconds, so one of its two day fields must be `?`."
                            : "cannot be read: " + reason.replaceFirst("\\.?$", "."));
        }
    }

    private static List<CronExpression> compile(List<String> lines) throws ParseException {
        List<CronExpression> compiled = new ArrayList<>();
        for (String line : lines) {
            CronExpression expression = new CronExpression(line);
            expression.setTimeZone(TimeZone.getTimeZone(ZoneOffset.UTC));
            compiled.add(expression);
        }
        return compiled;
    }

    private boolean isQuartz() {
        return fields.size() > 5;
    }

    public Schedule schedule() {
        return schedule;
    }

    /** The first time after this one. */
    public Optional<Instant> next(Instant after) {
        return followsClock ? nextOnClock(after) : nextOnce(after);
    }

    public Stream<Instant> timesAfter(Instant after) {
        return Stream.iterate(next(after), Optional::isPresent, time -> time.flatMap(this::next))
                .flatMap(Optional::stream);
    }

    private Optional<Instant> nextOnClock(Instant after) {
        for (Instant from = after, inForce = after; ; ) {
            ZoneOffset offset = schedule.zone().getRules().getOffset(inForce);
            ZoneOffsetTransition jump = schedule.zone().getRules().nextTransition(inForce);
            Optional<Instant> time = nextLocal(expressions, LocalDateTime.ofInstant(from, offset))
                    .map(local -> local.toInstant(offset));
            if (time.isEmpty() || jump == null || time.get().isBefore(jump.getInstant())) {
                return time;
            }
            inForce = jump.getInstant();
            from = inForce.minusSeconds(1);
        }
    }

    private Optional<Instant> nextOnce(Instant after) {
        return localTimes(expressions, LocalDateTime.ofInstant(after, schedule.zone()))
                .map(this::once)
                .filter(after::isBefore)
                .findFirst();
    }

    private Instant once(LocalDateTime local) {
        ZoneOffsetTransition jump = schedule.zone().getRules().getTransition(local);
        if (jump == null || jump.isOverlap()) {
            return local.atZone(schedule.zone()).toInstant();
        }
        // Where the last hour of a day is skipped, the run comes just before the jump and so keeps its date.
        return jump.getInstant()
                .minusSeconds(jump.getDateTimeAfter().toLocalDate().equals(local.toLocalDate()) ? 0 : 1);
    }

    private static Stream<LocalDateTime> localTimes(List<CronExpression> cron, LocalDateTime after) {
        return Stream.iterate(nextLocal(cron, after), Optional::isPresent, time -> nextLocal(cron, time.orElseThrow()))
                .map(Optional::orElseThrow);
    }

    private static Optional<LocalDateTime> nextLocal(List<CronExpression> cron, LocalDateTime after) {
        return cron.stream()
                .map(expression -> expression.getTimeAfter(Date.from(after.toInstant(ZoneOffset.UTC))))
                .filter(Objects::nonNull)
                .map(date -> LocalDateTime.ofInstant(date.toInstant(), ZoneOffset.UTC))
                .min(Comparator.naturalOrder());
    }

    /** The last time in {@code (after, until]}. It is found by halving, since there may be millions. */
    Optional<Instant> last(Instant after, Instant until) {
        Optional<Instant> found = Optional.empty();
        for (Instant low = after, probe = after, high = until; probe.isBefore(high); ) {
            Optional<Instant> time = next(probe).filter(next -> !next.isAfter(until));
            if (time.isPresent()) {
                found = time;
                low = time.get();
            } else {
                high = probe;
            }
            probe = low.plusSeconds(ChronoUnit.SECONDS.between(low, high) / 2);
        }
        return found;
    }

    /** The last time of each date in {@code (after, until]}, oldest first, for no more than the latest {@code dates}. */
    List<Instant> lastOfEachDate(Instant after, Instant until, int dates) {
        List<Instant> times = new ArrayList<>();
        for (Optional<Instant> time = last(after, until); time.isPresent() && times.size() < dates; ) {
            times.add(0, time.get());
            time = last(
                    after,
                    schedule.dateOf(time.get())
                            .atStartOfDay(schedule.zone())
                            .toInstant()
                            .minusSeconds(1));
        }
        return times;
    }

    /** The five fields that make Kubernetes fire at the same times from now on. Fails if there are none. */
    public String forKubernetes(Instant now) {
        String translated;
        try {
            FiveFields five = isQuartz() ? FiveFields.ofQuartz(fields) : FiveFields.parse(fields);
            LocalDateTime start = LocalDateTime.ofInstant(now, schedule.zone());
            // Quartz has quirks, such as ignoring a step after a name.
            if (isQuartz()
                    && !localTimes(compile(five.toQuartz()), start)
                            .limit(TIMES_COMPARED)
                            .toList()
                            .equals(localTimes(expressions, start)
                                    .limit(TIMES_COMPARED)
                                    .toList())) {
                throw new IllegalArgumentException("it would fire at other times");
            }
            translated = five.toString();
        } catch (ParseException | IllegalArgumentException e) {
            throw schedule.error("does not translate to Kubernetes' cron: " + e.getMessage()
                    + ". Write it with five fields, or run it with `forager serve`.");
        }
        if (!followsClock) {
            refuseTimesInJumps(now);
        }
        return translated;
    }

    private void refuseTimesInJumps(Instant now) {
        Instant end = now.atZone(schedule.zone()).plusYears(YEARS_CHECKED).toInstant();
        for (ZoneOffsetTransition jump = schedule.zone().getRules().nextTransition(now);
                jump != null && jump.getInstant().isBefore(end);
                jump = schedule.zone().getRules().nextTransition(jump.getInstant())) {
            LocalDateTime from = jump.isGap() ? jump.getDateTimeBefore() : jump.getDateTimeAfter();
            LocalDateTime to = from.plus(jump.getDuration().abs());
            Optional<LocalDateTime> hit =
                    nextLocal(expressions, from.minusSeconds(1)).filter(to::isAfter);
            if (hit.isPresent()) {
                throw schedule.error(
                        "does not translate: Kubernetes would " + (jump.isGap() ? "skip" : "repeat") + " the run of "
                                + hit.get().toLocalDate() + ", when the clocks change in " + schedule.zone()
                                + ". Choose a time outside "
                                + from.toLocalTime() + " to " + to.toLocalTime()
                                + ", or a `timezone` without daylight saving.");
            }
        }
    }
}
