package forager.config;

import java.util.Locale;

/** A tool whose jobs Forager runs, and whose output other programs may expect. */
public enum Tool {
    SQOOP,
    DATAX;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
