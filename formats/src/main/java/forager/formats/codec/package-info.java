/** Compression of whole files and of single blocks, without Hadoop. */
@NullMarked
package forager.formats.codec;

import org.jspecify.annotations.NullMarked;
