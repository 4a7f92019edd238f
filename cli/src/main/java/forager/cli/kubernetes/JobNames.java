package forager.cli.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How Kubernetes names CronJobs and their Jobs. */
public final class JobNames {
    private static final int LONGEST = 52;
    private static final Pattern MINUTES = Pattern.compile(".*-(\\d{8})");
    /** Read as minutes, a date such as 20250131 in a name that someone chose lies before this. */
    private static final Instant EARLIEST = Instant.parse("2015-01-01T00:00:00Z");

    private JobNames() {}

    /** A CronJob ends a Job's name with the scheduled time, in minutes since 1970. Empty for any other Job. */
    public static Optional<Instant> scheduledTime(String job) {
        return Optional.of(MINUTES.matcher(job))
                .filter(Matcher::matches)
                .map(name -> Instant.ofEpochSecond(60 * Long.parseLong(name.group(1))))
                .filter(time ->
                        time.isAfter(EARLIEST) && time.isBefore(Instant.now().plus(Duration.ofDays(1))));
    }

    /** The pipeline's name if Kubernetes takes it. Otherwise it gets a hash, so that two names stay apart. */
    static String ofPipeline(String name) {
        String label =
                name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "");
        if (label.equals(name) && label.length() <= LONGEST) {
            return label;
        }
        String hash = UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString().substring(0, 6);
        return (label.isEmpty() ? "pipeline" : label.substring(0, Math.min(label.length(), LONGEST - 7))) + "-" + hash;
    }
}
