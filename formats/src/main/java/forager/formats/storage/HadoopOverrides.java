package forager.formats.storage;

import forager.core.ForagerException;
import java.util.HashMap;
import java.util.Map;

/** Hadoop settings that a job brings, over the site's. They hold for the whole process. */
public final class HadoopOverrides {
    static final String PRINCIPAL = "forager.kerberos.principal";
    static final String KEYTAB = "forager.kerberos.keytab";

    private static final Map<String, Map<String, String>> BY_PIPELINE = new HashMap<>();
    private static Map<String, String> merged = Map.of();

    private HadoopOverrides() {}

    /** For a command that runs one job and ends. */
    public static void add(Map<String, String> settings) {
        set("", settings);
    }

    /** Takes the place of what this pipeline has set before. Loads no Hadoop class. */
    public static synchronized void set(String pipeline, Map<String, String> settings) {
        BY_PIPELINE.forEach((other, theirs) -> settings.forEach((key, value) -> {
            if (!other.equals(pipeline) && !theirs.getOrDefault(key, value).equals(value)) {
                throw ForagerException.invalid(
                        "Another pipeline in this process has another value for the Hadoop setting " + key
                                + ". Run them apart, or set it alike.");
            }
        }));
        BY_PIPELINE.put(pipeline, Map.copyOf(settings));
        Map<String, String> all = new HashMap<>();
        BY_PIPELINE.values().forEach(all::putAll);
        merged = Map.copyOf(all);
    }

    static synchronized Map<String, String> all() {
        return merged;
    }
}
