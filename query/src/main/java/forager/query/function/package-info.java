/** Typed expressions, and Hive's own functions to type and evaluate them. */
@NullMarked
package forager.query.function;

import org.jspecify.annotations.NullMarked;
