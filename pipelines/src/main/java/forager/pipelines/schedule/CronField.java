package forager.pipelines.schedule;

import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One field of a cron line, read as the set of values that it allows. */
enum CronField {
    MINUTE("minute", 0, 59, ""),
    HOUR("hour", 0, 23, ""),
    DAY("day of the month", 1, 31, ""),
    MONTH("month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
    /** Sunday is 0, and 7 too. */
    WEEKDAY("day of the week", 0, 6, "SUN MON TUE WED THU FRI SAT"),
    /** Sunday is 1. */
    QUARTZ_WEEKDAY("day of the week", 1, 7, "SUN MON TUE WED THU FRI SAT");

    private static final Pattern PART = Pattern.compile("(?:([*?])|(\\w{1,3})(?:-(\\w{1,3}))?)(?:/(\\d{1,3}))?");

    private final String label;
    private final int first;
    private final int last;
    private final String names;

    CronField(String label, int first, int last, String names) {
        this.label = label;
        this.first = first;
        this.last = last;
        this.names = names;
    }

    /**
     * Bit 0 stands for the field's first value. A range may wrap around, as in {@code 22-2}.
     *
     * @throws IllegalArgumentException with the reason
     */
    BitSet parse(String text) {
        BitSet values = new BitSet();
        for (String written : text.toUpperCase(Locale.ROOT).split(",", -1)) {
            Matcher part = PART.matcher(written);
            int step = part.matches() && part.group(4) != null ? Integer.parseInt(part.group(4)) : 1;
            if (!part.matches() || step == 0) {
                throw unreadable(written);
            }
            int from = part.group(1) != null ? 0 : position(part.group(2));
            boolean open = part.group(1) != null || part.group(4) != null;
            int to = part.group(3) != null ? position(part.group(3)) : open ? size() - 1 : from;
            for (int at = from; at <= (to < from ? to + size() : to); at += step) {
                values.set(at % size());
            }
        }
        return values;
    }

    private int position(String word) {
        int position = word.matches("\\d+")
                ? Integer.parseInt(word) - first
                : List.of(names.split(" ")).indexOf(word);
        if (position < 0 || position >= size() + (this == WEEKDAY ? 1 : 0)) {
            throw unreadable(word);
        }
        return position;
    }

    private IllegalArgumentException unreadable(String text) {
        return new IllegalArgumentException(
                "`" + text + "` is no " + label + ", which goes from " + first + " to " + last);
    }

    boolean isAll(BitSet values) {
        return values.cardinality() == size();
    }

    /** A spelling that every dialect of cron reads alike. Hence weekdays have names, and days have no steps. */
    String spell(BitSet values) {
        if (isAll(values)) {
            return "*";
        }
        int step = values.nextSetBit(1);
        if ((this == MINUTE || this == HOUR) && values.cardinality() > 2 && values.equals(parse("*/" + step))) {
            return "*/" + step;
        }
        StringJoiner ranges = new StringJoiner(",");
        for (int from = values.nextSetBit(0); from >= 0; from = values.nextSetBit(values.nextClearBit(from))) {
            int to = values.nextClearBit(from) - 1;
            ranges.add(from == to ? word(from) : word(from) + "-" + word(to));
        }
        return ranges.toString();
    }

    private String word(int position) {
        return this == WEEKDAY ? names.split(" ", -1)[position] : Integer.toString(first + position);
    }

    private int size() {
        return last - first + 1;
    }
}
