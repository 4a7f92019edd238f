import java.net.InetAddress;
import java.net.ServerSocket;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Serves Hive's metastore from the current folder, and prints its URI. Hive's own main listens on every address. */
public final class Metastore {
    public static void main(String[] arguments) throws Exception {
        HiveConf settings = settings();
        IHMSHandler handler =
                RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("interop", settings, false), false);
        ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        System.out.println("thrift://127.0.0.1:" + socket.getLocalPort());
        new TThreadPoolServer(new TThreadPoolServer.Args(new TServerSocket(socket))
                        .processor(new ThriftHiveMetastore.Processor<>(handler)))
                .serve();
    }

    /** Keeps the database in the current folder. Hive makes many configurations, and each reads these properties. */
    static HiveConf settings() {
        System.setProperty("hive.metastore.warehouse.dir", "file:" + System.getProperty("user.dir") + "/managed");
        System.setProperty("javax.jdo.option.ConnectionURL", "jdbc:derby:metastore;create=true");
        System.setProperty("derby.system.durability", "test");
        System.setProperty("datanucleus.schema.autoCreateAll", "true");
        System.setProperty("hive.metastore.schema.verification", "false");
        return new HiveConf();
    }
}
