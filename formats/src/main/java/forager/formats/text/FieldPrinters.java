package forager.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.batch.BytesVector;
import forager.core.batch.ListVector;
import forager.core.batch.LongVector;
import forager.core.batch.StructVector;
import forager.core.type.HiveType;
import forager.core.value.ByteBuilder;
import forager.core.value.ValuePrinter;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Spells values, NULL included, as fields of a layout. The printers are safe for many threads. */
final class FieldPrinters {
    private static final int REMEMBERED_DATES = 4096;
    private static final Base64.Encoder BASE_64 = Base64.getEncoder().withoutPadding();

    private final byte[] separators;
    private final byte[] nullMarker;
    private final @Nullable Character escape;

    /** For each byte, what follows the escape in its place, or -1 if it needs none. */
    private final int[] escaped = new int[256];

    /** @param depth how many separators are in use */
    FieldPrinters(TextLayout layout, int depth) {
        separators = Separators.of(layout);
        nullMarker = layout.nullMarker().getBytes(UTF_8);
        escape = layout.escape();
        Arrays.fill(escaped, -1);
        if (escape != null) {
            escaped[escape] = escape;
            for (int level = 0; level < Math.max(depth, Separators.USUAL); level++) {
                escaped[separators[level] & 0xFF] = separators[level] & 0xFF;
            }
            if (layout.escapesLineBreaks()) {
                escaped['\r'] = 'r';
                escaped['\n'] = 'n';
            }
        }
    }

    /** @param level the first separator that the value may use: 1 for a column */
    ValuePrinter of(HiveType type, int level) {
        ValuePrinter printer = notNull(type, level);
        return (vector, row, out) -> {
            if (vector.isNull(row)) {
                out.add(nullMarker);
            } else {
                printer.print(vector, row, out);
            }
        };
    }

    ValuePrinter notNull(HiveType type, int level) {
        return switch (type.kind()) {
            case ARRAY -> list(of(type.child(0), level + 1), separators[level]);
            case MAP -> list(struct(type, level + 1), separators[level]);
            case STRUCT -> struct(type, level);
            case DATE -> remembering(ValuePrinter.of(type));
            case BINARY ->
                (vector, row, out) -> {
                    BytesVector bytes = (BytesVector) vector;
                    out.add(BASE_64.encode(Arrays.copyOfRange(bytes.data(), bytes.start(row), bytes.end(row))));
                };
            default ->
                type.isText() && escape != null ? escaping(ValuePrinter.of(type), escape) : ValuePrinter.of(type);
        };
    }

    /** Dates repeat, and copying one costs far less than spelling it. */
    private static ValuePrinter remembering(ValuePrinter dates) {
        // Threads may race for a slot, which is harmless as its entries are immutable.
        @Nullable Spelled[] recent = new Spelled[REMEMBERED_DATES];
        return (vector, row, out) -> {
            long day = ((LongVector) vector).get(row);
            int slot = (int) day & (REMEMBERED_DATES - 1);
            Spelled known = recent[slot];
            if (known != null && known.day == day) {
                out.add(known.text);
            } else {
                int start = out.size();
                dates.print(vector, row, out);
                recent[slot] = new Spelled(day, Arrays.copyOfRange(out.array(), start, out.size()));
            }
        };
    }

    private static final class Spelled {
        final long day;
        final byte[] text;

        Spelled(long day, byte[] text) {
            this.day = day;
            this.text = text;
        }
    }

    private static ValuePrinter list(ValuePrinter element, byte separator) {
        return (vector, row, out) -> {
            ListVector list = (ListVector) vector;
            for (int i = list.start(row); i < list.end(row); i++) {
                if (i > list.start(row)) {
                    out.add(separator);
                }
                element.print(list.elements(), i, out);
            }
        };
    }

    private ValuePrinter struct(HiveType type, int level) {
        List<ValuePrinter> fields =
                type.fields().stream().map(field -> of(field.type(), level + 1)).toList();
        return (vector, row, out) -> {
            for (int i = 0; i < fields.size(); i++) {
                if (i > 0) {
                    out.add(separators[level]);
                }
                fields.get(i).print(((StructVector) vector).field(i), row, out);
            }
        };
    }

    private ValuePrinter escaping(ValuePrinter plain, char mark) {
        return (vector, row, out) -> {
            int start = out.size();
            plain.print(vector, row, out);
            escape(out, start, mark);
        };
    }

    /** Escapes in place what {@code text} holds from {@code start} on. */
    void escape(ByteBuilder text, int start, char mark) {
        int end = text.size();
        byte[] bytes = text.array();
        int unescaped = 0;
        for (int i = start; i < end; i++) {
            unescaped += escaped[bytes[i] & 0xFF] >>> 31;
        }
        if (unescaped == end - start) {
            return;
        }
        text.extend(end - start - unescaped);
        bytes = text.array();
        for (int from = end - 1, to = text.size() - 1; from < to; from--) {
            int replacement = escaped[bytes[from] & 0xFF];
            bytes[to--] = replacement < 0 ? bytes[from] : (byte) replacement;
            if (replacement >= 0) {
                bytes[to--] = (byte) mark;
            }
        }
    }
}
