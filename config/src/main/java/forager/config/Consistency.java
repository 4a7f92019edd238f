package forager.config;

import java.util.Locale;

/** Whether the parallel readers of a table must see one moment. */
public enum Consistency {
    SNAPSHOT,
    NONE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
