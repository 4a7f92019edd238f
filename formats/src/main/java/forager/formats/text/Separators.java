package forager.formats.text;

import forager.core.type.HiveType;
import forager.core.value.ByteBuilder;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Hive's separators by depth: the layout's three delimiters, then a fixed series of bytes. */
final class Separators {
    /** How many Hive uses unless a table asks for more. */
    static final int USUAL = 8;

    private Separators() {}

    static byte[] of(TextLayout layout) {
        ByteBuilder all = new ByteBuilder();
        all.add(layout.fieldDelimiter());
        all.add(layout.collectionDelimiter());
        all.add(layout.mapKeyDelimiter());
        // Tab, line feed, form feed, carriage return and escape are too likely in text.
        IntStream.range(4, ' ').filter(code -> "\t\n\f\r\33".indexOf(code) < 0).forEach(all::add);
        IntStream.range(0x80, 0x100).forEach(all::add);
        return Arrays.copyOf(all.array(), all.size());
    }

    /** How many separators a row with a column of this type needs. */
    static int needed(HiveType type) {
        int below = type.fields().stream()
                .mapToInt(field -> needed(field.type()))
                .max()
                .orElse(0);
        return below + (type.kind() == HiveType.Kind.MAP ? 2 : 1);
    }
}
