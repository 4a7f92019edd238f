package forager.formats;

import forager.core.table.Compression;
import org.jspecify.annotations.Nullable;

/**
 * How a table's files are written.
 *
 * @param compression null for what the table's properties say, else the format's default
 * @param hiveVersion 2, 3 or 4: the oldest Hive that must read the files
 */
public record FormatOptions(@Nullable Compression compression, int hiveVersion) {
    /** The table's own codec, for Hive 4. Enough for reading, which needs no options. */
    public static final FormatOptions DEFAULT = new FormatOptions(null, 4);
}
