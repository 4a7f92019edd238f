package forager.query.engine;

import forager.core.value.ByteBuilder;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.duckdb.DuckDBBindings;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;

/**
 * The cells of a vector, laid out as DuckDB's C interface documents. The driver's own getters and setters take a lock or
 * make objects for each cell, which costs more than most functions of it. Nothing checks that DuckDB has not freed them.
 */
final class VectorMemory {
    /** A text is its length, and then either its bytes and zeros, or four of them and the address of all. */
    static final int TEXT_CELL = 16;

    static final int LONGEST_INLINE = TEXT_CELL - Integer.BYTES;

    private static final VarHandle READABLE;
    private static final VarHandle WRITABLE;
    private static final VarHandle VALIDITY;
    private static final VarHandle REFERENCE;
    private static final MethodHandle ASSIGN_TEXTS;
    private static final MethodHandle COPY_MEMORY;
    private static final long FIRST_BYTE;

    static {
        try {
            READABLE = buffer(DuckDBReadableVector.class, "data");
            WRITABLE = buffer(DuckDBWritableVector.class, "data");
            VALIDITY = buffer(DuckDBWritableVector.class, "validity");
            REFERENCE = buffer(DuckDBWritableVector.class, "vectorRef");
            ASSIGN_TEXTS = MethodHandles.privateLookupIn(DuckDBBindings.class, MethodHandles.lookup())
                    .findStatic(
                            DuckDBBindings.class,
                            "duckdb_vector_assign_string_elements",
                            MethodType.methodType(
                                    void.class, ByteBuffer.class, long.class, byte[].class, long[].class, int.class));
            // Java 17 has no other way to read from an address.
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            MethodType copy =
                    MethodType.methodType(void.class, Object.class, long.class, Object.class, long.class, long.class);
            COPY_MEMORY = MethodHandles.lookup()
                    .findVirtual(unsafe, "copyMemory", copy)
                    .bindTo(FieldUtils.readStaticField(unsafe, "theUnsafe", /* forceAccess= */ true));
            FIRST_BYTE = unsafe.getField("ARRAY_BYTE_BASE_OFFSET").getLong(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private VectorMemory() {}

    private static VarHandle buffer(Class<?> vector, String field) throws ReflectiveOperationException {
        return MethodHandles.privateLookupIn(vector, MethodHandles.lookup())
                .findVarHandle(vector, field, ByteBuffer.class);
    }

    static ByteBuffer of(DuckDBReadableVector vector) {
        return (ByteBuffer) READABLE.get(vector);
    }

    static ByteBuffer of(DuckDBWritableVector vector) {
        return (ByteBuffer) WRITABLE.get(vector);
    }

    /** A bit for each row, in longs, which is set unless the row is NULL. */
    static ByteBuffer validity(DuckDBWritableVector vector) {
        return (ByteBuffer) VALIDITY.get(vector);
    }

    /** The bytes of each cell. */
    static int width(ByteBuffer data, long rows) {
        return (int) (data.capacity() / Math.max(1, rows));
    }

    /** The lowest 64 bits of a cell. */
    static long integer(ByteBuffer data, int at, int width) {
        return switch (width) {
            case Byte.BYTES -> data.get(at);
            case Short.BYTES -> data.getShort(at);
            case Integer.BYTES -> data.getInt(at);
            default -> data.getLong(at);
        };
    }

    /** Has DuckDB copy texts that lie end to end into the rows from {@code first} on. The length of NULL is -1. */
    static void assignTexts(DuckDBWritableVector vector, long first, ByteBuilder texts, long[] lengths) {
        try {
            ASSIGN_TEXTS.invokeExact((ByteBuffer) REFERENCE.get(vector), first, texts.array(), lengths, texts.size());
        } catch (Throwable e) {
            throw ExceptionUtils.asRuntimeException(e);
        }
    }

    static void copy(long address, byte[] out, int at, int length) {
        if (at < 0 || length < 0 || length > out.length - at) {
            throw new IndexOutOfBoundsException(length);
        }
        try {
            COPY_MEMORY.invokeExact((Object) null, address, (Object) out, FIRST_BYTE + at, (long) length);
        } catch (Throwable e) {
            throw ExceptionUtils.asRuntimeException(e);
        }
    }
}
