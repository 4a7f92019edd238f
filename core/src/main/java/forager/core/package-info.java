/** Errors and small helpers that every module uses. */
@NullMarked
package forager.core;

import org.jspecify.annotations.NullMarked;
