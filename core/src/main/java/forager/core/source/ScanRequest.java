package forager.core.source;

import forager.core.change.Change;
import forager.core.change.TableChanges;
import forager.core.type.Column;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What to read.
 *
 * @param columns the columns of each batch, in order, with the types to decode them to
 * @param key the columns that name a row; they are among {@code columns}
 * @param progress what earlier runs saved of {@link SourceScan#progress}; null to read everything and track nothing
 * @param hidden columns that are dropped or masked. No value of theirs, and no checksum of one, may go into the progress
 */
public record ScanRequest(
        List<Column> columns,
        List<String> key,
        int parallelism,
        @Nullable Map<String, String> progress,
        Extent extent,
        Set<String> hidden) {
    /** For every row, with no key and nothing to track. */
    public static ScanRequest ofAll(List<Column> columns, int parallelism) {
        return new ScanRequest(columns, List.of(), parallelism, null, Extent.OPEN, Set.of());
    }

    /**
     * How far an increment reads.
     *
     * @param lastDay a time cursor is read only to the end of this day
     * @param upTo the {@link Watermarks#high} of an earlier run, to read what that run could see and, but for {@code
     * lastDay}, no more
     * @param withUnplaced whether to read the rows whose cursor is NULL or all zero
     * @param recheckShare the part of the table, from 0 to 1, that {@link SourceScan#recheckSplits} should cover
     * @param mayStartAnew whether a source that was refilled is a case for {@link SourceScan#missed}, and no error
     * @param changes reads row images of the log in place of the table. It is given the request that reaches the source
     */
    public record Extent(
            @Nullable LocalDate lastDay,
            Map<String, BigInteger> upTo,
            boolean withUnplaced,
            double recheckShare,
            boolean mayStartAnew,
            @Nullable Function<ScanRequest, SourceScan> changes) {
        public static Extent of(TableChanges changes, Change.Filter filter) {
            return new Extent(null, Map.of(), true, 0, false, request -> changes.scan(request, filter));
        }

        public static final Extent OPEN = new Extent(null, Map.of(), true, 0, false, null);
    }

    public List<Column> keyColumns() {
        return key.stream()
                .map(name -> columns.get(Column.indexOf(columns, name)))
                .toList();
    }
}
