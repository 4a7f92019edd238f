package forager.connectors.mysql.binlog;

import static forager.connectors.mysql.binlog.CaptureSession.COLUMNS;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import forager.connectors.jdbc.database.Statements;
import forager.connectors.mysql.binlog.CaptureSession.Follower;
import forager.connectors.mysql.binlog.CaptureSession.Seen;
import forager.core.Login;
import forager.testing.PrivateMySql;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.KeyStore;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Positions through all that may happen to a server. */
class ServerHistoryTest {
    private static final String STORE_PASSWORD = "changeit";

    @TempDir
    static Path folder;

    private static PrivateMySql server;

    private final TestDatabase db = server.newDatabase();
    private final CaptureSession capture = new CaptureSession(db.login());

    @BeforeAll
    static void start() throws Exception {
        Path store = folder.resolve("server.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "server",
                        "-keyalg",
                        "RSA",
                        "-dname",
                        "CN=127.0.0.1",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        STORE_PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
        server = PrivateMySql.startWithBinaryLog(
                "--ssl-cert=" + pem("CERTIFICATE", keys.getCertificate("server").getEncoded()),
                "--ssl-key="
                        + pem(
                                "PRIVATE KEY",
                                keys.getKey("server", STORE_PASSWORD.toCharArray())
                                        .getEncoded()));
    }

    private static Path pem(String kind, byte[] content) throws IOException {
        return Files.writeString(
                folder.resolve(kind.replace(' ', '-')),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(kind, Base64.getMimeEncoder().encodeToString(content)));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void createTables() {
        db.execute("CREATE TABLE a " + COLUMNS, "CREATE TABLE b LIKE a");
    }

    @AfterEach
    void close() {
        capture.close();
    }

    private static boolean hasNewWords(TestDatabase on) {
        return !CaptureSession.isMariaDb(on)
                && !CaptureSession.value(on, "SELECT @@version").matches("(5|8\\.0)\\..*");
    }

    /** MariaDB keeps a file until it has noted that its transactions are safe, and until its readers are gone. */
    private static void purgeOlderFiles(TestDatabase on) throws InterruptedException {
        List<List<@Nullable String>> files = on.rows("SHOW BINARY LOGS");
        for (int tries = 0; on.rows("SHOW BINARY LOGS").size() > 1; tries++) {
            assertThat(tries).as("tries to purge").isLessThan(1000);
            on.execute(
                    "FLUSH ENGINE LOGS",
                    "PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
            Thread.sleep(20);
        }
    }

    private boolean hasTls() {
        return !CaptureSession.value(db, "SELECT @@version").startsWith("5.7");
    }

    private void reset() {
        db.execute(hasNewWords(db) ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER");
    }

    @Test
    void theLogIsReadOverTheUrlsTls() {
        assumeTrue(hasTls(), "MySQL 5.7 cannot read this key");
        Login user = db.user("secret", "SELECT, LOCK TABLES");
        db.execute(
                "ALTER USER " + user.user() + " REQUIRE SSL",
                "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user.user());
        String url =
                user.url() + "?sslMode=VERIFY_CA&trustCertificateKeyStoreType=PKCS12&trustCertificateKeyStorePassword="
                        + STORE_PASSWORD + "&trustCertificateKeyStoreUrl="
                        + folder.resolve("server.p12").toUri();
        try (CaptureSession secure = new CaptureSession(new Login(url, user.user(), user.password()))) {
            Follower a = secure.follow("a");
            db.execute("INSERT INTO a VALUES (1, REPEAT('x', 100000))");
            secure.read(a).is("+1 100000 characters");
        }
    }

    @Test
    void aRestartLosesNothingAlsoWithEncryptionAndNamesInAnyCase() throws IOException {
        Follower a = capture.follow("a");
        capture.read(a).is();
        db.execute("INSERT INTO a VALUES (1, 'x')");
        // MySQL 8 takes its rule for names only when it is set up.
        boolean mariaDb = CaptureSession.isMariaDb(db);
        List<String> options = new ArrayList<>(mariaDb ? List.of("--lower-case-table-names=1") : List.of());
        if (Files.exists(Path.of(CaptureSession.value(db, "SELECT @@plugin_dir"), "file_key_management.so"))) {
            Path keys = Files.writeString(folder.resolve("keys"), "1;" + "ab".repeat(32));
            options.addAll(List.of(
                    "--plugin-load-add=file_key_management",
                    "--file-key-management-filename=" + keys,
                    "--encrypt-binlog"));
        }
        server.restartWith(options.toArray(String[]::new));
        db.execute("INSERT INTO a VALUES (2, 'y')");
        capture.read(a).is("+1 x", "+2 y");
        Follower upper = capture.follow(mariaDb ? "A" : "a");
        db.execute("INSERT INTO a VALUES (3, 'z')", "TRUNCATE a");
        capture.read(upper).hasGap("truncated", "+3 z");
    }

    @Test
    void aPurgeIsAGapOnlyForWhatWasNotRead() throws InterruptedException {
        Follower behind = capture.follow("a");
        db.execute("INSERT INTO a VALUES (1, 'x')");
        Follower justInTime = capture.follow("a");
        db.execute("FLUSH BINARY LOGS");
        purgeOlderFiles(db);
        Follower b = capture.follow("b");
        db.execute("INSERT INTO a VALUES (2, 'y')", "INSERT INTO b VALUES (3, 'z')");
        List<Seen> seen = capture.readAll(behind, justInTime, b);
        seen.get(0).hasGap("purged");
        if (CaptureSession.hasGtids(db)) {
            seen.get(1).is("+2 y");
        } else {
            seen.get(1).hasGap("purged");
        }
        seen.get(2).is("+3 z");
        capture.read(behind).hasGap("purged");
    }

    @Test
    void anXaTransactionWhoseRowsArePurgedIsAGap() throws Exception {
        Follower a = capture.follow("a");
        try (Connection xa = db.connect()) {
            for (String sql :
                    List.of("XA START 'x'", "INSERT INTO a VALUES (1, 'x')", "XA END 'x'", "XA PREPARE 'x'")) {
                Statements.execute(xa, sql);
            }
            db.execute("FLUSH BINARY LOGS");
            capture.read(a).is();
            purgeOlderFiles(db);
            Statements.execute(xa, "XA COMMIT 'x'");
        }
        capture.read(a).hasGap("XA transaction");
    }

    @Test
    void aResetIsAGapAlsoWhenTheNewLogHasPassedThePosition() throws InterruptedException {
        reset();
        db.execute("INSERT INTO a VALUES (1, 'x')");
        Follower a = capture.follow("a");
        capture.read(a).is();
        // A file's time has whole seconds.
        Thread.sleep(1001 - System.currentTimeMillis() % 1000);
        reset();
        // The same GTID ends at the same offset.
        db.execute("INSERT INTO a VALUES (2, 'x')", "INSERT INTO a VALUES (3, 'x')");
        capture.read(a).hasGap("reset");
        db.execute("FLUSH BINARY LOGS");
        Follower inLaterFile = capture.follow("a");
        reset();
        Seen seen = capture.read(inLaterFile);
        seen.hasGap("reset");
        assertThat(requireNonNull(seen.gap()).sameSource()).isFalse();
    }

    @Test
    void aFailoverGoesOnByGtids() throws InterruptedException {
        boolean mariaDb = CaptureSession.isMariaDb(db);
        boolean gtids = CaptureSession.hasGtids(db);
        String otherDomain = mariaDb ? "SET gtid_domain_id = 7" : "DO 0";
        try (PrivateMySql second = PrivateMySql.startWithBinaryLog("--server-id=2", "--relay-log=relay");
                TestDatabase replica = second.newDatabase()) {
            String table = db.name() + ".a";
            replica.execute(
                    "CREATE DATABASE " + db.name(),
                    "CREATE TABLE " + table + COLUMNS,
                    hasNewWords(db) ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER");
            reset();
            String change =
                    "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = '%s', MASTER_PASSWORD = '%s', %s"
                            .formatted(
                                    db.port(),
                                    db.login().user(),
                                    db.login().password().reveal(),
                                    mariaDb ? "MASTER_USE_GTID = slave_pos" : "MASTER_SSL = " + (hasTls() ? 1 : 0));
            UnaryOperator<String> worded = sql -> hasNewWords(db)
                    ? sql.replace("MASTER TO", "REPLICATION SOURCE TO")
                            .replace("MASTER", "SOURCE")
                            .replace("SLAVE", "REPLICA")
                    : sql;
            replica.execute(worded.apply(change), worded.apply("START SLAVE"));

            db.execute("INSERT INTO a VALUES (1, 'x')", otherDomain, "INSERT INTO a VALUES (2, 'x')");
            Follower fromSnapshot = capture.follow("a");
            db.execute("INSERT INTO a VALUES (3, 'x')");
            await(replica, table, 3);
            replica.execute("FLUSH BINARY LOGS");
            db.execute(otherDomain, "INSERT INTO a VALUES (4, 'x')");
            Follower fromLog = fromSnapshot.copy();
            capture.read(fromLog).is("+3 x", "+4 x");
            db.execute("INSERT INTO a VALUES (5, 'x')");
            await(replica, table, 5);
            replica.execute(worded.apply("STOP SLAVE"), "INSERT INTO " + table + " VALUES (6, 'new')");
            db.execute(otherDomain, "INSERT INTO a VALUES (7, 'lost')");
            Follower ahead = capture.follow("a");

            Login login = new Login(
                    replica.login().url().replace(replica.name(), db.name()),
                    replica.login().user(),
                    replica.login().password());
            try (CaptureSession promoted = new CaptureSession(login)) {
                Follower purged = fromSnapshot.copy();
                List<Seen> seen = promoted.readAll(fromSnapshot, fromLog, ahead);
                if (!gtids) {
                    seen.forEach(each -> each.hasGap("another server's"));
                    return;
                }
                seen.get(0).is("+3 x", "+4 x", "+5 x", "+6 new");
                seen.get(1).is("+5 x", "+6 new");
                seen.get(2).hasGap("lacks transactions");
                replica.execute("INSERT INTO " + table + " VALUES (8, 'new')");
                promoted.read(fromLog).is("+8 new");
                replica.execute("FLUSH BINARY LOGS");
                purgeOlderFiles(replica);
                promoted.read(purged).hasGap("purged");
            }
        }
    }

    private static void await(TestDatabase replica, String table, int rows) throws InterruptedException {
        for (int tries = 0; replica.rows("SELECT id FROM " + table).size() < rows; tries++) {
            assertThat(tries).as("tries until the replica has caught up").isLessThan(3000);
            Thread.sleep(20);
        }
    }

    @Test
    void halfAnEventAtTheEndOfAFileIsAGapOnlyForThoseWhoHaveNotPassedIt() throws IOException {
        Follower a = capture.follow("a");
        Follower across = a.copy();
        across.acrossGaps = true;
        db.execute(
                "INSERT INTO a VALUES (1, 'x')", "INSERT INTO a VALUES (2, REPEAT('x', 10000))", "FLUSH BINARY LOGS");
        List<List<@Nullable String>> files = db.rows("SHOW BINARY LOGS");
        Path cut = Path.of(
                CaptureSession.value(db, "SELECT @@datadir"),
                files.get(files.size() - 2).get(0));
        try (FileChannel file = FileChannel.open(cut, StandardOpenOption.WRITE)) {
            file.truncate(file.size() - 5000);
        }
        Follower b = capture.follow("b");
        db.execute("INSERT INTO a VALUES (3, 'y')", "INSERT INTO b VALUES (4, 'z')");

        List<Seen> seen = capture.readAll(a, across, b);

        seen.get(0).hasGap("without an end", "+1 x");
        seen.get(1).hasGap("without an end", "+1 x", "+3 y");
        seen.get(2).is("+4 z");
    }
}
