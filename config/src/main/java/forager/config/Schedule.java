package forager.config;

import forager.config.yaml.Section;
import forager.config.yaml.Value;
import forager.core.ForagerException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;

/**
 * When a pipeline runs.
 *
 * @param origin where it is written, such as {@code shop.yaml:2}
 * @param cron five fields, Quartz's six or seven, or a word such as {@code @daily}, with single spaces between them
 */
public record Schedule(String origin, String cron, ZoneId zone) {
    private static final int LONGEST = 1000;

    static Schedule read(Value value, Section root) {
        String cron = value.text().replaceAll("(?U)\\s+", " ").strip();
        if (cron.matches("(CRON_)?TZ=.*")) {
            throw value.error("Put the time zone in `timezone`, not in `schedule`.");
        }
        if (cron.length() > LONGEST || !cron.matches("@\\w+|\\S+( \\S+){4,6}")) {
            throw value.mustBe("five cron fields, such as \"30 2 * * *\", or Quartz's six or seven.");
        }
        ZoneId zone = root.get("timezone")
                .map(Units::zone)
                .orElseThrow(
                        () -> value.error(
                                "A schedule needs `timezone`, such as UTC or Asia/Shanghai, so that it means the same on every machine."));
        return new Schedule(value.origin(), cron, zone);
    }

    /** The run date of a scheduled time. */
    public LocalDate dateOf(Instant time) {
        return LocalDate.ofInstant(time, zone);
    }

    /** {@code reason} follows the schedule, as in "never fires." */
    public ForagerException error(String reason) {
        return ForagerException.invalid(origin + ": The schedule `" + cron + "` " + reason);
    }

    @Override
    public String toString() {
        return cron + " in " + zone;
    }
}
