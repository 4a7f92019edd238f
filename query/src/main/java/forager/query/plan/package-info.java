/** The steps of a query, the files that it must read, and its SQL for DuckDB. */
@NullMarked
package forager.query.plan;

import org.jspecify.annotations.NullMarked;
