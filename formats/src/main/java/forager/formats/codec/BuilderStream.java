package forager.formats.codec;

import forager.core.value.ByteBuilder;
import java.io.OutputStream;

/** Lets code that needs a stream add to a {@link ByteBuilder}. */
public final class BuilderStream extends OutputStream {
    private final ByteBuilder out;

    public BuilderStream(ByteBuilder out) {
        this.out = out;
    }

    @Override
    public void write(int value) {
        out.add(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        out.add(bytes, offset, offset + length);
    }
}
