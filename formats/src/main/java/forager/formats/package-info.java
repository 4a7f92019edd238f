/** Reading and writing a table's files as column batches. */
@NullMarked
package forager.formats;

import org.jspecify.annotations.NullMarked;
