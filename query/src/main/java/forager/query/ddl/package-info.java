/** The statements that create, change, describe and drop databases, tables, views and partitions. */
@NullMarked
package forager.query.ddl;

import org.jspecify.annotations.NullMarked;
