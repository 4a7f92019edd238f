package forager.core.value;

import java.time.Month;
import java.time.Year;

/** Counts the days since 1970 by a table, since the arithmetic of leap years takes several times as long. */
public final class EpochDays {

    /** Stands for a date that does not exist. */
    public static final int NONE = Integer.MIN_VALUE;

    /** The calendar repeats after this many years. */
    private static final int CYCLE = 400;

    private static final int DAYS_PER_CYCLE = 146_097;
    private static final int MONTHS = 12;
    private static final int START_OF_YEAR_0 = -719_528;

    /** The first day of each month from the year 0 on, for one cycle and one more month. */
    private static final int[] FIRST_DAYS = firstDays();

    private EpochDays() {}

    public static int of(int year, int month, int day) throws BadValue {
        int days = orNone(year, month, day);
        if (days == NONE) {
            throw new BadValue("Hive has no such date");
        }
        return days;
    }

    public static int orNone(int year, int month, int day) {
        if (year >= 1 && month >= 1 && month <= MONTHS && day >= 1) {
            int place = year % CYCLE * MONTHS + month;
            int inCycle = FIRST_DAYS[place - 1] + day - 1;
            if (inCycle < FIRST_DAYS[place]) {
                return inCycle + year / CYCLE * DAYS_PER_CYCLE;
            }
        }
        return NONE;
    }

    /** The {@link #year}, {@link #month} and {@link #dayOfMonth} of a day from the year 1 to 10000, in one number. */
    public static int toDate(int epochDay) {
        // Counted from 1 March of the year 0, so that a leap day ends its year. In quarters of a day, centuries and
        // their years each have one length.
        int quarters = 4 * (epochDay + 719_468) + 3;
        int inCentury = (quarters % DAYS_PER_CYCLE) | 3;
        int dayOfYear = inCentury % 1461 / 4;
        int fromMarch = (5 * dayOfYear + 2) / 153;
        int nextYear = fromMarch / 10;
        int year = quarters / DAYS_PER_CYCLE * 100 + inCentury / 1461 + nextYear;
        return year << 16 | (fromMarch + 3 - MONTHS * nextYear) << 8 | (dayOfYear - (153 * fromMarch + 2) / 5 + 1);
    }

    public static int year(int date) {
        return date >> 16;
    }

    public static int month(int date) {
        return (date >> 8) & 0xFF;
    }

    public static int dayOfMonth(int date) {
        return date & 0xFF;
    }

    private static int[] firstDays() {
        int[] days = new int[CYCLE * MONTHS + 1];
        days[0] = START_OF_YEAR_0;
        for (int i = 0; i < days.length - 1; i++) {
            days[i + 1] = days[i] + Month.of(i % MONTHS + 1).length(Year.isLeap(i / MONTHS));
        }
        return days;
    }
}
