package forager.testing;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;

/** A Kerberos server on loopback. */
public final class Kdc {
    public static final String REALM = "FORAGER.TEST";

    private Kdc() {}

    /** It writes its {@code krb5.conf} into the folder. */
    public static SimpleKdcServer start(Path folder) throws IOException, KrbException {
        SimpleKdcServer kdc = new SimpleKdcServer();
        kdc.setWorkDir(folder.toFile());
        kdc.setKdcRealm(REALM);
        kdc.setKdcHost("127.0.0.1");
        kdc.setAllowUdp(false);
        kdc.setKdcTcpPort(Hive.freePort());
        kdc.init();
        kdc.start();
        return kdc;
    }
}
