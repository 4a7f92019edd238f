package forager.connectors.files;

import forager.core.source.ColumnGuess;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Saves a pass over large JSON files: their first rows name the columns, and the scan proves that the others add none. */
final class SampledKeys {
    static final int SAMPLE_ROWS = 10_000;

    private final ColumnGuess guess;
    private final Map<String, Integer> places = new HashMap<>();

    /** For each document, how many columns it and those before it have. A column of a later one would move if it showed here. */
    private final Map<String, Integer> widths = new HashMap<>();

    SampledKeys(ColumnGuess guess) {
        this.guess = guess;
    }

    /** Whether a survey may stop after so many rows. */
    boolean areEnough(long rows) {
        return rows >= SAMPLE_ROWS && guess.tryToMake();
    }

    /** @param columns all that are known once the document is surveyed, in their order */
    void surveyed(InputDocument document, Collection<String> columns) {
        columns.stream().skip(places.size()).forEach(name -> places.put(name, places.size()));
        widths.putIfAbsent(document.name(), places.size());
    }

    /** Fails the scan if a row has names that the survey missed. */
    void check(InputDocument document, Collection<String> names) {
        int width = widths.getOrDefault(document.name(), places.size());
        if (guess.isMade() && names.stream().anyMatch(name -> places.getOrDefault(name, width) >= width)) {
            throw guess.refute(document.name() + " has a key that its first rows lack.");
        }
    }
}
