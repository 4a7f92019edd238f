package forager.connectors.files;

import forager.core.value.BadValue;
import org.jspecify.annotations.Nullable;
import forager.core.batch.Vector;

/** Puts a value of {@link Rows.Row} into a vector. After a failure the caller truncates the batch. */
@FunctionalInterface
interface CellDecoder {
    void decodeValue(Object value, Vector out) throws BadValue;

    default void decode(@Nullable Object value, Vector out) throws BadValue {
        if (value == null) {
            out.addNull();
        } else {
            decodeValue(value, out);
        }
    }
}
