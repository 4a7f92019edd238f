package forager.storage.s3;

import static forager.storage.s3.S3Upload.PART_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.ForagerException;
import forager.core.storage.Storage;
import forager.core.table.Location;
import forager.testing.FlakyProxy;
import forager.testing.PrivateLake;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3UploadTest extends S3Fixture {
    private static final byte[] TWO_PARTS = random(PART_BYTES + 1);

    @ParameterizedTest
    @CsvSource({"0, 1", "1, 1", "8388608, 1", "8388609, 2", "25165825, 4"})
    void anObjectAppearsWholeWhenItIsClosed(int size, int puts) throws IOException {
        byte[] content = random(size);
        Location file = root.resolve("a");
        try (OutputStream out = storage.create(file)) {
            for (int at = 0; at < size; at += 3_000_001) {
                out.write(content, at, Math.min(3_000_001, size - at));
            }
            assertThat(storage.exists(file)).isFalse();
        }
        assertThat(proxy.requests())
                .filteredOn(request -> request.startsWith("PUT"))
                .hasSize(puts);
        assertThat(storage.size(file)).isEqualTo(size);
        assertHolds(file, content);
        assertThat(openUploads()).isEmpty();
    }

    @Test
    void brokenRequestsAndLostAnswersAreRepeated() throws IOException {
        proxy.dropRequests("partNumber=1", 100_000, 1);
        proxy.dropAnswers("partNumber=2", 0, 1);
        proxy.dropAnswers("POST .*uploadId", 0, 1);
        proxy.dropAnswers("PUT .*small", 0, 1);
        assertHolds(write("large", TWO_PARTS), TWO_PARTS);
        assertHolds(write("small", random(9)), random(9));
        assertThat(proxy.drops()).isEqualTo(4);
        assertThat(openUploads()).isEmpty();
    }

    @Test
    void anAnswerThatBreaksOffAfterItsStatusLosesNoPart() throws IOException {
        proxy.dropAnswers("POST .*uploads", 23, 1);

        assertHolds(write("a", TWO_PARTS), TWO_PARTS);
        assertThat(proxy.drops()).isOne();
        storage.abortUploads(root);
    }

    @Test
    void anUploadThatSomeoneElseAbortsIsNotTakenForComplete() throws IOException {
        OutputStream out = begin(storage, "a");
        storage.abortUploads(root);

        assertThatThrownBy(out::close).isInstanceOf(IOException.class);
        assertThat(storage.exists(root.resolve("a"))).isFalse();
    }

    @Test
    void aCompletionThatNeverArrivesFailsTheUpload() throws IOException {
        proxy.dropRequests("POST .*uploadId", 0, FlakyProxy.ALWAYS);

        assertThat(failureOf(() -> write("a", TWO_PARTS)).kind()).isEqualTo(ForagerException.Kind.TRANSIENT);
        assertThat(openUploads()).isEmpty();
        assertThat(storage.dataFiles(root)).isEmpty();
    }

    @Test
    void aCompletionWhoseAnswersAreAllLostIsSeenByItsObject() throws IOException {
        proxy.dropAnswers("POST .*uploadId", 0, FlakyProxy.ALWAYS);

        assertHolds(write("a", TWO_PARTS), TWO_PARTS);
        assertThat(proxy.drops()).isGreaterThan(1);
    }

    @Test
    void aFailedUploadIsAborted() throws IOException {
        proxy.dropRequests("partNumber=2", 0, FlakyProxy.ALWAYS);
        assertThat(failureOf(() -> write("a", TWO_PARTS)).kind()).isEqualTo(ForagerException.Kind.TRANSIENT);
        assertThat(openUploads()).isEmpty();
        assertThat(storage.dataFiles(root)).isEmpty();
    }

    @Test
    void anInterruptedUploadIsAbortedAndCannotBeCompleted() throws IOException {
        OutputStream out = begin(storage, "a");
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> out.write(1)).hasMessage("Stopped on request.");
        assertThat(Thread.interrupted()).isTrue();
        assertThatThrownBy(out::close).hasMessageContaining("was aborted");
        assertThat(openUploads()).isEmpty();
        assertThat(storage.dataFiles(root)).isEmpty();
    }

    @Test
    void closingTheStorageAbortsWhatIsOpen() throws IOException {
        try (S3Storage run = new S3Storage(LAKE.settings())) {
            begin(run, "a");
            assertThat(openUploads()).containsExactly("a");
        }
        assertThat(openUploads()).isEmpty();
    }

    @Test
    void whatAKilledProcessLeftIsAbortedByItsFolderOrName() throws IOException {
        for (String name : List.of("t/p=1/a", "t/b", "t2/own", "t2/foreign")) {
            OTHER_TOOL.createMultipartUpload(
                    request -> request.bucket(PrivateLake.BUCKET).key(ObjectKeys.prefix(root) + name));
        }
        assertThat(storage.abortUploads(root.resolve("t"))).isEqualTo(2);
        assertThat(storage.abortUploads(root, file -> file.name().equals("own")))
                .isEqualTo(1);
        assertThat(openUploads()).containsExactly("t2/foreign");
        assertThat(storage.abortUploads(root)).isEqualTo(1);
    }

    @Test
    void theBufferHasNoNameOnDisk(@TempDir Path scratch) throws IOException {
        try (S3Storage run = new S3Storage(LAKE.settings().withScratch(scratch))) {
            begin(run, "a");
            assertThat(scratch).isEmptyDirectory();
        }
    }

    private OutputStream begin(Storage in, String name) throws IOException {
        OutputStream out = in.create(root.resolve(name));
        out.write(TWO_PARTS);
        return out;
    }
}
