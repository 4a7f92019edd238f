package forager.cli.console;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formats numbers, sizes and durations for people. */
public final class Wording {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

    private Wording() {}

    public static String number(long number) {
        // The first formatted number loads Java's data on locales, which takes a short command noticeably long.
        return number >= 0 && number < 1000 ? Long.toString(number) : String.format(Locale.ROOT, "%,d", number);
    }

    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String bytes(long bytes) {
        int power = bytes < 1024 ? 0 : (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        double scaled = Math.scalb((double) bytes, -10 * power);
        return power == 0 ? bytes + " B" : String.format(Locale.ROOT, "%.1f %cB", scaled, " KMGTPE".charAt(power));
    }

    public static String time(Duration time) {
        return time.toMinutes() == 0
                ? String.format(Locale.ROOT, "%.1f s", (double) time.toMillis() / 1000)
                : roughTime(time);
    }

    public static String roughTime(Duration time) {
        if (time.toMinutes() == 0) {
            return time.toSeconds() + " s";
        }
        return time.toHours() == 0
                ? time.toMinutes() + " min " + time.toSecondsPart() + " s"
                : time.toHours() + " h " + time.toMinutesPart() + " min";
    }

    public static String printable(String text) {
        return CONTROL.matcher(text)
                .replaceAll(
                        found -> String.format("\\\\x%02x", (int) found.group().charAt(0)));
    }
}
