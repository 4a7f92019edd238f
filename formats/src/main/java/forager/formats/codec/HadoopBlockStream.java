package forager.formats.codec;

import forager.core.value.ByteBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Reads the framing of Hadoop's Snappy and LZ4 codecs: a block's full size, then its pieces, each with its own size. */
final class HadoopBlockStream extends InputStream {
    private static final int LARGEST_BLOCK = 256 << 20;

    private final InputStream in;
    private final BlockCodec codec;
    private final ByteBuilder piece = new ByteBuilder();
    private int position;
    private int leftInBlock;

    HadoopBlockStream(InputStream in, BlockCodec codec) {
        this.in = in;
        this.codec = codec;
    }

    @Override
    public int read() throws IOException {
        return hasBytes() ? piece.array()[position++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (!hasBytes()) {
            return -1;
        }
        int count = Math.min(length, piece.size() - position);
        System.arraycopy(piece.array(), position, target, offset, count);
        position += count;
        return count;
    }

    private boolean hasBytes() throws IOException {
        while (position == piece.size()) {
            byte[] header = in.readNBytes(Integer.BYTES);
            if (header.length == 0 && leftInBlock == 0) {
                return false;
            }
            int size = header.length == Integer.BYTES ? ByteBuffer.wrap(header).getInt() : -1;
            if (size < 0 || size > LARGEST_BLOCK) {
                throw new IOException("it is cut short, or is not in the " + codec + " framing of Hadoop");
            }
            if (leftInBlock == 0) {
                leftInBlock = size;
            } else {
                byte[] packed = in.readNBytes(size);
                piece.truncate(0);
                position = 0;
                codec.restore(packed, 0, packed.length, leftInBlock, piece);
                leftInBlock -= piece.size();
            }
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
