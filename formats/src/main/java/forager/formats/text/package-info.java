/** Hive's delimited text, as {@code LazySimpleSerDe} reads and writes it. */
@NullMarked
package forager.formats.text;

import org.jspecify.annotations.NullMarked;
