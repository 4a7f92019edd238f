package forager.catalog;

import forager.core.table.Location;
import forager.core.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A folder that holds a table's files.
 *
 * @param table with its database, as in {@code ods.orders}
 * @param owned whether dropping the table would delete the files
 */
public record Claim(String table, Location folder, boolean owned) {
    /** Empty if Forager cannot use the name, as it may be in a shared metastore. */
    public Optional<TableName> name() {
        String[] parts = table.split("\\.", 2);
        return TableName.isValid(parts[0]) && TableName.isValid(parts[1])
                ? Optional.of(new TableName(parts[0], parts[1]))
                : Optional.empty();
    }

    /** This claim, and one for each of the table's partitions that it does not cover. */
    public List<Claim> withOutliers(List<Location> partitions) {
        return Stream.concat(Stream.of(folder), partitions.stream().filter(place -> !folder.contains(place)))
                .map(place -> new Claim(table, place, owned))
                .toList();
    }
}
