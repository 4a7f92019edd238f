package forager.formats.codec;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import forager.core.value.ByteBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.xerial.snappy.Snappy;

/** Compresses and restores blocks that fit in memory. Both directions add to {@code out}. Safe for many threads. */
public enum BlockCodec {
    NONE,
    SNAPPY,
    ZSTD,
    GZIP,
    /** Only read. */
    LZ4,
    /** Only read: LZ4 in the frames of Hadoop's block codecs. */
    HADOOP_LZ4;

    /** On column pages, the usual level 3 takes far longer for a few percent. */
    private static final int ZSTD_LEVEL = 1;

    /** A table of this size stays in the processor's first cache. The level's own is twice as large. */
    private static final int ZSTD_HASH_BITS = 13;

    // zstd-jni forces these pools: a native context costs more to make than a small block costs to compress. They hold
    // one for each busy thread, and no data or settings of a run.
    private static final Queue<ZstdCompressCtx> IDLE_COMPRESSORS = new ConcurrentLinkedQueue<>();
    private static final Queue<ZstdDecompressCtx> IDLE_DECOMPRESSORS = new ConcurrentLinkedQueue<>();

    public void compress(ByteBuilder block, ByteBuilder out) throws IOException {
        switch (this) {
            case NONE -> out.add(block.array(), 0, block.size());
            case SNAPPY -> {
                int at = out.extend(Snappy.maxCompressedLength(block.size()));
                out.truncate(at + Snappy.compress(block.array(), 0, block.size(), out.array(), at));
            }
            case ZSTD -> compressZstd(block, out);
            case GZIP -> {
                try (OutputStream gzip = new GZIPOutputStream(new BuilderStream(out))) {
                    gzip.write(block.array(), 0, block.size());
                }
            }
            case LZ4, HADOOP_LZ4 -> throw new IllegalStateException(this + " is never written");
        }
    }

    /** Restores {@code block[from]} to {@code block[to - 1]}, which must give no more than {@code limit} bytes. */
    public void restore(byte[] block, int from, int to, int limit, ByteBuilder out) throws IOException {
        int at = out.extend(limit);
        byte[] target = out.array();
        InputStream stream = new ByteArrayInputStream(block, from, to - from);
        int length = switch (this) {
            case NONE -> drain(stream, target, at, limit);
            case SNAPPY -> {
                // The native code would write past the array's end.
                if (Integer.compareUnsigned(Snappy.uncompressedLength(block, from, to - from), limit) > 0) {
                    throw tooLong();
                }
                yield Snappy.uncompress(block, from, to - from, target, at);
            }
            case ZSTD -> {
                ZstdDecompressCtx context =
                        Objects.requireNonNullElseGet(IDLE_DECOMPRESSORS.poll(), ZstdDecompressCtx::new);
                try {
                    yield context.decompressByteArray(target, at, limit, block, from, to - from);
                } finally {
                    IDLE_DECOMPRESSORS.add(context);
                }
            }
            case GZIP -> drain(new GZIPInputStream(stream), target, at, limit);
            case LZ4 -> drain(new BlockLZ4CompressorInputStream(stream), target, at, limit);
            case HADOOP_LZ4 -> drain(new HadoopBlockStream(stream, LZ4), target, at, limit);
        };
        out.truncate(at + length);
    }

    private static void compressZstd(ByteBuilder block, ByteBuilder out) {
        ZstdCompressCtx context = Objects.requireNonNullElseGet(
                IDLE_COMPRESSORS.poll(),
                () -> new ZstdCompressCtx().setLevel(ZSTD_LEVEL).setHashLog(ZSTD_HASH_BITS));
        int room = block.size() + block.size() / 128 + 128;
        int at = out.extend(room);
        out.truncate(at + context.compressByteArray(out.array(), at, room, block.array(), 0, block.size()));
        IDLE_COMPRESSORS.add(context);
    }

    private static int drain(InputStream in, byte[] target, int at, int limit) throws IOException {
        try (in) {
            int length = in.readNBytes(target, at, limit);
            if (in.read() >= 0) {
                throw tooLong();
            }
            return length;
        }
    }

    private static IOException tooLong() {
        return new IOException("a compressed block is longer than its header says");
    }
}
