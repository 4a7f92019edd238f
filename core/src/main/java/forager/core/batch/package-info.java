/** Rows held as columns of primitives, so that the hot path makes no object for a cell or a row. */
@NullMarked
package forager.core.batch;

import org.jspecify.annotations.NullMarked;
