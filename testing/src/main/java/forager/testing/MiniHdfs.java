package forager.testing;

import forager.core.table.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/**
 * A real namenode and datanode in this JVM, on loopback. A module that uses it adds {@code hadoop-client-minicluster}
 * to its own test dependencies, so that the others are spared its 56 MB.
 */
public final class MiniHdfs implements AutoCloseable {
    private final MiniDFSCluster cluster;

    private MiniHdfs(MiniDFSCluster cluster) {
        this.cluster = cluster;
    }

    public static MiniHdfs start(Path folder) {
        return start(folder, Map.of());
    }

    /** @param settings what the servers' hdfs-site.xml would add */
    public static MiniHdfs start(Path folder, Map<String, String> settings) {
        Configuration configuration = new HdfsConfiguration();
        configuration.set("hadoop.tmp.dir", folder.resolve("tmp").toString());
        configuration.set("dfs.heartbeat.interval", "1");
        settings.forEach(configuration::set);
        try {
            MiniDFSCluster cluster = new MiniDFSCluster.Builder(
                            configuration, folder.resolve("dfs").toFile())
                    .storagesPerDatanode(1)
                    .build();
            cluster.waitActive();
            return new MiniHdfs(cluster);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Such as {@code hdfs://127.0.0.1:40123}. */
    public String uri() {
        return "hdfs://127.0.0.1:" + cluster.getNameNodePort();
    }

    public Location location(String path) {
        return new Location(uri(), path);
    }

    @Override
    public void close() {
        cluster.shutdown();
    }
}
