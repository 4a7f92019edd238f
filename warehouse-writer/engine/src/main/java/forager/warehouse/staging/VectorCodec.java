package forager.warehouse.staging;

import forager.core.batch.BytesVector;
import forager.core.batch.ListVector;
import forager.core.batch.LongVector;
import forager.core.batch.StructVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.value.ByteBuilder;
import forager.core.value.Words;

/** The staged form of a run of rows. Numbers take the fewest bytes that hold the largest of them. For one thread. */
final class VectorCodec {

    private long[] numbers = new long[0];

    void write(Vector vector, int from, int to, ByteBuilder out) {
        int rows = to - from;
        out.add(vector.hasNulls() ? 1 : 0);
        if (vector.hasNulls()) {
            int at = out.extend(rows);
            for (int i = 0; i < rows; i++) {
                out.array()[at + i] = (byte) (vector.isNull(from + i) ? 1 : 0);
            }
        }
        if (vector instanceof LongVector longs) {
            pack(longs.values(), from, to, out);
        } else if (vector instanceof BytesVector bytes) {
            long[] lengths = scratch(rows);
            for (int i = 0; i < rows; i++) {
                lengths[i] = bytes.length(from + i);
            }
            pack(lengths, 0, rows, out);
            out.add(bytes.data(), bytes.start(from), bytes.start(to));
        } else if (vector instanceof TimestampVector times) {
            long[] parts = scratch(2 * rows);
            for (int i = 0; i < rows; i++) {
                parts[i] = times.epochMicro(from + i);
                parts[rows + i] = times.extraNanos(from + i);
            }
            pack(parts, 0, rows, out);
            pack(parts, rows, 2 * rows, out);
        } else if (vector instanceof ListVector list) {
            long[] lengths = scratch(rows);
            for (int i = 0; i < rows; i++) {
                lengths[i] = (long) list.end(from + i) - list.start(from + i);
            }
            pack(lengths, 0, rows, out);
            write(list.elements(), list.start(from), list.start(to), out);
        } else if (vector instanceof StructVector struct) {
            for (int i = 0; i < struct.width(); i++) {
                write(struct.field(i), from, to, out);
            }
        }
    }

    /** Adds rows to a vector, and returns the position after them. {@code in} must go on for eight bytes more. */
    int read(byte[] in, int at, int rows, Vector vector) {
        if (in[at++] != 0) {
            for (int i = 0; i < rows; i++) {
                if (in[at++] != 0) {
                    vector.setNull(vector.size() + i);
                }
            }
        }
        if (vector instanceof LongVector longs) {
            int first = longs.extend(rows);
            at = unpack(in, at, longs.values(), first, first + rows);
        } else if (vector instanceof BytesVector bytes) {
            at = unpack(in, at, scratch(rows), 0, rows);
            at += bytes.addAll(numbers, rows, in, at);
        } else if (vector instanceof TimestampVector times) {
            at = unpack(in, at, scratch(2 * rows), 0, rows);
            at = unpack(in, at, numbers, rows, 2 * rows);
            for (int i = 0; i < rows; i++) {
                times.addMicros(numbers[i], (int) numbers[rows + i]);
            }
        } else if (vector instanceof ListVector list) {
            at = unpack(in, at, scratch(rows), 0, rows);
            for (int i = 0; i < rows; i++) {
                list.addRowOf((int) numbers[i]);
            }
            at = read(in, at, list.start(list.size()) - list.elements().size(), list.elements());
        } else if (vector instanceof StructVector struct) {
            for (int i = 0; i < struct.width(); i++) {
                at = read(in, at, rows, struct.field(i));
            }
            for (int i = 0; i < rows; i++) {
                struct.endRow();
            }
        }
        return at;
    }

    private long[] scratch(int length) {
        if (numbers.length < length) {
            numbers = new long[length];
        }
        return numbers;
    }

    private static void pack(long[] values, int from, int to, ByteBuilder out) {
        long magnitudes = 0;
        for (int i = from; i < to; i++) {
            magnitudes |= values[i] ^ (values[i] >> 63);
        }
        int width = (Long.SIZE - Long.numberOfLeadingZeros(magnitudes)) / Byte.SIZE + 1;
        out.add(width);
        // Each number overwrites the spare bytes of the one before.
        int at = out.extend(width * (to - from) + Long.BYTES);
        byte[] bytes = out.array();
        for (int i = from; i < to; i++, at += width) {
            Words.set(bytes, at, values[i]);
        }
        out.truncate(at);
    }

    private static int unpack(byte[] in, int at, long[] values, int from, int to) {
        int width = in[at++];
        int spareBits = Long.SIZE - width * Byte.SIZE;
        for (int i = from; i < to; i++, at += width) {
            values[i] = Words.get(in, at) << spareBits >> spareBits;
        }
        return at;
    }
}
