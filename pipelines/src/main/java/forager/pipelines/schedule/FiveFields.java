package forager.pipelines.schedule;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A cron line as Kubernetes reads it. If both day fields are restricted, a day that fits either one counts. The
 * factories throw {@link IllegalArgumentException} with a reason.
 */
record FiveFields(String minute, String hour, String day, String month, String weekday) {
    private static final Map<String, String> WORDS = Map.of(
            "@hourly", "0 * * * *",
            "@daily", "0 0 * * *",
            "@midnight", "0 0 * * *",
            "@weekly", "0 0 * * 0",
            "@monthly", "0 0 1 * *",
            "@yearly", "0 0 1 1 *",
            "@annually", "0 0 1 1 *");

    /** The fields of a line, with a word such as {@code @daily} written out. */
    static List<String> split(String cron) {
        String line = WORDS.getOrDefault(cron.toLowerCase(Locale.ROOT), cron);
        if (line.startsWith("@")) {
            throw new IllegalArgumentException("the words are " + String.join(", ", new TreeSet<>(WORDS.keySet())));
        }
        return List.of(line.split(" "));
    }

    static FiveFields parse(List<String> fields) {
        return parse(fields, CronField.WEEKDAY);
    }

    static FiveFields ofQuartz(List<String> fields) {
        if (!fields.get(0).matches("0+")) {
            throw new IllegalArgumentException("it has no seconds");
        }
        if (fields.size() > 6 && !fields.get(6).equals("*")) {
            throw new IllegalArgumentException("it has no years");
        }
        if (fields.get(3).matches("(?i).*[LW].*") || fields.get(5).matches("(?i).*[L#].*")) {
            throw new IllegalArgumentException("it has no L, W or #");
        }
        return parse(fields.subList(1, 6), CronField.QUARTZ_WEEKDAY);
    }

    private static FiveFields parse(List<String> fields, CronField numbering) {
        String day = CronField.DAY.spell(CronField.DAY.parse(fields.get(2)));
        String weekday = CronField.WEEKDAY.spell(numbering.parse(fields.get(4)));
        boolean either = isRestricted(fields.get(2)) && isRestricted(fields.get(4));
        boolean everyDay = either && (day.equals("*") || weekday.equals("*"));
        return new FiveFields(
                CronField.MINUTE.spell(CronField.MINUTE.parse(fields.get(0))),
                CronField.HOUR.spell(CronField.HOUR.parse(fields.get(1))),
                everyDay ? "*" : day,
                CronField.MONTH.spell(CronField.MONTH.parse(fields.get(3))),
                everyDay ? "*" : weekday);
    }

    private static boolean isRestricted(String field) {
        return Stream.of(field.split(",")).noneMatch(part -> part.matches("[*?](/1)?"));
    }

    /** Quartz takes only one day field, so two restricted ones make two expressions. */
    List<String> toQuartz() {
        String byDay = String.join(" ", "0", minute, hour, day, month, "?");
        String byWeekday = String.join(" ", "0", minute, hour, "?", month, weekday);
        return weekday.equals("*") ? List.of(byDay) : day.equals("*") ? List.of(byWeekday) : List.of(byDay, byWeekday);
    }

    @Override
    public String toString() {
        return String.join(" ", minute, hour, day, month, weekday);
    }
}
