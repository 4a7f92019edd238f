package forager.connectors.mysql.rows;

import com.mysql.cj.MysqlType;
import forager.connectors.mysql.SessionZone;
import forager.core.batch.LongVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.Decimals;
import forager.core.value.EpochDays;
import forager.core.value.ValueParser;
import forager.core.value.Words;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the binary protocol's numbers and dates. Only ordinary values are converted here. Any other is spelled out for
 * the column's text decoder, so that both protocols accept and refuse the same.
 */
final class BinaryDecoders {

    /** A time's cell leaves out the parts at its end that are zero, so it has 0 bytes or one of these lengths. */
    private static final int WITH_DAY = 4;

    private static final int WITH_SECONDS = 7;
    private static final int WITH_MICROS = 11;

    /** A decoder of cells that are not text. */
    interface Decoder extends ValueParser {

        /** The cell as the text protocol has it. */
        String spell(byte[] bytes, int from, int to);
    }

    private BinaryDecoders() {}

    /** Null if the column must be read as text. */
    static @Nullable Decoder of(WireColumn wire, ColumnMapping mapping, HiveType wanted, SessionZone zone) {
        ValueParser text = mapping.decoder();
        boolean whole = wanted.isInteger() || wanted.equals(HiveType.decimal(20, 0));
        boolean shifted = mapping.source().isInstant() && zone.shift() != null;
        return switch (wire.type()) {
            case MysqlType.FIELD_TYPE_TINY,
                    MysqlType.FIELD_TYPE_SHORT,
                    MysqlType.FIELD_TYPE_INT24,
                    MysqlType.FIELD_TYPE_LONG,
                    MysqlType.FIELD_TYPE_LONGLONG ->
                whole && !wire.zerofill() ? new Integers(wire.unsigned(), spareBits(wanted), text) : null;
            case MysqlType.FIELD_TYPE_DOUBLE -> Decoders.takesDoubles(mapping.source(), wanted) ? new Doubles() : null;
            case MysqlType.FIELD_TYPE_DATE -> wanted.equals(HiveType.DATE) ? new Dates(text) : null;
            case MysqlType.FIELD_TYPE_DATETIME, MysqlType.FIELD_TYPE_TIMESTAMP ->
                wanted.equals(HiveType.TIMESTAMP) && !shifted ? new Times(wire.decimals(), text) : null;
            default -> null;
        };
    }

    private static int spareBits(HiveType wanted) {
        return Long.SIZE
                - switch (wanted.kind()) {
                    case TINYINT -> Byte.SIZE;
                    case SMALLINT -> Short.SIZE;
                    case INT -> Integer.SIZE;
                    default -> Long.SIZE;
                };
    }

    /** @param spareBits those of a long that the wanted type lacks */
    private record Integers(boolean unsigned, int spareBits, ValueParser text) implements Decoder {

        @Override
        public void parse(byte[] bytes, int from, int to, Vector out) throws BadValue {
            long value = number(bytes, from, to);
            if (value << spareBits >> spareBits == value && !(unsigned && value < 0)) {
                Decimals.addUnscaled(out, value);
            } else {
                text.parse(spell(bytes, from, to), out);
            }
        }

        /** A loop of its own lets the compiler inline {@link #parse}. */
        @Override
        public void parseAll(byte[] bytes, int[] starts, int[] ends, int from, int to, Vector out) throws BadValue {
            for (int i = from; i < to; i++) {
                if (starts[i] < 0) {
                    out.addNull();
                } else {
                    parse(bytes, starts[i], ends[i], out);
                }
            }
        }

        @Override
        public String spell(byte[] bytes, int from, int to) {
            long value = number(bytes, from, to);
            return unsigned ? Long.toUnsignedString(value) : Long.toString(value);
        }

        private long number(byte[] bytes, int from, int to) {
            int others = Long.SIZE - (to - from) * Byte.SIZE;
            long high = Words.getPadded(bytes, from) << others;
            return unsigned ? high >>> others : high >> others;
        }
    }

    private record Doubles() implements Decoder {

        @Override
        public void parse(byte[] bytes, int from, int to, Vector out) {
            ((LongVector) out).add(Words.getPadded(bytes, from));
        }

        @Override
        public String spell(byte[] bytes, int from, int to) {
            return Double.toString(Double.longBitsToDouble(Words.getPadded(bytes, from)));
        }
    }

    private record Dates(ValueParser text) implements Decoder {

        @Override
        public void parse(byte[] bytes, int from, int to, Vector out) throws BadValue {
            if (hasYear(bytes, from, to)) {
                ((LongVector) out).add(day(Words.getPadded(bytes, from)));
            } else {
                text.parse(spell(bytes, from, to), out);
            }
        }

        @Override
        public void parseAll(byte[] bytes, int[] starts, int[] ends, int from, int to, Vector out) throws BadValue {
            LongVector days = (LongVector) out;
            int shift = days.extend(to - from) - from;
            long[] values = days.values();
            int next = from;
            for (; next < to; next++) {
                int date = ends[next] - starts[next] == WITH_DAY ? (int) Words.getPadded(bytes, starts[next]) : 0;
                values[shift + next] = EpochDays.orNone(date & 0xFFFF, (date >>> 16) & 0xFF, date >>> 24);
                if (starts[next] < 0) {
                    values[shift + next] = 0;
                    days.setNull(shift + next);
                } else if (values[shift + next] == EpochDays.NONE) {
                    break;
                }
            }
            days.truncate(shift + next);
            Decoder.super.parseAll(bytes, starts, ends, next, to, out);
        }

        @Override
        public String spell(byte[] bytes, int from, int to) {
            return spellTime(bytes, from, to).substring(0, "yyyy-MM-dd".length());
        }
    }

    private record Times(int decimals, ValueParser text) implements Decoder {

        @Override
        public void parse(byte[] bytes, int from, int to, Vector out) throws BadValue {
            if (!hasYear(bytes, from, to)) {
                text.parse(spell(bytes, from, to), out);
                return;
            }
            long seconds = day(Words.getPadded(bytes, from)) * 86_400L;
            if (to - from >= WITH_SECONDS) {
                seconds += bytes[from + 4] * 3600L + bytes[from + 5] * 60L + bytes[from + 6];
            }
            int micros = to - from < WITH_MICROS ? 0 : RowStream.littleEndian(bytes, from + WITH_SECONDS, 4);
            ((TimestampVector) out).addMicros(seconds * 1_000_000 + micros, 0);
        }

        @Override
        public String spell(byte[] bytes, int from, int to) {
            int fraction = decimals == 0 ? 0 : 1 + Math.min(decimals, 6);
            return spellTime(bytes, from, to).substring(0, "yyyy-MM-dd HH:mm:ss".length() + fraction);
        }
    }

    private static boolean hasYear(byte[] bytes, int from, int to) {
        return to - from >= WITH_DAY && (bytes[from] | bytes[from + 1]) != 0;
    }

    private static int day(long word) throws BadValue {
        return EpochDays.of((int) word & 0xFFFF, (int) (word >>> 16) & 0xFF, (int) (word >>> 24) & 0xFF);
    }

    private static String spellTime(byte[] bytes, int from, int to) {
        byte[] all = Arrays.copyOf(Arrays.copyOfRange(bytes, from, to), WITH_MICROS);
        int year = RowStream.littleEndian(all, 0, 2);
        int micros = RowStream.littleEndian(all, WITH_SECONDS, 4);
        return String.format(
                Locale.ROOT,
                "%04d-%02d-%02d %02d:%02d:%02d.%06d",
                year,
                all[2],
                all[3],
                all[4],
                all[5],
                all[6],
                micros);
    }
}
