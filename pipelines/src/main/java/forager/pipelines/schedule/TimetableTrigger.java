package forager.pipelines.schedule;

import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobKey;
import org.quartz.TriggerKey;
import org.quartz.impl.triggers.CronTriggerImpl;

/**
 * Fires at a timetable's times, since Quartz's own cron trigger can skip a day for daylight saving. It also fires at
 * once and now and then, to look for a run that is still owed: one that failed, or that another server left unfinished.
 */
final class TimetableTrigger extends CronTriggerImpl {
    private static final long serialVersionUID = 1L;
    private static final Duration LONGEST_SLEEP = Duration.ofSeconds(15);

    private final transient Timetable timetable;

    TimetableTrigger(TriggerKey key, Timetable timetable) {
        this.timetable = timetable;
        setKey(key);
        setJobKey(JobKey.jobKey(key.getName(), key.getGroup()));
    }

    @Override
    public Date computeFirstFireTime(@Nullable Calendar calendar) {
        setNextFireTime(Date.from(Instant.now()));
        return getNextFireTime();
    }

    @Override
    public Date getFireTimeAfter(Date after) {
        Instant look = after.toInstant().plus(LONGEST_SLEEP);
        return Date.from(timetable.next(after.toInstant()).filter(look::isAfter).orElse(look));
    }
}
