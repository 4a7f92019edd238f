package forager.pipelines.input;

import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.BadValue;
import forager.core.value.ExactCast;

/**
 * Reads a file's numbers as text, for a reader that rounds them itself. A value that its type can hold is read as that type
 * and printed, so that null markers and spellings such as {@code true} keep their meaning. Any other is passed on as it is.
 */
public final class UnroundedNumbers {
    /** Begins the comment of such a column. Its numeric type follows. */
    private static final String COMMENT = "forager.unrounded=";

    private UnroundedNumbers() {}

    /** The column to ask a folder's source for, in place of one of this numeric type. */
    public static Column column(String name, HiveType type) {
        return new Column(name, HiveType.STRING, COMMENT + type);
    }

    /** The type that a wanted column's values are read as. */
    static HiveType typeOf(Column wanted) {
        String comment = String.valueOf(wanted.comment());
        return comment.startsWith(COMMENT) ? HiveType.parse(comment.substring(COMMENT.length())) : wanted.type();
    }

    /** @param exact parses into {@link #typeOf} the column */
    static Cells.Parser parser(Column wanted, Cells.Parser exact) {
        HiveType type = typeOf(wanted);
        if (type.equals(wanted.type())) {
            return exact;
        }
        Vector number = Vector.of(type);
        ExactCast print = ExactCast.of(type, HiveType.STRING);
        Cells.Parser asItIs = Cells.parser(HiveType.STRING, null, /* hexBinary= */ false);
        return (text, out) -> {
            try {
                number.truncate(0);
                exact.add(text, number);
                print.add(number, 0, out);
            } catch (BadValue e) {
                asItIs.add(text.strip(), out);
            }
        };
    }

    /** @param exact casts to {@link #typeOf} the column */
    static ExactCast cast(HiveType from, Column wanted, ExactCast exact) {
        HiveType type = typeOf(wanted);
        if (type.equals(wanted.type())) {
            return exact;
        }
        Vector number = Vector.of(type);
        ExactCast print = ExactCast.of(type, HiveType.STRING);
        ExactCast asItIs = ExactCast.of(from, HiveType.STRING);
        return (in, row, out) -> {
            try {
                number.truncate(0);
                exact.add(in, row, number);
                print.add(number, 0, out);
            } catch (BadValue e) {
                asItIs.add(in, row, out);
            }
        };
    }
}
