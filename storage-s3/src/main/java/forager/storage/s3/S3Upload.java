package forager.storage.s3;

import forager.core.ForagerException;
import forager.core.storage.StorageFailure;
import forager.core.table.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * Writes one object, which appears when the stream is closed. One that fits into a part takes a single request. A larger
 * one is a multipart upload, whose parts are sent while the next is filled. After any failure the upload is aborted, and
 * the object never appears.
 */
final class S3Upload extends OutputStream {
    /** All parts but the last are this long, since R2 refuses unequal ones. */
    static final int PART_BYTES = 8 << 20;

    private static final int MOST_PARTS = 10_000;
    private static final int PARTS_IN_FLIGHT = 2;
    private static final int NOT_FOUND = 404;

    private enum State {
        OPEN,
        COMPLETE,
        ABORTED
    }

    private final S3Connection connection;
    private final Executor senders;
    private final @Nullable Path scratch;
    private final Consumer<S3Upload> onEnd;
    private final Location file;
    private final String bucket;
    private final String key;
    private final MessageDigest md5 = md5();
    private final List<CompletableFuture<CompletedPart>> parts = new ArrayList<>();
    private SpoolFile filling;
    private @Nullable String uploadId;
    private long size;
    private State state = State.OPEN;
    private @Nullable Throwable failedWrite;

    S3Upload(S3Connection connection, Executor senders, @Nullable Path scratch, Location file, Consumer<S3Upload> onEnd)
            throws IOException {
        this.connection = connection;
        this.senders = senders;
        this.scratch = scratch;
        this.file = file;
        this.onEnd = onEnd;
        bucket = ObjectKeys.bucket(file);
        key = ObjectKeys.key(file);
        filling = new SpoolFile(scratch);
    }

    /** Content-MD5 is the one checksum that every store verifies. */
    private static MessageDigest md5() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (state != State.OPEN) {
            throw notOpen();
        }
        try {
            for (int done = 0; done < length; ) {
                if (filling.size() == PART_BYTES) {
                    sendPart();
                    filling = new SpoolFile(scratch);
                }
                int count = (int) Math.min(length - done, PART_BYTES - filling.size());
                filling.append(bytes, offset + done, count);
                md5.update(bytes, offset + done, count);
                done += count;
                size += count;
            }
        } catch (IOException | RuntimeException | Error e) {
            failedWrite = e;
            abort();
            throw e;
        }
    }

    private void sendPart() throws IOException {
        if (parts.size() == MOST_PARTS) {
            throw new StorageFailure(
                    ForagerException.Kind.INVALID,
                    file + " would be larger than " + (((long) MOST_PARTS * PART_BYTES) >> 30)
                            + " GB. Write smaller files",
                    null);
        }
        if (uploadId == null) {
            uploadId = connection
                    .call(
                            file,
                            s3 -> s3.createMultipartUpload(
                                    request -> request.bucket(bucket).key(key)))
                    .uploadId();
        }
        if (parts.size() >= PARTS_IN_FLIGHT) {
            await(parts.get(parts.size() - PARTS_IN_FLIGHT));
        }
        String id = uploadId;
        int number = parts.size() + 1;
        SpoolFile content = filling;
        String checksum = checksum();
        parts.add(CompletableFuture.supplyAsync(() -> send(id, number, content, checksum), senders));
    }

    private CompletedPart send(String id, int number, SpoolFile content, String checksum) {
        try (content) {
            String etag = connection
                    .call(
                            file,
                            s3 -> s3.uploadPart(
                                    request -> request.bucket(bucket)
                                            .key(key)
                                            .uploadId(id)
                                            .partNumber(number)
                                            .contentMD5(checksum),
                                    body(content)))
                    .eTag();
            return CompletedPart.builder().partNumber(number).eTag(etag).build();
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }

    /** Of the bytes since the last call. */
    private String checksum() {
        return Base64.getEncoder().encodeToString(md5.digest());
    }

    private static RequestBody body(SpoolFile content) {
        return RequestBody.fromContentProvider(content::newStream, content.size(), "application/octet-stream");
    }

    private static CompletedPart await(CompletableFuture<CompletedPart> part) throws IOException {
        try {
            return part.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw ForagerException.explained(e);
        }
    }

    /** Throws after a failed write too, so that nobody takes the object for written. */
    @Override
    public synchronized void close() throws IOException {
        if (state == State.ABORTED) {
            throw notOpen();
        }
        if (state == State.COMPLETE) {
            return;
        }
        try {
            if (parts.isEmpty()) {
                String checksum = checksum();
                connection.call(
                        file,
                        s3 -> s3.putObject(
                                request -> request.bucket(bucket).key(key).contentMD5(checksum), body(filling)));
                filling.close();
            } else {
                completeParts();
            }
            state = State.COMPLETE;
            onEnd.accept(this);
        } finally {
            abort();
        }
    }

    private void completeParts() throws IOException {
        sendPart();
        List<CompletedPart> sent = new ArrayList<>();
        for (CompletableFuture<CompletedPart> part : parts) {
            sent.add(await(part));
        }
        try {
            confirm(sent);
        } catch (StorageFailure e) {
            // If only the answer was lost, the SDK's next attempt finds the upload gone, and the object there.
            if (!isStored()) {
                throw e;
            }
        }
    }

    private void confirm(List<CompletedPart> sent) throws IOException {
        boolean confirmed = connection
                .callUnless(
                        NOT_FOUND,
                        file,
                        s3 -> s3.completeMultipartUpload(request -> request.bucket(bucket)
                                .key(key)
                                .uploadId(uploadId)
                                .multipartUpload(upload -> upload.parts(sent))))
                .isPresent();
        if (!confirmed) {
            throw new StorageFailure(
                    ForagerException.Kind.FAILED, "the upload of " + file + " was aborted by someone else", null);
        }
    }

    /** {@link S3Storage#create} refuses a key that is taken, so an object there is from this upload. */
    private boolean isStored() throws IOException {
        return connection
                .head(file)
                .filter(found -> found.contentLength() == size)
                .isPresent();
    }

    /** Discards the object, unless it is complete. */
    synchronized void abort() {
        if (state != State.OPEN) {
            return;
        }
        state = State.ABORTED;
        onEnd.accept(this);
        // The SDK sends nothing for an interrupted thread.
        boolean interrupted = Thread.interrupted();
        try (SpoolFile unused = filling) {
            // A part that arrived after the abort would stay in the store.
            CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                    .exceptionally(failure -> null)
                    .join();
            if (uploadId != null) {
                abort(connection, file, key, uploadId);
            }
        } catch (IOException | ForagerException e) {
            // The failure that led here is the one to report. Storage.abortUploads finds what is left.
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    static void abort(S3Connection connection, Location about, String key, String uploadId) throws IOException {
        connection.callUnless(
                NOT_FOUND,
                about,
                s3 -> s3.abortMultipartUpload(request ->
                        request.bucket(ObjectKeys.bucket(about)).key(key).uploadId(uploadId)));
    }

    private IOException notOpen() {
        return new IOException(
                "the upload of " + file + (state == State.ABORTED ? " was aborted" : " is complete"), failedWrite);
    }
}
