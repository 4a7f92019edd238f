package forager.core.value;

import forager.core.batch.LongVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;

/** Parses {@code yyyy-MM-dd}, optionally followed by {@code HH:mm:ss} and up to nine digits of a fraction. */
public final class TimeParser {
    private static final int DATE_LENGTH = 10;
    private static final int SECONDS_LENGTH = 19;
    private static final int SECONDS_PER_DAY = 86_400;

    private TimeParser() {}

    static void parseDate(byte[] text, int from, int to, Vector out) throws BadValue {
        int day = day(text, from, to);
        if (to - from > DATE_LENGTH && nanoOfDay(text, from, to) != 0) {
            throw new BadValue("a date would lose its time of day");
        }
        ((LongVector) out).add(day);
    }

    static void parseTimestamp(byte[] text, int from, int to, Vector out) throws BadValue {
        long day = day(text, from, to);
        long nanos = to - from > DATE_LENGTH ? nanoOfDay(text, from, to) : 0;
        ((TimestampVector) out).add(day * SECONDS_PER_DAY + nanos / 1_000_000_000, (int) (nanos % 1_000_000_000));
    }

    /** The days since 1970 of the date that the text begins with. */
    public static int day(byte[] text, int from, int to) throws BadValue {
        if (to - from < DATE_LENGTH || text[from + 4] != '-' || text[from + 7] != '-') {
            throw misspelled();
        }
        return EpochDays.of(pair(text, from) * 100 + pair(text, from + 2), pair(text, from + 5), pair(text, from + 8));
    }

    /** The time that follows the date. */
    public static long nanoOfDay(byte[] text, int from, int to) throws BadValue {
        if (to - from < SECONDS_LENGTH
                || (text[from + 10] != ' ' && text[from + 10] != 'T')
                || text[from + 13] != ':'
                || text[from + 16] != ':') {
            throw misspelled();
        }
        long second = secondOfDay(pair(text, from + 11), pair(text, from + 14), pair(text, from + 17));
        long fraction = 0;
        int digits = to - from - SECONDS_LENGTH - 1;
        if (digits >= 0) {
            if (text[from + SECONDS_LENGTH] != '.' || digits == 0 || digits > 9) {
                throw misspelled();
            }
            for (int i = to - digits; i < to; i++) {
                fraction = fraction * 10 + digit(text[i]);
            }
            fraction *= Decimals.tenTo(9 - digits);
        }
        return second * 1_000_000_000 + fraction;
    }

    public static int secondOfDay(int hour, int minute, int second) throws BadValue {
        if (hour > 23 || minute > 59 || second > 59) {
            throw new BadValue("Hive has no such time of day");
        }
        return hour * 3600 + minute * 60 + second;
    }

    /** The number that two digits make. */
    public static int pair(byte[] text, int at) throws BadValue {
        return digit(text[at]) * 10 + digit(text[at + 1]);
    }

    private static int digit(byte character) throws BadValue {
        if (character < '0' || character > '9') {
            throw misspelled();
        }
        return character - '0';
    }

    private static BadValue misspelled() {
        return new BadValue("it is not spelled yyyy-MM-dd or yyyy-MM-dd HH:mm:ss");
    }
}
