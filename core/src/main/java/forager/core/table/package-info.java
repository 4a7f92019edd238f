/** Table definitions, shaped as the Hive Metastore keeps them. */
@NullMarked
package forager.core.table;

import org.jspecify.annotations.NullMarked;
