package forager.connectors.mysql.binlog;

import static forager.connectors.mysql.binlog.CaptureSession.COLUMNS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.connectors.mysql.binlog.CaptureSession.Follower;
import forager.connectors.mysql.binlog.CaptureSession.Seen;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.change.ChangeLog;
import forager.core.source.Input;
import forager.core.source.SourceSpec;
import forager.testing.FlakyProxy;
import forager.testing.PrivateMySql;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a read costs, and what it does when the network fails. */
class LogConnectionTest {
    private final TestDatabase db = PrivateMySql.withBinaryLog().newDatabase();
    private final FlakyProxy proxy = new FlakyProxy(db.port());
    private final CaptureSession capture = new CaptureSession(db.loginThrough(proxy));

    @BeforeEach
    void createTables() {
        db.execute("CREATE TABLE a " + COLUMNS, "CREATE TABLE b LIKE a");
    }

    @AfterEach
    void close() {
        capture.close();
        proxy.close();
        db.close();
    }

    @Test
    void laterReadsKeepTheConnectionEvenIfATableStandsAtAGap() {
        Follower a = capture.follow("a");
        Follower stopped = capture.follow("b");
        db.execute("TRUNCATE b", "INSERT INTO a VALUES (0, REPEAT('x', 100000))");
        capture.readAll(a, stopped.copy());
        proxy.reset();
        for (int id = 1; id < 4; id++) {
            db.execute("INSERT INTO a VALUES (" + id + ", 'x')");
            List<Seen> seen = capture.readAll(a, stopped.copy());
            seen.get(0).is("+" + id + " x");
            seen.get(1).hasGap("truncated");
            capture.read(a).is();
        }
        assertThat(proxy.connections()).isZero();
        assertThat(proxy.answerBytes()).isLessThan(50_000);
    }

    @Test
    void aKeptConnectionThatHasDiedIsReplaced() throws IOException {
        Follower a = capture.follow("a");
        capture.read(a).is();
        proxy.dropAll();
        db.execute("INSERT INTO a VALUES (1, 'x')");
        capture.read(a).is("+1 x");
    }

    @Test
    void aDamagedEventFailsTheReadAndTheNextOneIsRight() {
        Follower a = capture.follow("a");
        db.execute("INSERT INTO a VALUES (1, CONCAT('pre', 'cious'))");
        proxy.damage("precious");
        assertThatThrownBy(() -> capture.read(a))
                .isInstanceOfSatisfying(
                        ForagerException.class, e -> assertThat(e.kind()).isEqualTo(ForagerException.Kind.TRANSIENT))
                .hasMessageContaining("wrong checksum");
        proxy.reset();
        capture.read(a).is("+1 precious");
    }

    @ParameterizedTest
    @CsvSource({"true, FAILED, Stopped on request", "false, TRANSIENT, Cannot read the binary log"})
    void aWaitingReadEndsWithItsLogOrItsConnection(boolean closes, ForagerException.Kind kind, String message)
            throws Exception {
        Follower a = capture.follow("a");
        db.execute("INSERT INTO b VALUES (1, REPEAT('x', 300000))", "INSERT INTO a VALUES (1, 'awaited')");
        proxy.stallAt("awaited");
        FutureTask<Seen> read = new FutureTask<>(() -> capture.read(a));
        Thread reader = new Thread(read);
        reader.start();
        while (reader.isAlive() && !Arrays.toString(reader.getStackTrace()).contains("TransactionReader")) {
            Thread.sleep(10);
        }
        if (closes) {
            capture.log.close();
        } else {
            proxy.dropAll();
        }
        assertThatThrownBy(() -> read.get(20, TimeUnit.SECONDS))
                .cause()
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        ForagerException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    @Test
    void aServerThatIsDownFailsOnlyItsOwnTables() {
        SourceSpec direct = CaptureSession.spec(new Input.Shard(db.login(), null, "b", "direct"));
        SourceSpec sharded =
                CaptureSession.spec(new Input.Shard(null, null, "a"), new Input.Shard(db.login(), null, "b", "direct"));
        Follower b = capture.follow(direct);
        Follower both = capture.follow(sharded);
        db.execute("INSERT INTO a VALUES (1, 'x')", "INSERT INTO b VALUES (2, 'x')");
        capture.read(both.copy()).is("+1 x", "+2 x");
        proxy.close();
        try (ChangeLog.Stretch stretch = capture.log.read(List.of(b.start(), both.start()), null)) {
            b.take(stretch).is("+2 x");
            assertThatThrownBy(() -> both.take(stretch))
                    .isInstanceOfSatisfying(
                            ForagerException.class,
                            e -> assertThat(e.kind()).isEqualTo(ForagerException.Kind.TRANSIENT));
        }
    }

    @Test
    void aMissingPrivilegeIsNamed() {
        Follower a = capture.follow("a");
        Login login = db.user("secret", "SELECT");
        for (String granted : List.of("USAGE", "REPLICATION CLIENT")) {
            db.execute("GRANT " + granted + " ON *.* TO " + login.user());
            try (CaptureSession weak = new CaptureSession(login)) {
                assertThatThrownBy(() -> weak.read(a)).hasMessageContaining("REPLICATION SLAVE");
            }
        }
        db.execute("GRANT REPLICATION SLAVE ON *.* TO " + login.user(), "INSERT INTO a VALUES (1, 'x')");
        try (CaptureSession enough = new CaptureSession(login)) {
            enough.read(a).is("+1 x");
        }
    }

    @Test
    void aServerThatNoLongerLogsWholeRowsIsRefused() {
        Follower a = capture.follow("a");
        db.execute("SET GLOBAL binlog_row_image = MINIMAL");
        try {
            assertThatThrownBy(() -> capture.read(a)).hasMessageContaining("binlog_row_image = 'FULL';");
        } finally {
            db.execute("SET GLOBAL binlog_row_image = FULL");
        }
    }
}
