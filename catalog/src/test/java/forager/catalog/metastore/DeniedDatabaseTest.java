package forager.catalog.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.catalog.Catalog;
import forager.catalog.Claim;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.GetTablesResult;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.TProcessor;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.Test;

/** Every commit searches the metastore for tables in its way, also where this user may not read them all. */
class DeniedDatabaseTest {
    @Test
    void searchPassesOverADeniedDatabaseButNotABrokenOne() throws IOException {
        assertThat(claimsWhenOneDatabaseSays("java.security.AccessControlException: Permission denied: user=etl"))
                .map(Claim::table)
                .containsExactly("ods.t");
        assertThatThrownBy(() -> claimsWhenOneDatabaseSays("JDODataStoreException"))
                .hasMessageContaining("tables of hr");
    }

    private static List<Claim> claimsWhenOneDatabaseSays(String error) throws IOException {
        Table table = new Table();
        table.setDbName("ods");
        table.setTableName("t");
        table.setSd(new StorageDescriptor());
        table.getSd().setLocation("file:/w/ods.db/t");
        Object handler = Proxy.newProxyInstance(
                Table.class.getClassLoader(),
                new Class<?>[] {ThriftHiveMetastore.Iface.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "get_all_databases" -> List.of("hr", "ods");
                    case "get_all_tables" -> {
                        if (arguments[0].equals("hr")) {
                            throw new MetaException(error);
                        }
                        yield List.of("t");
                    }
                    case "get_table_objects_by_name_req" -> new GetTablesResult(List.of(table));
                    default -> List.of();
                });
        TProcessor processor = new ThriftHiveMetastore.Processor<>((ThriftHiveMetastore.Iface) handler);
        try (ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
                Catalog catalog = MetastoreCatalog.at("thrift://127.0.0.1:" + server.getLocalPort())) {
            new Thread(() -> serve(server, processor)).start();
            return catalog.claims();
        }
    }

    private static void serve(ServerSocket server, TProcessor processor) {
        while (!server.isClosed()) {
            try (TSocket socket = new TSocket(server.accept())) {
                TProtocol protocol = new TBinaryProtocol(socket);
                while (true) {
                    processor.process(protocol, protocol);
                }
            } catch (IOException | TException ignored) {
                // The client hangs up after an error, and when it is done.
            }
        }
    }
}
