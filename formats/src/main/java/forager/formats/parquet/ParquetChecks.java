package forager.formats.parquet;

import forager.core.batch.TimestampVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.formats.FileFormat.ValueCheck;
import forager.formats.LeafChecks;
import java.util.Optional;

/** Finds the values that Parquet, as a given Hive reads it, cannot carry. */
final class ParquetChecks {
    private ParquetChecks() {}

    static Optional<ValueCheck> of(HiveType type, boolean legacyTime) {
        return LeafChecks.of(
                type,
                legacyTime ? LeafChecks::outsideCalendarGap : ParquetChecks::ofLeaf,
                Optional.of(ParquetChecks::checkKey));
    }

    private static Optional<ValueCheck> ofLeaf(HiveType type) {
        return type.equals(HiveType.TIMESTAMP) ? Optional.of(ParquetChecks::checkMicros) : Optional.empty();
    }

    private static void checkKey(Vector keys, int row) throws BadValue {
        if (keys.isNull(row)) {
            throw new BadValue("Parquet has no NULL map key");
        }
    }

    private static void checkMicros(Vector vector, int row) throws BadValue {
        if (((TimestampVector) vector).extraNanos(row) != 0) {
            throw new BadValue("a Parquet timestamp keeps only six digits of a fraction");
        }
    }
}
