package forager.pipelines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import forager.core.ForagerException;
import forager.core.Sha256;
import forager.core.storage.Storage;
import forager.core.table.Location;
import forager.core.table.TableName;
import forager.pipelines.CatalogFront.Answer;
import forager.pipelines.CatalogFront.Request;
import forager.pipelines.report.RunReport;
import forager.query.context.SessionOptions;
import forager.query.session.Session;
import forager.testing.PrivateLake;
import forager.warehouse.PublishStep;
import forager.warehouse.Warehouse;
import forager.warehouse.iceberg.IcebergFormat;
import forager.warehouse.iceberg.catalog.IcebergCatalog;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole runs against Iceberg's own REST server. */
class RestCatalogTest extends WithLake {
    private static final String COMMIT = "POST .*/tables/t";
    private static final String CREATE = "POST .*/tables";

    private CatalogFront front;
    private int pods;

    @BeforeEach
    void start() throws IOException {
        front = new CatalogFront();
        useProperties("");
    }

    @AfterEach
    void stop() {
        front.close();
    }

    private void useProperties(String properties) {
        configure("state: {path: ./state}, iceberg: {url: '" + front.url() + "', properties: {" + properties + "}}");
    }

    /** The next run has an empty disk. */
    private void newPod() {
        configure("state: {path: ./pod" + ++pods + ", disposable: true}, iceberg: {url: '" + front.url() + "'}");
    }

    private void requireToken(String token) {
        front.handler = request -> request.is("POST /login")
                ? request.body().contains("client_secret=hunter2")
                        ? new Answer(200, "{\"access_token\": \"" + token + "\", \"token_type\": \"bearer\"}")
                        : new Answer(
                                401,
                                "{\"error\": \"invalid_client\", \"error_description\": \"" + request.body() + "\"}")
                : request.header("Authorization").equals("Bearer " + token)
                        ? front.pass(request)
                        : Answer.error(401, "Unknown: " + request.header("Authorization"));
    }

    @Test
    void logsInWithATokenOrOAuthAndQuotesNeither() {
        requireToken("s3same");
        String oauth = "oauth2-server-uri: '" + front.url() + "/login', credential: 'etl:";
        for (String wrong : List.of("token: hunter3", oauth + "hunter3/+'")) {
            useProperties(wrong);
            ForagerException failure = rig.fail(APPEND);
            assertThat(failure).hasMessageContaining("Check the login").hasMessageContaining("***");
            assertThat(ForagerException.causes(failure))
                    .noneMatch(cause -> cause.toString().contains("hunter3"));
            assertThat(failure.kind()).isEqualTo(ForagerException.Kind.INVALID);
            assertThat(rig.pipeline(APPEND).warehouse().toString()).doesNotContain("hunter3");
        }
        for (String right : List.of("token: s3same", oauth + "hunter2'")) {
            useProperties(right + ", warehouse: lake");
            db.execute("INSERT INTO t SELECT MAX(id) + 1, 1 FROM t");
            rig.load(APPEND);
            assertLoaded();
        }
        assertThat(front.requests)
                .anyMatch(request -> request.target().toString().equals("/v1/config?warehouse=lake"));
    }

    private void useCredential() {
        useProperties("oauth2-server-uri: '" + front.url() + "/login', credential: 'etl:hunter2'");
    }

    @Test
    void aTokenThatExpiresDuringALoadIsReplaced() {
        requireToken("first");
        useCredential();
        rig.load(APPEND);
        db.execute("INSERT INTO t VALUES (3, 1)");
        rig.observer = step -> {
            if (step == PublishStep.FILES_READY) {
                requireToken("second");
            }
        };
        rig.load(APPEND);
        assertLoaded();
    }

    /** Few login servers exchange one token for another, which is what Iceberg's client would ask for. */
    @Test
    void aTokenIsRenewedByTheCredential() throws InterruptedException {
        BlockingQueue<String> logins = new LinkedBlockingQueue<>();
        front.handler = request -> request.is("POST /login") && logins.add(request.body())
                ? new Answer(200, "{\"access_token\": \"brief\", \"token_type\": \"bearer\", \"expires_in\": 1}")
                : front.pass(request);
        useCredential();
        try (Warehouse open = Warehouse.open(rig.pipeline(APPEND).warehouse().store())) {
            ((IcebergFormat) open.formats().named("iceberg")).catalog().databases();
            for (int login = 0; login < 2; login++) {
                assertThat(logins.poll(1, TimeUnit.MINUTES)).contains("grant_type=client_credentials");
            }
        }
    }

    @Test
    void signsEveryRequest() {
        useProperties("rest.auth.type: sigv4, rest.signing-name: glue, rest.signing-region: eu-west-1, token: s3same");
        front.handler = request -> request.header("Authorization").equals(signatureOf(request))
                        && request.header("Original-Authorization").equals("Bearer s3same")
                ? front.pass(request)
                : Answer.error(403, "Wrong signature");
        rig.load(APPEND);

        assertLoaded();
        assertThat(rig.table("t").columns().get(1).comment()).isEqualTo("值");
        rig.warehouseKeys =
                rig.warehouseKeys.replace("token:", "rest.access-key-id: test, rest.secret-access-key: other, token:");
        assertThat(rig.fail(APPEND)).hasMessageContaining("Wrong signature");
    }

    /** By Amazon's specification, with none of its SDK. */
    private static String signatureOf(Request request) {
        String time = request.header("X-Amz-Date");
        String scope = time.substring(0, 8) + "/eu-west-1/glue/aws4_request";
        String signed = request.header("Authorization").replaceAll(".*SignedHeaders=([^,]*),.*", "$1");
        String canonical = String.join(
                "\n",
                request.method(),
                request.target().getRawPath(),
                Objects.toString(request.target().getRawQuery(), ""),
                Stream.of(signed.split(";"))
                        .map(name -> name + ":" + request.header(name) + "\n")
                        .collect(joining()),
                signed,
                Sha256.hex(request.body()));
        byte[] key = ("AWS4" + PrivateLake.SECRET_KEY).getBytes(UTF_8);
        List<String> parts = new ArrayList<>(List.of(scope.split("/")));
        parts.add(String.join("\n", "AWS4-HMAC-SHA256", time, scope, Sha256.hex(canonical)));
        try {
            for (String part : parts) {
                Mac mac = Mac.getInstance("HmacSHA256");
                mac.init(new SecretKeySpec(key, "HmacSHA256"));
                key = mac.doFinal(part.getBytes(UTF_8));
            }
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
        return "AWS4-HMAC-SHA256 Credential=" + PrivateLake.ACCESS_KEY + "/" + scope + ", SignedHeaders=" + signed
                + ", Signature=" + HexFormat.of().formatHex(key);
    }

    @Test
    void aCommitWhoseAnswerIsLostIsLookedUp() {
        for (int status : new int[] {0, 504, 409, 403}) {
            front.handler = request -> {
                Answer answer = front.pass(request);
                if (request.is(COMMIT) && status == 0) {
                    throw new IllegalStateException("dropped");
                }
                return request.is(COMMIT) ? Answer.error(status, "Lost") : answer;
            };
            db.execute("INSERT INTO t SELECT MAX(id) + 1, 1 FROM t");
            rig.load(APPEND);
            assertLoaded();
        }
        assertThat(front.requests).filteredOn(request -> request.is(COMMIT)).hasSize(4);
    }

    @Test
    void aCommitThatLandsLateFindsItsFiles() {
        rig.load(APPEND);
        db.execute("INSERT INTO t VALUES (3, 1)");
        front.handler = request -> request.is(COMMIT) ? Answer.error(504, "Still working") : front.pass(request);
        assertThat(rig.fail(APPEND)).hasMessageContaining("has not confirmed");
        Request late = front.requests.stream()
                .filter(request -> request.is(COMMIT))
                .toList()
                .get(1);
        // Each clears up behind dead runs, the second with no word of the catalog.
        rig.sql("SELECT * FROM " + rig.name("t"));
        configure("state: {path: ./state}");
        rig.load("from: t, to: other");
        useProperties("");
        front.handler = front::pass;

        assertThat(front.pass(late).status()).isEqualTo(200);
        rig.load(APPEND);
        assertLoaded();
    }

    @Test
    void aFirstCommitOutlivesACommandThatDoesNotKnowTheCatalog() {
        rig.observer = step -> {
            if (step == PublishStep.COMMITTED) {
                throw new AssertionError("killed");
            }
        };
        rig.fail(APPEND);
        rig.observer = step -> {};
        configure("state: {path: ./state}");
        rig.load("from: t, to: other");
        useProperties("");

        assertLoaded();
        assertThat(rig.fail("from: t, to: other")).hasMessageContainingAll("Register", ".metadata.json");
    }

    @Test
    void aRefusedCommitLeavesNoFile() {
        front.handler = request -> request.is(COMMIT) ? Answer.error(403, "Read only") : front.pass(request);

        assertThat(rig.fail(APPEND)).hasMessageContaining("Read only");
        assertThat(dataFiles()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true, true", "false, false", "false, true"})
    void takesTheFolderThatTheCatalogChoosesAndNoKeys(boolean drafts, boolean choosesFolder) {
        front.handler = request -> {
            if (request.is(CREATE) && !drafts && request.body().contains("\"stage-create\":true")) {
                return Answer.error(400, "Not supported");
            }
            if (request.is(CREATE) && choosesFolder && request.body().contains(rig.warehouse.path())) {
                return Answer.error(403, "Not an allowed location");
            }
            Answer answer = front.pass(request);
            return !answer.body().contains("\"metadata\":")
                    ? answer
                    : new Answer(
                            answer.status(),
                            answer.body()
                                    .replaceFirst(
                                            "}$",
                                            ",\"config\":{\"s3.access-key-id\":\"vended\",\"s3.secret-access-key\":\"vended\"}}"));
        };
        String entry = APPEND + ", partition-by: [v], bucket-by: {columns: [id], count: 2}";
        rig.load(entry);
        db.execute("INSERT INTO t VALUES (3, 2)");
        rig.load(entry);

        assertLoaded();
        assertThat(dataFiles().isEmpty()).isEqualTo(choosesFolder);
        assertThat(rig.table("t").location().toString())
                .startsWith(choosesFolder ? "s3://lake/warehouse/" : rig.warehouse.toString());
        assertThat(front.requests)
                .allMatch(
                        request -> request.header("X-Iceberg-Access-Delegation").isEmpty());
    }

    @Test
    void aPlanChangesNothingAndSqlListsAndDropsTables() {
        try (PipelineRunner runner = rig.runner(APPEND)) {
            assertThat(runner.preview(List.of())).hasSize(1);
        }
        assertThat(front.requests).isNotEmpty().allMatch(request -> request.is("GET .*"));
        rig.load(APPEND);
        rig.inWarehouse(open -> {
            IcebergCatalog catalog = ((IcebergFormat) open.formats().named("iceberg")).catalog();
            assertThat(catalog.databases()).contains(database);
            assertThat(catalog.tables(database)).containsExactly(rig.name("t"));
            catalog.drop(rig.name("t"));
            catalog.dropDatabase(database);
            assertThat(catalog.tables(database)).isEmpty();
            return assertThat(catalog.databases()).doesNotContain(database);
        });

        // The files that are left could be those of a table that was renamed.
        rig.load(APPEND);
        assertThat(rig.table("t").location().name()).isEqualTo("t-2");
    }

    private RunReport runJob(String entry, int day) {
        newPod();
        try (PipelineRunner runner = rig.runner(entry)) {
            return runner.runScheduled(List.of(), Instant.EPOCH.plus(Duration.ofDays(day)));
        }
    }

    /** Another pod does a whole run just before this one commits. */
    private void overtake(Runnable other) {
        rig.observer = step -> {
            if (step == PublishStep.ALL_MOVED) {
                rig.observer = later -> {};
                if (pods % 2 == 1) {
                    other.run();
                }
            }
        };
    }

    @Test
    void podsWithEmptyDisksKeepTheCursorAndLoadNothingTwice() {
        newPod();
        rig.load(APPEND);
        db.execute("INSERT INTO t VALUES (3, 1)");
        newPod();
        rig.load(APPEND);
        db.execute("INSERT INTO t VALUES (4, 1)");
        overtake(() -> Rig.succeeded(runJob(APPEND, 2)));
        newPod();
        rig.load(APPEND);

        assertThat(pods).isEqualTo(4);
        assertLoaded();
        assertThat(dataFiles()).hasSize(3);
        newPod();
        rig.assertEqualToSource(APPEND);
        newPod();
        rig.undo("t");
        assertThat(rig.rows("t")).hasSize(3);
        useProperties("");
        assertThatThrownBy(() -> rig.rows("t")).hasMessageContaining("belongs to another state store");
    }

    /** A new pod's run stands still at a step while something else happens, and then dies. */
    private void dieAt(PublishStep when, String entry, Runnable meanwhile) {
        AtomicBoolean done = new AtomicBoolean();
        AtomicReference<Throwable> failure = new AtomicReference<>();
        rig.observer = step -> {
            if (step == when && !done.getAndSet(true)) {
                failure.set(catchThrowable(meanwhile::run));
                throw new AssertionError("killed");
            }
        };
        newPod();
        rig.fail(entry);
        assertThat(done).isTrue();
        assertThat(failure.get()).isNull();
    }

    private List<Storage.Entry> journal() {
        return ForagerException.trying("list", () -> S3.list(rig.warehouse.resolve(".forager/iceberg/journal")));
    }

    @Test
    void theValuesThatAKilledPodHasLeftGoWithANewMask() {
        String masked = APPEND + ", mask: {v: redact}";
        newPod();
        rig.load(APPEND);
        db.execute("INSERT INTO t VALUES (3, 1)");
        List<Location> clear = new ArrayList<>();
        dieAt(PublishStep.FILES_READY, APPEND, () -> {
            // Nothing tells the second pod that the first is dead.
            newPod();
            rig.load(APPEND);
            clear.addAll(dataFiles());
            assertThat(clear).hasSize(3);
            newPod();
            rig.load(masked);
            assertThat(dataFiles()).doesNotContainAnyElementsOf(clear);
        });
        assertThat(rig.rows("t")).hasSize(3);
        assertThat(journal()).isEmpty();
    }

    @Test
    void theNextPodDeletesWhatAKilledOneWasAboutTo() {
        String masked = APPEND + ", mask: {v: redact}";
        newPod();
        rig.load(APPEND);
        List<Location> clear = dataFiles();
        dieAt(PublishStep.COMMITTED, masked, () -> {});
        assertThat(dataFiles()).containsAll(clear);
        newPod();
        rig.load(masked);
        assertThat(dataFiles()).hasSize(1).doesNotContainAnyElementsOf(clear);
        assertThat(journal()).isEmpty();
    }

    @Test
    void theFilesOfAKilledPodGoAfterADay() {
        dieAt(PublishStep.FILES_READY, APPEND, () -> {
            List<Location> left = dataFiles();
            Location entry = journal().get(0).location();
            ForagerException.trying("age the journal", () -> {
                String text;
                try (InputStream in = S3.read(entry)) {
                    text = new String(in.readAllBytes(), UTF_8);
                }
                S3.deleteFiles(List.of(entry));
                try (OutputStream out = S3.create(entry)) {
                    out.write(text.replaceFirst(
                                    "\\d{4}-[\\d-]{5}T[\\d:.]+Z",
                                    Instant.now().minus(Duration.ofHours(25)).toString())
                            .getBytes(UTF_8));
                }
                return text;
            });
            newPod();
            rig.load(APPEND);
            assertThat(dataFiles()).hasSize(1).doesNotContainAnyElementsOf(left);
            assertThat(journal()).isEmpty();
        });
        assertLoaded();
    }

    @Test
    void aTagThatIsMadeDuringARunKeepsItsFiles() {
        rig.load(APPEND);
        List<Location> tagged = dataFiles();
        rig.observer = step -> {
            if (step == PublishStep.FILES_READY) {
                OtherEngine.change(
                        rig,
                        "t",
                        engine -> engine.table
                                .manageSnapshots()
                                .createTag(
                                        "audit", engine.table.currentSnapshot().snapshotId())
                                .commit());
            }
        };
        assertThat(rig.fail(APPEND + ", mask: {v: redact}")).hasMessageContaining("[audit]");
        assertThat(dataFiles()).isEqualTo(tagged);
    }

    @Test
    void aTableWhoseCreationIsUndoneIsNotListed() {
        rig.load(APPEND);
        Supplier<List<TableName>> listed = () -> {
            try (Session session = new Session(
                    rig.pipeline(APPEND).warehouse().store(),
                    new SessionOptions(64 << 20, rig.folder, Map.of(), false),
                    notice -> {})) {
                return session.tables(database);
            }
        };
        rig.undo("t");
        assertThat(listed.get()).isEmpty();
        rig.redo("t");
        assertThat(listed.get()).containsExactly(rig.name("t"));
    }

    @Test
    void twoPodsOfOneJobAppendOnce() {
        String entry = "from: t, mode: append";
        overtake(() -> Rig.succeeded(runJob(entry, 1)));

        assertThat(runJob(entry, 1).tables().get(0).failure()).hasMessageContaining("Nothing was loaded twice");
        assertThat(runJob(entry, 1).tables()).isEmpty();
        assertLoaded();
    }

    @Test
    void whatNeedsALastingStateIsRefused() {
        newPod();
        assertThat(rig.fail("from: t, mode: append, to-folder: '" + rig.folder.resolve("out") + "'"))
                .hasMessageContaining("disposable state");
        rig.top = "after: ['INSERT INTO u SELECT * FROM t']";
        assertThatThrownBy(() -> runJob(APPEND, 1)).hasMessageContaining("would add them again");
    }
}
