/** What the statements of one session share: its settings, its tables, and the rules for changing their folders. */
@NullMarked
package forager.query.context;

import org.jspecify.annotations.NullMarked;
