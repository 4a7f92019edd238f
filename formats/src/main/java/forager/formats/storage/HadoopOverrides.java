package forager.formats.storage;

import forager.core.ForagerException;
import java.util.HashMap;
import java.util.Map;

/** Hadoop settings that a job brings, over the site's. They hold for the process, from the next connection on. */
public final class HadoopOverrides {
    static final String PRINCIPAL = "forager.kerberos.principal";
    static final String KEYTAB = "forager.kerberos.keytab";

    private static final Map<String, String> SETTINGS = new HashMap<>();

    private HadoopOverrides() {}

    /** Loads no Hadoop class. */
    public static synchronized void add(Map<String, String> settings) {
        settings.forEach((key, value) -> {
            if (!SETTINGS.getOrDefault(key, value).equals(value)) {
                throw ForagerException.invalid(
                        "Another pipeline in this process has another value for the Hadoop setting " + key
                                + ". Run them apart, or set it alike.");
            }
        });
        SETTINGS.putAll(settings);
    }

    static synchronized Map<String, String> all() {
        return Map.copyOf(SETTINGS);
    }
}
