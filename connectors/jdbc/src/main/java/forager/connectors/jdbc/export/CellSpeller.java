package forager.connectors.jdbc.export;

import forager.core.batch.Vector;
import forager.core.value.BadValue;
import forager.core.value.ByteBuilder;
import forager.core.value.Utf8Text;
import forager.core.value.Words;

/** Spells the values of one column as the server takes them. An instance serves one thread. */
public interface CellSpeller {
    /**
     * Adds the spelling in UTF-8. Throws, perhaps after a part of it, for a value that the server would change without a word. The
     * row may be NULL.
     */
    void spell(Vector vector, int row, ByteBuilder out) throws BadValue;

    /** Whether the column cannot hold the latest value as it is. */
    boolean wasRounded();

    /** Whether the bytes are text in which no server needs an escape: it has no control character, backslash or apostrophe. */
    static boolean isPlain(byte[] text, int from, int to) {
        long all = 0;
        for (int at = from; at < to; at += Long.BYTES) {
            long word = Words.getPadded(text, at);
            long own = Words.firstBytes(to - at);
            if (((Words.below(word, ' ') | Words.equalTo(word, '\\') | Words.equalTo(word, '\'')) & own) != 0) {
                return false;
            }
            all |= word & own;
        }
        return Words.isAscii(all) || Utf8Text.isValid(text, from, to);
    }
}
