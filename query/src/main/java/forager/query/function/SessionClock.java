package forager.query.function;

import static forager.query.function.ZoneSpans.FARTHEST_SECONDS;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.batch.ListVector;
import forager.core.batch.StructVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * Converts between points in time, whose cells are in UTC, and what the clocks of a session's zone show. A query works only with
 * the latter, as plain timestamps. For one thread.
 */
public final class SessionClock {
    @FunctionalInterface
    private interface Copier {
        void copy(Vector in, int row, Vector out);
    }

    private final ZoneId zone;
    private final ZoneSpans offsets;

    public SessionClock(ZoneId zone) {
        this.zone = zone;
        offsets = new ZoneSpans(zone);
    }

    /** The type that a query sees. */
    public static HiveType shown(HiveType type) {
        return type.isNested()
                ? new HiveType(
                        type.kind(),
                        0,
                        0,
                        Lists.map(type.fields(), field -> new Column(field.name(), shown(field.type()))))
                : type.equals(HiveType.INSTANT) ? HiveType.TIMESTAMP : type;
    }

    /** What it gives is valid until its next call. */
    public UnaryOperator<Vector> toLocal(HiveType type) {
        return converter(type, second -> second + offsets.at(second).offset());
    }

    /** The reverse. It refuses a time that the clocks showed twice, or never. */
    public UnaryOperator<Vector> toUtc(Column column) {
        return converter(column.type(), local -> {
            int offset = offsets.ofLocal(local);
            if (offset != ZoneSpans.CHANGING) {
                return local - offset;
            }
            LocalDateTime time = LocalDateTime.ofEpochSecond(local, 0, ZoneOffset.UTC);
            List<ZoneOffset> valid = zone.getRules().getValidOffsets(time);
            if (valid.size() != 1) {
                throw ForagerException.invalid("`" + column.name() + "` holds points in time, and the clocks of " + zone
                        + (valid.isEmpty() ? " skipped " : " passed twice through ")
                        + time.toString().replace('T', ' ')
                        + ". SET hive.local.time.zone=UTC, and give the times in UTC.");
            }
            return local - valid.get(0).getTotalSeconds();
        });
    }

    /** The offsets, in seconds, of all points in time that the clocks could show as about this time. */
    public IntSummaryStatistics offsetsNear(LocalDateTime time) {
        long local = time.toEpochSecond(ZoneOffset.UTC);
        IntSummaryStatistics near = new IntSummaryStatistics();
        for (long second = local - FARTHEST_SECONDS; second <= local + FARTHEST_SECONDS; ) {
            ZoneSpans.Span span = offsets.at(second);
            near.accept(span.offset());
            second = span.until();
        }
        return near;
    }

    private UnaryOperator<Vector> converter(HiveType type, LongUnaryOperator shift) {
        if (!type.holds(HiveType.INSTANT) || zone.normalized().equals(ZoneOffset.UTC)) {
            return UnaryOperator.identity();
        }
        Copier copier = copier(type, shift);
        Vector out = Vector.of(type);
        return in -> {
            out.truncate(0);
            for (int row = 0; row < in.size(); row++) {
                copier.copy(in, row, out);
            }
            return out;
        };
    }

    private static Copier copier(HiveType type, LongUnaryOperator shift) {
        if (!type.holds(HiveType.INSTANT)) {
            return (in, row, out) -> out.add(in, row);
        }
        Copier value = switch (type.kind()) {
            case ARRAY -> list(copier(type.child(0), shift));
            case MAP -> list(struct(type, shift));
            case STRUCT -> struct(type, shift);
            default ->
                (in, row, out) -> {
                    TimestampVector times = (TimestampVector) in;
                    ((TimestampVector) out).add(shift.applyAsLong(times.epochSecond(row)), times.nanoOfSecond(row));
                };
        };
        return (in, row, out) -> {
            if (in.isNull(row)) {
                out.addNull();
            } else {
                value.copy(in, row, out);
            }
        };
    }

    private static Copier list(Copier element) {
        return (in, row, out) -> {
            ListVector list = (ListVector) in;
            for (int i = list.start(row); i < list.end(row); i++) {
                element.copy(list.elements(), i, ((ListVector) out).elements());
            }
            ((ListVector) out).endRow();
        };
    }

    private static Copier struct(HiveType type, LongUnaryOperator shift) {
        List<Copier> fields = Lists.map(type.fields(), field -> copier(field.type(), shift));
        return (in, row, out) -> {
            for (int i = 0; i < fields.size(); i++) {
                fields.get(i).copy(((StructVector) in).field(i), row, ((StructVector) out).field(i));
            }
            ((StructVector) out).endRow();
        };
    }
}
