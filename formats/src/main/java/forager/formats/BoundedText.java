package forager.formats;

import forager.core.batch.BytesVector;
import forager.core.type.HiveType;

/** Hive cuts text that is too long for a char or varchar when it reads it. */
public final class BoundedText {
    private BoundedText() {}

    /** Adds as much of the UTF-8 from {@code text[from]} to {@code text[to - 1]} as the type holds. */
    public static void add(HiveType type, byte[] text, int from, int to, BytesVector out) {
        int end = to;
        if (to - from > type.precision()) {
            int characters = 0;
            for (end = from; end < to; end++) {
                if ((text[end] & 0xC0) != 0x80 && ++characters > type.precision()) {
                    break;
                }
            }
        }
        while (type.kind() == HiveType.Kind.CHAR && end > from && text[end - 1] == ' ') {
            end--;
        }
        out.add(text, from, end);
    }
}
