/** Delimited text as Sqoop and DataX write it into plain folders. */
@NullMarked
package forager.formats.delimited;

import org.jspecify.annotations.NullMarked;
