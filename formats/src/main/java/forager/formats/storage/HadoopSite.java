package forager.formats.storage;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What the site's Hadoop configuration says about paths. It loads no Hadoop class unless there is such a site. */
public final class HadoopSite {
    private HadoopSite() {}

    public static Optional<String> defaultFileSystem(Map<String, String> environment) {
        boolean configured = Stream.of("HADOOP_CONF_DIR", "HADOOP_HOME")
                .anyMatch(name -> !environment.getOrDefault(name, "").isEmpty());
        return configured
                ? Optional.ofNullable(HadoopSettings.load(environment).get("fs.defaultFS"))
                : Optional.empty();
    }
}
