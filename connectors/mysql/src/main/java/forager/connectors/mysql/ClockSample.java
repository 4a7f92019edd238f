package forager.connectors.mysql;

import static java.util.function.Predicate.not;

import forager.connectors.jdbc.database.Statements;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * A few rows of a query, as {@link ClockProbe} read them at one setting of the clock.
 *
 * @param clocks the times that the query may have seen, in seconds since 1970
 * @param rows a cell is empty for NULL, or else "=" and the first bytes of its value
 */
record ClockSample(List<Long> clocks, List<List<String>> rows) {
    /** Two days cover any zone, and "yesterday". */
    private static final long MARGIN = 2 * 86_400;

    record Range(String first, String last) {
        /** Digits may spell a time down to any unit. */
        boolean holds(String digits) {
            int length = Math.min(digits.length(), first.length());
            String start = digits.substring(0, length);
            return start.compareTo(first.substring(0, length)) >= 0 && start.compareTo(last.substring(0, length)) <= 0;
        }
    }

    static List<String> cells(List<List<String>> rows, int column) {
        return rows.stream().map(row -> row.get(column)).sorted().toList();
    }

    /** The one value that every row holds, if it is about the time of the sample. */
    Optional<String> clockShown(int column) {
        List<String> values = cells(rows, column).stream().distinct().toList();
        String digits = values.size() == 1 ? values.get(0).replaceAll("\\D", "") : "";
        boolean isClock = digits.length() >= 4
                && clocks.stream().flatMap(ClockSample::around).anyMatch(range -> range.holds(digits));
        return isClock ? Optional.of(values.get(0)) : Optional.empty();
    }

    /** Whether the column shows the clock in both samples, and has moved with it. */
    boolean showsOtherClockThan(ClockSample other, int column) {
        return other.clockShown(column)
                .flatMap(theirs -> clockShown(column).filter(not(theirs::equals)))
                .isPresent();
    }

    /** As the digits of a date, and as seconds since 1970. */
    private static Stream<Range> around(long second) {
        return Stream.<LongFunction<String>>of(ClockSample::digitsOf, Long::toString)
                .map(spelling -> new Range(spelling.apply(second - MARGIN), spelling.apply(second + MARGIN)));
    }

    private static String digitsOf(long second) {
        return Statements.SECONDS
                .format(LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC))
                .replaceAll("\\D", "");
    }
}
