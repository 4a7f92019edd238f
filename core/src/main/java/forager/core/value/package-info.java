/** Single values: parsed from text exactly, printed as Hive prints them, or boxed for code off the hot path. */
@NullMarked
package forager.core.value;

import org.jspecify.annotations.NullMarked;
