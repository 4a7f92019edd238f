/** Turns the syntax tree of a query into a typed plan. */
@NullMarked
package forager.query.analysis;

import org.jspecify.annotations.NullMarked;
