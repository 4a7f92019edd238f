package forager.catalog.metastore;

import static forager.catalog.Samples.assertFails;
import static forager.core.ForagerException.Kind.INVALID;
import static forager.core.ForagerException.Kind.TRANSIENT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.catalog.Samples;
import forager.catalog.state.StateStores;
import forager.core.StoreSettings;
import forager.core.table.Database;
import forager.core.table.Location;
import forager.core.table.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializable;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TIOStreamTransport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectingTest {
    @TempDir
    Path folder;

    static void writeSite(Path file, Map<String, String> settings) throws IOException {
        Files.writeString(
                file,
                settings.entrySet().stream()
                        .map(setting -> "<property><name>" + setting.getKey() + "</name><value>" + setting.getValue()
                                + "</value></property>")
                        .collect(joining("", "<configuration>", "</configuration>")));
    }

    private ClientSettings settings() {
        return ClientSettings.from(Map.of("HIVE_CONF_DIR", folder.toString()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "127.0.0.1:9083", "http://127.0.0.1", "thrift://127.0.0.1:99999", "thrift://127.0.0.1:1,"})
    void aMalformedAddressIsRefused(String uris) {
        assertFails(INVALID, "thrift://host:9083", () -> MetastoreCatalog.at(uris));
    }

    @Test
    void aSilentOrAbsentMetastoreIsAPassingFailure() throws IOException {
        writeSite(folder.resolve("hive-site.xml"), Map.of("hive.metastore.client.socket.timeout", "1s"));
        String uri;
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            uri = "thrift://127.0.0.1:" + silent.getLocalPort();
            assertFails(TRANSIENT, "timed out", new MetastoreCatalog(new MetastoreSession(uri, settings()))::databases);
        }
        Path warehouse = folder.resolve("warehouse");
        assertFails(
                TRANSIENT,
                "Connection refused",
                () -> StateStores.open(new StoreSettings(Location.of(warehouse), null, uri)));
        assertThat(warehouse).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({
        "hive.metastore.use.SSL, true, only Thrift's default transport",
        "metastore.sasl.enabled, true, hive.metastore.kerberos.principal",
        "hive.metastore.client.socket.timeout, soon, a time such as",
        "broken, <, Cannot read"
    })
    void aConfigurationThatCannotWorkIsExplained(String key, String value, String advice) throws IOException {
        writeSite(folder.resolve("hive-site.xml"), Map.of(key, value));
        assertFails(INVALID, advice, this::settings);
    }

    @Test
    void aMetastoreBeforeHive23IsAskedTheOldWay() throws TException {
        Table table = Samples.orders(Database.in(Location.parse("/warehouse"), "ods"));
        ByteArrayOutputStream answers = new ByteArrayOutputStream();
        TProtocol out = new TBinaryProtocol(new TIOStreamTransport(answers));
        for (String call : List.of("get_table_objects_by_name_req", "get_table_req")) {
            out.writeMessageBegin(new TMessage(call, TMessageType.EXCEPTION, 1));
            new TApplicationException(TApplicationException.UNKNOWN_METHOD, "Invalid method name").write(out);
        }
        answer(out, 1, new MetaException("java.security.AccessControlException: Permission denied: user=etl"));
        answer(out, 0, ToThrift.table(table, ToThrift.blankTable("someone")));
        answer(out, 2, new NoSuchObjectException("none"));
        answer(out, 1, new MetaException("broken"));
        MetastoreClient client = new MetastoreClient(new TIOStreamTransport(
                new ByteArrayInputStream(answers.toByteArray()), OutputStream.nullOutputStream()));

        assertThat(client.tables("ods", List.of("salaries", "orders")))
                .map(FromThrift::table)
                .containsExactly(table);
        assertThat(client.table("ods", "orders")).isEmpty();
        assertThatThrownBy(() -> client.table("ods", "orders")).hasMessage("broken");
    }

    private static void answer(TProtocol out, int field, TSerializable value) throws TException {
        out.writeMessageBegin(new TMessage("get_table", TMessageType.REPLY, 0));
        out.writeFieldBegin(new TField("", TType.STRUCT, (short) field));
        value.write(out);
        out.writeFieldStop();
    }
}
