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

    private static int[] firstDays() {
        int[] days = new int[CYCLE * MONTHS + 1];
        days[0] = START_OF_YEAR_0;
        for (int i = 0; i < days.length - 1; i++) {
            days[i + 1] = days[i] + Month.of(i % MONTHS + 1).length(Year.isLeap(i / MONTHS));
        }
        return days;
    }
}
