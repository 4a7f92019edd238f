/** Sources: where rows come from. */
@NullMarked
package forager.connectors;

import org.jspecify.annotations.NullMarked;
