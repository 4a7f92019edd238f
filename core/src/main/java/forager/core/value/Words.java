package forager.core.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Handles short values eight bytes at a time. A loop over a value's bytes ends at a different place for each, and the
 * processor's wrong guesses about that cost more than the work itself. The first byte of a word is its lowest.
 */
public final class Words {
    /** The digit zero in each byte. After an exclusive or with it, each digit is its own value. */
    static final long ZEROS = 0x3030303030303030L;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final int SHORT_VALUE = 4 * Long.BYTES;

    private Words() {}

    public static long get(byte[] bytes, int at) {
        return (long) WORDS.get(bytes, at);
    }

    /** The same, with zeros for the bytes past the array's end. */
    public static long getPadded(byte[] bytes, int at) {
        return at <= bytes.length - Long.BYTES
                ? get(bytes, at)
                : get(Arrays.copyOfRange(bytes, at, at + Long.BYTES), 0);
    }

    /** Marks the first byte that is this character. Later bytes may be marked wrongly, so ask only for the {@link #first}. */
    public static long equalTo(long word, int character) {
        return below(word ^ (ONES * (character & 0xFF)), 1);
    }

    /** As {@link #equalTo}, for the first byte below a limit of at most 128. */
    public static long below(long word, int limit) {
        return (word - ONES * limit) & ~word & (ONES << 7);
    }

    /** The place in its word of the first marked byte. */
    public static int first(long marks) {
        return Long.numberOfTrailingZeros(marks) >>> 3;
    }

    public static boolean isAscii(long word) {
        return (word & (ONES << 7)) == 0;
    }

    /** Whether every byte is between 0 and 9. */
    static boolean areDigits(long word) {
        return (((word + 0x7676767676767676L) | word) & 0x8080808080808080L) == 0;
    }

    /** The number that eight digits make. */
    static long number(long digits) {
        long pairs = (digits * 10 + (digits >>> 8)) & 0x00FF00FF00FF00FFL;
        long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000FFFF0000FFFFL;
        return (fours * 10_000 + (fours >>> 32)) & 0xFFFFFFFFL;
    }

    /** The eight digits of a number that has no more. Each step halves all parts at once, and divides by multiplying. */
    static long digits(long number) {
        long fours = number / 10_000 | (number % 10_000) << 32;
        long hundreds = ((fours * 10_486) >>> 20) & 0x0000007F0000007FL;
        long pairs = hundreds | (fours - hundreds * 100) << 16;
        long tens = ((pairs * 103) >>> 10) & 0x000F000F000F000FL;
        return tens | (pairs - tens * 10) << 8;
    }

    /** Marks each byte that is this one, and no other. */
    public static long allEqualTo(long word, byte wanted) {
        long difference = word ^ (ONES * Byte.toUnsignedLong(wanted));
        long lowBits = ONES * 0x7F;
        return ~(((difference & lowBits) + lowBits) | difference | lowBits);
    }

    /** Marks each byte that is not the character of a digit. */
    public static long allButDigits(long word) {
        long values = word ^ ZEROS;
        return (((values & (ONES * 0x7F)) + ONES * 0x76) | values) & (ONES << 7);
    }

    /** A mask for so many of a word's first bytes, or for all. */
    public static long firstBytes(int count) {
        return count >= Long.BYTES ? -1 : (1L << (count * Byte.SIZE)) - 1;
    }

    public static void set(byte[] bytes, int at, long word) {
        WORDS.set(bytes, at, word);
    }

    /** Copies a value to the end of what another array holds. Up to 32 bytes after the value may be overwritten. */
    public static void append(byte[] source, int from, byte[] target, int at, int length) {
        if (length > SHORT_VALUE || from > source.length - SHORT_VALUE || at > target.length - SHORT_VALUE) {
            System.arraycopy(source, from, target, at, length);
            return;
        }
        WORDS.set(target, at, get(source, from));
        WORDS.set(target, at + 8, get(source, from + 8));
        WORDS.set(target, at + 16, get(source, from + 16));
        WORDS.set(target, at + 24, get(source, from + 24));
    }
}
