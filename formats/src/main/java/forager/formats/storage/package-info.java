/** The file systems that can hold a warehouse. */
@NullMarked
package forager.formats.storage;

import org.jspecify.annotations.NullMarked;
