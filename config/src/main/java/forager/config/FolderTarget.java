package forager.config;

import forager.core.ForagerException;
import forager.core.table.Delimited;
import forager.core.table.Location;
import forager.core.type.HiveType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A folder to write to, in place of a table.
 *
 * @param path with a {@code match}, the folder in which each table gets one of its own name
 * @param fileName if set, files are named {@code fileName__uuid} and only such files are replaced. Otherwise they are
 *     {@code part-m-00000} and so on, with {@code _SUCCESS} beside them, and a replace empties the folder
 * @param suffix follows the name of each file, before a codec's extension
 * @param columns what the columns that are read are to be, in order; or none
 * @param onto for a merge into a new folder: the one that has the older rows, and stays as it is
 */
public record FolderTarget(
        Location path,
        @Nullable String fileName,
        String suffix,
        List<Field> columns,
        Delimited text,
        @Nullable Location onto) {
    /** @param type null for the source's */
    public record Field(String name, @Nullable HiveType type) {}

    public FolderTarget {
        columns = List.copyOf(columns);
        if ((fileName + suffix).matches("(?s).*[/\\x00].*") || (fileName != null && fileName.isEmpty())) {
            throw ForagerException.invalid(
                    "A file's name cannot be empty or hold a slash. Put the folders into the path.");
        }
    }

    public FolderTarget at(Location other) {
        return new FolderTarget(other, fileName, suffix, columns, text, onto);
    }
}
