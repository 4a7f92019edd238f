package forager.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import forager.core.ForagerException;
import forager.core.ForagerException.Kind;
import forager.core.Secret;
import forager.core.storage.S3Settings;
import forager.core.storage.Storage;
import forager.core.storage.Storage.Entry;
import forager.core.storage.StorageSettings;
import forager.core.table.Location;
import forager.testing.FlakyProxy;
import forager.testing.PrivateLake;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Names, listings, deletes and refusals. */
class S3StorageTest extends S3Fixture {
    @Test
    void listsNamesAsTheyAre() throws IOException {
        Location odd = write("k=a%3Ab *{?#+&<中/000000_0", random(3));
        Location plain = write("a", random(0));
        Location sibling = write("k=a%3Ab *{?#+&<中-2", random(1));
        Location hidden = write("_tmp/x", random(1));
        assertThat(storage.list(root))
                .extracting(Entry::location)
                .containsExactly(hidden.parent(), plain, odd.parent(), sibling);
        assertThat(storage.dataFiles(root)).extracting(Entry::location).containsExactly(plain, odd, sibling);
        assertThat(storage.dataFiles(hidden.parent()))
                .extracting(Entry::location)
                .containsExactly(hidden);
        assertThat(storage.list(odd.parent()))
                .containsExactly(storage.entry(odd).orElseThrow());
        assertThat(storage.entry(odd.parent()).orElseThrow().isDirectory()).isTrue();
        assertThat(storage.entry(plain).orElseThrow().isDirectory()).isFalse();
        assertThat(storage.entry(root.parent()).orElseThrow().isDirectory()).isTrue();
        assertHolds(odd, random(3));
        storage.deleteFiles(List.of(odd, sibling));
        assertThat(storage.dataFiles(root)).extracting(Entry::location).containsExactly(plain);
    }

    @Test
    void hadoopsSchemeNamesTheSameObjects() throws IOException {
        Location file = write("a", random(5));
        Location hadoop = new Location("s3a://lake", file.path());
        assertHolds(hadoop, random(5));
        assertThat(storage.qualified(hadoop)).isEqualTo(hadoop);
        assertThat(storage.real(hadoop)).isEqualTo(file);
        assertThat(storage.list(hadoop.parent())).extracting(Entry::location).containsExactly(hadoop);
    }

    @Test
    void folderMarkersAreNotFiles() throws IOException {
        put("empty/", random(0));
        put("t_$folder$", random(0));
        Location file = put("t/a", random(1));
        assertThat(storage.list(root))
                .extracting(entry -> entry.location().name())
                .containsExactly("empty", "t");
        assertThat(storage.dataFiles(root)).extracting(Entry::location).containsExactly(file);
        assertThat(storage.entry(root.resolve("empty")).orElseThrow().isDirectory())
                .isTrue();
        assertThat(storage.list(root.resolve("empty"))).isEmpty();
    }

    /** A server that keeps objects as files cannot have such keys. */
    @Test
    @EnabledIfEnvironmentVariable(named = "FORAGER_TEST_S3_URL", matches = ".+")
    void keysThatNoFileSystemHas() throws IOException {
        put("t", random(0));
        Location file = put("t/a", random(1));
        assertThat(storage.list(root)).containsExactly(new Entry(file.parent(), true, 0, 0));
        assertThat(storage.entry(file.parent()).orElseThrow().isDirectory()).isTrue();
        assertThat(storage.dataFiles(root)).extracting(Entry::location).containsExactly(file);
        put("t//b", random(1));
        assertThat(failureOf(() -> storage.dataFiles(root))).hasMessageContaining("t//b`, which is not a path");
        assertThat(failureOf(() -> storage.list(file.parent()))).hasMessageContaining("which is not a path");
        storage.delete(file.parent());
        assertThat(storage.list(root)).isEmpty();
    }

    @Test
    void theEtagShowsAChangeThatSizeAndTimeMayNot() throws IOException {
        String before = storage.entry(put("a", new byte[] {1})).orElseThrow().etag();
        assertThat(storage.entry(put("a", new byte[] {2})).orElseThrow().etag()).isNotEqualTo(before);
    }

    @Test
    void missingThingsAreMissing() throws IOException {
        Location missing = root.resolve("no/such");
        assertThatThrownBy(() -> storage.open(missing)).isInstanceOf(NoSuchFileException.class);
        assertThatThrownBy(() -> storage.size(missing)).isInstanceOf(NoSuchFileException.class);
        assertThat(storage.entry(missing)).isEmpty();
        assertThat(storage.list(missing)).isEmpty();
        storage.delete(missing);
        storage.deleteFiles(List.of(missing, root.resolve("other")));
        assertThat(storage.abortUploads(missing)).isZero();
    }

    @Test
    void nothingIsReplacedOrRenamed() throws IOException {
        Location old = write("old", random(3));
        assertThatThrownBy(() -> storage.create(old)).isInstanceOf(FileAlreadyExistsException.class);
        assertThatThrownBy(() -> storage.list(old)).isInstanceOf(NotDirectoryException.class);
        assertThatThrownBy(() -> storage.rename(old, root.resolve("new")))
                .hasMessageContaining("table-format: iceberg");
        assertThatThrownBy(() -> storage.requireRenames(root)).hasMessageContaining("table-format: iceberg");
        assertHolds(old, random(3));
    }

    @Test
    void aFolderIsNotEveryKeyThatStartsWithItsName() throws IOException {
        write("orders/p=1/a", random(1));
        write("orders/b", random(1));
        Location kept = write("orders_old/a", random(1));
        assertThat(storage.entry(root.resolve("order"))).isEmpty();
        storage.delete(root.resolve("orders"));
        assertThat(storage.list(root)).extracting(Entry::location).containsExactly(kept.parent());
    }

    @Test
    void listsAndDeletesMoreThanAPage() throws IOException {
        List<Location> files = IntStream.range(10_000, 11_003)
                .parallel()
                .mapToObj(i -> put("f" + i, random(1)))
                .toList();
        assertThat(storage.list(root)).extracting(Entry::location).isEqualTo(files);
        assertThat(storage.dataFiles(root)).extracting(Entry::location).isEqualTo(files);
        storage.deleteFiles(files.subList(1, files.size()));
        assertThat(proxy.requests()).hasSize(6);
        assertThat(storage.list(root)).extracting(Entry::location).containsExactly(files.get(0));
    }

    @ParameterizedTest
    @CsvSource({"test, wr0ng-value, secret", "wr0ng-value, test-secret, access-key"})
    void aWrongKeyIsNamedAndNotShown(String accessKey, String secretKey, String advice) {
        S3Settings.Keys keys = new S3Settings.Keys(new Secret(accessKey), new Secret(secretKey), Secret.NONE);
        S3Settings settings = new S3Settings(LAKE.endpoint(), PrivateLake.REGION, keys, null);
        try (S3Storage wrong = new S3Storage(new StorageSettings(Map.of(), List.of(), settings, null))) {
            assertThat(failuresOf(wrong, root.resolve("a"))).allSatisfy(failure -> {
                assertThat(failure.kind()).isEqualTo(Kind.INVALID);
                assertThat(failure).hasMessageContaining(advice).hasMessageNotContainingAny("wr0ng", "test-secret");
            });
        }
    }

    /** With no body, and with half of it. */
    @ParameterizedTest
    @ValueSource(ints = {23, 400})
    void aListingThatBreaksOffIsRepeated(int afterBytes) throws IOException {
        Location file = write("a", random(1));
        proxy.dropAnswers("list-type", afterBytes, 1);
        assertThat(storage.list(root)).extracting(Entry::location).containsExactly(file);
        assertThat(proxy.drops()).isOne();

        proxy.dropAnswers("list-type", afterBytes, FlakyProxy.ALWAYS);
        assertThat(failureOf(() -> storage.list(root)).kind()).isEqualTo(Kind.TRANSIENT);
    }

    @Test
    void aMissingBucketIsNotAnEmptyOne() {
        assertThat(failuresOf(storage, Location.parse("s3://nobody/a"))).allSatisfy(failure -> {
            assertThat(failure.kind()).isEqualTo(Kind.INVALID);
            assertThat(failure).hasMessageContaining("has no bucket `nobody`");
        });
    }

    private static List<ForagerException> failuresOf(Storage storage, Location file) {
        return Arrays.asList(
                failureOf(() -> storage.entry(file)),
                failureOf(() -> storage.list(file)),
                failureOf(() -> storage.open(file)),
                failureOf(() -> {
                    storage.create(file).close();
                    return file;
                }));
    }

    @Test
    void aServerThatDoesNotAnswerIsATransientFailure() {
        proxy.dropRequests("", 0, FlakyProxy.ALWAYS);
        ForagerException failure = failureOf(() -> storage.list(root));
        assertThat(failure.kind()).isEqualTo(Kind.TRANSIENT);
        assertThat(failure).hasMessageContaining("S3 at " + proxy.url() + " does not answer");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | <html><body>Console</body></html>                                            | INVALID   | not of its console
            404 | Not here                                                                     | FAILED    | the address of an S3 API
            500 | <Error><Code>InternalError</Code></Error>                                    | TRANSIENT | 500 InternalError
            400 | <Error><Code>Odd</Code><Message>Bad test-secret given</Message></Error>      | FAILED    | 400 Odd (Bad *** given)
            """)
    void otherAnswersAreExplained(int status, String body, Kind kind, String message) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(status, body.length());
            exchange.getResponseBody().write(body.getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        try (S3Storage other = new S3Storage(
                PrivateLake.settings("http://127.0.0.1:" + server.getAddress().getPort()))) {
            ForagerException failure = failureOf(() -> other.list(root));
            assertThat(failure).hasMessageContaining(message);
            assertThat(failure.kind()).isEqualTo(kind);
        } finally {
            server.stop(0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3a://KEY:hunter2@lake/w", "s3://KEY:hun/ter2@lake/w", "s3:///w"})
    void aPathWithNoBucketIsRefusedWithoutBeingQuoted(String path) {
        assertThatThrownBy(() -> storage.qualified(Location.parse(path)))
                .hasMessageContaining("s3://BUCKET/FOLDER")
                .hasMessageNotContaining("hun");
    }
}
