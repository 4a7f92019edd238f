package forager.core.value;

import forager.core.batch.BytesVector;
import forager.core.batch.Vector;

/** Takes strings and binary values as they are. */
final class BytesParser implements ValueParser {
    @Override
    public void parse(byte[] text, int from, int to, Vector out) {
        ((BytesVector) out).add(text, from, to);
    }

    @Override
    public void parseAll(byte[] text, int[] starts, int[] ends, int from, int to, Vector out) {
        ((BytesVector) out).addSlices(text, starts, ends, from, to);
    }
}
