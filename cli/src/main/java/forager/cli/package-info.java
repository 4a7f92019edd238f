/** The {@code forager} command: arguments in, results to standard output, progress and messages to standard error. */
@NullMarked
package forager.cli;

import org.jspecify.annotations.NullMarked;
