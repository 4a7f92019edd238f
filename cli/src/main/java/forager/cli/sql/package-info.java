/** The {@code sql} command and its shell. */
@NullMarked
package forager.cli.sql;

import org.jspecify.annotations.NullMarked;
