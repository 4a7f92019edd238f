package forager.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** Builds lists from a function that may throw a checked exception, which a stream does not allow. */
public final class Lists {
    @FunctionalInterface
    public interface Mapper<T, R, E extends Exception> {
        R apply(T value) throws E;
    }

    private Lists() {}

    public static <T, R, E extends Exception> List<R> map(Collection<T> values, Mapper<T, R, E> mapper) throws E {
        List<R> mapped = new ArrayList<>(values.size());
        for (T value : values) {
            mapped.add(mapper.apply(value));
        }
        return Collections.unmodifiableList(mapped);
    }

    /** The results for the indexes from 0 to {@code size - 1}. */
    public static <R, E extends Exception> List<R> generate(int size, Mapper<Integer, R, E> element) throws E {
        List<R> made = new ArrayList<>(Math.max(0, size));
        for (int i = 0; i < size; i++) {
            made.add(element.apply(i));
        }
        return Collections.unmodifiableList(made);
    }
}
