package forager.core.value;

import forager.core.batch.BytesVector;
import forager.core.batch.Vector;

/** Takes strings as they are, if they are UTF-8. */
final class CheckedStringParser implements ValueParser {
    @Override
    public void parse(byte[] text, int from, int to, Vector out) throws BadValue {
        Utf8Text.require(text, from, to);
        ((BytesVector) out).add(text, from, to);
    }

    /** Copies first: with the values end to end, one quick pass shows that all are ASCII, as they mostly are. */
    @Override
    public void parseAll(byte[] text, int[] starts, int[] ends, int from, int to, Vector out) throws BadValue {
        BytesVector strings = (BytesVector) out;
        int first = strings.size();
        strings.addSlices(text, starts, ends, from, to);
        int end = strings.start(strings.size());
        if (Utf8Text.asciiEnd(strings.data(), strings.start(first), end) == end) {
            return;
        }
        for (int row = first; row < strings.size(); row++) {
            try {
                Utf8Text.require(strings.data(), strings.start(row), strings.end(row));
            } catch (BadValue e) {
                strings.truncate(row);
                throw e;
            }
        }
    }
}
