package forager.query.context;

import forager.core.ForagerException;
import forager.core.table.PartitionNames;
import forager.core.table.Table;
import forager.query.engine.DuckDb;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.apache.hadoop.hive.conf.HiveConf;

/** What SET has set: Hive's settings and the user's variables. */
public final class Settings {
    public static final String HIVE_VERSION = "forager.hive.version";
    public static final String SUBSTITUTE = "hive.variable.substitute";
    public static final String VARIABLE = "hivevar:";

    private static final int MOST = 2_000;
    private static final int LONGEST = 1 << 16;
    private static final String FLAG = "true|false";
    private static final String COUNT = "\\d{1,9}";

    /** A slip in one of these would quietly turn it off. */
    private static final Map<String, String> FORMS = Map.ofEntries(
            Map.entry(HIVE_VERSION, "2|3|4"),
            Map.entry(DuckDb.DIRECT_PARQUET, FLAG),
            Map.entry(SUBSTITUTE, FLAG),
            Map.entry("hive.auto.convert.join", FLAG),
            Map.entry("hive.error.on.empty.partition", FLAG),
            Map.entry("hive.exec.compress.output", FLAG),
            Map.entry("hive.exec.default.partition.name", PartitionNames.DEFAULT),
            Map.entry("hive.exec.dynamic.partition", FLAG),
            Map.entry("hive.exec.dynamic.partition.mode", "strict|nonstrict"),
            Map.entry("hive.exec.max.created.files", COUNT),
            Map.entry("hive.exec.max.dynamic.partitions", COUNT),
            Map.entry("hive.exec.max.dynamic.partitions.pernode", COUNT),
            Map.entry("hive.mapjoin.smalltable.filesize", "\\d{1,18}"),
            Map.entry("hive.mapred.mode", "strict|nonstrict"),
            Map.entry("hive.msck.path.validation", "throw|skip|ignore"),
            Map.entry("hive.tez.bucket.pruning", FLAG),
            Map.entry("hive.tez.dynamic.partition.pruning", FLAG),
            Map.entry("hive.strict.checks.bucketing", FLAG),
            Map.entry("hive.strict.checks.cartesian.product", FLAG),
            Map.entry("hive.strict.checks.no.partition.filter", FLAG),
            Map.entry("hive.strict.checks.orderby.no.limit", FLAG));

    private final Map<String, String> values = new TreeMap<>();
    private final boolean restricted;
    private final IntSupplier catalogVersion;

    /** @param catalogVersion the Hive to write for unless the session sets one */
    Settings(boolean restricted, IntSupplier catalogVersion) {
        this.catalogVersion = catalogVersion;
        this.restricted = restricted;
    }

    /** The names of the settings that are checked. */
    public static Set<String> known() {
        return FORMS.keySet();
    }

    /** A variable's name starts with {@link #VARIABLE}. */
    public void set(String name, String value) {
        if (name.length() + value.length() > LONGEST || (values.size() >= MOST && !values.containsKey(name))) {
            throw ForagerException.invalid(
                    "A session keeps up to " + MOST + " settings and variables of " + LONGEST + " characters each.");
        }
        // Hadoop would fill in ${env.NAME} when it reads the setting, and an error could then quote it.
        if (restricted && !name.startsWith(VARIABLE) && value.contains("${")) {
            throw ForagerException.invalid("In a read-only session, a setting cannot hold ${.");
        }
        String form = FORMS.get(name);
        // Hive takes any other word as nonstrict, so this slip is in many scripts that work.
        String plain = form != null && value.equals("nostrict") ? "nonstrict" : value;
        if (form != null && !plain.matches("(?i)" + form)) {
            String expected = form.startsWith("\\d") ? "a whole number" : form.replace("|", " or ");
            throw ForagerException.invalid(name + " cannot be `" + value + "`. It must be " + expected + ".");
        }
        values.put(name, form == null || form.equals(PartitionNames.DEFAULT) ? value : plain.toLowerCase(Locale.ROOT));
    }

    public void reset(Predicate<String> names) {
        values.keySet().removeIf(names);
    }

    public Map<String, String> all() {
        return Collections.unmodifiableMap(values);
    }

    /** The value of the first of these names that was set. */
    public Optional<String> get(String... names) {
        for (String name : names) {
            if (values.containsKey(name)) {
                return Optional.of(values.get(name));
            }
        }
        return Optional.empty();
    }

    /** The value that was set, or else Hive's own. */
    public Optional<String> getOrDefault(String name) {
        return get(name)
                .or(() -> Optional.ofNullable(HiveConf.getConfVars(name)).map(HiveConf.ConfVars::getDefaultValue));
    }

    public boolean flag(String name, boolean otherwise) {
        return get(name).map(Boolean::parseBoolean).orElse(otherwise);
    }

    public int count(String name, int otherwise) {
        return get(name).map(Integer::parseInt).orElse(otherwise);
    }

    public int hiveVersion() {
        return get(HIVE_VERSION).map(Integer::parseInt).orElseGet(catalogVersion::getAsInt);
    }

    /** The table with the settings that its format looks for among the properties. */
    public Table appliedTo(Table table) {
        Map<String, String> properties = new HashMap<>(table.properties());
        values.forEach((name, value) -> {
            if (name.startsWith("base64.text.")) {
                properties.put(name, value);
            }
        });
        get(
                        "mapreduce.output.fileoutputformat.compress.type",
                        "mapred.output.compression.type",
                        "io.seqfile.compression.type")
                .ifPresent(unit -> properties.put("io.seqfile.compression.type", unit));
        return table.withProperties(properties);
    }
}
