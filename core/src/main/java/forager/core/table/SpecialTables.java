package forager.core.table;

import forager.core.ForagerException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Tells the tables whose rows are not simply those of all files in their folder. Theirs also holds replaced, deleted and
 * uncommitted rows, which only their own engine can tell apart.
 */
public final class SpecialTables {
    public static final String ACID = "an ACID (transactional) table";
    public static final String ICEBERG = "an Iceberg table";
    public static final String DELTA = "a Delta Lake table";
    public static final String HUDI = "a Hudi table";

    private static final Pattern PLAIN_PROVIDER = Pattern.compile("(?i)(.*\\.)?(hive|parquet|orc|avro)(FileFormat)?");

    private SpecialTables() {}

    /** What the table is, as in "an Iceberg table". Empty for a plain one. */
    public static Optional<String> special(Table table) {
        Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        properties.putAll(table.properties());
        String handler = properties.get("storage_handler");
        String provider = properties.getOrDefault("spark.sql.sources.provider", "hive");
        String marks = String.join(" ", properties.getOrDefault("table_type", ""), String.valueOf(handler), provider)
                .toLowerCase(Locale.ROOT);
        String inputFormat = table.storage().inputFormat();
        if (Boolean.parseBoolean(properties.get("transactional"))) {
            return Optional.of(ACID);
        }
        if (marks.contains("iceberg")) {
            return Optional.of(ICEBERG);
        }
        if (marks.contains("delta")) {
            return Optional.of(DELTA);
        }
        if (marks.contains("hudi") || inputFormat.contains("Hoodie")) {
            return Optional.of(HUDI);
        }
        if (handler != null) {
            return Optional.of("a storage-handler table (" + handler + ")");
        }
        if (inputFormat.endsWith(".SymlinkTextInputFormat")) {
            return Optional.of("a table whose files only list other files");
        }
        // For any other source, Spark gives the metastore a made-up format.
        return PLAIN_PROVIDER.matcher(provider).matches()
                ? Optional.empty()
                : Optional.of("a table of Spark's data source " + provider);
    }

    public static void checkReadable(Table table) {
        special(table).ifPresent(kind -> {
            throw unreadable(table.name() + " is " + kind);
        });
    }

    /** @param finding such as "ods.orders is an Iceberg table" */
    public static ForagerException unreadable(String finding) {
        return ForagerException.invalid(finding + ", which Forager cannot read."
                + " Have its own engine copy the rows into a plain external table, and use that.");
    }
}
