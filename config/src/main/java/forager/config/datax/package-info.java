/** Translates DataX jobs into pipelines. */
@NullMarked
package forager.config.datax;

import org.jspecify.annotations.NullMarked;
