/** The Hive Metastore as a catalog, over Thrift calls that Hive 2, 3 and 4 all have. */
@NullMarked
package forager.catalog.metastore;

import org.jspecify.annotations.NullMarked;
