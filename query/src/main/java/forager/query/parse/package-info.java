/** Hive's own parser, with errors that point into the user's text. */
@NullMarked
package forager.query.parse;

import org.jspecify.annotations.NullMarked;
