package forager.storage.s3;

import forager.core.storage.Prefetching;
import forager.core.storage.ReadOnlyChannel;
import forager.core.table.Location;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/**
 * An object, open for reading. A request takes as long as a megabyte does to arrive, so it makes few:
 *
 * <ul>
 *   <li>Opening fetches the object's end, which gives its size, its footer, and all of a small object.
 *   <li>Announced ranges are joined where they lie close, and each is fetched once into a {@link SpoolFile}.
 *   <li>Other reads share one download while they go forward, and each such download is longer than the last.
 * </ul>
 */
final class S3Channel extends ReadOnlyChannel implements Prefetching {
    static final int TAIL_BYTES = 256 << 10;

    /** A gap up to this size is read and thrown away, to save a request. */
    private static final int GAP_BYTES = 1 << 20;

    /** A read of less, such as that of a file's magic number, is seldom followed by the next bytes. */
    private static final int PEEK_BYTES = 4 << 10;

    private static final int FIRST_DOWNLOAD_BYTES = 1 << 20;
    private static final int GROWTH = 8;
    private static final long LONGEST_DOWNLOAD = 1L << 30;
    private static final int COPY_BYTES = 64 << 10;

    private final S3Connection connection;
    private final @Nullable Path scratch;
    private final Location file;
    private final @Nullable String etag;
    private final byte[] tail;
    private final long tailStart;

    /** The announced ranges, by their starts. */
    private final NavigableMap<Long, Long> announced = new TreeMap<>();

    /** Where in the spool each fetched range lies, by its start. */
    private final Map<Long, Long> spooled = new HashMap<>();

    private @Nullable SpoolFile spool;
    private @Nullable S3Download download;
    private long downloadBytes;

    private S3Channel(
            S3Connection connection,
            @Nullable Path scratch,
            Location file,
            @Nullable String etag,
            long size,
            byte[] tail) {
        super(size);
        this.connection = connection;
        this.scratch = scratch;
        this.file = file;
        this.etag = etag;
        this.tail = tail;
        tailStart = size - tail.length;
    }

    static S3Channel open(S3Connection connection, @Nullable Path scratch, Location file) throws IOException {
        ResponseInputStream<GetObjectResponse> answer = connection
                .callUnless(
                        416,
                        file,
                        s3 -> s3.getObject(request -> request.bucket(ObjectKeys.bucket(file))
                                .key(ObjectKeys.key(file))
                                .range("bytes=-" + TAIL_BYTES)))
                .orElse(null);
        long size = answer == null ? -1 : sizeOf(answer.response());
        if (answer != null && size > 0 && S3Download.start(answer.response()) == Math.max(0, size - TAIL_BYTES)) {
            String etag = answer.response().eTag();
            byte[] tail = new byte[(int) Math.min(size, TAIL_BYTES)];
            try (S3Download end = new S3Download(connection, file, etag, size - tail.length, size).continuing(answer)) {
                end.readFully(tail, tail.length);
            }
            return new S3Channel(connection, scratch, file, etag, size, tail);
        }
        // Stores differ on an empty object's last bytes, and some on a range that is longer than the object.
        if (answer != null) {
            answer.abort();
        }
        HeadObjectResponse head = connection.head(file).orElseThrow(() -> new NoSuchFileException(file.toString()));
        return new S3Channel(connection, scratch, file, head.eTag(), head.contentLength(), new byte[0]);
    }

    /** Negative if the answer does not say. */
    private static long sizeOf(GetObjectResponse answer) {
        String range = answer.contentRange();
        if (range == null) {
            return Objects.requireNonNullElse(answer.contentLength(), -1L);
        }
        return range.matches("\\D*\\d+-\\d+/\\d+") ? Long.parseLong(range.substring(range.indexOf('/') + 1)) : -1;
    }

    @Override
    public void willRead(List<Range> ranges) {
        announced.clear();
        spooled.clear();
        for (Range range :
                ranges.stream().sorted(Comparator.comparingLong(Range::start)).toList()) {
            Map.Entry<Long, Long> last = announced.lastEntry();
            boolean joins = last != null && range.start() - last.getValue() <= GAP_BYTES;
            announced.merge(joins ? announced.lastKey() : range.start(), Math.min(range.end(), tailStart), Math::max);
        }
    }

    @Override
    protected int readAt(long position, ByteBuffer target) throws IOException {
        if (position >= tailStart) {
            int count = (int) Math.min(target.remaining(), size() - position);
            target.put(tail, (int) (position - tailStart), count);
            return count;
        }
        Map.Entry<Long, Long> range = announced.floorEntry(position);
        return range != null && position < range.getValue()
                ? readAnnounced(range.getKey(), range.getValue(), position, target)
                : readStreamed(position, target);
    }

    private int readAnnounced(long start, long end, long position, ByteBuffer target) throws IOException {
        if (spool == null || spooled.isEmpty()) {
            closeSpool();
            spool = new SpoolFile(scratch);
        }
        Long offset = spooled.get(start);
        if (offset == null) {
            offset = spool.size();
            byte[] buffer = new byte[COPY_BYTES];
            try (S3Download whole = new S3Download(connection, file, etag, start, end)) {
                while (whole.position() < end) {
                    int count = (int) Math.min(COPY_BYTES, end - whole.position());
                    whole.readFully(buffer, count);
                    spool.append(buffer, 0, count);
                }
            }
            spooled.put(start, offset);
        }
        int count = (int) Math.min(target.remaining(), end - position);
        spool.read(offset + position - start, target.slice().limit(count));
        target.position(target.position() + count);
        return count;
    }

    private int readStreamed(long position, ByteBuffer target) throws IOException {
        S3Download from = downloadAt(position, target.remaining());
        if (!target.hasArray()) {
            byte[] bytes = new byte[Math.min(COPY_BYTES, target.remaining())];
            int count = from.read(bytes, 0, bytes.length);
            target.put(bytes, 0, count);
            return count;
        }
        int count = from.read(target.array(), target.arrayOffset() + target.position(), target.remaining());
        target.position(target.position() + count);
        return count;
    }

    /** A download whose next byte is the one at the position. */
    private S3Download downloadAt(long position, int wanted) throws IOException {
        S3Download last = download;
        boolean goesOn = last != null && position >= last.position() && position - last.position() <= GAP_BYTES;
        if (last != null && goesOn && position < last.end()) {
            while (last.position() < position) {
                byte[] gap = new byte[(int) Math.min(COPY_BYTES, position - last.position())];
                last.readFully(gap, gap.length);
            }
            return last;
        }
        if (last != null) {
            last.close();
        }
        long first = wanted < PEEK_BYTES ? PEEK_BYTES : FIRST_DOWNLOAD_BYTES;
        downloadBytes = Math.max(
                wanted,
                goesOn ? Math.min(LONGEST_DOWNLOAD, Math.max(FIRST_DOWNLOAD_BYTES, downloadBytes * GROWTH)) : first);
        download = new S3Download(connection, file, etag, position, Math.min(tailStart, position + downloadBytes));
        return download;
    }

    private void closeSpool() throws IOException {
        if (spool != null) {
            spool.close();
        }
    }

    @Override
    protected void release() throws IOException {
        if (download != null) {
            download.close();
        }
        closeSpool();
    }
}
