/** ORC files, read and written a column at a time through orc-core. */
@NullMarked
package forager.formats.orc;

import org.jspecify.annotations.NullMarked;
