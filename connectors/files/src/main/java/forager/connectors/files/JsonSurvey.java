package forager.connectors.files;

import forager.formats.cells.ColumnNames;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The column names that JSON rows give, in the order in which they first come. */
final class JsonSurvey {
    private final InputDocument document;
    private final Set<String> enough;
    private final Set<String> found = new LinkedHashSet<>();
    private long flawedLine;
    private @Nullable String firstFlaw;
    private long rows;
    private volatile boolean hasEnough;

    /** @param enough names at which to stop, or none */
    JsonSurvey(InputDocument document, Set<String> enough) {
        this.document = document;
        this.enough = enough;
    }

    boolean hasEnough() {
        return hasEnough;
    }

    void add(Collection<String> names) {
        if (!hasEnough && found.addAll(names)) {
            ColumnNames.checkCount(found.size(), document.name());
            hasEnough = !enough.isEmpty() && found.containsAll(enough);
        }
    }

    /** Counts rows whose names were added. A survey that looks for certain names does not stop at a sample. */
    void count(int more, SampledKeys keys) {
        rows += more;
        hasEnough = hasEnough || (enough.isEmpty() && !found.isEmpty() && keys.areEnough(rows));
    }

    void addFlaw(long line, String reason) {
        if (firstFlaw == null) {
            flawedLine = line;
            firstFlaw = reason;
        }
    }

    /** Adds what was found in the rows that follow these. */
    void add(JsonSurvey later) {
        add(later.found);
        if (later.firstFlaw != null) {
            addFlaw(later.flawedLine, later.firstFlaw);
        }
    }

    Set<String> names() {
        if (found.isEmpty() && firstFlaw != null) {
            throw document.error(flawedLine, "The file has no usable row. Here, " + firstFlaw + ".");
        }
        return found;
    }
}
