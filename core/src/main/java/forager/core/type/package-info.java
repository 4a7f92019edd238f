/** Hive's types. */
@NullMarked
package forager.core.type;

import org.jspecify.annotations.NullMarked;
