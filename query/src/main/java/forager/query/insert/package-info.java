/** The statements that put rows or files into tables. */
@NullMarked
package forager.query.insert;

import org.jspecify.annotations.NullMarked;
