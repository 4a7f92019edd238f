package forager.core.value;

import forager.core.ForagerException;
import forager.core.batch.LongVector;
import forager.core.batch.Vector;
import forager.core.type.HiveType;

/** Moves a value to another type if it stays the same value. An instance serves one thread. */
@FunctionalInterface
public interface ExactCast {
    /** Adds a row that is not NULL, or throws and adds nothing. */
    void add(Vector in, int row, Vector out) throws BadValue;

    static ExactCast of(HiveType from, HiveType to) {
        boolean widens = from.equals(HiveType.FLOAT) && to.equals(HiveType.DOUBLE);
        if (from.equals(to) || widens) {
            return (in, row, out) -> out.add(in, row);
        }
        if (from.isNested() || to.isNested()) {
            throw ForagerException.invalid(from + " cannot be converted to " + to + ".");
        }
        ValueParser parser = ValueParser.of(to);
        if (from.equals(HiveType.BOOLEAN) && !to.isText()) {
            return (in, row, out) -> parser.parse(Long.toString(((LongVector) in).get(row)), out);
        }
        // A char's padding is no part of its value.
        ValuePrinter printer = ValuePrinter.of(from.isText() ? HiveType.STRING : from);
        boolean mayBeNoText = from.equals(HiveType.BINARY) && to.isText();
        ByteBuilder text = new ByteBuilder();
        return (in, row, out) -> {
            text.truncate(0);
            printer.print(in, row, text);
            if (mayBeNoText) {
                Utf8Text.decode(text.array(), 0, text.size());
            }
            parser.parse(text.array(), 0, text.size(), out);
        };
    }
}
