package forager.config.yaml;

import forager.core.ForagerException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Checks {@code DateTimeFormatter} patterns for the letters that look right and give another date. */
public final class DatePatterns {
    private static final LocalDateTime SAMPLE = LocalDateTime.of(2001, 2, 3, 4, 5, 6);

    private DatePatterns() {}

    static DateTimeFormatter ofDate(String pattern) {
        return checked(pattern, SAMPLE.toLocalDate(), "a date, which has no time of day or zone");
    }

    public static DateTimeFormatter ofDateTime(String pattern) {
        return checked(pattern, SAMPLE, "a date and time without a zone");
    }

    private static DateTimeFormatter checked(String pattern, TemporalAccessor sample, String subject) {
        String trap = trap(pattern.replaceAll("'[^']*+'", ""));
        if (trap != null) {
            throw ForagerException.invalid("In the pattern `" + pattern + "`, " + trap);
        }
        try {
            DateTimeFormatter formatter = DateTimeFormatter.ofPattern(pattern, Locale.US);
            formatter.formatTo(sample, new StringBuilder());
            return formatter;
        } catch (IllegalArgumentException | DateTimeException e) {
            throw ForagerException.invalid("`" + pattern + "` is not a pattern for " + subject
                    + ". Write it like yyyy-MM-dd, with other letters in single quotes.");
        }
    }

    private static @Nullable String trap(String letters) {
        if (has(letters, "%")) {
            return "% has no meaning. Write it like yyyy-MM-dd.";
        }
        if (has(letters, "Y") && (!has(letters, "w") || has(letters, "Md"))) {
            return "Y is the year that the week belongs to, which is wrong around New Year. Write yyyy.";
        }
        if (has(letters, "w") && has(letters, "yu")) {
            return "the week w needs the year that the week belongs to. Write YYYY.";
        }
        if (has(letters, "D") && has(letters, "M")) {
            return "D is the day of the year. Write dd for the day of the month.";
        }
        if (has(letters, "hK") && !has(letters, "a")) {
            return "h counts only to 12, so morning and evening would look alike. Write HH.";
        }
        if (has(letters, "m") && !has(letters, "HhkK")) {
            return "m is the minute. Write MM for the month.";
        }
        if (has(letters, "S") && !has(letters, "s")) {
            return "S is a fraction of a second. Write ss for the seconds.";
        }
        if (letters.matches("(?s).*HH:?MM.*")) {
            return "M is the month. Write mm for the minutes.";
        }
        return null;
    }

    private static boolean has(String letters, String any) {
        return any.chars().anyMatch(letter -> letters.indexOf(letter) >= 0);
    }
}
