package forager.formats.parquet;

import forager.core.batch.ListVector;
import forager.core.batch.LongVector;
import forager.core.batch.StructVector;
import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.formats.FileFormat.ValueCheck;
import forager.formats.HybridCalendar;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the values that Parquet, as a given Hive reads it, cannot carry. */
final class ParquetChecks {
    private ParquetChecks() {}

    static Optional<ValueCheck> of(HiveType type, boolean legacyTime) {
        return switch (type.kind()) {
            case DATE ->
                legacyTime ? Optional.of((vector, row) -> checkDay(((LongVector) vector).get(row))) : Optional.empty();
            case TIMESTAMP -> Optional.of(legacyTime ? ParquetChecks::checkInt96 : ParquetChecks::checkMicros);
            case ARRAY -> of(type.child(0), legacyTime).map(ParquetChecks::eachElement);
            case MAP -> {
                ValueCheck fields = eachField(type, legacyTime).orElse((vector, row) -> {});
                yield Optional.of(eachElement((entries, row) -> {
                    if (((StructVector) entries).field(0).isNull(row)) {
                        throw new BadValue("Parquet has no NULL map key");
                    }
                    fields.check(entries, row);
                }));
            }
            case STRUCT -> eachField(type, legacyTime);
            default -> Optional.empty();
        };
    }

    private static void checkDay(long day) throws BadValue {
        if (!HybridCalendar.has(day)) {
            throw new BadValue("the calendar of Parquet files for Hive 2 and 3 has no 5 to 14 October 1582");
        }
    }

    private static void checkInt96(Vector vector, int row) throws BadValue {
        checkDay(Math.floorDiv(((TimestampVector) vector).epochSecond(row), Int96.SECONDS_PER_DAY));
    }

    private static void checkMicros(Vector vector, int row) throws BadValue {
        if (((TimestampVector) vector).extraNanos(row) != 0) {
            throw new BadValue("a Parquet timestamp keeps only six digits of a fraction");
        }
    }

    private static ValueCheck eachElement(ValueCheck element) {
        return (vector, row) -> {
            ListVector list = (ListVector) vector;
            for (int i = list.start(row); i < list.end(row); i++) {
                element.check(list.elements(), i);
            }
        };
    }

    private static Optional<ValueCheck> eachField(HiveType type, boolean legacyTime) {
        List<ValueCheck> checks = new ArrayList<>();
        for (int i = 0; i < type.fields().size(); i++) {
            int field = i;
            of(type.child(i), legacyTime)
                    .ifPresent(check ->
                            checks.add((vector, row) -> check.check(((StructVector) vector).field(field), row)));
        }
        return checks.stream().reduce((first, second) -> (vector, row) -> {
            first.check(vector, row);
            second.check(vector, row);
        });
    }
}
