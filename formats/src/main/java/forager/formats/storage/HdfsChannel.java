package forager.formats.storage;

import forager.core.storage.ReadOnlyChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FSDataInputStream;

/** A file in HDFS, open for reading. */
final class HdfsChannel extends ReadOnlyChannel {
    private final FSDataInputStream in;

    HdfsChannel(FSDataInputStream in, long size) {
        super(size);
        this.in = in;
    }

    @Override
    protected int readAt(long position, ByteBuffer target) throws IOException {
        if (in.getPos() != position) {
            in.seek(position);
        }
        return in.read(target);
    }

    @Override
    protected void release() throws IOException {
        in.close();
    }
}
