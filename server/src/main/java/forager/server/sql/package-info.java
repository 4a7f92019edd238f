/** Runs the read-only SQL of the server's clients, within limits. */
@NullMarked
package forager.server.sql;

import org.jspecify.annotations.NullMarked;
