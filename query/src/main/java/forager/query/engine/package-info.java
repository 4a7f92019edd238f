/** DuckDB: its SQL for typed expressions, and the ways that values pass between it and Java. */
@NullMarked
package forager.query.engine;

import org.jspecify.annotations.NullMarked;
