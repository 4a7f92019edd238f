package forager.formats.orc;

import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.StreamName;
import org.apache.orc.impl.writer.WriterEncryptionVariant;

/**
 * Writes a file's bytes as the library does, but adds the fields of the statistics that Hive 2 and 3 look for. Where those
 * find no minimum, they take the column to be all NULL, and a filter on it passes over every row.
 */
final class CompatibleStatistics extends PhysicalFsWriter {
    /** More than any zone is away from UTC. */
    private static final long ANY_ZONE_MILLIS = Duration.ofDays(1).toMillis();

    private final int hiveVersion;

    CompatibleStatistics(FSDataOutputStream out, OrcFile.WriterOptions options, int hiveVersion) throws IOException {
        super(out, options, new WriterEncryptionVariant[0]);
        this.hiveVersion = hiveVersion;
    }

    @Override
    public void writeIndex(StreamName name, OrcProto.RowIndex.Builder index) throws IOException {
        index.getEntryBuilderList().forEach(entry -> addOldBounds(entry.getStatisticsBuilder()));
        super.writeIndex(name, index);
    }

    @Override
    public void writeStatistics(StreamName name, OrcProto.ColumnStatistics.Builder statistics) {
        addOldBounds(statistics);
        super.writeStatistics(name, statistics);
    }

    private void addOldBounds(OrcProto.ColumnStatistics.Builder statistics) {
        if (statistics.hasStringStatistics()) {
            addOldBounds(statistics.getStringStatisticsBuilder());
        }
        if (statistics.getTimestampStatistics().hasMinimumUtc()) {
            addOldBounds(statistics.getTimestampStatisticsBuilder());
        }
    }

    /** Since ORC-203, a string of over 1,024 bytes leaves a shortened bound in a field of its own. */
    private static void addOldBounds(OrcProto.StringStatistics.Builder text) {
        if (text.hasLowerBound()) {
            text.setMinimum(text.getLowerBound());
        }
        if (text.hasUpperBound()) {
            text.setMaximum(text.getUpperBound());
        }
    }

    /**
     * Hive 2.1 knows only the older fields. It and Hive 3.1 compare the bounds with a time in their own zone, so for them the
     * bounds must be wide enough for any.
     */
    private void addOldBounds(OrcProto.TimestampStatistics.Builder times) {
        times.setMinimum(times.getMinimumUtc() - ANY_ZONE_MILLIS).setMaximum(times.getMaximumUtc() + ANY_ZONE_MILLIS);
        if (hiveVersion < 4) {
            times.setMinimumUtc(times.getMinimum()).setMaximumUtc(times.getMaximum());
        }
    }
}
