/** The way in: compiles a HiveQL query, explains it, and streams its rows. */
@NullMarked
package forager.query.select;

import org.jspecify.annotations.NullMarked;
