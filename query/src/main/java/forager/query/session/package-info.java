/** Runs HiveQL scripts, one statement at a time. */
@NullMarked
package forager.query.session;

import org.jspecify.annotations.NullMarked;
