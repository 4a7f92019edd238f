package forager.formats.orc;

import java.io.IOException;
import java.util.function.Consumer;
import org.apache.hadoop.hive.common.io.DiskRangeList;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.PositionProvider;

/**
 * A column's stream that throws when it is asked for bytes that it does not have. The library's integer decoder overlooks
 * the end of a stream, and on a damaged file would ask again for hours.
 */
final class StrictStream extends InStream {
    private final InStream stream;

    StrictStream(InStream stream) {
        super(stream, 0, 0);
        this.stream = stream;
    }

    @Override
    public int read() throws IOException {
        return stream.read();
    }

    @Override
    public int read(byte[] target, int from, int count) throws IOException {
        int read = stream.read(target, from, count);
        if (read <= 0 && count > 0) {
            throw new IOException("a column ends before its last value");
        }
        return read;
    }

    @Override
    public int available() throws IOException {
        return stream.available();
    }

    @Override
    public void seek(PositionProvider index) throws IOException {
        stream.seek(index);
    }

    @Override
    public void changeIv(Consumer<byte[]> modifier) {
        stream.changeIv(modifier);
    }

    @Override
    protected void setCurrent(DiskRangeList range, boolean isJump) {
        throw new UnsupportedOperationException("The wrapped stream keeps the position");
    }

    @Override
    public void close() {
        stream.close();
    }
}
