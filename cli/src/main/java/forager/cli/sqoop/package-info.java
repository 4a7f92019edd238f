/** The {@code forager sqoop} command. */
@NullMarked
package forager.cli.sqoop;

import org.jspecify.annotations.NullMarked;
