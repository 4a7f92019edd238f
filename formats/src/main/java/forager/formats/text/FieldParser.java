package forager.formats.text;

import forager.core.batch.Vector;

/** Reads a field as Hive does: it adds one row, which is NULL if the text is no value of the type. */
@FunctionalInterface
interface FieldParser {
    void parse(byte[] text, int from, int to, Vector out);
}
