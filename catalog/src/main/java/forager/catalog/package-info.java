/** Table definitions. */
@NullMarked
package forager.catalog;

import org.jspecify.annotations.NullMarked;
