package forager.core.source;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The columns of a query or view whose values depend on when it is read.
 *
 * @param varying all of them, such as an age in days or a random number
 * @param stamps those that show nothing but the time at which they are read, such as {@code now() AS etl_time}
 */
public record ClockColumns(Set<String> varying, Set<String> stamps) {
    public static final ClockColumns NONE = new ClockColumns(Set.of(), Set.of());

    public ClockColumns and(ClockColumns other) {
        return new ClockColumns(union(varying, other.varying), union(stamps, other.stamps));
    }

    private static Set<String> union(Set<String> one, Set<String> other) {
        return Stream.concat(one.stream(), other.stream()).collect(Collectors.toSet());
    }
}
