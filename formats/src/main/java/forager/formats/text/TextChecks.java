package forager.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import forager.core.ForagerException;
import forager.core.batch.BytesVector;
import forager.core.batch.ListVector;
import forager.core.batch.StructVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ByteBuilder;
import forager.core.value.ValuePrinter;
import forager.formats.FileFormat.ValueCheck;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the values that {@code LazySimpleSerDe} would not give back. */
final class TextChecks {
    private static final String BASE_64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    private static final String DIGITS = "0123456789-";

    private final TextLayout layout;

    private final FieldPrinters printers;
    private final byte[] separators;
    private final byte[] nullMarker;

    private TextChecks(TextLayout layout, int depth) {
        this.layout = layout;

        this.printers = new FieldPrinters(layout, depth);
        this.separators = Separators.of(layout);
        this.nullMarker = layout.nullMarker().getBytes(UTF_8);
    }

    /**
     * The check for a column, or nothing if the layout carries every value of the type. Refuses a layout whose marks
     * clash with each other.
     */
    static Optional<ValueCheck> of(HiveType type, TextLayout layout) {
        int depth = Separators.needed(type);
        TextChecks checks = new TextChecks(layout, depth);
        checks.refuseClashes(depth);
        return checks.of(type, 1);
    }

    private void refuseClashes(int depth) {
        Set<Integer> marks = new HashSet<>(List.of((int) '\r', (int) '\n'));
        Character escape = layout.escape();
        boolean sound = true;
        for (int level = 0; level < depth; level++) {
            sound &= marks.add(separators[level] & 0xFF);
        }
        for (int i = 0; i < nullMarker.length; i++) {
            int code = nullMarker[i] & 0xFF;
            sound &= !marks.contains(code);
            if (escape != null && code == escape) {
                sound &= ++i < nullMarker.length && !marks.contains(nullMarker[i] & 0xFF);
            }
        }
        if (escape != null) {
            // After an escape, Hive takes these two letters for line breaks.
            sound &= marks.add((int) escape) && !marks.contains((int) 'n') && !marks.contains((int) 'r');
        }
        if (!sound) {
            throw ForagerException.invalid(
                    "Hive could not read back text with these settings: the delimiters, the escape"
                            + " and the null marker must differ from each other and from line breaks. Change the table's row format.");
        }
    }

    private Optional<ValueCheck> of(HiveType type, int level) {
        if (type.isNested()) {
            return Optional.of(skippingNulls(nested(type, level)));
        }
        boolean escapes = type.isText() && layout.escape() != null;
        BitSet forbidden = new BitSet();
        if (!(escapes && layout.escapesLineBreaks())) {
            forbidden.set('\r');
            forbidden.set('\n');
        }
        if (!escapes) {
            IntStream.range(0, level).forEach(outer -> forbidden.set(separators[outer] & 0xFF));
            Optional.ofNullable(layout.escape()).ifPresent(forbidden::set);
        }
        boolean mayLookNull = !escapes || isEscapedText(nullMarker);
        if (!type.isText()) {
            String alphabet = alphabet(type);
            forbidden.and(alphabet.chars().collect(BitSet::new, BitSet::set, BitSet::or));
            mayLookNull = layout.nullMarker().isEmpty()
                    ? type.kind() == HiveType.Kind.BINARY
                    : layout.nullMarker().chars().allMatch(character -> alphabet.indexOf(character) >= 0);
        }
        return forbidden.isEmpty() && !mayLookNull
                ? Optional.empty()
                : Optional.of(skippingNulls(scalar(type, level, forbidden)));
    }

    /** Whether escaping some string gives these bytes. */
    private boolean isEscapedText(byte[] field) {
        char escape = requireNonNull(layout.escape());
        ByteBuilder text = new ByteBuilder();
        FieldParsers.unescape(field, 0, field.length, (byte) escape, text);
        printers.escape(text, 0, escape);
        return Arrays.equals(text.array(), 0, text.size(), field, 0, field.length);
    }

    private static String alphabet(HiveType type) {
        return switch (type.kind()) {
            case BOOLEAN -> "truefalse";
            case BINARY -> BASE_64;
            case DECIMAL -> DIGITS + ".";
            case FLOAT, DOUBLE -> DIGITS + ".E" + "NaN" + "Infinity";
            case TIMESTAMP -> DIGITS + ".: ";
            default -> DIGITS;
        };
    }

    private ValueCheck scalar(HiveType type, int level, BitSet forbidden) {
        boolean[] isForbidden = new boolean[256];
        forbidden.stream().forEach(code -> isForbidden[code] = true);
        if (type.isText() && type.kind() != HiveType.Kind.CHAR && layout.escape() == null) {
            return (vector, row) -> {
                BytesVector text = (BytesVector) vector;
                checkField(text.data(), text.start(row), text.end(row), isForbidden);
            };
        }
        ValuePrinter printer = printers.notNull(type, level);
        return (vector, row) -> {
            ByteBuilder field = print(printer, vector, row);
            checkField(field.array(), 0, field.size(), isForbidden);
        };
    }

    private void checkField(byte[] field, int from, int to, boolean[] isForbidden) throws BadValue {
        for (int i = from; i < to; i++) {
            if (isForbidden[field[i] & 0xFF]) {
                throw new BadValue(
                        field[i] == '\r' || field[i] == '\n'
                                ? "it holds a line break, and the table does not escape line breaks"
                                : "its text holds " + shown(field[i]) + ", which the table's row format reserves");
            }
        }
        checkNotMarker(field, from, to);
    }

    private void checkNotMarker(byte[] field, int from, int to) throws BadValue {
        if (Arrays.equals(field, from, to, nullMarker, 0, nullMarker.length)) {
            throw new BadValue("its text is the table's null marker, so Hive would read NULL");
        }
    }

    private ValueCheck nested(HiveType type, int level) {
        ValuePrinter printer = printers.notNull(type, level);
        int below = level + (type.kind() == HiveType.Kind.MAP ? 2 : 1);
        List<ValueCheck> parts = type.fields().stream()
                .map(field -> of(field.type(), below).orElse((vector, row) -> {}))
                .toList();
        return (vector, row) -> {
            ByteBuilder field = print(printer, vector, row);
            checkNotMarker(field.array(), 0, field.size());
            if (!(vector instanceof ListVector list)) {
                checkFields(parts, (StructVector) vector, row);
                return;
            }
            for (int i = list.start(row); i < list.end(row); i++) {
                if (field.size() == 0) {
                    throw new BadValue("its only element has no text, so Hive would read an empty array");
                } else if (type.kind() == HiveType.Kind.ARRAY) {
                    parts.get(0).check(list.elements(), i);
                } else if (((StructVector) list.elements()).field(0).isNull(i)) {
                    throw new BadValue("Hive drops a NULL map key from text");
                } else {
                    checkFields(parts, (StructVector) list.elements(), i);
                }
            }
        };
    }

    private static void checkFields(List<ValueCheck> checks, StructVector struct, int row) throws BadValue {
        for (int i = 0; i < checks.size(); i++) {
            checks.get(i).check(struct.field(i), row);
        }
    }

    private static ValueCheck skippingNulls(ValueCheck check) {
        return (vector, row) -> {
            if (!vector.isNull(row)) {
                check.check(vector, row);
            }
        };
    }

    private static ByteBuilder print(ValuePrinter printer, Vector vector, int row) {
        ByteBuilder field = new ByteBuilder();
        printer.print(vector, row, field);
        return field;
    }

    private static String shown(byte mark) {
        return mark > ' ' && mark < 0x7F
                ? "`" + (char) mark + "`"
                : "the byte 0x" + HexFormat.of().toHexDigits(mark);
    }
}
