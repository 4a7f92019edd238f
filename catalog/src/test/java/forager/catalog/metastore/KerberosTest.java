package forager.catalog.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import forager.catalog.Catalog;
import forager.catalog.Samples;
import forager.catalog.TableChange;
import forager.core.ForagerException;
import forager.core.table.Table;
import forager.testing.Hive;
import forager.testing.Kdc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real metastore that demands Kerberos and encryption. Clients are processes, since a login belongs to a whole JVM. */
class KerberosTest {
    @TempDir
    Path folder;

    static final class Client {
        private Client() {}

        public static void main(String[] arguments) {
            try (Catalog catalog = MetastoreCatalog.at(arguments[0])) {
                Table table = Samples.flat(catalog.database("default").orElseThrow(), "secured");
                catalog.apply(TableChange.define(table));
                System.out.print(catalog.tables("default"));
            } catch (ForagerException e) {
                System.out.print(e.kind() + ": " + e.getMessage());
            }
        }
    }

    @Test
    void itLogsInWhenTheSiteAsksForIt() throws Exception {
        SimpleKdcServer kdc = Kdc.start(folder);
        Path keytab = folder.resolve("keytab");
        kdc.createAndExportPrincipals(keytab.toFile(), "hive/localhost@FORAGER.TEST", "etl@FORAGER.TEST");
        ConnectingTest.writeSite(
                folder.resolve("core-site.xml"),
                Map.of(
                        "hadoop.security.authentication", "kerberos",
                        "hadoop.rpc.protection", "privacy"));
        Path clientSite = Files.createDirectory(folder.resolve("client"));
        ConnectingTest.writeSite(
                clientSite.resolve("hive-site.xml"),
                Map.of(
                        "hive.metastore.sasl.enabled",
                        "true",
                        "hive.metastore.kerberos.principal",
                        "hive/_HOST@FORAGER.TEST"));

        try (Hive.Metastore metastore = Hive.metastore(
                folder.resolve("server"),
                realmOption(),
                "-Xbootclasspath/a:" + folder,
                "-Dmetastore.sasl.enabled=true",
                "-Dmetastore.kerberos.principal=hive/localhost@FORAGER.TEST",
                "-Dmetastore.kerberos.keytab.file=" + keytab)) {
            String uri = metastore.uri().replace("127.0.0.1", "localhost");
            Map<String, String> environment = new HashMap<>(Map.of("KRB5CCNAME", folder + "/no-ticket"));
            assertThat(client(uri, environment)).contains("If the metastore needs Kerberos");
            environment.putAll(Map.of("HADOOP_CONF_DIR", folder.toString(), "HIVE_CONF_DIR", clientSite.toString()));
            assertThat(client(uri, environment)).startsWith("INVALID").contains("Run kinit");
            environment.putAll(Map.of("KRB5PRINCIPAL", "etl@FORAGER.TEST", "KRB5KEYTAB", keytab.toString()));
            assertThat(client(uri, environment)).isEqualTo("[default.secured]");
        } finally {
            kdc.stop();
        }
    }

    private String realmOption() {
        return "-Djava.security.krb5.conf=" + folder.resolve("krb5.conf");
    }

    private String client(String uri, Map<String, String> environment) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        realmOption(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Client.class.getName(),
                        uri)
                .redirectErrorStream(true);
        command.environment().keySet().removeIf(name -> name.matches("(HADOOP|HIVE|KRB5).*"));
        command.environment().putAll(environment);
        return new String(command.start().getInputStream().readAllBytes(), UTF_8);
    }
}
