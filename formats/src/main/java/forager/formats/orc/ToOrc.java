package forager.formats.orc;

import forager.core.batch.BytesVector;
import forager.core.batch.ListVector;
import forager.core.batch.LongVector;
import forager.core.batch.StructVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import forager.core.value.Decimals;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DateColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;

/** Fills ORC's vectors from Forager's. Text is shared, not copied. */
final class ToOrc {
    private ToOrc() {}

    static void copy(HiveType type, Vector source, int from, int count, ColumnVector target) {
        target.ensureSize(count, false);
        target.isRepeating = false;
        target.noNulls = !source.hasNulls();
        if (!target.noNulls) {
            for (int i = 0; i < count; i++) {
                target.isNull[i] = source.isNull(from + i);
            }
        }
        if (target instanceof LongColumnVector longs) {
            if (target instanceof DateColumnVector dates) {
                dates.changeCalendar(true, false);
            }
            System.arraycopy(((LongVector) source).values(), from, longs.vector, 0, count);
        } else if (target instanceof DoubleColumnVector doubles) {
            for (int i = 0; i < count; i++) {
                doubles.vector[i] = ((LongVector) source).getDouble(from + i);
            }
        } else if (target instanceof BytesColumnVector texts) {
            copyBytes((BytesVector) source, from, count, texts);
        } else if (target instanceof DecimalColumnVector decimals) {
            copyWideDecimals((BytesVector) source, from, count, decimals);
        } else if (target instanceof TimestampColumnVector times) {
            copyTimes((TimestampVector) source, from, count, times);
        } else if (target instanceof StructColumnVector struct) {
            for (int i = 0; i < struct.fields.length; i++) {
                copy(type.child(i), ((StructVector) source).field(i), from, count, struct.fields[i]);
            }
        } else {
            copyLists(type, (ListVector) source, from, count, (MultiValuedColumnVector) target);
        }
    }

    private static void copyBytes(BytesVector source, int from, int count, BytesColumnVector target) {
        for (int i = 0; i < count; i++) {
            target.setRef(i, source.data(), source.start(from + i), source.length(from + i));
        }
    }

    private static void copyWideDecimals(BytesVector source, int from, int count, DecimalColumnVector target) {
        for (int i = 0; i < count; i++) {
            if (!source.isNull(from + i)) {
                target.vector[i].setFromBigIntegerBytesAndScale(
                        source.data(), source.start(from + i), Decimals.WIDE_BYTES, target.scale);
            }
        }
    }

    private static void copyTimes(TimestampVector source, int from, int count, TimestampColumnVector target) {
        target.setIsUTC(true);
        target.changeCalendar(true, false);
        for (int i = 0; i < count; i++) {
            target.time[i] = Math.floorDiv(source.epochMicro(from + i), 1000);
            target.nanos[i] = source.nanoOfSecond(from + i);
        }
    }

    private static void copyLists(
            HiveType type, ListVector source, int from, int count, MultiValuedColumnVector target) {
        int first = source.start(from);
        for (int i = 0; i < count; i++) {
            target.offsets[i] = (long) source.start(from + i) - first;
            target.lengths[i] = (long) source.end(from + i) - source.start(from + i);
        }
        target.childCount = source.start(from + count) - first;
        if (target instanceof MapColumnVector map) {
            StructVector entries = (StructVector) source.elements();
            copy(type.child(0), entries.field(0), first, target.childCount, map.keys);
            copy(type.child(1), entries.field(1), first, target.childCount, map.values);
        } else {
            copy(type.child(0), source.elements(), first, target.childCount, ((ListColumnVector) target).child);
        }
    }
}
