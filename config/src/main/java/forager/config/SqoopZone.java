package forager.config;

import forager.core.ForagerException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sqoop stores dates and times in Avro and Parquet as milliseconds since 1970, which takes a zone. */
public final class SqoopZone {
    private static final Pattern STATED = Pattern.compile("[?&](?:serverTimezone|connectionTimeZone)=([^&]+)");

    private SqoopZone() {}

    /** The zone that the driver would use: the one that the URL names, else Java's. */
    public static ZoneId of(String url) {
        Matcher stated = STATED.matcher(url);
        if (!stated.find() || stated.group(1).matches("(?i)local|server")) {
            return ZoneId.systemDefault();
        }
        String name = stated.group(1)
                .replaceAll("(?i)%2B", "+")
                .replaceAll("(?i)%2F", "/")
                .replaceAll("(?i)%3A", ":");
        try {
            return ZoneId.of(name, ZoneId.SHORT_IDS);
        } catch (DateTimeException e) {
            throw ForagerException.invalid(
                    "The time zone in the JDBC URL is unknown. Write it like Asia/Shanghai or GMT%2B8.");
        }
    }
}
