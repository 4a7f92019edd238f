package forager.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing array of bytes that is reused from value to value. */
public final class ByteBuilder {
    private static final long EIGHT_DIGITS = 100_000_000;

    private byte[] bytes = new byte[64];
    private int size;

    /** The backing array, valid until the builder grows. */
    public byte[] array() {
        return bytes;
    }

    public int size() {
        return size;
    }

    public void truncate(int length) {
        size = length;
    }

    /** Adds bytes that the caller then fills in {@link #array}, and returns where they start. */
    public int extend(int length) {
        int end = Math.addExact(size, length);
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end, bytes.length + bytes.length / 2));
        }
        size = end;
        return end - length;
    }

    public void add(int value) {
        int at = extend(1);
        bytes[at] = (byte) value;
    }

    public void add(String text) {
        add(text.getBytes(UTF_8));
    }

    public void add(byte[] source) {
        add(source, 0, source.length);
    }

    public void add(byte[] source, int from, int to) {
        int at = extend(to - from);
        System.arraycopy(source, from, bytes, at, to - from);
    }

    /** Adds the last {@code width} decimal digits of a number that is not negative. */
    public void addDigits(long value, int width) {
        if (width > Long.BYTES) {
            addDigits(value / EIGHT_DIGITS, width - Long.BYTES);
            width = Long.BYTES;
        }
        int unwanted = Long.BYTES - width;
        int at = extend(Long.BYTES);
        Words.set(bytes, at, (Words.digits(value % EIGHT_DIGITS) | Words.ZEROS) >>> (Byte.SIZE * unwanted));
        size -= unwanted;
    }

    @Override
    public String toString() {
        return new String(bytes, 0, size, UTF_8);
    }
}
