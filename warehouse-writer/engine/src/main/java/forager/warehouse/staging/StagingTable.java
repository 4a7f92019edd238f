package forager.warehouse.staging;

import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.core.type.Column;
import forager.formats.FileFormat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows in one scratch file, each bound for a numbered target. A batch is written as one group of rows for each target,
 * and a group points at its target's previous group, so memory grows with the targets and not with the rows. Safe for
 * many threads.
 */
public final class StagingTable implements Closeable {
    /** A group starts with its predecessor's position and length, and its own number of rows. */
    static final int HEADER_BYTES = 16;

    private static final int BATCH_ROWS = 4096;
    private static final int BATCH_BYTES = 1 << 18;

    /** Where a group lies. Its header says how many rows it has. */
    private record Extent(long position, int length) {}

    /** A group in a writer's buffer. */
    record Group(int target, int start, int length, int rows) {}

    private static final class Chain {
        Extent last = new Extent(0, 0);
        long rows;
        long bytes;
    }

    /** Consecutive rows of one target. {@code firstRow} counts from the target's first. */
    public static final class Piece {
        private final Extent last;
        private final long firstRow;
        private final long rows;

        private Piece(Extent last, long firstRow, long rows) {
            this.last = last;
            this.firstRow = firstRow;
            this.rows = rows;
        }

        public long firstRow() {
            return firstRow;
        }
    }

    private final List<Column> columns;
    private final ScratchFile file;
    private final Map<Integer, Chain> chains = new HashMap<>();
    private final Queue<Batch> idleBatches = new ConcurrentLinkedQueue<>();
    private long size;
    private long rows;

    public StagingTable(Path folder, List<Column> columns) {
        this.columns = columns;
        file = new ScratchFile(folder);
    }

    public List<Column> columns() {
        return columns;
    }

    public synchronized long rows() {
        return rows;
    }

    public synchronized long rows(int target) {
        Chain chain = chains.get(target);
        return chain == null ? 0 : chain.rows;
    }

    public synchronized long bytes(int target) {
        Chain chain = chains.get(target);
        return chain == null ? 0 : chain.bytes;
    }

    /** The targets that have rows, in order. */
    public synchronized List<Integer> targets() {
        return chains.keySet().stream().sorted().toList();
    }

    void append(byte[] buffer, int length, List<Group> groups) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, length);
        long position;
        synchronized (this) {
            position = size;
            size += length;
            for (Group group : groups) {
                Chain chain = chains.computeIfAbsent(group.target(), target -> new Chain());
                bytes.putLong(group.start(), chain.last.position())
                        .putInt(group.start() + 8, chain.last.length())
                        .putInt(group.start() + 12, group.rows());
                chain.last = new Extent(position + group.start(), group.length());
                chain.rows += group.rows();
                chain.bytes += group.length();
                rows += group.rows();
            }
        }
        file.write(bytes, position);
    }

    /** Cuts a target's rows into at most {@code count} pieces of about equal size. */
    public List<Piece> pieces(int target, int count) throws IOException {
        Chain chain;
        synchronized (this) {
            chain = chains.getOrDefault(target, new Chain());
        }
        List<Piece> pieces = new ArrayList<>();
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        Extent last = chain.last;
        long end = chain.rows;
        long rowsBefore = chain.rows;
        long bytesAfter = 0;
        for (Extent extent = last; extent.length() > 0 && pieces.size() < count - 1; ) {
            bytesAfter += extent.length();
            extent = previous(extent, header);
            rowsBefore -= header.getInt(12);
            if (rowsBefore > 0 && bytesAfter * count >= chain.bytes * (pieces.size() + 1)) {
                pieces.add(0, new Piece(last, rowsBefore, end - rowsBefore));
                last = extent;
                end = rowsBefore;
            }
        }
        pieces.add(0, new Piece(last, 0, end));
        return pieces;
    }

    /** Looked up only when a piece is read: with many targets, all pieces together have nearly a group for each row. */
    private List<Extent> extentsOf(Piece piece) throws IOException {
        List<Extent> extents = new ArrayList<>();
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        Extent extent = piece.last;
        for (long left = piece.rows; left > 0; left -= header.getInt(12)) {
            extents.add(extent);
            extent = previous(extent, header);
        }
        Collections.reverse(extents);
        return extents;
    }

    private Extent previous(Extent extent, ByteBuffer header) throws IOException {
        read(extent.position(), HEADER_BYTES, header);
        return new Extent(header.getLong(0), header.getInt(8));
    }

    /** A piece's groups as they are stored, for {@link #addGroup} of a table with the same columns. */
    public Stream<byte[]> groups(Piece piece) {
        List<Extent> extents = ForagerException.trying("read the staged rows", () -> extentsOf(piece));
        return extents.stream().map(extent -> {
            ByteBuffer group = ByteBuffer.allocate(extent.length());
            try {
                read(extent.position(), extent.length(), group);
            } catch (IOException e) {
                throw ForagerException.io("read the staged rows", e);
            }
            return group.array();
        });
    }

    public void addGroup(int target, byte[] group) throws IOException {
        append(
                group,
                group.length,
                List.of(new Group(
                        target, 0, group.length, ByteBuffer.wrap(group).getInt(12))));
    }

    /** All of a target's rows, in the order in which they were staged. */
    public FileFormat.Reader read(int target) throws IOException {
        return read(pieces(target, 1).get(0));
    }

    public FileFormat.Reader read(Piece piece) throws IOException {
        List<Extent> all = extentsOf(piece);
        Iterator<Extent> extents = all.iterator();
        Batch batch = Objects.requireNonNullElseGet(idleBatches.poll(), () -> Batch.of(columns));
        VectorCodec codec = new VectorCodec();
        ByteBuffer buffer =
                ByteBuffer.allocate(all.stream().mapToInt(Extent::length).max().orElse(0) + Long.BYTES);
        return new FileFormat.Reader() {
            private boolean open = true;

            @Override
            public @Nullable Batch next() throws IOException {
                batch.clear();
                for (long bytes = 0; extents.hasNext() && batch.size() < BATCH_ROWS && bytes < BATCH_BYTES; ) {
                    Extent extent = extents.next();
                    read(extent.position(), extent.length(), buffer);
                    for (int column = 0, at = HEADER_BYTES; column < batch.width(); column++) {
                        at = codec.read(buffer.array(), at, buffer.getInt(12), batch.vector(column));
                    }
                    bytes += extent.length();
                }
                return batch.size() == 0 ? null : batch;
            }

            @Override
            public void close() {
                if (open) {
                    open = false;
                    idleBatches.add(batch);
                }
            }
        };
    }

    private void read(long position, int length, ByteBuffer into) throws IOException {
        file.read(into.clear().limit(length), position);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
